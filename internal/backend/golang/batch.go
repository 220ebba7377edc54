package golang

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// A batch resolves many names of one file. gopls checks the whole package for each
// request, so the batch asks as seldom as it can: once for all the calls in a
// function, never for a local or predeclared name, and once for names that must mean the same.
type batch struct {
	*reader
	file *parsedFile
	// scopes is what the file alone tells of its names.
	scopes *types.Info
	// callees gives the declaration of each name that is called in the functions asked about.
	callees map[text.Position]lsp.Location
	asked   map[ast.Node]bool
	known   map[string][]lang.Symbol
}

func (e *engine) SymbolsAtEach(ctx context.Context, path string, positions []text.Position) ([][]lang.Symbol, error) {
	r := e.newReader()
	parsed, err := r.parse(path)
	if err != nil {
		return nil, err
	}
	b := &batch{
		reader:  r,
		file:    parsed,
		scopes:  parsed.scopes(),
		callees: map[text.Position]lsp.Location{},
		asked:   map[ast.Node]bool{},
		known:   map[string][]lang.Symbol{},
	}
	symbols := make([][]lang.Symbol, len(positions))
	for i, position := range positions {
		symbols[i], err = b.at(ctx, position)
		if err != nil {
			return nil, err
		}
	}
	return symbols, nil
}

// scopes checks the file by itself. That binds the local names, and fails for most others.
func (s *parsedFile) scopes() *types.Info {
	if s.bound != nil {
		return s.bound
	}
	files := token.NewFileSet()
	files.AddFile(s.path, int(s.base), len(s.document.Text))
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Error: func(error) {}}
	_, _ = config.Check("", files, []*ast.File{s.tree}, info)
	s.bound = info
	return info
}

func (b *batch) at(ctx context.Context, position text.Position) ([]lang.Symbol, error) {
	if b.engine.unanswerable(b.file.path) != "" || b.file.broken {
		return b.symbolsAt(ctx, b.file.path, position)
	}
	nodes := b.file.around(position)
	innermost := slices.IndexFunc(nodes, func(node ast.Node) bool {
		_, isName := node.(*ast.Ident)
		return isName
	})
	if innermost < 0 {
		return nil, nil // It is a keyword, or in a string.
	}
	name, _ := nodes[innermost].(*ast.Ident)
	var expression ast.Expr = name
	switch parent := nodes[innermost+1].(type) {
	case *ast.SelectorExpr:
		if parent.Sel == name {
			expression = parent
		}
	case *ast.KeyValueExpr:
		if parent.Key == name {
			expression = nil // Only the type of the literal says whether this is a field.
		}
	}
	variable, ok := b.scopes.ObjectOf(name).(*types.Var)
	if ok && expression == name && variable.Kind() != types.PackageVar &&
		!variable.IsField() {
		local := b.file.local(b.file.position(variable.Pos()))
		local.Library = b.engine.layout.isLibrary(b.file.path)
		return []lang.Symbol{local}, nil
	}
	object := b.scopes.Uses[name]
	if object != nil && object.Parent() == types.Universe && expression == name &&
		!b.hides(name.Name) {
		if builtin, err := b.builtin(ctx, name.Name); len(builtin) > 0 || err != nil {
			return builtin, err
		}
	}
	if err := b.askForCalls(ctx, nodes); err != nil {
		return nil, err
	}
	if location, called := b.callees[position]; called {
		if symbol, err := b.symbol(location); err == nil && symbol.Name == name.Name {
			return []lang.Symbol{symbol}, nil
		}
	}
	key := b.keyOf(expression)
	if symbols, known := b.known[key]; known && key != "" {
		return symbols, nil
	}
	symbols, err := b.symbolsAt(ctx, b.file.path, position)
	b.known[key] = symbols
	return symbols, err
}

// hides reports whether the package may have a declaration of its own under a predeclared name.
func (b *batch) hides(name string) bool {
	ix := b.engine.index.Load()
	return ix.files[b.file.path] == nil || slices.ContainsFunc(ix.Sorted, func(f *file) bool {
		return filepath.Dir(f.path) == filepath.Dir(b.file.path) &&
			slices.ContainsFunc(f.declarations, func(declaration lang.Symbol) bool { return declaration.Handle == name })
	})
}

func (b *batch) builtin(ctx context.Context, name string) (symbols []lang.Symbol, err error) {
	id := "builtin." + name
	if b.known[id] == nil {
		symbols, err = b.engine.LibrarySymbols(ctx, lang.ParseName(id), true)
		b.known[id] = slices.DeleteFunc(symbols, func(symbol lang.Symbol) bool { return symbol.ID != id })
	}
	return b.known[id], err
}

// keyOf is equal for names and selectors that must mean the same, and empty if that cannot be told.
func (b *batch) keyOf(expression ast.Expr) string {
	switch expression := expression.(type) {
	case *ast.Ident:
		if object := b.scopes.ObjectOf(expression); object != nil {
			return fmt.Sprintf("%p", object)
		}
	case *ast.SelectorExpr:
		if owner := b.keyOf(expression.X); owner != "" {
			return owner + "." + expression.Sel.Name
		}
	}
	return ""
}

// askForCalls learns what the function among the nodes calls.
func (b *batch) askForCalls(ctx context.Context, nodes []ast.Node) error {
	function, ok := nodes[len(nodes)-2].(*ast.FuncDecl)
	if !ok || b.asked[function] {
		return nil
	}
	b.asked[function] = true
	name := lsp.At(b.file.path, b.file.document, b.file.position(function.Name.Pos()))
	span := lsp.Range{Start: name.Position, End: name.Position}
	item := lsp.CallHierarchyItem{
		Name: function.Name.Name, Location: lsp.Location{URI: name.TextDocument.URI, Range: span}, SelectionRange: span,
	}
	calls, err := lsp.OutgoingCalls.Try(ctx, b.engine, lsp.ItemParams[lsp.CallHierarchyItem]{Item: item})
	if err != nil {
		return err
	}
	for _, call := range calls {
		for _, from := range call.FromRanges {
			b.callees[from.Start.In(b.file.document)] = call.To.Location
		}
	}
	return nil
}
