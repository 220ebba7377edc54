package golang

import (
	"context"
	"go/token"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

var entryPoints = []lang.EntryPattern{lang.EntryIn("*.go", "main", `(?m)^func main\(\)`)}

// mayBeUsedUnnamed covers what the runtime calls, and the methods that a library may assert or reflect on. It covers
// all fields, since unkeyed literals, comparisons and conversions use them.
func mayBeUsedUnnamed(u lang.Unreferenced) bool {
	if u.Kind == lang.Field || u.Kind == lang.Method && token.IsExported(u.Name) {
		return true
	}
	return u.Kind == lang.Function && (u.Name == "main" || u.Name == "init")
}

// TypeAt implements lang.TypeResolver.
func (e *engine) TypeAt(ctx context.Context, path string, at text.Position, symbol lang.Symbol) (string, error) {
	document, err := e.readText(path)
	if err != nil || e.unanswerable(path) != "" {
		return "", err
	}
	hover, err := lsp.Hover.Try(ctx, e, lsp.At(path, document, at))
	return hover.Type(symbol.Name, symbol.Kind.IsCallable()), err
}
