// Package textindex finds the text files of a project that contain a word, whatever their language.
//
// It covers what git does not ignore, and follows the disk with a tracker of its own, so a warm lookup
// reads no file.
package textindex

import (
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"sextant/internal/git"
	"sextant/internal/safe"
	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/watch"
	"sextant/internal/wordindex"
)

const (
	category = "text"
	// ignoredRules is the category of the ignore files that are ignored themselves.
	ignoredRules = "ignored rules"
	ignoreFile   = ".gitignore"
	// batchSize is how many files are indexed at a time. A call that times out keeps the batches that it finished.
	batchSize = 2000
	// The cache of contents holds at most maxCached files of up to maxCachedSize bytes.
	maxCached     = 256
	maxCachedSize = 128 << 10
)

// Options say what an Index covers.
type Options struct {
	Folders text.Folders
	// SkipDir leaves out a folder that git does not ignore.
	SkipDir func(dir string) bool
	// Grammar returns the grammar of a file, or nil.
	Grammar func(path string) *syntax.Grammar
	// Watcher gives the method of change detection. Without one, each lookup scans.
	Watcher *watch.Watcher
	Log     *slog.Logger
}

// Index is safe for concurrent use. It reads nothing before the first lookup.
type Index struct {
	options  Options
	contents *lru.Cache[*File, *Content]
	prefetch sync.Once
	// begun counts the refreshes that have begun.
	begun atomic.Int64

	lock   *semaphore.Weighted // Guards the fields below.
	closed bool
	// finished is the number of the last refresh that the index reflects, or 0.
	finished     int64
	ignores      *git.Ignores
	tracker      *watch.Tracker
	cursor       *watch.Cursor
	ignoredRules *watch.Cursor
	// pending are the changes that files does not have yet.
	pending []watch.Change
	files   wordindex.Index[*File]
}

// File is one version of a text file.
type File struct {
	Path string
	// words are nil if the file could not be read.
	words text.WordSet
}

// Key implements wordindex.File.
func (f *File) Key() (string, text.WordSet) { return f.Path, f.words }

// Content is the text of a file, with its scan.
type Content struct {
	*text.Document
	Scan func() *syntax.File
}

// NewContent scans the document when that is first needed.
func NewContent(document *text.Document, grammar *syntax.Grammar) *Content {
	return &Content{document, sync.OnceValue(func() *syntax.File { return grammar.Scan(document.Text) })}
}

// New returns an empty index.
func New(options Options) *Index {
	contents, _ := lru.New[*File, *Content](maxCached) // It fails only for a size below 1.
	return &Index{options: options, contents: contents, lock: semaphore.NewWeighted(1)}
}

// FilesContaining returns, sorted by path, the files that may hold one of the words as the disk is now.
// A word may also be a PartKey.
func (x *Index) FilesContaining(ctx context.Context, words ...string) ([]*File, error) {
	begunBefore := x.begun.Load()
	if err := x.lock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer x.lock.Release(1)
	// Lookups that have waited together share a refresh, if it began after they did.
	if x.finished <= begunBefore {
		if err := x.refresh(ctx); err != nil {
			return nil, err
		}
	}
	var files []*File
	for _, word := range words {
		files = append(files, x.files.FilesContaining(word)...)
	}
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(files), nil
}

// Prefetch starts building the index, so that it need not wait for an engine's start. It stops when ctx ends.
func (x *Index) Prefetch(ctx context.Context) {
	x.prefetch.Do(func() {
		safe.Go(func() { _, _ = x.FilesContaining(ctx) }) // The lookup that follows reports a failure.
	})
}

// Read returns the content of a file. It also takes a File that the caller made, for a path outside the index.
func (x *Index) Read(f *File) (*Content, error) {
	if content, found := x.contents.Get(f); found {
		return content, nil
	}
	document, err := text.ReadFile(f.Path, "")
	if err != nil {
		return nil, err
	}
	content := NewContent(document, x.options.Grammar(f.Path))
	if f.words != nil && len(document.Text) <= maxCachedSize {
		x.contents.Add(f, content)
	}
	return content, nil
}

// Close ends the watching. A later lookup scans the disk.
func (x *Index) Close() {
	_ = x.lock.Acquire(context.Background(), 1) // It fails only if the context ends.
	defer x.lock.Release(1)
	x.closed = true
	x.reset()
}

func (x *Index) reset() {
	if x.tracker != nil {
		x.tracker.Close()
	}
	x.tracker = nil
	x.finished = 0
	x.pending = nil
	x.files = wordindex.Index[*File]{}
}

func (x *Index) refresh(ctx context.Context) error {
	number := x.begun.Add(1)
	if x.tracker != nil && !x.takeChanges() {
		x.reset()
	}
	if x.tracker == nil {
		x.startTracking()
		if err := x.tracker.Refresh(); err != nil {
			x.reset()
			return err
		}
		x.pending = x.cursor.Take()
	}
	for len(x.pending) > 0 {
		batch := x.pending[:min(len(x.pending), batchSize)]
		changed, err := wordindex.Rescan(ctx, batch, scan)
		if err != nil {
			return err
		}
		x.files = x.files.With(changed)
		x.pending = x.pending[len(batch):]
	}
	x.pending = nil
	x.finished = number
	return nil
}

// takeChanges reports false if the index must start over, as when the ignore rules have changed. The tracker follows
// the ignore files of its folders too, which spares a look for one in each.
func (x *Index) takeChanges() bool {
	if x.tracker.Refresh() != nil {
		return false
	}
	changes := x.cursor.Take()
	x.pending = append(x.pending, changes...)
	isIgnoreFile := func(change watch.Change) bool { return filepath.Base(change.Path) == ignoreFile }
	touched := x.ignoredRules.Take() != nil || slices.ContainsFunc(changes, isIgnoreFile)
	return !x.ignores.OutdatedExcept(func(path string) bool {
		return !touched && filepath.Base(path) == ignoreFile && x.tracker.Follows(filepath.Dir(path))
	})
}

func (x *Index) startTracking() {
	ignores := git.NewIgnores(x.options.Folders)
	rules := watch.Rules{
		Category: func(path string) string {
			switch {
			case !ignores.Match(path, false):
				return category
			case filepath.Base(path) == ignoreFile:
				return ignoredRules
			default:
				return ""
			}
		},
		SkipDir: func(dir string) bool { return x.options.SkipDir(dir) || ignores.Match(dir, true) },
		Log:     x.options.Log,
	}
	if !x.closed {
		rules.Watcher = x.options.Watcher
	}
	x.ignores = ignores
	x.tracker = watch.New(x.options.Folders[0], rules, x.options.Folders[1:]...)
	x.cursor = x.tracker.Follow(category)
	x.ignoredRules = x.tracker.Follow(ignoredRules)
}

// scan returns nil for a binary file.
func scan(change watch.Change) *File {
	if text.BeginsAsBinary(change.Path) {
		return nil
	}
	document, err := text.ReadFile(change.Path, "")
	if err != nil {
		return &File{Path: change.Path}
	}
	words := text.Words(document.Text)
	for _, word := range words {
		if strings.Contains(word, "$") {
			words = append(words, strings.Split(word, "$")...)
		}
		if isCompound(word) {
			words = append(words, partKeys(word)...)
		}
	}
	return &File{Path: change.Path, words: text.NewWordSet(words)}
}
