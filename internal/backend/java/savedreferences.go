package java

import (
	"context"
	"slices"

	"sextant/internal/backend/java/build"
	"sextant/internal/lang"
	"sextant/internal/lsp"
)

const (
	// maxSavedSources bounds the work and the file: all sources are compiled, and every reference is written out.
	maxSavedSources = 1500
	// searchesAtOnce keeps a reply small.
	searchesAtOnce = 1000
)

// EachReferences leaves out all symbols where Lombok adds uses, or where a gap could come about with no change to
// the sources.
func (e *engine) EachReferences(ctx context.Context, visit func(lang.Symbol, []lang.Reference, []lang.Gap)) error {
	r := e.newReader()
	hasGenerators := slices.ContainsFunc(r.units, func(unit build.Unit) bool {
		return slices.ContainsFunc(unit.Generation, func(g build.Generator) bool { return len(g.Inputs) > 0 })
	})
	if len(r.Sorted) > maxSavedSources || len(r.gaps) > 0 || hasGenerators || e.wantedLombok {
		return nil
	}
	all, err := r.among(ctx, r.Sorted)
	if err != nil {
		return err
	}
	var symbols []lang.Symbol
	for _, f := range r.Sorted {
		if len(r.places[f.path].copies) == 1 {
			symbols = append(symbols, all.outlines[f].symbols...)
		}
	}
	for batch := range slices.Chunk(symbols, searchesAtOnce) {
		matches, err := r.searchEach(ctx, batch, all.served)
		if err != nil {
			return err
		}
		for i, symbol := range batch {
			if matches[i] == nil {
				continue
			}
			files := r.possibleUsers(symbol)
			own := slices.DeleteFunc(matches[i], func(m match) bool { return !couldUse(r.Lookup(r.pathOf(m.File)), symbol) })
			references, gaps, err := r.referencesOf(ctx, symbol, r.outlined(files, all.outlines), own)
			if err != nil {
				return err
			}
			visit(symbol, references, gaps)
		}
	}
	return nil
}

// searchEach returns the matches of each symbol, or nil for one that the compiler cannot bind.
func (r *reader) searchEach(ctx context.Context, symbols []lang.Symbol, served []string) (matches [][]match, err error) {
	var targets []target
	for _, symbol := range symbols {
		own, err := r.targets(ctx, symbol)
		if err != nil {
			return nil, err
		}
		targets = append(targets, own...)
	}
	err = r.engine.ask(ctx, "eachReferences", lsp.Object{"targets": targets, "files": served}, &matches)
	return matches, err
}
