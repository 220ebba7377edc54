package generic

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// maxInherited bounds, in characters, the documentation that a server takes from a supertype.
const maxInherited = 200

// Describe adds the comment above each declaration to its extent, and if asked its documentation.
func (e *Engine) Describe(ctx context.Context, symbols []lang.Symbol, documentation bool) ([]lang.Symbol, error) {
	r := e.newReader()
	return each(ctx, symbols, func(ctx context.Context, symbol lang.Symbol) (lang.Symbol, error) {
		s, err := r.source(symbol.Path)
		if err != nil {
			return symbol, err
		}
		symbol.Extent.Start = s.withComment(symbol.Extent.Start)
		if !documentation || !e.Offers("hoverProvider") {
			return symbol, nil
		}
		hover, err := ask(ctx, r, lsp.Hover, place{symbol.Path, symbol.At})
		symbol.Documentation = hover.Documentation()
		if s.inherits(symbol) {
			paragraph, _, _ := strings.Cut(symbol.Documentation, "\n\n")
			symbol.Documentation = text.Cut(paragraph, maxInherited)
		}
		return symbol, err
	})
}

// inherits reports whether a symbol's documentation comes from elsewhere. A library's may be beside its stub, and
// Python has that of a variable after it.
func (s *source) inherits(symbol lang.Symbol) bool {
	const compared = 5
	if symbol.Library || symbol.ID == "" {
		return false
	}
	own := symbol.Extent
	if symbol.Kind.HoldsValue() {
		own.End = text.Position{Line: own.End.Line + 4, Column: 1}
	}
	written := text.Words(s.Slice(own))
	first := text.Words(symbol.Documentation)
	return slices.ContainsFunc(first[:min(len(first), compared)], func(word string) bool { return !slices.Contains(written, word) })
}

// TypeAt implements lang.TypeResolver.
func (e *Engine) TypeAt(ctx context.Context, path string, at text.Position, symbol lang.Symbol) (string, error) {
	if !e.Offers("hoverProvider") {
		return "", nil
	}
	r := e.newReader()
	s, err := r.source(path)
	if err != nil {
		return "", err
	}
	hover, err := ask(ctx, r, lsp.Hover, place{path, at})
	name, _ := s.WordAt(at) // It may be an alias.
	if !strings.Contains(hover.Markdown(), name) {
		name = symbol.Name
	}
	return hover.Type(name, symbol.Kind.IsCallable()), err
}
