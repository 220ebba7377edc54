package watch

import (
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"sextant/internal/watch/watchman"
)

// maxReported is the most paths whose folders are read one by one. Past it, the parallel scan is about as fast.
const maxReported = 2000

// A watchmanFeed is one tracker's place in what Watchman has seen.
type watchmanFeed struct {
	watcher *Watcher
	log     *slog.Logger
	roots   []string
	marks   map[string]watchman.Mark
	// scansRequested is the watcher's count as of the last drain.
	scansRequested int64
	// unwatched are the folders in which Watchman may miss changes. Every refresh scans them.
	unwatched map[string]bool
	// grown are the folders in which a file was found since the last drain. They are read once more: Watchman
	// reports nothing if a file that it knows as deleted comes back, and goes again before it looks.
	grown map[string]bool
}

func newWatchmanFeed(watcher *Watcher, roots []string, log *slog.Logger) *watchmanFeed {
	return &watchmanFeed{
		watcher: watcher, log: log, roots: roots, marks: map[string]watchman.Mark{},
		unwatched: map[string]bool{}, grown: map[string]bool{},
	}
}

// drain returns the paths that have changed since the last drain, and whether that is all of them.
// The method is Scan if no server answered. An error means that no server can be had.
func (f *watchmanFeed) drain() (paths []string, complete bool, method Method, err error) {
	for _, root := range f.roots {
		if _, err := os.Stat(root); err != nil {
			return nil, false, Scan, nil //nolint:nilerr // The scan reports it.
		}
	}
	server, err := f.watcher.server(f.roots)
	if server == nil {
		return nil, false, Scan, err
	}
	requested := f.watcher.scansRequested.Load()
	complete = requested == f.scansRequested
	f.scansRequested = requested
	paths = slices.Collect(maps.Keys(f.grown))
	clear(f.grown)
	for _, root := range f.roots {
		changes, err := server.Changes(root, f.marks[root])
		f.watcher.noteQuery(server, err)
		if err != nil {
			f.log.Warn("scanning for changes, as Watchman failed", "root", root, "reason", err)
			return nil, false, Scan, nil
		}
		f.marks[root] = changes.Mark
		paths = append(paths, changes.Paths...)
		complete = complete && changes.Complete
		for _, dir := range changes.Ignored {
			f.unwatched[dir] = true
		}
	}
	return paths, complete, Watchman, nil
}

// noteFolder notes a folder that is on another machine, or that Watchman could not read either. It may not watch
// that one when it becomes readable.
func (f *watchmanFeed) noteFolder(dir string, isNew bool, readErr error) {
	if readErr != nil && !isGone(readErr) || isNew && checkLocal(dir) != nil {
		f.unwatched[dir] = true
	}
}

// revisitFolders scans the folders of the paths that Watchman reported. Only a listing gives a name as the disk
// spells it: where case is ignored, Watchman also reports the old spelling of a renamed file, which can still be opened.
func (t *Tracker) revisitFolders(paths []string) error {
	var dirs []string
	for _, path := range slices.AppendSeq(paths, maps.Keys(t.watchman.unwatched)) {
		// A change in a folder that is skipped can be that of the marker.
		dir := filepath.Dir(path)
		for t.folders[dir] == nil && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
		dirs = append(dirs, dir, path)
	}
	slices.Sort(dirs)
	return t.narrowed(nil, func() error {
		if err := t.walkKnown(slices.Compact(dirs), pass{thorough: true, shallow: true}); err != nil {
			return err
		}
		for dir := range t.watchman.unwatched {
			if err := t.walkKnown([]string{dir}, pass{}); err != nil {
				return err
			}
		}
		return nil
	})
}
