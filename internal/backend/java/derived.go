package java

import (
	"context"
	"maps"
	"strings"

	"sextant/internal/lang"
)

// usesThroughDerivedTypes returns the uses of the generated types that are named after a type, such as
// AutoValue_Money, ImmutableMoney and MoneyImpl. Their names follow its name.
func (r *reader) usesThroughDerivedTypes(ctx context.Context, symbol lang.Symbol) (references []lang.Reference, err error) {
	if !symbol.Kind.IsType() || symbol.ID == "" || symbol.Library || symbol.Generated || len(r.processed) == 0 {
		return nil, nil
	}
	for _, f := range r.FilesContaining(symbol.Name) {
		if !r.isNamedAfter(f, symbol.Name, r.Lookup(symbol.Path)) {
			continue
		}
		outlines, err := r.outlines(ctx, []*file{f})
		if err != nil {
			return nil, err
		}
		if outlines[f] == nil || len(outlines[f].symbols) == 0 {
			continue
		}
		uses, _, err := r.engine.References(ctx, outlines[f].symbols[0], false) // Its gaps are the type's own.
		if err != nil {
			return nil, err
		}
		for _, use := range uses {
			if !use.Generated {
				references = append(references, use)
			}
		}
	}
	return references, nil
}

// addDerivedMoves has the generated types that are named after the moved ones go along, as they will when made anew.
func (r *reader) addDerivedMoves(moves map[*file]move) {
	for home, m := range maps.Clone(moves) {
		for old, next := range m.Types {
			for _, f := range r.FilesContaining(old) {
				if stem := stemOf(f.path); r.isNamedAfter(f, old, home) {
					at := strings.LastIndex(stem, old)
					moves[f] = move{From: m.From, To: m.To, Types: map[string]string{stem: stem[:at] + next + stem[at+len(old):]}}
				}
			}
		}
	}
}

// isNamedAfter reports whether a generated file has a type's name in its own, and not as part of a longer one that
// it also mentions: OrderMapperImpl is named after OrderMapper, and not after Order.
func (r *reader) isNamedAfter(generated *file, typeName string, home *file) bool {
	stem := stemOf(generated.path)
	if !r.engine.isProcessorOutput(generated.path) || !strings.Contains(stem, typeName) || generated.packageName != home.packageName {
		return false
	}
	for _, other := range r.Sorted {
		name := stemOf(other.path)
		isLonger := name != typeName && strings.Contains(name, typeName) && strings.Contains(stem, name)
		if isLonger && !r.engine.isProcessorOutput(other.path) && generated.mentions(name) {
			return false
		}
	}
	return true
}
