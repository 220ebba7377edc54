package java

import (
	"context"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/lsp"
)

// A member is a method of an override group, as OverrideGroups.java writes it.
type member struct {
	Key     string
	Symbol  declaration
	Outer   bool
	Missing []string
}

// An overrideSearch is the state of a search for an override group.
type overrideSearch struct {
	*reader
	lang.OverrideGroupResult
	// keys are those of its methods in the project.
	keys []string
}

// FindOverrides searches the subtypes once for each topmost method, and the uses once for all.
func (e *engine) FindOverrides(ctx context.Context, method lang.Symbol) (lang.OverrideGroupResult, error) {
	g := &overrideSearch{reader: e.newReader()}
	g.Symbols = []lang.Symbol{method}
	for waiting := []lang.Symbol{method}; len(waiting) > 0; waiting = waiting[1:] {
		outer, err := g.addBelow(ctx, waiting[0])
		if err != nil {
			return lang.OverrideGroupResult{}, err
		}
		waiting = append(waiting, outer...)
	}
	for _, symbol := range g.Symbols {
		var uses []lang.Reference
		var gaps []lang.Gap
		var err error
		// A record's component is a field too, and a method that cannot be overridden has no key.
		if symbol.Kind != lang.Method || g.keys == nil {
			uses, gaps, err = e.References(ctx, symbol, false)
		} else {
			uses, err = g.declarationOf(ctx, symbol)
		}
		if err != nil {
			return lang.OverrideGroupResult{}, err
		}
		g.Uses = append(g.Uses, uses...)
		g.Gaps = append(g.Gaps, gaps...)
	}
	if g.keys == nil {
		return g.OverrideGroupResult, nil
	}
	c, err := g.candidates(ctx, method)
	if err != nil {
		return lang.OverrideGroupResult{}, err
	}
	var matches []match
	if err := e.ask(ctx, "familyUses", lsp.Object{"name": method.Name, "names": g.keys, "files": c.served}, &matches); err != nil {
		return lang.OverrideGroupResult{}, err
	}
	uses, gaps, err := g.references(ctx, c, method, nil, matches)
	g.Uses = append(g.Uses, uses...)
	g.Gaps = slices.Concat(g.Gaps, gaps, implicitUses(method))
	return g.OverrideGroupResult, err
}

// addBelow adds what is tied to a method in its type and all subtypes, and returns the new members that lie outside those.
func (g *overrideSearch) addBelow(ctx context.Context, method lang.Symbol) (outer []lang.Symbol, err error) {
	reply, targets, err := g.ownerOf(ctx, method)
	if err != nil || reply.Type == nil {
		return nil, err
	}
	owner, err := g.symbol(ctx, *reply.Type)
	if err != nil {
		return nil, err
	}
	subtypes, gaps, err := g.engine.Hierarchy(ctx, owner, lang.Subtypes)
	if err != nil {
		return nil, err
	}
	// The search for uses has the gaps of the single files that hold the name.
	g.Gaps = append(g.Gaps, slices.DeleteFunc(gaps, func(gap lang.Gap) bool { return gap.Local })...)
	// A library may be built on a release of this very project.
	handles, files := g.handlesAndFiles(slices.DeleteFunc(subtypes, func(subtype lang.Relative) bool { return subtype.Symbol.Library }))
	var members []member
	if err := g.engine.ask(ctx, "family", lsp.Object{"targets": targets, "handles": handles, "files": files}, &members); err != nil {
		return nil, err
	}
	for _, m := range members {
		symbol, err := g.symbol(ctx, m.Symbol)
		if err != nil {
			return nil, err
		}
		if symbol.Library {
			g.Inherited = append(g.Inherited, symbol)
			continue
		}
		g.keys = append(g.keys, m.Key)
		for _, name := range m.Missing {
			g.Gaps = append(g.Gaps, lang.Gap{Path: symbol.Path, Reason: "the supertype " + name + " does not resolve"})
		}
		if symbol.Name != method.Name ||
			slices.ContainsFunc(g.Symbols, func(known lang.Symbol) bool { return known.Path == symbol.Path && known.At == symbol.At }) {
			continue
		}
		g.Symbols = append(g.Symbols, symbol)
		if m.Outer {
			outer = append(outer, symbol)
		}
	}
	return outer, nil
}
