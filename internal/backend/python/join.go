package python

import (
	"os"
	"path/filepath"
	"slices"

	"sextant/internal/backend/python/testrun"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// scripts are the modules that many repositories have at their top, and none imports.
var scripts = []string{"setup", "conftest", "noxfile", "manage"}

// joinGaps says where an import may not lead to the joined folder that it means.
// hasOwnPaths is set if the engine takes its import paths from the project's settings.
func (p project) joinGaps(folders text.Folders, hasOwnPaths bool) (gaps []lang.Gap) {
	if !slices.ContainsFunc(p.dirs, func(dir string) bool { return !text.Within(p.root, dir) }) {
		return nil
	}
	if hasOwnPaths {
		gaps = append(gaps, lang.Gap{
			Path: p.root,
			Reason: "the project's own pyright settings can override the joined folders' import paths, " +
				"so Python references into them may be missing",
		})
	}
	owners := map[string]string{}
	for _, root := range append([]string{p.root}, p.importRoots()...) {
		entries, _ := os.ReadDir(root) // What cannot be read is a gap of its own.
		for _, entry := range entries {
			path := filepath.Join(root, entry.Name())
			name := filepath.Base(stemOf(path))
			if !isSource(path) && !isPackage(path) || slices.Contains(scripts, name) {
				continue
			}
			if owner, taken := owners[name]; !taken {
				owners[name] = folders.Of(path)
			} else if owner != folders.Of(path) {
				gaps = append(gaps, lang.Gap{
					Path:   path,
					Reason: "another joined folder has a module named " + name + " too, so imports of this module may resolve to that one",
				})
			}
		}
	}
	return gaps
}

// rootSources returns those in the project's root. Only they are run, since a joined folder has a Python of its own.
func (e *engine) rootSources() []string {
	return slices.DeleteFunc(e.Sources(), func(path string) bool { return !text.Within(e.Options.Root, path) })
}

// testsElsewhere returns a gap for each joined folder that has tests.
func (e *engine) testsElsewhere() (gaps []lang.Gap) {
	for _, folder := range e.Options.Joined {
		rootDirs := testrun.NewRootDirs(folder)
		if slices.ContainsFunc(e.Sources(), func(path string) bool { return text.Within(folder, path) && rootDirs.IsTest(path) }) {
			gaps = append(gaps, lang.Gap{
				Path: folder, Reason: "to list or run a joined folder's Python tests, pass that folder as `project`",
			})
		}
	}
	return gaps
}
