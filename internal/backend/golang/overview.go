package golang

import (
	"context"
	"go/token"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

var entryPoints = []lang.EntryPattern{lang.EntryIn("*.go", "main", `(?m)^func main\(\)`)}

// mayBeUsedUnnamed covers the fields that reflection reads, and what the runtime calls.
func mayBeUsedUnnamed(u lang.Unreferenced) bool {
	if u.Kind == lang.Field {
		return token.IsExported(u.Name) || strings.Contains(u.Signature, "`")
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
