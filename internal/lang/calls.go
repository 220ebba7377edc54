package lang

import (
	"context"
	"slices"

	"sextant/internal/text"
)

// BatchResolver is an Engine that resolves many names together much faster than one by one.
type BatchResolver interface {
	// SymbolsAtEach is SymbolsAt for each of the positions.
	SymbolsAtEach(ctx context.Context, path string, positions []text.Position) ([][]Symbol, error)
}

// constructorNames are what languages call a constructor that their servers list as a method.
var constructorNames = []string{"__init__", "constructor", "__construct"}

// Constructs reports whether a symbol is a constructor, including one that its server lists as a method.
func (s Symbol) Constructs() bool {
	return s.Kind == Constructor || s.Kind.IsCallable() && slices.Contains(constructorNames, s.Name)
}
