package java

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"sextant/internal/lang"
)

// isGenerated reports whether Lombok makes a symbol. The server gives it the position of an annotation,
// which several symbols may share.
func (r *reader) isGenerated(ctx context.Context, symbol lang.Symbol) (bool, error) {
	f := r.Lookup(symbol.Path)
	if f == nil || !f.usesLombok || len(r.places[symbol.Path].copies) == 0 {
		return false, nil
	}
	source, err := r.text(ctx, r.places[symbol.Path].copies[0])
	if err != nil {
		return false, err
	}
	word, _ := source.Document.WordAt(symbol.At)
	return word != symbol.Name, nil
}

// generatedAccessors returns the methods that Lombok makes of a field, in its class and in that class's builder.
func (r *reader) generatedAccessors(ctx context.Context, field lang.Symbol) ([]lang.Symbol, error) {
	f := r.Lookup(field.Path)
	if field.Kind != lang.Field || field.ID == "" || f == nil || !f.usesLombok {
		return nil, nil
	}
	outlines, err := r.outlines(ctx, []*file{f})
	if err != nil || outlines[f] == nil {
		return nil, err
	}
	names := []string{field.Name}
	// The accessors of a boolean isPaid are isPaid and setPaid.
	for _, property := range []string{changeFirst(field.Name, unicode.ToUpper), strings.TrimPrefix(field.Name, "is")} {
		for _, verb := range []string{"get", "is", "set", "with", "clear"} {
			names = append(names, verb+property)
		}
	}
	class, _, _ := strings.Cut(field.ID, "#")
	var accessors []lang.Symbol
	for _, method := range outlines[f].symbols {
		owner, _, _ := strings.Cut(method.ID, "#")
		inBuilder := strings.HasPrefix(owner, class+".") && strings.HasSuffix(owner, "Builder") && method.Depth == field.Depth+1
		if method.Kind != lang.Method || owner != class && !inBuilder || !slices.Contains(names, method.Name) {
			continue
		}
		generated, err := r.isGenerated(ctx, method)
		if err != nil {
			return nil, err
		}
		if generated {
			accessors = append(accessors, method)
		}
	}
	return accessors, nil
}

// usesThroughLombok returns the calls of a field's generated accessors, as reads and writes of the field.
func (r *reader) usesThroughLombok(ctx context.Context, field lang.Symbol) ([]lang.Reference, []lang.Gap, error) {
	accessors, err := r.generatedAccessors(ctx, field)
	if err != nil {
		return nil, nil, err
	}
	var references []lang.Reference
	var gaps []lang.Gap
	for _, accessor := range accessors {
		calls, more, err := r.engine.References(ctx, accessor, false)
		if err != nil {
			return nil, nil, err
		}
		gaps = append(gaps, more...)
		access := lang.Write
		if strings.HasSuffix(accessor.ID, "()") && !strings.HasPrefix(accessor.Name, "clear") {
			access = lang.Read
		}
		for _, call := range calls {
			if call.Access != lang.Doc {
				call.Access = access
			}
			if !call.Declares {
				references = append(references, call)
			}
		}
	}
	return references, gaps, nil
}
