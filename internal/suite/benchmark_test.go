package suite

import (
	"crypto/rand"
	"testing"
)

// grown serves the sample with a hundred more packages that call its function.
func (s *subject) grown(b *testing.B) (f *fixture, uses int) {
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
