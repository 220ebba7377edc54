package watch

import (
	"fmt"
	"testing"
)

// BenchmarkRefresh works on 10,000 files in 500 folders.
func BenchmarkRefresh(b *testing.B) {
	w := newTree(b, b.TempDir(), NewWatcher(Auto, environ))
	defer w.Close()
	for n := range 10000 {
		w.write(fmt.Sprintf("d%d/f%d.go", n%500, n), "1")
	}
	w.check(w.Refresh())
	b.Run("unchanged", func(b *testing.B) {
		for b.Loop() {
			w.check(w.Refresh())
		}
	})
	b.Run("edited", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			w.write("d0/f0.go", "2")
			b.StartTimer()
			w.check(w.Refresh())
		}
	})
	w.Close()
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			tracker := New(w.roots[0], w.rules)
			w.check(tracker.Refresh())
			tracker.Close()
		}
	})
}
