// Package wordindex finds the files that contain an identifier, without reading each.
package wordindex

import (
	"maps"
	"slices"
	"strings"

	"sextant/internal/text"
)

// rowSize is how many files share a set of words. A row is split at twice that.
const rowSize = 256

// Shelved is an engine's record of a file. Its zero value stands for a file that is gone.
type Shelved interface {
	comparable
	// Label returns the file's path, and the words by which it is found.
	Label() (path string, words text.WordSet)
}

// A Shelf is a project's files at one moment, and never changes. It finds those that hold a
// word without a look at each, and takes in a change without sorting them all.
type Shelf[F Shelved] struct {
	// Sorted holds the files in the order of their paths.
	Sorted []F
	rows   []row
}

// A row is the next files of Sorted. Its words are theirs, and may include some that they have lost.
type row struct {
	size  int
	words text.WordSet
}

// Holding returns the files that may hold the word, in the order of their paths.
func (s Shelf[F]) Holding(word string) (files []F) {
	rest := s.Sorted
	for _, r := range s.rows {
		if r.words.Has(word) {
			for _, f := range rest[:r.size] {
				if _, words := f.Label(); words.Has(word) {
					files = append(files, f)
				}
			}
		}
		rest = rest[r.size:]
	}
	return files
}

// File returns the record of a path, or the zero value.
func (s Shelf[F]) File(path string) (file F) {
	at, found := slices.BinarySearchFunc(s.Sorted, path, func(f F, path string) int {
		return strings.Compare(pathOf(f), path)
	})
	if found {
		return s.Sorted[at]
	}
	return file
}

// With returns the shelf with other records for some paths.
func (s Shelf[F]) With(changed map[string]F) Shelf[F] {
	next := Shelf[F]{Sorted: make([]F, 0, len(s.Sorted)+len(changed))}
	paths, rest, rows := slices.Sorted(maps.Keys(changed)), s.Sorted, s.rows
	if rows == nil {
		rows = []row{{}}
	}
	for _, r := range rows {
		files, own := rest[:r.size], len(paths)
		if rest = rest[r.size:]; len(rest) > 0 {
			own, _ = slices.BinarySearch(paths, pathOf(rest[0]))
		}
		if own > 0 {
			files = slices.DeleteFunc(slices.Clone(files), func(f F) bool {
				_, replaced := changed[pathOf(f)]
				return replaced
			})
			kept := len(files)
			for _, path := range paths[:own] {
				if f, gone := changed[path], *new(F); f != gone {
					files = append(files, f)
				}
			}
			paths, r.words = paths[own:], withWordsOf(r.words, files[kept:])
			slices.SortFunc(files, func(a, b F) int { return strings.Compare(pathOf(a), pathOf(b)) })
		}
		next.Sorted = append(next.Sorted, files...)
		if len(files) > 2*rowSize || own > 0 && r.words == nil {
			for part := range slices.Chunk(files, rowSize) {
				next.rows = append(next.rows, row{len(part), withWordsOf(text.WordSet{}, part)})
			}
		} else if len(files) > 0 {
			next.rows = append(next.rows, row{len(files), r.words})
		}
	}
	return next
}

func pathOf[F Shelved](f F) string {
	path, _ := f.Label()
	return path
}

func withWordsOf[F Shelved](words text.WordSet, files []F) text.WordSet {
	sets := make([]text.WordSet, len(files))
	for i, f := range files {
		_, sets[i] = f.Label()
	}
	return words.With(sets...)
}
