package golang

import (
	"bytes"
	"cmp"
	"context"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"sextant/internal/edit"
	"sextant/internal/lang"
)

// A namedImport is an import, with the name under which its file knows the package.
type namedImport struct{ name, path string }

// selections are the names that a file selects from each qualifier.
type selections map[string][]string

func (s selections) names() []string { return slices.Sorted(maps.Keys(s)) }

// qualified returns the selectors whose left side is a name that the file itself declares only as an import, or not at all.
func (s *parsedFile) qualified() []*ast.SelectorExpr {
	scopes := s.scopes()
	var selectors []*ast.SelectorExpr
	for node := range ast.Preorder(s.tree) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if left, ok := selector.X.(*ast.Ident); ok {
				if _, imported := scopes.Uses[left].(*types.PkgName); imported || scopes.Uses[left] == nil {
					selectors = append(selectors, selector)
				}
			}
		}
	}
	return selectors
}

func (s *parsedFile) qualifiers() selections {
	all := selections{}
	for _, selector := range s.qualified() {
		all[s.source(selector.X)] = append(all[s.source(selector.X)], selector.Sel.Name)
	}
	return all
}

func importPathOf(spec *ast.ImportSpec) string {
	unquoted, _ := strconv.Unquote(spec.Path.Value) // It has parsed.
	return unquoted
}

// packageName returns the name of the package at an import path, or "" if it is not known.
func (e *engine) packageName(importPath string) string {
	for _, m := range e.layout.modules {
		if rest, within := strings.CutPrefix(importPath+"/", m.path+"/"); within {
			if name := e.packageIn(filepath.Join(m.dir, rest)); name != "" {
				return name
			}
		}
	}
	libraries, _ := e.packages.Load().libraries() // Without the standard library, fewer are known.
	for _, library := range libraries {
		if library.ImportPath == importPath {
			return library.Name
		}
	}
	return ""
}

// packageIn returns the name of the package in a folder of the project, or "".
func (e *engine) packageIn(dir string) string {
	name := ""
	for _, f := range e.index.Load().Sorted {
		// A generator beside the package is a program that the build leaves out.
		if filepath.Dir(f.path) == dir && (name == "" || f.excludedReason == "" && !isTest(f.path)) {
			name = strings.TrimSuffix(f.packageName, "_test")
		}
	}
	return name
}

// conventionalName is the name that a package at an import path is expected to have.
func conventionalName(importPath string) string {
	if majorVersion.MatchString(path.Base(importPath)) {
		importPath = path.Dir(importPath)
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(path.Base(importPath), "go-"), ".")
	return strings.ReplaceAll(name, "-", "")
}

func (e *engine) importingOf(spec *ast.ImportSpec) namedImport {
	i := namedImport{path: importPathOf(spec)}
	if spec.Name != nil {
		i.name = spec.Name.Name
	} else {
		i.name = cmp.Or(e.packageName(i.path), conventionalName(i.path))
	}
	return i
}

func (e *engine) importsOf(parsed *parsedFile) []namedImport {
	var all []namedImport
	for _, spec := range parsed.tree.Imports {
		all = append(all, e.importingOf(spec))
	}
	return all
}

// isSurelyNamed reports whether every use of an import spells its name, and that name is no guess.
func (e *engine) isSurelyNamed(i namedImport) bool {
	return i.name != "_" && i.name != "." && i.path != "C" && (e.packageName(i.path) != "" || i.name != conventionalName(i.path))
}

// siblings returns the files of the package that a file is in, that one included.
func (e *engine) siblings(source, packageName string) []*file {
	return slices.DeleteFunc(slices.Clone(e.index.Load().Sorted), func(f *file) bool {
		return filepath.Dir(f.path) != filepath.Dir(source) || f.packageName != packageName
	})
}

// declares reports whether one of the files declares a name at the level of the package.
func declares(files []*file, name string) bool {
	return slices.ContainsFunc(files, func(f *file) bool {
		return slices.ContainsFunc(f.declarations, func(symbol lang.Symbol) bool { return symbol.Handle == name })
	})
}

// unimportedNames returns the qualifiers that mean nothing in a file.
func (e *engine) unimportedNames(parsed *parsedFile) selections {
	missing := parsed.qualifiers()
	siblings := e.siblings(parsed.path, parsed.tree.Name.Name)
	for _, i := range e.importsOf(parsed) {
		delete(missing, i.name)
	}
	maps.DeleteFunc(missing, func(name string, _ []string) bool { return declares(siblings, name) })
	return missing
}

// providers returns the paths of the packages with a name that export all the selected names and
// that the file may import, the likeliest first. One that its package imports already stands alone.
func (e *engine) providers(ctx context.Context, parsed *parsedFile, name string, selected []string) ([]string, error) {
	dir := filepath.Dir(parsed.path)
	own := e.layout.importPath(dir)
	files, rank := map[string][]string{}, map[string]int{}
	libraries, err := e.packages.Load().libraries()
	if err != nil {
		return nil, err
	}
	for _, library := range libraries {
		if library.Name == name {
			files[library.ImportPath] = library.files()
			if library.Module != nil {
				rank[library.ImportPath] = 2
			}
		}
	}
	home := e.layout.moduleOf(dir)
	for _, f := range e.index.Load().Sorted {
		if f.packageName == name && f.excludedReason == "" && !isTest(f.path) && home != nil && home.build.sees(f.module) &&
			(filepath.Dir(f.path) != dir || name != parsed.tree.Name.Name) {
			importPath := e.layout.importPath(filepath.Dir(f.path))
			files[importPath] = append(files[importPath], f.path)
			rank[importPath] = 1
		}
	}
	var candidates []string
	for importPath, paths := range files {
		parent, _, internal := strings.Cut("/"+importPath+"/", "/internal/")
		if internal && (parent == "" || !strings.HasPrefix("/"+own+"/", parent+"/")) ||
			strings.HasPrefix(importPath, "vendor/") {
			continue
		}
		declared, err := e.declaredIn(ctx, paths, "", func(symbol lang.Symbol) bool {
			return token.IsExported(symbol.Handle) && slices.Contains(selected, symbol.Handle)
		})
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(selected, func(wanted string) bool {
			return !slices.ContainsFunc(declared, func(symbol lang.Symbol) bool { return symbol.Handle == wanted })
		}) {
			candidates = append(candidates, importPath)
		}
	}
	importers := e.index.Load().importers()
	slices.SortFunc(candidates, func(a, b string) int {
		return cmp.Or(len(importers[b])-len(importers[a]), rank[a]-rank[b], len(a)-len(b), strings.Compare(a, b))
	})
	siblings := e.siblings(parsed.path, parsed.tree.Name.Name)
	nearby := slices.DeleteFunc(slices.Clone(candidates), func(candidate string) bool {
		return !slices.ContainsFunc(siblings, func(f *file) bool { return slices.Contains(f.imports, candidate) })
	})
	if len(nearby) > 0 {
		return nearby, nil
	}
	return candidates, nil
}

// changeImports rewrites only the head of a file. With sort it does so even if no import comes or goes.
func (e *engine) changeImports(plan *edit.Plan, file string, added, removed []namedImport, sort bool) error {
	if len(added)+len(removed) == 0 && !sort {
		return nil
	}
	whole, err := e.planned(plan, file)
	if err != nil {
		return err
	}
	end := whole.tree.Name.End()
	for _, declaration := range whole.tree.Decls {
		if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.IMPORT {
			end = group.End()
		}
	}
	source := whole.document.Text
	start := whole.offset(whole.tree.Package)
	stop := whole.offset(end)
	if rest, _, _ := strings.Cut(source[stop:], "\n"); strings.HasPrefix(strings.TrimSpace(rest), "//") {
		stop += len(strings.TrimSuffix(rest, "\r"))
	}
	files := token.NewFileSet()
	head, err := parser.ParseFile(
		files,
		file,
		strings.ReplaceAll(source[start:stop], "\r\n", "\n")+"\n",
		parser.ParseComments|parser.SkipObjectResolution,
	)
	if err != nil {
		return err
	}
	for _, i := range added {
		alias := i.name
		if alias == cmp.Or(e.packageName(i.path), conventionalName(i.path)) {
			alias = ""
		}
		astutil.AddNamedImport(files, head, alias, i.path)
	}
	for _, i := range removed {
		_ = astutil.DeleteNamedImport(files, head, i.name, i.path) || astutil.DeleteImport(files, head, i.path)
	}
	var printed bytes.Buffer
	if err := format.Node(&printed, files, head); err != nil {
		return err
	}
	grouped := printed.Bytes()
	if sort || len(added) > 0 {
		grouped, err = format.Source(e.standardFirst(grouped))
		if err != nil {
			return err
		}
	}
	return plan.Edit(file, edit.Span{Start: start, End: stop, Text: strings.TrimSuffix(string(grouped), "\n")})
}

// standardFirst splits each run of import lines that mixes the standard library with other
// packages in two. The runs that the author made stay apart.
func (e *engine) standardFirst(head []byte) []byte {
	files := token.NewFileSet()
	tree, err := parser.ParseFile(files, "", head, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return head
	}
	lines := slices.Collect(strings.Lines(string(head)))
	for _, declaration := range slices.Backward(tree.Decls) {
		group, ok := declaration.(*ast.GenDecl)
		if !ok || !group.Lparen.IsValid() {
			continue
		}
		var standard, others []string
		stop := 0
		for i, spec := range slices.Backward(group.Specs) {
			spec, _ := spec.(*ast.ImportSpec)
			first := files.Position(spec.Pos()).Line
			last := files.Position(spec.End()).Line
			stop = max(stop, last)
			if spec.Doc != nil {
				first = files.Position(spec.Doc.Pos()).Line
			}
			if e.toolchain.isStandard(importPathOf(spec)) {
				standard = slices.Concat(lines[first-1:last], standard)
			} else {
				others = slices.Concat(lines[first-1:last], others)
			}
			if i > 0 && files.Position(group.Specs[i-1].End()).Line == first-1 {
				continue
			}
			if standard != nil && others != nil {
				lines = slices.Replace(lines, first-1, stop, slices.Concat(standard, []string{"\n"}, others)...)
			}
			standard, others, stop = nil, nil, 0
		}
	}
	return []byte(strings.Join(lines, ""))
}
