package wordindex

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"sextant/internal/text"
)

type book struct {
	path  string
	words text.WordSet
}

func (b *book) Key() (string, text.WordSet) { return b.path, b.words }

func TestAShelfFindsWhatALookAtEachFileFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	word := func() string { return fmt.Sprint("w", random.IntN(3000)) }
	var shelf Index[*book]
	all := map[string]*book{}
	for round := range 120 {
		changed := map[string]*book{}
		for range []int{0, 1, 3, 40, 2000}[random.IntN(5)] {
			b := &book{path: fmt.Sprint(random.IntN(12 * blockSize))}
			// One that could not be read holds every word.
			if random.IntN(2000) > 0 {
				b.words = text.NewWordSet([]string{word(), word()})
			}
			changed[b.path], all[b.path] = b, b
			if random.IntN(3) == 0 {
				changed[b.path] = nil
			}
		}
		if round%50 == 49 {
			for path := range all {
				changed[path] = nil
			}
		}
		maps.DeleteFunc(all, func(path string, _ *book) bool {
			b, listed := changed[path]
			return listed && b == nil
		})
		old, before := shelf, slices.Clone(shelf.Sorted)
		shelf = shelf.With(changed)
		var sorted []*book
		for _, path := range slices.Sorted(maps.Keys(all)) {
			sorted = append(sorted, all[path])
		}
		if !slices.Equal(shelf.Sorted, sorted) || !slices.Equal(old.Sorted, before) {
			t.Fatalf("in round %d, the new shelf or the old one has the wrong files", round)
		}
		for range 20 {
			path := fmt.Sprint(random.IntN(12 * blockSize))
			if shelf.Lookup(path) != all[path] {
				t.Fatalf("in round %d, the shelf has the wrong record of %s", round, path)
			}
			sought := word()
			want := slices.DeleteFunc(slices.Clone(sorted), func(b *book) bool { return !b.words.Has(sought) })
			if got := shelf.FilesContaining(sought); !slices.Equal(got, want) {
				t.Fatalf("in round %d, %d files hold %s; want %d", round, len(got), sought, len(want))
			}
		}
	}
}
