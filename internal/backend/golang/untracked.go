package golang

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// untrackedPackages follows the packages of the project that the build has and the tracker does not report:
//   - those that are imported through a link to a folder. To the compiler each is a package of its own, but the
//     tracker reports files under their real folder only.
//   - those in skipped folders, such as node_modules, which mean nothing special to the go command.
type untrackedPackages struct {
	tracker *watch.Tracker
	stamps  map[string]watch.Stamp
}

// indexed returns the index with the changes applied, and the changes with those of the untracked packages added. These
// can import more, so it goes on until none is new.
func (e *engine) indexed(ctx context.Context, ix *index, changes []watch.Change) (*index, []watch.Change, error) {
	for pending, first := changes, true; first || len(pending) > 0; first = false {
		if len(pending) > 0 || ix.files == nil {
			var err error
			ix, err = e.updated(ctx, ix, pending)
			if err != nil {
				return nil, nil, err
			}
		}
		pending = e.untrackedPackages.changes(e.layout, ix, e.packages.Load())
		if slices.ContainsFunc(pending, watch.Change.IsBehindLink) {
			return nil, nil, lang.ErrRestart
		}
		changes = slices.Concat(changes, pending)
	}
	return ix, changes, nil
}

// changes takes what the go command last listed, or nil.
func (l *untrackedPackages) changes(layout *layout, ix *index, listed *packages) []watch.Change {
	stamps := map[string]watch.Stamp{}
	note := func(dir string, withTests bool) {
		entries, _ := os.ReadDir(dir) // The compiler reports a package that is missing.
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if filepath.Ext(path) == ".go" && (withTests || !isTest(path)) && layout.folders.Contain(text.Canonical(path)) {
				stamps[path] = watch.StampOf(path)
			}
		}
	}
	for _, dir := range l.imported(layout, ix) {
		note(dir, false)
	}
	for _, dir := range l.skipped(listed) {
		note(dir, true)
	}
	var changes []watch.Change
	for _, path := range slices.Sorted(maps.Keys(stamps)) {
		if before, known := l.stamps[path]; !known {
			changes = append(changes, watch.Change{Path: path, Kind: watch.Created, Stamp: stamps[path]})
		} else if before != stamps[path] {
			changes = append(changes, watch.Change{Path: path, Kind: watch.Changed, Stamp: stamps[path]})
		}
	}
	for path := range l.stamps {
		// The tracker may have taken the folder over, and then reports the files that are in it.
		if _, kept := stamps[path]; !kept && (!text.Exists(path) || !l.tracker.Follows(filepath.Dir(path))) {
			changes = append(changes, watch.Change{Path: path, Kind: watch.Deleted})
		}
	}
	l.stamps = stamps
	return changes
}

// skipped returns the real folders of packages that the tracker leaves out.
func (l *untrackedPackages) skipped(listed *packages) []string {
	if listed == nil {
		return nil
	}
	var dirs []string
	for dir := range listed.ownDirs {
		if !l.tracker.Follows(dir) && text.Canonical(dir) == dir {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// imported returns the folders at or below links that the project imports.
func (l *untrackedPackages) imported(layout *layout, ix *index) []string {
	var dirs []string
	for link := range l.tracker.FolderLinks() {
		prefix := layout.importPath(link) + "/"
		for _, f := range ix.Sorted {
			for _, imported := range f.imports {
				if rest, below := strings.CutPrefix(imported+"/", prefix); below && f.excludedReason == "" {
					dirs = append(dirs, filepath.Join(link, rest))
				}
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
