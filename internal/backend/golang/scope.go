package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// usesByScope returns the uses of a name at the top of a package. Go's rules of scope decide those without types,
// whereas gopls would check the package and all that import it. It reports false where anything else could matter, and
// gopls must then be asked.
func (r *reader) usesByScope(symbol lang.Symbol, candidates []*file) (uses []place, decided bool) {
	e := r.engine
	home := e.index.Load().files[symbol.Path]
	if symbol.Handle != symbol.Name || symbol.Name == "init" || !e.isPlainlyBuilt(symbol) {
		return nil, false
	}
	dir := filepath.Dir(home.path)
	importPath := e.layout.importPath(dir)
	isOwn := func(f *file) bool { return filepath.Dir(f.path) == dir && f.packageName == home.packageName }
	var paths []string
	declarations := 0
	for _, f := range candidates {
		beside := filepath.Dir(f.path) == dir
		switch {
		case f.excludedReason != "":
		case f.readErr != "" || f.module.build != home.module.build:
			return nil, false // Another build may have another version of the package.
		case isOwn(f):
			paths = append(paths, f.path)
			for _, declaration := range f.declarations {
				if declaration.Handle == symbol.Handle {
					declarations++
				}
			}
		case beside && strings.TrimSuffix(f.packageName, "_test") != strings.TrimSuffix(home.packageName, "_test"):
			return nil, false
		// What a test file declares is imported only by the tests beside it.
		case token.IsExported(symbol.Name) && (!isTest(home.path) || beside && f.packageName == home.packageName+"_test"):
			paths = append(paths, f.path)
		}
	}
	if declarations != 1 {
		return nil, false
	}
	r.load(paths, parser.ParseComments)
	for _, path := range paths {
		parsed, f := r.parsed[path], e.index.Load().files[path]
		if parsed == nil || parsed.broken || f == nil {
			return nil, false
		}
		found, certain := parsed.usesOf(symbol, isOwn(f), importPath, home.packageName)
		if !certain {
			return nil, false
		}
		for _, at := range found {
			if path != symbol.Path || at != symbol.At {
				uses = append(uses, place{parsed, at})
			}
		}
	}
	return uses, true
}

// isPlainlyBuilt reports whether a symbol has a qualified name, in a package of the project with one import path.
// The go command has none for a new package, and another one for the standard library's.
func (e *engine) isPlainlyBuilt(symbol lang.Symbol) bool {
	return e.index.Load().files[symbol.Path] != nil && symbol.ID != "" && e.unanswerable(symbol.Path) == "" &&
		len(e.untrackedPackages.tracker.FolderLinks()) == 0 && e.packages.Load().known[e.layout.importPath(filepath.Dir(symbol.Path))]
}

// usesOf needs a file whose names the parser has resolved. That resolution is deprecated
// since it cannot tell the keys of composite literals, which are judged apart here.
func (s *parsedFile) usesOf(symbol lang.Symbol, own bool, importPath, packageName string) (uses []text.Position, certain bool) {
	var qualifiers []string
	for _, spec := range s.tree.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value) // The file has parsed.
		name := path.Base(imported)
		if spec.Name != nil {
			name = spec.Name.Name
		} else if imported == importPath {
			name = packageName
		}
		if imported == importPath {
			qualifiers = append(qualifiers, name)
		} else if own && name == symbol.Name {
			return nil, false
		}
	}
	sought := append([]string{symbol.Name}, qualifiers...)
	free := map[*ast.Ident]bool{}
	for _, name := range s.tree.Unresolved {
		if slices.Contains(sought, name.Name) {
			free[name] = true
		}
	}
	visible := own || slices.Contains(qualifiers, ".")
	top := s.tree.Scope.Lookup(symbol.Name)
	certain = true
	ast.PreorderStack(s.tree, nil, func(node ast.Node, outer []ast.Node) bool {
		certain = certain && !misleadsResolver(node, sought)
		name, _ := node.(*ast.Ident)
		if name == nil || name.Name != symbol.Name {
			return true
		}
		atTop := own && top != nil && name.Obj == top
		used := visible && (free[name] || atTop)
		switch parent := outer[len(outer)-1].(type) {
		case *ast.SelectorExpr:
			if qualifier, _ := parent.X.(*ast.Ident); parent.Sel == name {
				used = free[qualifier] && slices.Contains(qualifiers, qualifier.Name)
			}
		case *ast.KeyValueExpr:
			if parent.Key == name {
				// No type is a key. Any other name may be a field's, unless the literal says that it has none.
				used = visible && (name.Obj == nil || atTop) && !symbol.Kind.IsType()
				certain = certain && (!used || hasNoFields(outer[len(outer)-2]))
			}
		}
		if used {
			uses = append(uses, s.position(name.Pos()))
		}
		return true
	})
	return uses, certain
}

// misleadsResolver reports whether go/parser gives a node other scopes than the language does. It lets the variable
// of a type switch hide names in the lists of cases, and a generic type's scope take in the rest of its group.
// It misses the type parameters of a receiver in parentheses, and those of a method.
func misleadsResolver(node ast.Node, names []string) bool {
	switch node := node.(type) {
	case *ast.TypeSwitchStmt:
		guard, binds := node.Assign.(*ast.AssignStmt)
		return binds && slices.Contains(names, types.ExprString(guard.Lhs[0]))
	case *ast.FuncDecl:
		return node.Recv.NumFields() > 0 &&
			(node.Type.TypeParams != nil || strings.Contains(types.ExprString(node.Recv.List[0].Type), "("))
	case *ast.GenDecl:
		return node.Tok == token.TYPE && slices.ContainsFunc(node.Specs[:max(len(node.Specs)-1, 0)], func(spec ast.Spec) bool {
			return spec.(*ast.TypeSpec).TypeParams != nil
		})
	default:
		return false
	}
}

func hasNoFields(node ast.Node) bool {
	if literal, ok := node.(*ast.CompositeLit); ok {
		switch literal.Type.(type) {
		case *ast.MapType, *ast.ArrayType:
			return true
		}
	}
	return false
}
