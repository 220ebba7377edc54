package cpp

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/lsp"
)

var (
	virtual           = regexp.MustCompile(`\b(virtual|override|final)\b`)
	templateParameter = regexp.MustCompile(`t\d+\.\d+`)
)

// overrides returns the methods of the same parameters above or below a virtual one.
func overrides(
	ctx context.Context,
	e *generic.Engine,
	symbol lang.Symbol,
	direction lang.Direction,
) ([]lang.Symbol, []lang.Gap, error) {
	if symbol.Kind != lang.Method {
		return nil, nil, nil
	}
	declarations, err := e.Redeclarations(ctx, symbol)
	if err != nil {
		return nil, nil, err
	}
	for _, declaration := range declarations {
		owner, err := e.Owner(ctx, declaration)
		if err != nil {
			return nil, nil, err
		}
		if owner == nil {
			continue
		}
		above, gaps, err := sameNamedMembers(ctx, e, *owner, symbol, lang.Supertypes)
		if err != nil ||
			!slices.ContainsFunc(append(above, declaration), func(method lang.Symbol) bool { return isVirtual(e, method) }) {
			return nil, gaps, err
		}
		if direction == lang.Supertypes {
			return above, gaps, nil
		}
		return sameNamedMembers(ctx, e, *owner, symbol, lang.Subtypes)
	}
	return nil, []lang.Gap{{Path: symbol.Path, Reason: "the class of " + symbol.Name + " was not found"}}, nil
}

func isVirtual(e *generic.Engine, method lang.Symbol) bool {
	code, err := e.ReadMasked(method.Path)
	if err != nil {
		return false
	}
	header, _, _ := strings.Cut(code.Masked[code.ByteOffset(method.Extent.Start):code.ByteOffset(method.Extent.End)], "{")
	return virtual.MatchString(header)
}

// shape is the part of the compiler's name for a method that holds its name, parameters and qualifiers.
func shape(method lang.Symbol) string {
	if strings.HasPrefix(method.Name, "~") {
		return "~"
	}
	_, rest, _ := strings.Cut(method.Handle, "@F@"+method.Name)
	return method.Name + rest
}

func sameNamedMembers(
	ctx context.Context,
	e *generic.Engine,
	owner, method lang.Symbol,
	direction lang.Direction,
) (found []lang.Symbol, _ []lang.Gap, _ error) {
	relatives, gaps, err := e.Hierarchy(ctx, owner, direction)
	if err != nil {
		return nil, nil, err
	}
	for _, relative := range relatives {
		outline, _, err := e.Outline(ctx, relative.Symbol.Path)
		if err != nil {
			return nil, nil, err
		}
		for _, member := range outline {
			if member.Kind != lang.Method || member.Depth != relative.Symbol.Depth+1 || !relative.Symbol.Extent.Contains(member.At) {
				continue
			}
			// A template's parameters are spelled differently on the two sides.
			templated := templateParameter.MatchString(shape(member)+shape(method)) && member.Name == method.Name &&
				len(lang.ParseName(member.ID).Parameters) == len(lang.ParseName(method.ID).Parameters)
			if shape(member) == shape(method) || templated {
				found = append(found, member)
			}
		}
	}
	return found, gaps, nil
}

// mayOverride links a method to one of the same signature in a class inside a function, which clangd's outline omits.
func mayOverride(ctx context.Context, e *generic.Engine, symbol lang.Symbol, use generic.Use, meant []lang.Symbol) (string, error) {
	isLocal := func(other lang.Symbol) bool { return other.ID == "" && !other.Library }
	if symbol.Kind != lang.Method || !slices.ContainsFunc(meant, isLocal) {
		return "", nil
	}
	infos, err := symbolInfo.Try(ctx, e.OnFile(use.Path), lsp.At(use.Path, use.Code.Document, use.Code.AtByte(use.Offset)))
	hasSameShape := func(i info) bool { return shape(lang.Symbol{Name: symbol.Name, Handle: i.USR}) == shape(symbol) }
	if !slices.ContainsFunc(infos, hasSameShape) {
		return "", err
	}
	return "it is a method of a class inside a function, and may be an override", nil
}
