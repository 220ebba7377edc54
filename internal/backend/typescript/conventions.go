package typescript

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
)

// implicitMethods are called by conversions, JSON.stringify and await.
var implicitMethods = regexp.MustCompile(`^(?:toString|toLocaleString|valueOf|toJSON|then)$`)

// References adds a gap for the methods of an iterator, which loops call.
func (e *engine) References(ctx context.Context, symbol lang.Symbol, libraries bool) ([]lang.Reference, []lang.Gap, error) {
	references, gaps, err := e.Engine.References(ctx, symbol, libraries)
	if err != nil || symbol.Library || symbol.Kind != lang.Method || !slices.Contains([]string{"next", "return", "throw"}, symbol.Name) {
		return references, gaps, err
	}
	code, err := e.ReadMasked(symbol.Path)
	if err == nil && (strings.Contains(code.Masked, "Symbol.iterator") || strings.Contains(code.Masked, "Symbol.asyncIterator")) {
		reason := "loops call " + symbol.Name + " of an iterator implicitly, and those calls are not found"
		gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: reason, Implicit: true})
	}
	return references, gaps, err
}

// DeletionEffect implements lang.DeletionReviewer.
func (e *engine) DeletionEffect(_ context.Context, symbol lang.Symbol) (string, error) {
	code, err := e.ReadMasked(symbol.Path)
	if err != nil || symbol.ID == "" {
		return "", err
	}
	name := code.ByteOffset(symbol.At)
	head := code.Masked[min(code.ByteOffset(symbol.Extent.Start), name):name]
	if at := strings.IndexByte(head, '@'); at >= 0 {
		return "@" + pathAt(head, at+1) + " may register " + symbol.Name + ", which then runs without being named", nil
	}
	return "", nil
}
