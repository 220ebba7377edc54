package generic

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/testfiles"
	"sextant/internal/text"
	"sextant/internal/wordindex"
)

// A file is what is known of one version of a source or library file.
type file struct {
	path  string
	words text.WordSet
	// readErr says why it could not be read.
	readErr string
	library bool
	outline atomic.Pointer[outline]
	// overBudget has the methods for which the server has exceeded the RequestBudget.
	overBudget sync.Map
}

func (f *file) Key() (string, text.WordSet) { return f.path, f.words }

// A file over this size, whose lines are this long on average, takes seconds to outline and is nobody's source.
const (
	minifiedSize = 20_000
	minifiedLine = 1000
)

func (e *Engine) scan(path string) (*file, *text.Document) {
	document, err := e.read(path)
	if err != nil {
		return &file{path: path, readErr: fault.From(err).Message}, nil
	}
	f := &file{path: path, words: lang.WordsOf(document.Text)}
	if unreadable := e.Setup.Unreadable; unreadable != nil && unreadable(path) != "" {
		f.readErr = unreadable(path)
		return f, nil
	}
	if len(document.Text) > minifiedSize && len(document.Text)/document.LineCount() > minifiedLine {
		f.readErr = "the file is minified, and is not analysed"
		return f, nil
	}
	return f, document
}

// A snapshot is the project's sources at one moment, with what the server has
// said about them since.
type snapshot struct {
	wordindex.Index[*file]
	qualifiers map[string][]string
	isTest     func() func(path string) bool

	// generated maps the path of a generated file to its *file, and definitions a place to its lsp.Locations.
	generated, definitions sync.Map
	// headers maps a type's place to its typeHeader, and memberHierarchies a member's name to its *typeHierarchy.
	headers, memberHierarchies sync.Map
	hierarchy                  atomic.Pointer[typeHierarchy]
	problems                   lang.DiagnosticsCache
}

// nextSnapshot returns the snapshot after some files have changed. One that is gone is nil.
func (e *Engine) nextSnapshot(old *snapshot, changed map[string]*file) *snapshot {
	next := &snapshot{Index: old.With(changed), qualifiers: old.qualifiers}
	for path, f := range changed {
		if (f == nil) != (old.Lookup(path) == nil) {
			next.qualifiers = e.qualifiersByPath(next.Sorted)
			break
		}
	}
	return next
}

// Invalidate forgets the server's answers, after it has seen a change that is not a source's. Only Sync may call it.
func (e *Engine) Invalidate() {
	old := e.current.Load()
	e.current.Store(&snapshot{Index: old.Index, qualifiers: old.qualifiers, isTest: old.isTest})
}

// qualifiersByPath puts first, for each file, a qualifier that no other file wants.
func (e *Engine) qualifiersByPath(files []*file) map[string][]string {
	qualifiers := map[string][]string{}
	wanted := map[string]int{}
	for _, f := range files {
		qualifiers[f.path] = e.qualifiers(f.path)
		for _, qualifier := range slices.Compact(slices.Clone(qualifiers[f.path])) {
			wanted[qualifier]++
		}
	}
	for _, choices := range qualifiers {
		if own := slices.IndexFunc(choices, func(qualifier string) bool { return wanted[qualifier] == 1 }); own > 0 {
			choices[0], choices[own] = choices[own], choices[0]
		}
	}
	return qualifiers
}

func (e *Engine) qualifiers(path string) []string {
	if e.server.Qualifiers != nil {
		return e.server.Qualifiers(e.Options.Folders().Of(path), path)
	}
	relative := filepath.ToSlash(text.Relative(e.Options.Root, path))
	return []string{strings.TrimSuffix(relative, filepath.Ext(relative)), relative}
}

// Sources returns the paths of the project's sources, sorted.
func (e *Engine) Sources() []string {
	var paths []string
	for _, f := range e.current.Load().Sorted {
		if f.readErr == "" {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// SourcesContaining returns the paths of the sources that have a word, sorted.
func (e *Engine) SourcesContaining(word string) []string {
	var paths []string
	for _, f := range e.current.Load().FilesContaining(word) {
		if f.readErr == "" {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// IsTest reports whether a file is a test, or a helper of tests.
func (e *Engine) IsTest(path string) bool { return e.current.Load().isTest()(path) }

func (e *Engine) testClassifier() func(path string) bool {
	known := testfiles.New(e.Options.Folders())
	if e.server.TestVerdicts == nil {
		return known.IsTest
	}
	verdictOf := e.server.TestVerdicts(e)
	return func(path string) bool {
		return e.Options.Folders().Contain(path) && known.IsTestGiven(path, verdictOf(path))
	}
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
