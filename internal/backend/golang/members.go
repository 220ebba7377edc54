package golang

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/safe"
)

// maxCheckedBytes bounds the source that usesByPackage checks, and so the time that is lost if it cannot decide.
const maxCheckedBytes = 600 << 10

// A packageKey tells the packages of a folder apart.
type packageKey struct{ dir, name string }

func (f *file) packageKey() packageKey { return packageKey{filepath.Dir(f.path), f.packageName} }

// A memberSearch checks, with go/types, just the functions that name a field or a method. It imports only the declaring
// package. All else has an invalid type, so a name either resolves as it does in the whole program, or not at all.
type memberSearch struct {
	*reader
	symbol lang.Symbol
	files  *token.FileSet
	trees  map[string]*parsedFile
	budget int64
	// home and target are the declaring package and the member, once that package has been checked.
	home   *types.Package
	target types.Object
}

// usesByPackage returns the uses of a field or a method if every occurrence of its name resolves without the packages'
// imports. gopls would check all of the declaring package, and again with its tests.
func (r *reader) usesByPackage(symbol lang.Symbol, candidates []*file) (uses []place, decided bool) {
	e := r.engine
	home := e.index.Load().files[symbol.Path]
	if symbol.Embedded || !e.isPlainlyBuilt(symbol) || e.toolchain.releaseOf(home.module).isAfter(ownRelease.name()) {
		return nil, false
	}
	s := &memberSearch{reader: r, symbol: symbol, files: token.NewFileSet(), trees: map[string]*parsedFile{}, budget: maxCheckedBytes}
	packages := map[packageKey][]*file{}
	var size int64
	for _, f := range candidates {
		switch {
		case f.excludedReason != "":
		case f.module.build != home.module.build:
			return nil, false
		default:
			packages[f.packageKey()] = append(packages[f.packageKey()], f)
			size += f.size
		}
	}
	if size > maxCheckedBytes {
		return nil, false
	}
	uses, decided = s.searchPackage(packages[home.packageKey()])
	delete(packages, home.packageKey())
	for _, files := range packages {
		if !decided {
			break
		}
		var more []place
		more, decided = s.searchPackage(files)
		uses = append(uses, more...)
	}
	if !decided {
		return nil, false
	}
	return uses, true
}

// searchPackage tries the files that have the name, and then all of their package.
func (s *memberSearch) searchPackage(candidates []*file) (uses []place, decided bool) {
	if len(candidates) == 0 {
		return nil, false
	}
	withTests := slices.ContainsFunc(candidates, func(f *file) bool { return isTest(f.path) })
	all := slices.DeleteFunc(s.engine.index.Load().filesIn(filepath.Dir(candidates[0].path)), func(f *file) bool {
		return f.packageName != candidates[0].packageName || f.excludedReason != "" || isTest(f.path) && !withTests
	})
	// A name that an absent file declares must not pass for a predeclared or an imported one.
	imported := map[string]bool{}
	for _, f := range all {
		for _, importPath := range f.imports {
			imported[path.Base(importPath)] = true
		}
	}
	few := slices.DeleteFunc(slices.Clone(all), func(f *file) bool {
		return !slices.Contains(candidates, f) && !slices.ContainsFunc(f.declarations, func(declared lang.Symbol) bool {
			return imported[declared.Handle] || types.Universe.Lookup(declared.Handle) != nil
		})
	})
	if hasDuplicates(all) {
		return nil, false
	}
	if uses, decided = s.check(few); decided || len(few) == len(all) {
		return uses, decided
	}
	return s.check(all)
}

// hasDuplicates reports whether a name is declared twice, so that its meaning depends on which files are checked.
func hasDuplicates(files []*file) bool {
	seen := map[string]bool{}
	for _, f := range files {
		for _, declared := range f.declarations {
			if seen[declared.Handle] && declared.Name != "_" && declared.Name != "init" {
				return true
			}
			seen[declared.Handle] = true
		}
	}
	return false
}

// parseAll returns nil if a file is broken, uses cgo or is over the budget.
func (s *memberSearch) parseAll(files []*file) []*parsedFile {
	parsed := make([]*parsedFile, len(files))
	for i, f := range files {
		parsed[i] = s.trees[f.path]
		if parsed[i] == nil {
			s.budget -= f.size
		}
		if s.budget < 0 || f.readErr != "" || slices.Contains(f.imports, "C") {
			return nil
		}
	}
	var group safe.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		if parsed[i] != nil {
			continue
		}
		group.Go(func() error {
			document, err := s.engine.readText(f.path)
			if err != nil {
				return err
			}
			tree, err := parser.ParseFile(s.files, f.path, document.Text, plainly)
			parsed[i] = &parsedFile{path: f.path, document: document, tree: tree, base: tree.FileStart}
			return err
		})
	}
	if group.Wait() != nil {
		return nil
	}
	for _, file := range parsed {
		s.trees[file.path] = file
	}
	maps.Copy(s.parsed, s.trees)
	return parsed
}

// Import implements types.Importer.
func (s *memberSearch) Import(importPath string) (*types.Package, error) {
	if s.home != nil && importPath == s.home.Path() {
		return s.home, nil
	}
	return nil, errors.ErrUnsupported
}

func (s *memberSearch) check(files []*file) (uses []place, decided bool) {
	parsed := s.parseAll(files)
	if parsed == nil {
		return nil, false
	}
	var trees []*ast.File
	for _, file := range parsed {
		trees = append(trees, file.withBodiesNaming(s.symbol.Name))
	}
	info := &types.Info{
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	importPath := s.engine.layout.importPath(filepath.Dir(files[0].path))
	at := slices.IndexFunc(parsed, func(file *parsedFile) bool { return file.path == s.symbol.Path })
	if at >= 0 {
		s.home, s.target = nil, nil
	} else if s.home != nil && importPath == s.home.Path() {
		importPath += "_test"
	}
	config := types.Config{Importer: s, Error: func(error) {}, DisableUnusedImportCheck: true}
	checked, _ := config.Check(importPath, s.files, trees, info) // Whatever is imported is an error.
	if at >= 0 {
		if nodes := parsed[at].around(s.symbol.At); len(nodes) > 0 {
			name, _ := nodes[0].(*ast.Ident)
			s.home, s.target = checked, info.Defs[name]
		}
	}
	for _, selection := range info.Selections {
		if len(selection.Index()) > 1 {
			return nil, false // A member that is not known may hide this promoted one, and have another type.
		}
	}
	for _, file := range parsed {
		found, certain := s.usesIn(file, info)
		if !certain {
			return nil, false
		}
		uses = append(uses, found...)
	}
	return uses, s.target != nil
}

// withBodiesNaming returns a copy of the tree in which only the functions that have a name keep their bodies.
func (s *parsedFile) withBodiesNaming(name string) *ast.File {
	tree := *s.tree
	tree.Decls = slices.Clone(tree.Decls)
	for i, declaration := range tree.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok && function.Body != nil && !strings.Contains(s.source(function.Body), name) {
			header := *function
			header.Body = nil
			tree.Decls[i] = &header
		}
	}
	return &tree
}

// usesIn judges the selectors and the keys of literals, since a member is named nowhere else.
func (s *memberSearch) usesIn(file *parsedFile, info *types.Info) (uses []place, certain bool) {
	if !strings.Contains(file.document.Text, s.symbol.Name) {
		return nil, true
	}
	for node := range ast.Preorder(file.tree) {
		var name *ast.Ident
		switch node := node.(type) {
		case *ast.SelectorExpr:
			qualifier, _ := node.X.(*ast.Ident)
			if _, isPackage := info.Uses[qualifier].(*types.PkgName); !isPackage {
				name = node.Sel
			}
		case *ast.KeyValueExpr:
			name, _ = node.Key.(*ast.Ident)
		}
		if name == nil || name.Name != s.symbol.Name {
			continue
		}
		object := originOf(info.Uses[name])
		switch {
		case object == nil || s.target == nil:
			return nil, false
		case !isTest(file.path) && isTest(s.files.File(object.Pos()).Name()):
			return nil, false // Outside the tests, the name means something else.
		case object == s.target:
			uses = append(uses, place{file, file.position(name.Pos())})
		case isMethod(object) && isMethod(s.target) && (isAbstract(object) || isAbstract(s.target)):
			return nil, false // One may implement the other.
		}
	}
	return uses, true
}

// originOf returns the generic declaration of an instantiated member. It is nil for what is predeclared.
func originOf(object types.Object) types.Object {
	if object == nil || !object.Pos().IsValid() {
		return nil
	}
	switch object := object.(type) {
	case *types.Var:
		return object.Origin()
	case *types.Func:
		return object.Origin()
	default:
		return object
	}
}

func isMethod(object types.Object) bool {
	function, ok := object.(*types.Func)
	return ok && function.Signature().Recv() != nil
}

func isAbstract(method types.Object) bool {
	return types.IsInterface(method.(*types.Func).Signature().Recv().Type())
}
