package python

import (
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/git"
	"sextant/internal/text"
)

// mypyArguments takes the targets from the settings, else from the project's scripts, and else from its packages.
func mypyArguments(e *engine, dir string, settings table, run invocation) []string {
	switch {
	case settings["files"] != nil || settings["packages"] != nil || settings["modules"] != nil:
		return nil
	case run.targets != nil:
		return slices.Concat(run.flags, run.targets)
	default:
		return defaultTargets(e, dir)
	}
}

// unchecked are the folders of a project that hold neither its packages nor its program.
var unchecked = []string{"doc", "docs", "example", "examples", "benchmarks", "scripts", "tools", "build"}

// defaultTargets returns the top-level packages and modules of the project in a folder, without its tests.
func defaultTargets(e *engine, dir string) []string {
	roots := append([]string{dir}, e.importRoots...)
	ignores := git.NewIgnores(e.Options.Folders())
	var targets []string
	for _, path := range e.Sources() {
		root := innermost(roots, path)
		if !text.Within(dir, path) || e.IsTest(path) || ignores.Match(path, false) || root != dir && isProject(root) {
			continue
		}
		head, _, _ := strings.Cut(filepath.ToSlash(text.Relative(root, path)), "/")
		target := filepath.Join(root, head)
		isWanted := isWord(stemOf(head)) && !slices.Contains(scripts, stemOf(head)) && !slices.Contains(unchecked, head)
		if isWanted && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets
}
