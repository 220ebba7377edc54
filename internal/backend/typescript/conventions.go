package typescript

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/syntax"
)

// implicitMethods are called by conversions, JSON.stringify and await.
var implicitMethods = regexp.MustCompile(`^(?:toString|toLocaleString|valueOf|toJSON|then)$`)

// References adds gaps for what is used without being named.
func (e *engine) References(ctx context.Context, symbol lang.Symbol, libraries bool) ([]lang.Reference, []lang.Gap, error) {
	if symbol.Library || !symbol.Kind.IsMember() {
		return e.Engine.References(ctx, symbol, libraries)
	}
	code, err := e.ReadMasked(symbol.Path)
	if err != nil {
		return nil, nil, err
	}
	member, err := e.memberOfKey(ctx, code, symbol)
	if err == nil && member.Path != symbol.Path {
		code, err = e.ReadMasked(member.Path)
	}
	if err != nil {
		return nil, nil, err
	}
	references, gaps, err := e.Engine.References(ctx, member, libraries)
	if err != nil {
		return references, gaps, err
	}
	return references, slices.Concat(gaps, iteratorGaps(code, member), keyGaps(code, member, len(references) > 1)), nil
}

// iteratorGaps returns a gap for the methods of an iterator, which loops call.
func iteratorGaps(code generic.MaskedDocument, symbol lang.Symbol) []lang.Gap {
	if symbol.Kind != lang.Method || !slices.Contains([]string{"next", "return", "throw"}, symbol.Name) {
		return nil
	}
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
	isValue := symbol.Kind != lang.Interface && symbol.Kind != lang.Type
	if symbol.Depth == 0 && isValue && syntax.TypeScript.Scan(code.Text).MayExport(symbol.Name) {
		if user := e.userOfAllExports(symbol.Path, 0); user != "" {
			return filepath.Base(user) + " uses the module of " + symbol.Name + " as a value, and so may use any of its exports", nil
		}
	}
	return "", nil
}
