package golang

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/reach"
)

// Affected first goes by packages, and then leaves out the tests in those that reach no changed declaration.
func (e *engine) Affected(ctx context.Context, changes lang.Changes) (lang.Selection, error) {
	ix := e.index.Load()
	chosen := e.affectedPackages(ix, changes.Paths)
	if chosen.All || chosen.IsEmpty() {
		return chosen, nil
	}
	graph, err := e.reachGraph(ctx, ix, chosen.Files, changes)
	if graph == nil {
		return chosen, err
	}
	// A compile error fails every test that links the package.
	problems, err := e.Problems(ctx, false)
	if err != nil || slices.ContainsFunc(problems.List, graph.isErrorIn) {
		return chosen, err
	}
	tests, _, err := e.Tests(ctx)
	narrowed := lang.Selection{Reasons: map[string]string{}}
	start := graph.Start()
	binaries := map[string]reach.Walk{}
	for _, test := range tests {
		if _, isChosen := slices.BinarySearch(chosen.Files, test.Path); !isChosen {
			continue
		}
		dir := filepath.Dir(test.Path)
		if _, known := binaries[dir]; !known {
			binaries[dir] = start.With(graph.testBinary(dir))
		}
		reason := binaries[dir].With(graph.declared(ix.files[test.Path], test.Handle)).Change
		if reason != "" || slices.Contains(changes.Paths, test.Path) {
			narrowed.Tests = append(narrowed.Tests, test)
			narrowed.Reasons[test.ID] = reason
		}
	}
	return narrowed, err
}

// affectedPackages selects the tests that link a changed package. A test that starts a program may run any of the
// project's commands.
func (e *engine) affectedPackages(ix *index, changed []string) (chosen lang.Selection) {
	var starts []string
	touched := map[string]bool{}
	for _, path := range changed {
		f := ix.files[path]
		if f == nil || f.aside {
			return lang.Selection{All: true} // A vendored file, or a test's data.
		}
		touched[filepath.Dir(path)] = true
		if !isTest(path) {
			starts = append(starts, e.layout.importPath(filepath.Dir(path)))
		}
	}
	importers := map[string][]string{}
	commands := map[string]bool{}
	for _, f := range ix.Sorted {
		own := e.layout.importPath(filepath.Dir(f.path))
		for _, imported := range f.imports {
			if !isTest(f.path) {
				importers[imported] = append(importers[imported], own)
			}
		}
		commands[own] = commands[own] || f.packageName == "main" && f.excludedReason == ""
	}
	users := func(importPath string) []string { return importers[importPath] }
	reached := lang.Dependents(starts, users)
	if slices.ContainsFunc(slices.Collect(maps.Keys(reached)), func(importPath string) bool { return commands[importPath] }) {
		reached = lang.Dependents(append(starts, "os/exec"), users)
	}
	for _, f := range ix.Sorted {
		dir := filepath.Dir(f.path)
		if isTest(f.path) &&
			(reached[e.layout.importPath(dir)] || slices.ContainsFunc(f.imports, func(imported string) bool { return reached[imported] })) {
			touched[dir] = true
		}
	}
	for _, f := range ix.Sorted {
		if isTest(f.path) && f.excludedReason == "" && touched[filepath.Dir(f.path)] {
			chosen.Files = append(chosen.Files, f.path)
		}
	}
	return chosen
}
