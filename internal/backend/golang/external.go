package golang

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// externalInputs follows what the build reads and the project's tracker does not see:
// modules and go.work files beyond its root, embedded files, and C sources.
type externalInputs struct {
	dirs      []string
	trackers  []*watch.Tracker
	cursors   []*watch.Cursor
	workFiles map[string]watch.Stamp
	assets    string
}

func newExternalInputs(l *layout) (*externalInputs, error) {
	o := &externalInputs{workFiles: map[string]watch.Stamp{}}
	for _, folder := range l.folders {
		for dir := filepath.Dir(folder); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			o.workFiles[filepath.Join(dir, "go.work")] = watch.StampOf(filepath.Join(dir, "go.work"))
		}
	}
	for _, b := range l.builds {
		if !l.folders.Contain(b.file) {
			o.workFiles[b.file] = watch.StampOf(b.file)
		}
		for _, dir := range b.externalModules {
			if l.folders.Contain(dir) || slices.Contains(o.dirs, dir) {
				continue
			}
			o.workFiles[filepath.Join(dir, "go.mod")] = watch.StampOf(filepath.Join(dir, "go.mod"))
			if !text.Exists(filepath.Join(dir, "go.mod")) {
				continue
			}
			tracker := watch.New(dir, watch.Rules{
				Category: func(path string) string {
					if filepath.Ext(path) == ".go" {
						return "go"
					}
					return ""
				},
				SkipDir: func(path string) bool {
					return isIgnoredName(filepath.Base(path), "testdata", "node_modules") || text.Exists(filepath.Join(path, "go.mod"))
				},
			})
			if err := tracker.Refresh(); err != nil {
				return nil, fmt.Errorf("reading the module at %s: %w", dir, err)
			}
			o.dirs = append(o.dirs, dir)
			o.trackers = append(o.trackers, tracker)
			o.cursors = append(o.cursors, tracker.FollowFromStart("go"))
		}
	}
	return o, nil
}

// changes returns the sources that changed in the modules beyond the root.
func (o *externalInputs) changes() ([]watch.Change, error) {
	for path, stamp := range o.workFiles {
		if watch.StampOf(path) != stamp {
			return nil, lang.ErrRestart
		}
	}
	for _, tracker := range o.trackers {
		if tracker.Refresh() != nil {
			return nil, lang.ErrRestart
		}
	}
	return o.take(), nil
}

// take returns the changes up to the last refresh. The first call gives every source as created.
func (o *externalInputs) take() []watch.Change {
	var changes []watch.Change
	for _, cursor := range o.cursors {
		changes = append(changes, cursor.Take()...)
	}
	return changes
}

// noteAssets reports whether a go:embed pattern has begun or ceased to match, or a
// C file of a cgo package has changed. Only the go command can judge either.
func (o *externalInputs) noteAssets(ix *index) bool {
	var state strings.Builder
	for _, f := range ix.withAssets() {
		dir := filepath.Dir(f.path)
		for _, pattern := range f.embeds {
			matches, _ := fs.Glob(os.DirFS(dir), pattern) // A malformed pattern matches nothing.
			filled := slices.ContainsFunc(matches, func(match string) bool {
				entries, notFolder := os.ReadDir(filepath.Join(dir, match))
				return notFolder != nil || len(entries) > 0
			})
			fmt.Fprintln(&state, dir, pattern, filled)
		}
		if slices.Contains(f.imports, "C") {
			state.WriteString(cStamps(dir))
		}
	}
	changed := state.String() != o.assets
	o.assets = state.String()
	return changed
}
