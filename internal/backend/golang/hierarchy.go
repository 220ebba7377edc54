package golang

import (
	"context"
	"encoding/json"
	"go/ast"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// Hierarchy follows the "implements" relation. Go declares no parents, so every
// interface that a type satisfies is a direct supertype.
func (e *engine) Hierarchy(
	ctx context.Context,
	symbol lang.Symbol,
	direction lang.Direction,
) ([]lang.Relative, []lang.Gap, error) {
	if direction == lang.Subtypes && symbol.Kind != lang.Interface && symbol.Kind != lang.Type {
		return nil, nil, nil
	}
	r := e.newReader()
	home, err := r.parse(symbol.Path)
	if err != nil {
		return nil, nil, err
	}
	gaps := e.LoadGaps()
	if direction == lang.Subtypes && home.lacksMethods(symbol.At) {
		return nil, []lang.Gap{{Path: symbol.Path, Reason: "this interface has no methods, so every type implements it"}}, nil
	}
	var locations []lsp.Location
	builds := e.otherBuilds(symbol)
	isError := symbol.ID == "builtin.error" && direction == lang.Subtypes
	if reason := e.unanswerable(symbol.Path); reason != "" {
		gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: reason})
	} else if isError {
		// gopls takes the declaration in builtin.go for a type like any other.
		builds = e.layout.builds
	} else {
		locations, err = e.relatives(ctx, lsp.At(symbol.Path, home.document, symbol.At), direction)
		if lsp.IsResponseError(err) {
			gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: "gopls could not search for it: " + err.Error()})
		} else if err != nil {
			return nil, nil, err
		}
	}
	suspects := e.hierarchyCandidates(symbol, direction)
	for _, b := range builds {
		if !slices.ContainsFunc(suspects, func(f *file) bool { return f.excludedReason == "" && f.module.build == b }) {
			continue
		}
		anchor, _, err := r.anchor(ctx, b, symbol, e.reach(symbol))
		if err != nil {
			return nil, nil, err
		}
		// From a use, gopls goes down from an interface and up from any other type.
		switch {
		case anchor == nil && isError:
			gaps = append(gaps, lang.Gap{Path: b.file, Reason: "this module was not searched: it never refers to the type"})
		case anchor == nil || (symbol.Kind == lang.Interface) != (direction == lang.Subtypes):
			gaps = append(gaps, lang.Gap{
				Path: b.file, Reason: "this module was not searched: it is not in the type's workspace; add both " +
					"to a go.work file",
			})
		default:
			more, err := lsp.Implementation.Send(ctx, e, *anchor)
			if err != nil {
				return nil, nil, err
			}
			locations = append(locations, more...)
		}
	}
	var relatives []lang.Relative
	r.preload(locations)
	for _, location := range locations {
		relative, err := r.symbol(location)
		if err != nil {
			path, _ := text.PathOf(location.URI)
			gaps = append(gaps, lang.Gap{Path: path, Reason: "it contains a related type, but " + fault.From(err).Message})
			continue
		}
		// gopls loads the tests of a library that it is asked about, which nobody can import.
		if (!relative.Library || !relative.Test) && !slices.ContainsFunc(relatives, func(known lang.Relative) bool {
			return known.Symbol.Path == relative.Path && known.Symbol.At == relative.At
		}) {
			relatives = append(relatives, lang.Relative{Symbol: relative, Depth: 1, Parent: -1})
		}
	}
	return relatives, append(gaps, unreadGaps(suspects)...), nil
}

// lacksMethods reports whether the type declared at a position is an interface
// that is empty, or only a set of types.
func (s *parsedFile) lacksMethods(at text.Position) bool {
	for _, node := range s.around(at) {
		if spec, ok := node.(*ast.TypeSpec); ok {
			literal, ok := spec.Type.(*ast.InterfaceType)
			return ok &&
				!slices.ContainsFunc(literal.Methods.List, func(field *ast.Field) bool {
					return field.Names != nil || typeName(field.Type) != nil
				})
		}
	}
	return false
}

func (e *engine) relatives(ctx context.Context, place lsp.PositionParams, direction lang.Direction) ([]lsp.Location, error) {
	items, err := lsp.PrepareTypeHierarchy.Send(ctx, e, place)
	if err != nil || len(items) == 0 {
		return nil, err
	}
	request := lsp.Supertypes
	if direction == lang.Subtypes {
		request = lsp.Subtypes
	}
	return request.Send(ctx, e, lsp.ItemParams[json.RawMessage]{Item: items[0]})
}

// hierarchyCandidates returns the files that could add to a type's hierarchy, judged by names.
func (e *engine) hierarchyCandidates(symbol lang.Symbol, direction lang.Direction) []*file {
	var methods []string
	if home, err := e.read(symbol.Path); err == nil && symbol.Kind == lang.Interface {
		for _, member := range home.declarations() {
			if strings.HasPrefix(member.Handle, symbol.Handle+"#") {
				methods = append(methods, member.Name)
			}
		}
	}
	adds := func(declaration lang.Symbol) bool {
		if direction == lang.Supertypes {
			return declaration.Kind == lang.Interface || declaration.Handle == symbol.Handle+"#"+declaration.Name
		}
		return declaration.Kind == lang.Method && (methods == nil || slices.Contains(methods, declaration.Name))
	}
	return slices.DeleteFunc(slices.Clone(e.index.Load().Sorted), func(f *file) bool {
		embeds := direction == lang.Subtypes && f.mentions(symbol.Name)
		return f.aside || f.readErr == "" && !embeds && !slices.ContainsFunc(f.declarations, adds)
	})
}
