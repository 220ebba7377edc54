//go:build unix

package suite

import (
	"fmt"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"
)

// BenchmarkChangeDetection gives the median time of whole calls under each method, and the processor time of this
// process. Beside the Go sample are 100,000 files in 10,100 folders, which are tracked and have no engine.
func BenchmarkChangeDetection(b *testing.B) {
	filler := func(n int) string { return fmt.Sprintf("lib/m%d/p%d/f%d.rb", n/1000, n/10, n) }
	for _, method := range watchMethods {
		b.Run(string(method), func(b *testing.B) {
			f := goSubject.watchedBy(method).sample(b, "shop")
			f.run("git", "init", "-q")
			for n := range 100_000 {
				f.write(filler(n), "x = 1\n")
			}
			// Files that have just been written are read as well.
			for written := time.Now(); time.Since(written) < 5*time.Second; {
				f.call("find_references", arguments{"symbol": goSubject.symbol})
			}
			outline := arguments{"path": goSubject.declaration}
			references := arguments{"symbol": goSubject.symbol}
			edit := func() { f.write(goSubject.caller, f.read(goSubject.caller)+"// An edit.\n") }
			edits := 0
			editElsewhere := func() {
				edits++
				f.write(filler(edits*1010%100_000), fmt.Sprintln("x =", edits))
			}
			for _, r := range []callRound{
				{"outline", 1, "get_outline", outline, func() {}},
				{"outline-by-8", 8, "get_outline", outline, func() {}},
				{"references", 1, "find_references", references, func() {}},
				{"references-by-8", 8, "find_references", references, func() {}},
				{"outline-after-edit", 1, "get_outline", outline, edit},
				{"references-after-edit", 1, "find_references", references, edit},
				{"outline-after-far-edit", 1, "get_outline", outline, editElsewhere},
				{"references-after-far-edit", 1, "find_references", references, editElsewhere},
			} {
				r.measure(b, f)
			}
			if used := f.workspace.Status()[0].Watch; used != method {
				b.Errorf("the method in use is %s", used)
			}
		})
	}
}

// A callRound lasts from when all agents call to when the last has its answer.
type callRound struct {
	name    string
	agents  int
	tool    string
	given   arguments
	prepare func()
}

func (r callRound) measure(b *testing.B, f *fixture) {
	b.Run(r.name, func(b *testing.B) {
		var times []time.Duration
		used := processorTime(b)
		for b.Loop() {
			r.prepare()
			start := time.Now()
			var calls sync.WaitGroup
			for range r.agents {
				calls.Go(func() {
					if a := f.callAs(f.client, r.tool, r.given); a.Error != nil {
						b.Errorf("%s failed: %s", r.tool, a.text)
					}
				})
			}
			calls.Wait()
			times = append(times, time.Since(start))
		}
		slices.Sort(times)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
		b.ReportMetric((processorTime(b)-used).Seconds()*1000/float64(len(times)), "cpu-ms")
	})
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
