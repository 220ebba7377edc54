package testrun

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// IfCollected is the handle of a file that is to run only if a run of everything would have it.
const IfCollected = "ifCollected"

// FileID returns the id of the group that holds a file's tests.
func FileID(root, path string) string { return filepath.ToSlash(text.Relative(root, path)) }

// An invocation is one run of pytest.
type invocation struct {
	dir string
	// targets are the files and folders that it is given, and ignored the folders that have a run of their own.
	targets, ignored []string
	// tests are the ids to keep, and within the only files to collect. Either is nil for all.
	tests  []string
	within map[string]bool
}

func (project Project) invocations(chosen lang.Selection) (all []*invocation) {
	rootDirs := NewRootDirs(project.Root)
	byDir := map[string]*invocation{}
	invocationIn := func(dir string) *invocation {
		if byDir[dir] == nil {
			byDir[dir] = &invocation{dir: dir}
		}
		return byDir[dir]
	}
	files := slices.DeleteFunc(slices.Clone(project.Sources), func(path string) bool { return !rootDirs.IsTest(path) })
	if chosen.All {
		for _, path := range files {
			invocationIn(rootDirs.inFullRun(path))
		}
		if len(files) == 0 {
			invocationIn(project.Root)
		}
	}
	tests := slices.Clone(chosen.Tests)
	for _, path := range chosen.Files {
		tests = append(tests, lang.Test{ID: FileID(project.Root, path), Path: path})
	}
	for _, test := range tests {
		if test.Handle == IfCollected {
			i := invocationIn(rootDirs.inFullRun(test.Path))
			if i.within == nil {
				i.within = map[string]bool{}
			}
			i.within[test.ID] = true
			i.tests = append(i.tests, test.ID)
			continue
		}
		i := invocationIn(rootDirs.Of(test.Path).Path)
		names, parameters, found := strings.Cut(test.Case, "[")
		if found {
			parameters = "[" + parameters
		}
		i.tests = append(i.tests, test.ID+strings.NewReplacer("#", "::", ".", "::").Replace(names)+parameters)
		if !slices.Contains(i.targets, test.Path) {
			i.targets = append(i.targets, test.Path)
		}
	}
	dirs := slices.Sorted(maps.Keys(byDir))
	for _, dir := range dirs {
		i := byDir[dir]
		if i.targets == nil {
			i.ignored = slices.DeleteFunc(slices.Clone(dirs), func(other string) bool {
				return other == dir || !text.Within(dir, other)
			})
		} else if len(chosen.Tests) == 0 {
			folder := wholeFolder(i.targets, files)
			if folder != "" {
				i.targets = []string{folder}
				i.tests = nil
			}
		}
		all = append(all, i)
	}
	return all
}

// wholeFolder returns the folder of which several files are all the test files, or "". Given
// the folder, pytest leaves out what the project has told it to.
func wholeFolder(chosen, files []string) string {
	dir := filepath.Dir(chosen[0])
	for _, path := range chosen {
		for !text.Within(dir, path) {
			dir = filepath.Dir(dir)
		}
	}
	isLeftOut := func(path string) bool { return text.Within(dir, path) && !slices.Contains(chosen, path) }
	if len(chosen) == 1 || slices.ContainsFunc(files, isLeftOut) {
		return ""
	}
	return dir
}

// arguments has relative paths, since pytest takes a bracket anywhere in one for the start of parameters.
func (i *invocation) arguments(workingDir string) (args []string) {
	for _, dir := range i.ignored {
		args = append(args, "--ignore="+dir)
	}
	targets := i.targets
	if targets == nil && workingDir != i.dir {
		targets = []string{i.dir}
	}
	for _, target := range targets {
		if relative, err := filepath.Rel(workingDir, target); err == nil {
			target = "." + string(filepath.Separator) + relative
		}
		args = append(args, target)
	}
	return args
}
