// Typecheck checks this module's Go code as other systems would compile it, with its GUI and its tests:
//
//	go run ./scripts/typecheck darwin/arm64 windows/amd64
//
// It needs no C compiler or SDK, since it skips what cgo declares, and reads only the declarations of dependencies.
// So it covers neither C and Objective-C nor the link.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	status := 0
	for _, target := range os.Args[1:] {
		for _, problem := range check(".", target) {
			fmt.Fprintf(os.Stderr, "%s: %s\n", target, problem)
			status = 1
		}
	}
	os.Exit(status)
}

// check returns the errors of the module in dir, for a target such as darwin/arm64.
func check(dir, target string) []string {
	system, processor, _ := strings.Cut(target, "/")
	roots, err := packages.Load(&packages.Config{
		Mode:  packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
		Dir:   dir,
		Env:   append(os.Environ(), "GOOS="+system, "GOARCH="+processor, "CGO_ENABLED=1"),
		Tests: true,
	}, "./...")
	if err != nil {
		return []string{err.Error()}
	}
	c := checker{files: token.NewFileSet(), sizes: types.SizesFor("gc", processor)}
	for p := range packages.Postorder(roots) {
		for _, err := range p.Errors {
			c.report(err)
		}
		// A test's generated main package has nothing of ours.
		if !strings.HasSuffix(p.ID, ".test") {
			c.checkPackage(p, slices.Contains(roots, p))
		}
	}
	slices.Sort(c.problems)
	return slices.Compact(c.problems)
}

type checker struct {
	files    *token.FileSet
	sizes    types.Sizes
	problems []string
}

func (c *checker) report(err error) { c.problems = append(c.problems, err.Error()) }

// checkPackage sets p.Types. Its imports have theirs.
func (c *checker) checkPackage(p *packages.Package, isOurs bool) {
	if p.PkgPath == "unsafe" {
		p.Types = types.Unsafe
		return
	}
	config := types.Config{
		Importer:         importsOf{p},
		Sizes:            c.sizes,
		FakeImportC:      true,
		IgnoreFuncBodies: !isOurs,
		Error:            func(error) {},
	}
	if isOurs {
		config.Error = c.report
		config.GoVersion = "go" + p.Module.GoVersion
	}
	var trees []*ast.File
	for _, path := range p.GoFiles {
		tree, err := parser.ParseFile(c.files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			c.report(err)
			continue
		}
		trees = append(trees, tree)
	}
	p.Types, _ = config.Check(p.PkgPath, c.files, trees, nil) // Error gets each.
}

type importsOf struct{ importer *packages.Package }

func (i importsOf) Import(path string) (*types.Package, error) {
	if imported := i.importer.Imports[path]; imported != nil && imported.Types != nil {
		return imported.Types, nil
	}
	return nil, fmt.Errorf("there is no package %s", path)
}
