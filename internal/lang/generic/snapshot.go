package generic

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// A file is what is known of one version of a source or library file.
type file struct {
	path  string
	words text.WordSet
	// flaw says why it could not be read.
	flaw    string
	library bool
	outline atomic.Pointer[outline]
}

func (f *file) Label() (string, text.WordSet) { return f.path, f.words }

// A file over this size, whose lines are this long on average, takes seconds to outline and is nobody's source.
const (
	minifiedSize = 20_000
	minifiedLine = 1000
)

func (e *Engine) scan(path string) (*file, *text.Document) {
	document, err := e.read(path)
	if err != nil {
		return &file{path: path, flaw: fault.From(err).Message}, nil
	}
	f := &file{path: path, words: lang.WordsOf(document.Text)}
	if len(document.Text) > minifiedSize && len(document.Text)/document.LineCount() > minifiedLine {
		f.flaw = "the file is minified, and is not analysed"
		return f, nil
	}
	return f, document
}

// A snapshot is the project's sources at one moment, with what the server has
// said about them since.
type snapshot struct {
	lang.Shelf[*file]
	files      map[string]*file
	qualifiers map[string][]string

	// libraries maps a path to its *file, and definitions a place to its lsp.Locations.
	libraries, definitions sync.Map
	lineage                atomic.Pointer[lineage]
	problems               lang.KeptProblems
}

func (e *Engine) newSnapshot(old *snapshot) *snapshot {
	next := &snapshot{files: map[string]*file{}}
	maps.Copy(next.files, old.files)
	if old.files == nil {
		return next
	}
	old.libraries.Range(func(path, f any) bool {
		if e.generatedFrom(path.(string)) == "" {
			next.libraries.Store(path, f)
		}
		return true
	})
	return next
}

// seal derives the rest from files.
func (s *snapshot) seal(e *Engine, old *snapshot, changes []watch.Change) {
	changed := map[string]*file{}
	for _, change := range changes {
		changed[change.Path] = s.files[change.Path]
	}
	s.Shelf = old.With(changed)
	if slices.EqualFunc(s.Sorted, old.Sorted, func(a, b *file) bool { return a.path == b.path }) {
		s.qualifiers = old.qualifiers
		return
	}
	s.qualifiers = map[string][]string{}
	wanted := map[string]int{}
	for path := range s.files {
		s.qualifiers[path] = e.qualifiers(path)
		for _, qualifier := range slices.Compact(slices.Clone(s.qualifiers[path])) {
			wanted[qualifier]++
		}
	}
	for _, choices := range s.qualifiers {
		if own := slices.IndexFunc(choices, func(qualifier string) bool { return wanted[qualifier] == 1 }); own > 0 {
			choices[0], choices[own] = choices[own], choices[0]
		}
	}
}

func (e *Engine) qualifiers(path string) []string {
	if e.server.Qualifiers != nil {
		return e.server.Qualifiers(e.Launch.Folders().Of(path), path)
	}
	relative := filepath.ToSlash(text.Relative(e.Launch.Root, path))
	return []string{strings.TrimSuffix(relative, filepath.Ext(relative)), relative}
}

// Sources returns the paths of the project's sources, sorted.
func (e *Engine) Sources() []string {
	var paths []string
	for _, f := range e.current.Load().Sorted {
		if f.flaw == "" {
			paths = append(paths, f.path)
		}
	}
	return paths
}

func (e *Engine) isTest(path string) bool {
	return e.Launch.Folders().Hold(path) && lang.LooksLikeTest(text.Relative(e.Launch.Folders().Of(path), path))
}

// inFlight is how many requests a server is given at once.
const inFlight = 4

// each maps items through work, several at a time, and keeps their order.
func each[T, R any](ctx context.Context, items []T, work func(context.Context, T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	group, ctx := safe.WithContext(ctx)
	group.SetLimit(inFlight)
	for i, item := range items {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				results[i], err = work(ctx, item)
			}
			return err
		})
	}
	return results, group.Wait()
}
