//go:build peers

package bench

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"sextant/internal/text"
)

// goSymbols returns the functions, types, variables, constants, methods and fields
// that production code declares and go/types finds a use of.
func goSymbols(a *arena) map[string]*symbol {
	loaded := must(packages.Load(&packages.Config{Dir: a.root, Tests: true, Mode: packages.LoadAllSyntax}, "./..."))
	importers := map[string][]string{}
	// An object is known by its place, since a package is checked anew with its tests.
	uses, calls := map[token.Position][]string{}, map[string][]string{}
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			a.Fatalf("the repository does not compile: %v", p.Errors[0])
		}
		for path := range p.Imports {
			importers[path] = append(importers[path], p.PkgPath)
		}
		for name, object := range p.TypesInfo.Uses {
			if home, use := p.Fset.Position(object.Pos()), p.Fset.Position(name.Pos()); text.Within(a.root, use.Filename) {
				place := fmt.Sprint(text.Relative(a.root, use.Filename), ":", use.Line)
				uses[home] = append(uses[home], place)
				if kindOf(object) == "method" {
					calls[name.Name] = append(calls[name.Name], place)
				}
			}
		}
	}
	found := map[string]*symbol{}
	for _, p := range loaded {
		dependents := countDependents(importers, p.PkgPath)
		add := func(owner string, object types.Object) {
			home := p.Fset.Position(object.Pos())
			if uses[home] == nil || !text.Within(a.root, home.Filename) || strings.HasSuffix(home.Filename, "_test.go") {
				return
			}
			s := &symbol{
				owner: owner, name: object.Name(), kind: kindOf(object), file: text.Relative(a.root, home.Filename),
				line: home.Line, column: home.Column, uses: uses[home], dependents: dependents,
			}
			found[home.String()] = s
			if s.kind == "method" {
				s.related = calls[s.name]
			} else if s.kind == "function" && object.(*types.Func).Signature().TypeParams() == nil {
				s.user = fmt.Sprintf("package %s\n\nvar _ = %s\n", p.Name, s.name)
			}
		}
		for _, name := range p.Types.Scope().Names() {
			object := p.Types.Scope().Lookup(name)
			add("", object)
			for _, member := range membersOf(object) {
				add(name, member)
			}
		}
	}
	return found
}

func membersOf(object types.Object) (members []types.Object) {
	named, isNamed := object.Type().(*types.Named)
	if !isNamed || named.Obj() != object {
		return nil
	}
	methods := slices.Collect(named.Methods())
	switch underlying := named.Underlying().(type) {
	case *types.Struct:
		for field := range underlying.Fields() {
			if !field.Embedded() {
				members = append(members, field)
			}
		}
	case *types.Interface:
		methods = slices.Collect(underlying.ExplicitMethods())
	}
	for _, method := range methods {
		members = append(members, method)
	}
	return members
}

// kindOf uses the words of LSP.
func kindOf(object types.Object) string {
	switch object := object.(type) {
	case *types.Func:
		if object.Signature().Recv() != nil {
			return "method"
		}
		return "function"
	case *types.Var:
		if object.IsField() {
			return "field"
		}
		return "variable"
	case *types.Const:
		return "constant"
	}
	switch object.Type().Underlying().(type) {
	case *types.Struct:
		return "struct"
	case *types.Interface:
		return "interface"
	default:
		return "class"
	}
}

func countDependents(importers map[string][]string, path string) int {
	reached, seen := []string{path}, map[string]bool{path: true}
	for i := 0; i < len(reached); i++ {
		for _, importer := range importers[reached[i]] {
			if !seen[importer] {
				seen[importer], reached = true, append(reached, importer)
			}
		}
	}
	return len(reached) - 1
}
