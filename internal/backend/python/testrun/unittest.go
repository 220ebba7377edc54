package testrun

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// The frameworks that run a project's tests.
const (
	Pytest   = "pytest"
	Unittest = "unittest"
	Django   = "Django"
)

// IsUnittestFile reports whether unittest and Django look for tests in a file.
func IsUnittestFile(path string) bool {
	return strings.HasPrefix(filepath.Base(path), "test") && filepath.Ext(path) == ".py"
}

// moduleOf returns the name of a file's module, and the folder from which that is imported. It is top if the file can
// be reached from there through packages, or if asked through plain folders too.
func moduleOf(top, path string, throughFolders bool) (name, dir string) {
	dir = filepath.Dir(path)
	for dir != top && text.Within(top, dir) && (throughFolders || text.Exists(filepath.Join(dir, "__init__.py"))) {
		dir = filepath.Dir(dir)
	}
	return strings.ReplaceAll(strings.TrimSuffix(text.Relative(dir, path), ".py"), "/", "."), dir
}

// unittestPlan names the selected tests by their modules, and returns the folder in which to run them.
//
// unittest's own discovery covers one tree of packages, so each file is named to it. Django gets no name for a run of
// everything, since its settings may decide what that is.
func (project Project) unittestPlan(base plan, request lang.TestRequest) (p plan, dir string) {
	p = base
	p.Script = project.ManageScript
	p.Modules = map[string]string{}
	dir = project.Root
	if p.Script != "" {
		dir = filepath.Dir(p.Script)
	}
	names := map[string]string{}
	importDirs := map[string]bool{}
	for _, path := range project.TestFiles {
		name, importDir := moduleOf(dir, path, p.Script != "")
		if p.Modules[name] != "" {
			name, importDir = moduleOf(dir, path, true)
		}
		p.Modules[name] = path
		names[path] = name
		importDirs[importDir] = true
	}
	p.ImportDirs = append([]string{}, slices.Sorted(maps.Keys(importDirs))...)
	var labels []string
	for _, path := range project.TestFiles {
		if request.All && p.Script == "" || slices.Contains(request.Files, path) {
			labels = append(labels, names[path])
		}
	}
	for _, test := range request.Tests {
		inside := strings.TrimPrefix(test.ID, FileID(project.Root, test.Path)) + test.Case
		labels = append(labels, names[test.Path]+strings.NewReplacer("::", ".", "#", ".").Replace(inside))
	}
	p.Args = slices.Concat(labels, request.Template.Args, request.Args)
	if p.Script != "" {
		p.Args = slices.Concat([]string{"test", "--noinput"}, p.Args)
	}
	return p, cmp.Or(request.Template.Dir, dir)
}
