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

// References adds gaps for what is used without being named.
func (e *engine) References(ctx context.Context, symbol lang.Symbol, libraries bool) ([]lang.Reference, []lang.Gap, error) {
	symbol, err := e.memberOfKey(ctx, symbol)
	if err != nil {
		return nil, nil, err
	}
	references, gaps, err := e.Engine.References(ctx, symbol, libraries)
	if err != nil || symbol.Library || !symbol.Kind.IsMember() {
		return references, gaps, err
	}
	return references, slices.Concat(gaps, e.iteratorGaps(symbol), e.keyGaps(symbol, len(references) > 1)), nil
}

// iteratorGaps returns a gap for the methods of an iterator, which loops call.
func (e *engine) iteratorGaps(symbol lang.Symbol) []lang.Gap {
	if symbol.Kind != lang.Method || !slices.Contains([]string{"next", "return", "throw"}, symbol.Name) {
		return nil
	}
	code, _ := e.ReadMasked(symbol.Path) // A file that cannot be read has a gap of its own.
	if !strings.Contains(code.Masked, "Symbol.iterator") && !strings.Contains(code.Masked, "Symbol.asyncIterator") {
		return nil
	}
	reason := "loops call " + symbol.Name + " of an iterator implicitly, and those calls are not found"
	return []lang.Gap{{Path: symbol.Path, Reason: reason, Implicit: true}}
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
