package golang

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// ProgramJob implements lang.Launcher. It takes a main package by its folder, one of its files, or the end of its import path.
func (e *engine) ProgramJob(_ context.Context, request lang.ProgramRequest) (lang.Job, error) {
	commands := map[string]bool{}
	for _, f := range e.index.Load().Sorted {
		if f.packageName == "main" && f.excludedReason == "" && !f.aside && !isTest(f.path) {
			commands[filepath.Dir(f.path)] = true
		}
	}
	dirs := slices.Sorted(maps.Keys(commands))
	meant := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		return dir != request.Path && (dir != filepath.Dir(request.Path) || filepath.Ext(request.Path) != ".go")
	})
	if len(meant) == 0 {
		meant = slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
			return !strings.HasSuffix("/"+e.layout.importPath(dir), "/"+request.Name)
		})
	}
	if len(meant) == 1 {
		return e.testProject().ProgramJob(e.testBuild(e.layout.moduleOf(meant[0]).build), meant[0], e.layout.root, request), nil
	}
	failure := fault.New(fault.NotFound, "%q is not a main package of the project", request.Name)
	if len(meant) > 1 {
		failure = fault.New(fault.Ambiguous, "%q matches %d main packages", request.Name, len(meant))
		dirs = meant
	}
	for _, dir := range dirs {
		failure.Candidates = append(failure.Candidates, text.Relative(e.layout.root, dir))
	}
	return nil, failure.WithHint("Pass one of the candidates as `program`.")
}
