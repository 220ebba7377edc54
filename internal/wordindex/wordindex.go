// Package wordindex finds the files that contain an identifier, without reading each.
package wordindex

import (
	"maps"
	"slices"
	"strings"

	"sextant/internal/text"
)

// blockSize is how many files share a set of words. A row is split at twice that.
const blockSize = 256

// File is an engine's record of a file. Its zero value stands for a file that is gone.
type File interface {
	comparable
	// Key returns the file's path, and the words by which it is found.
	Key() (path string, words text.WordSet)
}

// An Index is an immutable set of a project's files. It finds those that contain a word without checking each, and
// applies a change without sorting them all.
type Index[F File] struct {
	// Sorted holds the files in the order of their paths.
	Sorted []F
	blocks []block
}

// A block is the next files of Sorted. Its words are theirs, and may include some that they have lost.
type block struct {
	size  int
	words text.WordSet
}

// FilesContaining returns the files that may hold the word, in the order of their paths.
func (s Index[F]) FilesContaining(word string) (files []F) {
	rest := s.Sorted
	for _, r := range s.blocks {
		if r.words.Has(word) {
			for _, f := range rest[:r.size] {
				if _, words := f.Key(); words.Has(word) {
					files = append(files, f)
				}
			}
		}
		rest = rest[r.size:]
	}
	return files
}

// Lookup returns the record of a path, or the zero value.
func (s Index[F]) Lookup(path string) (file F) {
	at, found := slices.BinarySearchFunc(s.Sorted, path, func(f F, path string) int {
		return strings.Compare(pathOf(f), path)
	})
	if found {
		return s.Sorted[at]
	}
	return file
}

// With returns a copy of the index with new records for some paths.
func (s Index[F]) With(changed map[string]F) Index[F] {
	next := Index[F]{Sorted: make([]F, 0, len(s.Sorted)+len(changed))}
	paths := slices.Sorted(maps.Keys(changed))
	rest := s.Sorted
	rows := s.blocks
	if rows == nil {
		rows = []block{{}}
	}
	for _, r := range rows {
		files, own := rest[:r.size], len(paths)
		rest = rest[r.size:]
		if len(rest) > 0 {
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
			paths = paths[own:]
			r.words = withWordsOf(r.words, files[kept:])
			slices.SortFunc(files, func(a, b F) int { return strings.Compare(pathOf(a), pathOf(b)) })
		}
		next.Sorted = append(next.Sorted, files...)
		if len(files) > 2*blockSize || own > 0 && r.words == nil {
			for part := range slices.Chunk(files, blockSize) {
				next.blocks = append(next.blocks, block{len(part), withWordsOf(text.WordSet{}, part)})
			}
		} else if len(files) > 0 {
			next.blocks = append(next.blocks, block{len(files), r.words})
		}
	}
	return next
}

func pathOf[F File](f F) string {
	path, _ := f.Key()
	return path
}

func withWordsOf[F File](words text.WordSet, files []F) text.WordSet {
	sets := make([]text.WordSet, len(files))
	for i, f := range files {
		_, sets[i] = f.Key()
	}
	return words.With(sets...)
}
