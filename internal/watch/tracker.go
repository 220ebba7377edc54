// Package watch tells which files of a tree have changed, exactly as of the
// moment of asking.
//
// A scan that compares every file's stamp is right on every system, and is the
// fallback. inotify or Watchman narrows it to what was touched.
package watch

import (
	"cmp"
	"errors"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sextant/internal/text"
)

// ErrTooManyFiles means that the tree holds more files than Rules.MaxFiles.
var ErrTooManyFiles = errors.New("too many files")

// Rules say what to track. Their functions are called concurrently.
type Rules struct {
	// Category sorts a file into a class, or returns "" for one that is of no interest.
	// Its answer for a path must not change.
	Category func(path string) string
	// SkipDir reports whether a folder below the root is left out. It is asked about a skipped folder at each refresh.
	// It is asked about a tracked one again when an entry comes or goes in it, or a marker above it, or if it has a .git.
	SkipDir func(path string) bool
	// IsMarker reports whether a file can have SkipDir leave out the folders beside it, or below those. It may be nil.
	IsMarker func(path string) bool
	// MaxFiles limits the number of tracked files; 0 means no limit.
	MaxFiles int
	// Watcher gives the method. Without one the tracker always scans.
	Watcher *Watcher
	// Log is told when notifications cannot be had. It may be nil.
	Log *slog.Logger
}

// Kind is what happened to a file.
type Kind int

// The kinds, numbered as in LSP.
const (
	Created Kind = iota + 1
	Changed
	Deleted
)

// Change is a file that differs from when it was last reported.
type Change struct {
	Path string
	Kind Kind
	// Stamp is the file's present state, or zero when it was deleted.
	Stamp Stamp
}

// IsBehindLink reports whether a deleted file can still be opened, because a link has replaced a folder above it.
// An engine that looks at the disk would take it for present, and hear of none of its later changes.
func (c Change) IsBehindLink() bool {
	if c.Kind != Deleted || !text.Exists(c.Path) {
		return false
	}
	dir := filepath.Dir(c.Path)
	return !text.SameName(text.Canonical(dir), dir)
}

// Tracker follows one tree, or several that lie apart. It is safe for concurrent use.
type Tracker struct {
	roots text.Folders
	rules Rules

	// current is set while the records are those of a refresh that succeeded.
	current atomic.Bool
	// method and duration are those of the last refresh.
	method   atomic.Value
	duration atomic.Int64

	// A refresh holds refreshes.running, which guards the fields below.
	refreshes sharedWork
	// While both of these are nil, scanning is all there is.
	notifier *notifier
	watchman *watchmanFeed
	// unavailable is set once a method that was forced has failed for good.
	unavailable error
	began       time.Time
	// racyWindow is the constant of that name. Tests shorten it.
	racyWindow time.Duration
	// aliased files have a second name, through which they can change unnoticed.
	aliased   map[string]bool
	hardLinks hardLinks
	// excluded are the folders that the rules leave out. Nothing in them is watched, not even their markers.
	excluded map[string]bool
	// recent are the folders in which files last changed, the latest last.
	recent []string

	// mu guards the fields below. Only a refresh changes the records, so it reads them without mu,
	// and other calls need not wait while it reads the disk.
	mu      sync.Mutex
	folders map[string]*folder
	skipped map[string]SkippedPath
	links   map[string]string // From a link to the folder in the tree that it leads to.
	counts  map[string]int
	// listed holds what Files has returned, until a file comes or goes.
	listed map[string][]string
	total  int
	// changes counts those that were found.
	changes int64
	cursors map[*Cursor]bool
}

// New returns a tracker for root and the others, which are absolute and free of symbolic links.
// It reads nothing before the first Refresh.
func New(root string, rules Rules, others ...string) *Tracker {
	rules.Log = cmp.Or(rules.Log, slog.Default())
	t := &Tracker{
		roots: append(text.Folders{root}, others...), rules: rules, racyWindow: racyWindow, excluded: map[string]bool{},
		folders: map[string]*folder{}, aliased: map[string]bool{}, skipped: map[string]SkippedPath{},
		links: map[string]string{}, counts: map[string]int{}, listed: map[string][]string{}, cursors: map[*Cursor]bool{},
	}
	if rules.Watcher != nil {
		t.startWatching(rules.Watcher)
	}
	return t
}

// Counts returns the number of files in each class.
func (t *Tracker) Counts() map[string]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.counts)
}

// Files returns the files of the classes, sorted.
func (t *Tracker) Files(classes ...string) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := strings.Join(slices.Sorted(slices.Values(classes)), "\x00")
	if t.listed[key] == nil {
		var paths []string
		for path, file := range t.files {
			if slices.Contains(classes, file.class) {
				paths = append(paths, path)
			}
		}
		slices.Sort(paths)
		t.listed[key] = paths
	}
	return slices.Clone(t.listed[key])
}

// SkippedPaths returns the places that could hold tracked files but are not read, sorted by path.
func (t *Tracker) SkippedPaths() []SkippedPath {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.SortedFunc(maps.Values(t.skipped), func(a, b SkippedPath) int { return strings.Compare(a.Path, b.Path) })
}

// FolderLinks maps each link to a folder of the tree to that folder. Files are
// reported under their real folder only.
func (t *Tracker) FolderLinks() map[string]string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.links)
}

// Follows reports whether the last refresh found a folder at the path, and did not skip it.
func (t *Tracker) Follows(dir string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.folders[dir] != nil
}
