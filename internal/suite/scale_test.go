package suite

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// fillers return the nth file of a project that grows by packages of 50 files. Each declares a function and calls it.
var fillers = map[*testLanguage]func(n int) (path, content string){
	goSubject: func(n int) (string, string) {
		const source = "package p%d\n\nfunc Work%d() int { return 0 }\n\nvar Done%[2]d = Work%[2]d()\n"
		return fmt.Sprintf("p%d/f%d.go", n/50, n), fmt.Sprintf(source, n/50, n)
	},
	javaSubject: func(n int) (string, string) {
		const content = "package p%d;\n\nclass F%d {\n  static int Work%[2]d() { return 0; }\n  int done = Work%[2]d();\n}\n"
		return fmt.Sprintf("app/src/main/java/p%d/F%d.java", n/50, n), fmt.Sprintf(content, n/50, n)
	},
}

// BenchmarkScale gives the median time of whole calls as a project grows. Each is about another file, so that no cache has its answer.
func BenchmarkScale(b *testing.B) {
	for _, s := range []*testLanguage{goSubject, javaSubject} {
		for _, files := range []int{1000, 10_000, 100_000} {
			b.Run(fmt.Sprint(s.name, "/", files), func(b *testing.B) {
				f := s.sample(b, "shop")
				for n := range files {
					f.write(fillers[s](n))
				}
				f.wantErrors()
				measureScale(b, f, files, fillers[s])
			})
		}
	}
}

func measureScale(b *testing.B, f *fixture, files int, filler func(int) (string, string)) {
	n := 0
	measure := func(name, tool string, total int, prepare func(path, content string) arguments) {
		b.Run(name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				n = (n + 101) % files
				given := prepare(filler(n))
				start := time.Now()
				a := f.call(tool, given)
				times = append(times, time.Since(start))
				if !a.Complete || total >= 0 && a.Total != total {
					b.Fatalf("want a total of %d; got %s", total, a.text)
				}
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
		})
	}
	named := func(string, string) arguments { return arguments{"symbol": fmt.Sprint("Work", n)} }
	measure("outline", "get_outline", -1, func(path, _ string) arguments { return arguments{"path": path} })
	measure("definition", "find_definition", -1, named)
	measure("references", "find_references", 1, named)
	measure("problems", "get_problems", 0, func(string, string) arguments { return nil })
	measure("problems after an edit", "get_problems", 0, func(path, content string) arguments {
		f.write(path, fmt.Sprintf("%s// %d\n", content, time.Now().UnixNano()))
		return nil
	})
}
