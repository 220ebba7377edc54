// Package watch tells which files of a tree have changed, exactly as of the
// moment of asking.
//
// A scan that compares every file's stamp is right on every system, and is the
// fallback. On Linux, change notifications narrow it to what was touched.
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

	"sextant/internal/text"
)

// ErrTooManyFiles means that the tree holds more files than Rules.MaxFiles.
var ErrTooManyFiles = errors.New("too many files")

// Rules say what to track.
type Rules struct {
	// Category sorts a file into a class, or returns "" for one that is of no interest.
	Category func(path string) string
	// SkipDir reports whether a folder below the root is left out.
	SkipDir func(path string) bool
	// MaxFiles limits the number of tracked files; 0 means no limit.
	MaxFiles int
	// Notify turns change notifications on. Without it the tracker always scans.
	Notify bool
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

// Tracker follows one tree, or several that lie apart. It is safe for concurrent use.
type Tracker struct {
	roots text.Folders
	rules Rules

	// mu guards all below, and is held for a whole refresh.
	mu       sync.Mutex
	notifier *notifier // Nil while scanning is all there is.
	scanned  bool
	folders  map[string]*folder
	// aliased files have a second name, through which they can change unnoticed.
	aliased   map[string]bool
	hardLinks hardLinks
	skipped   map[string]SkippedPath
	links     map[string]string // From a link to the folder in the tree that it leads to.
	counts    map[string]int
	// listed holds what Files has returned, until a file comes or goes.
	listed  map[string][]string
	total   int
	cursors map[*Cursor]bool
}

// New returns a tracker for root and the others, which are absolute and free of symbolic links.
// It reads nothing before the first Refresh.
func New(root string, rules Rules, others ...string) *Tracker {
	rules.Log = cmp.Or(rules.Log, slog.Default())
	t := &Tracker{
		roots: append(text.Folders{root}, others...), rules: rules,
		folders: map[string]*folder{}, aliased: map[string]bool{}, skipped: map[string]SkippedPath{},
		links: map[string]string{}, counts: map[string]int{}, listed: map[string][]string{}, cursors: map[*Cursor]bool{},
	}
	if rules.Notify {
		var err error
		t.notifier, err = newNotifier(t.roots)
		if err != nil {
			t.rules.Log.Debug("scanning for changes", "root", root, "reason", err)
		}
	}
	return t
}

// Refresh brings the tracker up to the disk as it is now.
func (t *Tracker) Refresh() (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	touched, complete := map[string]bool(nil), false
	if t.notifier != nil {
		touched, complete = t.notifier.drain()
	}
	if t.rules.MaxFiles > 0 && t.total > t.rules.MaxFiles {
		// The last scan stopped early, so files that have gone since still count.
		for _, root := range t.roots {
			if scanned := t.folders[root]; scanned != nil {
				for _, name := range scanned.names() {
					t.forget(filepath.Join(root, name))
				}
			}
		}
	}
	narrowed := complete && t.scanned
	t.scanned = false // It stays so after a panic.
	if narrowed {
		err = t.revisit(touched)
	} else {
		err = t.scanAll(touched)
	}
	t.scanned = err == nil
	return err
}

// Invalidate makes the next Refresh compare every file, whatever the notifications say.
func (t *Tracker) Invalidate() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.scanned = false
}

// Notified reports whether change notifications are in use.
func (t *Tracker) Notified() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.notifier != nil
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

// Close releases the notifications. The tracker goes on working by scanning.
func (t *Tracker) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopNotifier()
}

func (t *Tracker) stopNotifier() {
	if t.notifier != nil {
		t.notifier.close()
		t.notifier = nil
	}
}
