package code

import (
	"context"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// maxTyped bounds the overloads whose types one call asks for.
const maxTyped = 20

// Definition is a declaration with its documentation.
type Definition struct {
	lang.Symbol
	// Type is that of a value, or the result type of a function. It may be empty.
	Type string
}

// Definitions is what a target means.
type Definitions struct {
	Completeness
	List []Definition
}

// FindDefinitions returns the declarations that a target means.
func FindDefinitions(ctx context.Context, project *workspace.Project, target Target) (answer Definitions, err error) {
	if sections, document, err := sectionsOf(project, target); document != nil || err != nil {
		for _, section := range sections {
			answer.List = append(answer.List, Definition{Symbol: section})
		}
		return answer, err
	}
	return read(ctx, project, func(ctx context.Context, view *workspace.View, answer *Definitions) error {
		resolution, err := resolve(ctx, view, target, &answer.Completeness)
		if err != nil {
			return err
		}
		symbols, err := describe(ctx, resolution.snapshot, resolution.symbols, true)
		if err != nil {
			return err
		}
		for _, symbol := range symbols {
			answer.List = append(answer.List, Definition{Symbol: symbol})
		}
		shorter, cancel := reserveThirdOfDeadline(ctx)
		defer cancel()
		err = answer.addTypes(shorter, view, resolution.snapshot, target)
		if fault.Is(err, fault.NotReady) {
			answer.add(lang.Gap{Path: symbols[0].Path, Reason: "its type is still being worked out; call again"})
			return nil
		}
		return err
	})
}

// addTypes asks at the use if the target is one, since type arguments and narrowing show only there.
func (d *Definitions) addTypes(ctx context.Context, view *workspace.View, snapshot *workspace.Snapshot, target Target) error {
	for i := range d.List[:min(len(d.List), maxTyped)] {
		definition := &d.List[i]
		symbol := definition.Symbol
		if !symbol.Kind.HoldsValue() && !symbol.Kind.IsCallable() || symbol.Constructs() {
			continue
		}
		place := location{symbol.Path, symbol.At}
		if target.Line != 0 && len(d.List) == 1 {
			var err error
			if place, err = locationOf(ctx, view, snapshot, target); err != nil {
				return err
			}
		}
		if place.at.Line == 0 {
			continue
		}
		key := workspace.KeyOf("type", place.path, place.at)
		resolved, err := workspace.Query(ctx, snapshot, key, func(ctx context.Context, engine lang.Engine) (string, error) {
			if resolver, can := engine.(lang.TypeResolver); can {
				return resolver.TypeAt(ctx, place.path, place.at, symbol)
			}
			return "", nil
		})
		if err != nil {
			return err
		}
		definition.Type = text.Cut(resolved, lang.MaxSignature)
	}
	return nil
}

// locationOf returns the start of the name at a target's position.
func locationOf(ctx context.Context, view *workspace.View, snapshot *workspace.Snapshot, target Target) (location, error) {
	file, err := view.Project.File(target.Path)
	if err != nil {
		return location{}, err
	}
	source, err := sourceOf(ctx, snapshot, file.Path)
	if err != nil {
		return location{}, err
	}
	places, err := placesOf(source.Document, target)
	if err != nil {
		return location{}, err
	}
	// A line may have the word in a string or a comment too.
	scanned := view.Project.GrammarOf(file.Path).Scan(source.Document.Text)
	for _, at := range places {
		if scanned.KindAt(source.Document.ByteOffset(at)) == syntax.Code {
			return location{file.Path, at}, nil
		}
	}
	return location{file.Path, places[0]}, nil
}
