package suite

import (
	"regexp"
	"testing"
)

// BenchmarkBytesOfAWideRename reports the size of the answer to a rename in 200 files, each in a folder of its own.
func BenchmarkBytesOfAWideRename(b *testing.B) {
	for _, s := range []*testLanguage{goSubject, javaSubject} {
		b.Run(s.name, func(b *testing.B) {
			f := s.sample(b, "shop")
			for n := range 198 {
				f.write(s.newCaller(n))
			}
			inText := f.connectTo(f.url+"?format=text", ".")
			rename := arguments{"symbol": s.symbol, "newName": "Renamed"}
			for b.Loop() {
				renamed := f.call("rename", rename)
				f.call("undo", arguments{"undoId": renamed.UndoID})
				short := f.textOf(inText, "rename", rename)
				undone := f.textOf(inText, "undo", arguments{"undoId": regexp.MustCompile(`undoId=(\S+)`).FindStringSubmatch(short)[1]})
				b.ReportMetric(float64(len(renamed.Files)), "files")
				b.ReportMetric(float64(len(renamed.text)), "JSON-bytes")
				b.ReportMetric(float64(len(short)), "text-bytes")
				b.ReportMetric(float64(len(undone)), "undo-bytes")
			}
		})
	}
}
