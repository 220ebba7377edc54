package text

import (
	"hash/maphash"
	"slices"
)

var wordSeed = maphash.MakeSeed()

// WordSet remembers, in four bytes each, the words that a file holds. It may take
// a word for one that is there, but never misses one. The nil set holds every word.
type WordSet []uint32

// NewWordSet returns the set of the words.
func NewWordSet(words []string) WordSet {
	hashes := make(WordSet, len(words))
	for i, word := range words {
		hashes[i] = hashWord(word)
	}
	slices.Sort(hashes)
	return append(WordSet{}, slices.Compact(hashes)...)
}

// Has reports whether the word may be in the set.
func (s WordSet) Has(word string) bool {
	_, found := slices.BinarySearch(s, hashWord(word))
	return found || s == nil
}

func hashWord(word string) uint32 { return uint32(maphash.String(wordSeed, word)) }

// With returns a set that also holds the words of the others. It changes none of them.
func (s WordSet) With(others ...WordSet) WordSet {
	var added WordSet
	for _, other := range others {
		if s == nil || other == nil {
			return nil
		}
		for _, hash := range other {
			if _, found := slices.BinarySearch(s, hash); !found {
				added = append(added, hash)
			}
		}
	}
	if added == nil {
		return s
	}
	added = append(added, s...)
	slices.Sort(added)
	return slices.Clone(slices.Compact(added))
}
