package golang

import (
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/lang"
)

// cyclic returns a gap for each of the files whose imports lead back to its own
// package. gopls drops one import of a cycle, and with it the references across it.
func (e *engine) cyclic(files []*file) []lang.Gap {
	importers := e.index.Load().importers()
	dependents := map[string]map[string]bool{}
	var gaps []lang.Gap
	for _, f := range files {
		if f.excludedReason != "" || strings.HasSuffix(f.packageName, "_test") {
			continue
		}
		dir := filepath.Dir(f.path)
		if dependents[dir] == nil {
			dependents[dir] = map[string]bool{}
			markImporters(importers, e.layout.importPath(dir), dependents[dir])
		}
		if slices.ContainsFunc(f.imports, func(imported string) bool { return dependents[dir][imported] }) {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: "the file is part of an import cycle", Local: true})
		}
	}
	return gaps
}

func markImporters(importers map[string][]string, path string, marked map[string]bool) {
	for _, importer := range importers[path] {
		if !marked[importer] {
			marked[importer] = true
			markImporters(importers, importer, marked)
		}
	}
}

// invertImports maps each import path to the project's packages that import it
// outside their tests.
func (e *engine) invertImports(ix *index) map[string][]string {
	importers := map[string][]string{}
	for _, f := range ix.Sorted {
		if f.excludedReason != "" || isTest(f.path) {
			continue
		}
		importer := e.layout.importPath(filepath.Dir(f.path))
		for _, imported := range f.imports {
			if known := importers[imported]; len(known) == 0 || known[len(known)-1] != importer {
				importers[imported] = append(known, importer)
			}
		}
	}
	return importers
}
