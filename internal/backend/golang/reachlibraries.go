package golang

import (
	"context"
	"go/ast"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/reach"
)

// libraryCallbacks is how the imported libraries can call the project's code, other than through a function value.
type libraryCallbacks struct {
	// methods are the names in their interfaces, and those that they look up with reflection.
	methods map[string]bool
	// reflective are the packages that find methods by a computed name or by number.
	reflective []string
	imports    map[string][]string
}

func (p *packages) libraryCallbacks(ctx context.Context) (*libraryCallbacks, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.callbacks != nil {
		return p.callbacks, nil
	}
	callbacks := &libraryCallbacks{methods: map[string]bool{"Error": true}, imports: map[string][]string{}}
	var files []string
	for _, library := range p.imported {
		files = append(files, library.files()...)
		callbacks.imports[library.ImportPath] = library.Imports
	}
	err := parseAll(ctx, nil, files, "", func(parsed *parsedFile) func() {
		library := p.imported[filepath.Dir(parsed.path)]
		methods, isReflective := callbacksIn(parsed.tree)
		return func() {
			for _, name := range methods {
				callbacks.methods[strings.Clone(name)] = true
			}
			if isReflective && library.ImportPath != "reflect" && slices.Contains(library.Imports, "reflect") {
				callbacks.reflective = append(callbacks.reflective, library.ImportPath)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	p.callbacks = callbacks
	return callbacks, nil
}

func callbacksIn(tree *ast.File) (methods []string, isReflective bool) {
	for node := range ast.Preorder(tree) {
		switch node := node.(type) {
		case *ast.InterfaceType:
			for _, method := range node.Methods.List {
				for _, name := range method.Names {
					if name.IsExported() {
						methods = append(methods, name.Name)
					}
				}
			}
		case *ast.CallExpr:
			callee, _ := node.Fun.(*ast.SelectorExpr)
			if callee == nil || !slices.Contains(methodLookups, callee.Sel.Name) {
				continue
			}
			if literal := stringArgument(node); literal != "" {
				methods = append(methods, literal)
			} else if len(node.Args) == 1 || callee.Sel.Name == "Methods" {
				isReflective = true
			}
		}
	}
	return methods, isReflective
}

// methodLookups are the methods of package reflect that give access to those of a type.
var methodLookups = []string{"Method", "MethodByName", "Methods"}

func stringArgument(call *ast.CallExpr) (value string) {
	if len(call.Args) == 1 {
		if literal, isLiteral := call.Args[0].(*ast.BasicLit); isLiteral {
			value, _ = strconv.Unquote(literal.Value) // A number is no string.
		}
	}
	return value
}

func (c *libraryCallbacks) addRules(graph *reach.Graph) {
	for importPath, imports := range c.imports {
		for _, imported := range imports {
			graph.Add(usesLibrary(importPath), usesLibrary(imported))
		}
	}
	for _, importPath := range c.reflective {
		graph.Add(usesLibrary(importPath), reflection)
	}
	// Libraries count methods only to tell an empty interface.
	for _, name := range append([]string{"NumMethod"}, methodLookups...) {
		graph.AddBoth(usesLibrary("reflect"), called(name), reflection)
	}
	for _, fact := range []string{"os.StartProcess", "syscall.Exec", "syscall.ForkExec", "syscall.StartProcess"} {
		graph.Add(fact, anything)
	}
	for _, importPath := range []string{"os/exec", "plugin", "go/parser"} {
		graph.Add(usesLibrary(importPath), anything)
	}
}
