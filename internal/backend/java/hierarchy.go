package java

import (
	"context"

	"sextant/internal/lang"
	"sextant/internal/lsp"
)

// A relative is a supertype or a subtype as Hierarchies.java writes it.
type relative struct {
	Symbol declaration
	Parent int
}

func (e *engine) Hierarchy(
	ctx context.Context,
	symbol lang.Symbol,
	direction lang.Direction,
) ([]lang.Relative, []lang.Gap, error) {
	r := e.newReader()
	targets, err := r.targets(ctx, symbol)
	if err != nil {
		return nil, nil, err
	}
	var relatives []lang.Relative
	var gaps []lang.Gap
	for _, from := range targets {
		var reply struct {
			Relatives []relative
			Missing   []string
		}
		request := lsp.Object{"targets": []target{from}, "subtypes": direction == lang.Subtypes}
		if err := e.ask(ctx, "hierarchy", request, &reply); err != nil {
			return nil, nil, err
		}
		first := len(relatives)
		for _, found := range reply.Relatives {
			if found.Parent >= 0 {
				found.Parent += first
			}
			relatives, err = r.addRelative(ctx, relatives, found)
			if err != nil {
				return nil, nil, err
			}
		}
		for _, name := range reply.Missing {
			gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: "the supertype " + name + " does not resolve"})
		}
	}
	if direction == lang.Supertypes {
		return relatives, gaps, nil
	}
	return r.addLocalSubtypes(ctx, symbol, targets, r.withoutShadowedRelatives(relatives))
}

func (r *reader) addRelative(ctx context.Context, relatives []lang.Relative, found relative) ([]lang.Relative, error) {
	symbol, err := r.symbol(ctx, found.Symbol)
	next := lang.Relative{Symbol: symbol, Depth: 1, Parent: found.Parent}
	if found.Parent >= 0 {
		next.Depth += relatives[found.Parent].Depth
	}
	return append(relatives, next), err
}

// addLocalSubtypes adds the anonymous and local classes, and finds the gaps.
func (r *reader) addLocalSubtypes(
	ctx context.Context,
	symbol lang.Symbol,
	own []target,
	relatives []lang.Relative,
) ([]lang.Relative, []lang.Gap, error) {
	family, targets := []lang.Symbol{symbol}, own
	for _, named := range relatives {
		family = append(family, named.Symbol)
		targets = append(targets, target{Handle: named.Symbol.Handle})
	}
	c, err := r.candidates(ctx, family...)
	if err != nil {
		return nil, nil, err
	}
	var locals []relative
	if err := r.engine.ask(ctx, "localSubtypes", lsp.Object{"targets": targets, "files": c.served}, &locals); err != nil {
		return nil, nil, err
	}
	for _, found := range locals {
		found.Parent = max(found.Parent-len(own), -1)
		relatives, err = r.addRelative(ctx, relatives, found)
		if err != nil {
			return nil, nil, err
		}
	}
	return relatives, c.gaps, nil
}
