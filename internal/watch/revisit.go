package watch

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"sextant/internal/text"
)

// revisit looks at the touched paths only. Each maps to whether it was written.
func (t *Tracker) revisit(touched map[string]bool) error {
	paths := t.misjudged(touched)
	maps.Copy(paths, touched)
	return t.narrowed(touched, func() error { return t.visitPaths(paths, touched) })
}

// misjudged returns the folders that the rules have begun or ceased to leave out.
func (t *Tracker) misjudged(touched map[string]bool) map[string]bool {
	dirs := maps.Clone(t.excluded)
	var marked text.Folders
	for path := range touched {
		dir := filepath.Dir(path)
		if t.folders[dir] == nil {
			continue
		}
		dirs[dir] = true
		if t.rules.IsMarker != nil && t.rules.IsMarker(path) {
			marked = append(marked, dir)
		}
	}
	if marked != nil {
		for dir := range t.folders {
			if marked.Contain(dir) {
				dirs[dir] = true
			}
		}
	}
	maps.DeleteFunc(dirs, func(dir string, _ bool) bool { return t.isRoot(dir) || t.skips(dir) == t.excluded[dir] })
	return dirs
}

// narrowed runs a refresh that looks only at what was reported, and then visits the files that can change unreported.
func (t *Tracker) narrowed(touched map[string]bool, visitReported func() error) error {
	t.hardLinks = hardLinks{}
	defer func() { t.hardLinks = nil }()
	if err := visitReported(); err != nil {
		return err
	}
	aliased := maps.Clone(t.aliased)
	maps.DeleteFunc(aliased, func(path string, _ bool) bool {
		_, visited := touched[path]
		return visited
	})
	if err := t.visitPaths(aliased, touched); err != nil {
		return err
	}
	return t.visitOtherNames(t.hardLinks)
}

// visitPaths visits the keys of paths.
func (t *Tracker) visitPaths(paths, touched map[string]bool) error {
	// A parent sorts before its children, so they are judged by its new state.
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		dirs := []string{path}
		if !t.isRoot(path) {
			var err error
			if dirs, err = t.visitPath(path, touched); err != nil {
				return err
			}
		}
		if err := t.walk(dirs, pass{touched: touched, thorough: true}); err != nil {
			return err
		}
	}
	return nil
}

// visitPath returns the folder that must be walked as well, if any.
func (t *Tracker) visitPath(path string, touched map[string]bool) (dirs []string, err error) {
	if t.folders[filepath.Dir(path)] == nil {
		return nil, nil
	}
	info, err := os.Lstat(path)
	if err != nil && !isGone(err) {
		return []string{filepath.Dir(path)}, nil // Only the listing can tell what is there.
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil {
		t.forget(path)
		return nil, nil
	}
	e := entry{path: path, mode: text.FileType(path, info.Mode().Type())}
	if e.mode.IsDir() {
		e.skipped = t.skips(path)
	} else if e.mode&fs.ModeSymlink == 0 {
		e.class = t.rules.Category(path)
	}
	enter, err := t.visit(e, touched)
	if enter {
		dirs = []string{path}
	}
	return dirs, err
}
