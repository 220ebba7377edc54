package suite

import (
	"crypto/rand"
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"
)

// grown serves the sample with a hundred more packages that call its function.
func (s *testLanguage) grown(b *testing.B) (f *fixture, uses int) {
	const callers = 100
	f = s.sample(b, "shop")
	for n := range callers {
		f.write(s.newCaller(n))
	}
	s.wantUses(f, s.uses+callers)
	return f, s.uses + callers
}

// BenchmarkFirstAnswer starts the engine each time, with its caches on disk kept.
func BenchmarkFirstAnswer(b *testing.B) {
	for _, s := range fullSubjects() {
		b.Run(s.name, func(b *testing.B) {
			f, uses := s.grown(b)
			for b.Loop() {
				b.StopTimer()
				f.workspace.StopEngines()
				b.StartTimer()
				s.wantUses(f, uses)
			}
			b.ReportMetric(float64(f.workspace.Status()[0].Memory>>20), "engine-MB")
		})
	}
}

func BenchmarkWarmCall(b *testing.B) {
	for _, s := range fullSubjects() {
		b.Run(s.name, func(b *testing.B) {
			f, _ := s.grown(b)
			original, target := f.read(s.declaration), arguments{"symbol": s.symbol}
			for _, c := range []struct {
				tool   string
				given  arguments
				edited bool
			}{
				{"search_symbols", arguments{"query": "look"}, false},
				{"get_outline", arguments{"path": s.declaration}, false},
				{"find_definition", target, false},
				{"get_source", target, false},
				{"find_references", target, false},
				{"find_references", target, true},
				{"get_problems", nil, false},
				{"get_problems", nil, true},
			} {
				name, content := c.tool, original
				if c.edited {
					name += " after an edit"
				}
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						if c.edited {
							// The content is new each time, so that no cache of the engine has it.
							content += "// " + rand.Text() + "\n"
							f.write(s.declaration, content)
						}
						f.call(c.tool, c.given)
					}
				})
			}
		})
	}
}

// BenchmarkEditToResult changes the code under test, and runs one test: in turn through Sextant and by the project's own command.
func BenchmarkEditToResult(b *testing.B) {
	for _, s := range subjects {
		if s.runFixture == nil || s.runFixture.own == nil {
			continue
		}
		b.Run(s.name, func(b *testing.B) {
			lab := s.bench(b)
			source := lab.marks["inside"].Path
			original := lab.read(source)
			afterAnEdit := func(run func()) time.Duration {
				// The number is new each time, so that no cache has the result.
				lab.write(source, original)
				lab.replace(source, "- 7", fmt.Sprint("- ", time.Now().UnixMicro()%1e9))
				start := time.Now()
				run()
				return time.Since(start)
			}
			viaSextant := func() {
				a := lab.do("run_tests", arguments{"tests": lab.test("sizes")})
				lab.want(a, a.Passed == 1, "a pass")
			}
			byItself := func() { lab.run(lab.own[0], lab.own[1:]...) }
			afterAnEdit(viaSextant)
			// The first time, the command may have to fetch its plugins.
			lab.run(lab.own[0], slices.DeleteFunc(slices.Clone(lab.own[1:]), func(word string) bool { return word == "-o" })...)
			afterAnEdit(byItself)
			var ours, theirs time.Duration
			for b.Loop() {
				ours, theirs = ours+afterAnEdit(viaSextant), theirs+afterAnEdit(byItself)
			}
			b.ReportMetric(float64(ours.Milliseconds())/float64(b.N), "sextant-ms")
			b.ReportMetric(float64(theirs.Milliseconds())/float64(b.N), "own-ms")
			b.ReportMetric(float64(ours)/float64(theirs), "ratio")
		})
	}
}

// BenchmarkFlood reports how much memory Sextant takes from the system while a test prints a gigabyte.
func BenchmarkFlood(b *testing.B) {
	lab := goSubject.bench(b)
	if os.Getenv("SEXTANT_TEST_LONG") == "" {
		lab.replace(".vscode/launch.json", `"16"`, `"1000"`)
	}
	lab.call("run_tests", arguments{"tests": lab.test("sizes")})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		lab.oneFailure(lab.do("run_tests", arguments{"tests": lab.test("floods"), "config": "lab"}), "failed", "floods")
	}
	runtime.ReadMemStats(&after)
	b.ReportMetric(float64((after.Sys-before.Sys)>>20), "more-MB")
}
