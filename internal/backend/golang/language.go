// Package golang serves Go through gopls and the go command.
//
// gopls answers what needs types: definitions, references, hierarchies and
// compile errors. Names and outlines come from an index of our own, because
// gopls cuts its symbol search at 100 results and omits the files that the
// build leaves out.
package golang

import (
	"go/ast"
	"go/parser"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// Language returns the table entry for Go.
func Language() lang.Language {
	return lang.Language{
		Name: "go", Title: "Go", Extensions: []string{".go"}, Markers: []string{"go.mod", "go.work"},
		Grammar:         syntax.Go,
		TreeSitterNames: map[string]string{".go": "go"}, WrapPattern: embed,
		Spellings: spellings, Link: foreignUse, MayBeUsedUnnamed: mayBeUsedUnnamed, EntryPoints: entryPoints,
		EngineName: "gopls", Programs: []engines.Program{Go, Gopls(), Delve},
		TestRunner: "go test", LaunchTypes: []string{"go"},
		Claims:      claimedExtensions,
		MaxOverlays: 100,
		IsBuildFile: isBuildFile, IsLibraryPath: isLibraryPath, Modules: listModules, SupportsMultiRoot: true, Start: start,
	}
}

// embed keeps a call such as fmt.Println($A) from being read as a conversion.
func embed(pattern string) (code, kind string) {
	expression, _ := parser.ParseExpr(strings.ReplaceAll(pattern, "$", "_")) // What is no expression is no call.
	if call, ok := expression.(*ast.CallExpr); ok && typeName(call.Fun) != nil {
		return "var _ = " + pattern, "call_expression"
	}
	return pattern, ""
}

func isBuildFile(path string) bool {
	// go.work.sum is not among them: the go command itself writes it while loading.
	return slices.Contains([]string{"go.mod", "go.sum", "go.work"}, filepath.Base(path)) ||
		strings.HasSuffix(filepath.ToSlash(path), "/vendor/modules.txt")
}

// isLibraryPath recognises the module cache and a Go installation.
func isLibraryPath(path string) bool {
	if filepath.Ext(path) != ".go" {
		return false
	}
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		name := filepath.Base(dir)
		if strings.Contains(name, "@v") || name == "src" && text.Exists(filepath.Join(dir, "builtin", "builtin.go")) {
			return true
		}
	}
	return false
}

func listModules(root string, files []string) []lang.Module {
	var modules []lang.Module
	for _, m := range readLayout(text.Folders{root}, files, "").modules {
		modules = append(modules, lang.Module{Name: m.path, Path: m.dir, Nature: "go"})
	}
	return modules
}
