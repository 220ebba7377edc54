package suite

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkKotlinProblemsAfterAnEdit needs SEXTANT_TRIAL_REPO, and its warm incremental compile in SEXTANT_TRIAL_COMPILE.
// It adds a function to each of some files, and then changes its body.
func BenchmarkKotlinProblemsAfterAnEdit(b *testing.B) {
	const files = 7
	f := onRepository(b)
	paths := strings.Fields(f.run("git", "ls-files", "*src/main/*.kt"))
	if len(paths) < files {
		b.Skip("the repository has too little Kotlin")
	}
	timed := func(work func()) float64 {
		started := time.Now()
		work()
		return time.Since(started).Seconds()
	}
	ours := func() {
		if a := f.call("get_problems", nil); !a.UpToDate || a.Total > 0 {
			b.Fatalf("want a current answer with no error; got %s", a.text)
		}
	}
	theirs := func() { f.run("sh", "-c", os.Getenv("SEXTANT_TRIAL_COMPILE")) }
	seconds := map[string][]float64{}
	for b.Loop() {
		for i := range files {
			path := paths[i*len(paths)/files]
			original := f.read(path)
			ours()
			theirs()
			for body, edit := range []string{"declaration", "body"} {
				f.write(path, fmt.Sprintf("%s\nfun added%d(): Int = %d\n", original, i, body))
				seconds[edit] = append(seconds[edit], timed(ours))
				seconds[edit+"-build"] = append(seconds[edit+"-build"], timed(theirs))
			}
			f.write(path, original)
		}
	}
	for name, all := range seconds {
		slices.Sort(all)
		b.ReportMetric(all[len(all)/2], "s/"+name)
	}
}
