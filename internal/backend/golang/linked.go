package golang

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/text"
	"sextant/internal/watch"
)

// symlinkedPackages follows the packages that are imported through a link to a folder of the
// project. To the compiler each is a package of its own, but the tracker reports
// files under their real folder only.
type symlinkedPackages struct {
	tracker *watch.Tracker
	stamps  map[string]watch.Stamp
}

// indexed returns the index with the changes applied, and the changes with those of the linked packages added. These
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
		pending = e.symlinkedPackages.changes(e.layout, ix)
		changes = slices.Concat(changes, pending)
	}
	return ix, changes, nil
}

func (l *symlinkedPackages) changes(layout *layout, ix *index) []watch.Change {
	var changes []watch.Change
	stamps := map[string]watch.Stamp{}
	for _, dir := range l.imported(layout, ix) {
		entries, _ := os.ReadDir(dir) // The compiler reports a package that is missing.
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if filepath.Ext(path) != ".go" || isTest(path) || !layout.folders.Contain(text.Canonical(path)) {
				continue
			}
			stamps[path] = watch.StampOf(path)
			if before, known := l.stamps[path]; !known {
				changes = append(changes, watch.Change{Path: path, Kind: watch.Created, Stamp: stamps[path]})
			} else if before != stamps[path] {
				changes = append(changes, watch.Change{Path: path, Kind: watch.Changed, Stamp: stamps[path]})
			}
		}
	}
	for path := range l.stamps {
		// A real folder may have taken the link's place, and is the tracker's to report.
		if _, kept := stamps[path]; !kept && (!text.Exists(path) || text.Canonical(path) != path) {
			changes = append(changes, watch.Change{Path: path, Kind: watch.Deleted})
		}
	}
	l.stamps = stamps
	return changes
}

// imported returns the folders at or below links that the project imports.
func (l *symlinkedPackages) imported(layout *layout, ix *index) []string {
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
