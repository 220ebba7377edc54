package python

import (
	"context"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// SymbolsAt returns, for a parameter that requests a fixture, that fixture.
func (e *engine) SymbolsAt(ctx context.Context, path string, at text.Position) ([]lang.Symbol, error) {
	symbols, err := e.Engine.SymbolsAt(ctx, path, at)
	if err != nil || len(symbols) != 1 || symbols[0].ID != "" {
		return symbols, err
	}
	r := e.newResolver(ctx)
	if declared, ok := r.siteOfSymbol(symbols[0]); ok && r.requestsFixture(declared) {
		if fixture, found := r.findFixture(declared); found {
			return e.Engine.SymbolsAt(ctx, fixture.path, fixture.AtByte(fixture.offset))
		}
	}
	return symbols, r.err
}

// References adds what Python and its frameworks link, and the engine does not.
func (e *engine) References(ctx context.Context, symbol lang.Symbol, libraries bool) ([]lang.Reference, []lang.Gap, error) {
	symbol, err := e.inModule(ctx, symbol)
	if err != nil {
		return nil, nil, err
	}
	references, gaps, err := e.Engine.References(ctx, symbol, libraries)
	if err != nil || symbol.Library {
		return references, gaps, err
	}
	gaps = append(gaps, e.conventionGaps(symbol)...)
	r := e.newResolver(ctx)
	r.markKeywordsRead(references)
	declared, ok := r.siteOfSymbol(symbol)
	if !ok {
		return references, gaps, nil
	}
	references = r.withStubsMethod(references, declared)
	if r.requestsFixture(declared) {
		reason := "pytest fills " + symbol.Name + " by its name, from a plugin or a fixture that was not found"
		return references, append(gaps, lang.Gap{Path: symbol.Path, Reason: reason, Implicit: true}), nil
	}
	if parameterIndex(declared) >= 0 {
		forwarded, err := e.forwardedKeywords(ctx, r, declared)
		return references, append(gaps, forwarded...), err
	}
	fixture, ok := fixtureOf(declared.scope())
	if !ok || !fixture.isRenamed() || declared.defines() == nil {
		return references, gaps, nil
	}
	requests, more, err := e.requestsOf(ctx, fixture)
	return append(references, requests...), append(gaps, more...), err
}

// requestsOf returns the uses of the name that fixture(name=…) gives.
func (e *engine) requestsOf(ctx context.Context, fixture pytestFixture) ([]lang.Reference, []lang.Gap, error) {
	names, err := e.Engine.SymbolsAt(ctx, fixture.path, fixture.AtByte(fixture.offset))
	if err != nil || len(names) == 0 {
		return nil, nil, err
	}
	requests, gaps, err := e.Engine.References(ctx, names[0], false)
	return slices.DeleteFunc(requests, func(request lang.Reference) bool { return request.Declares }), gaps, err
}

// markKeywordsRead corrects the keyword arguments that look like assignments.
func (r *resolver) markKeywordsRead(references []lang.Reference) {
	for i, reference := range references {
		if reference.Access != lang.Write || reference.Declares {
			continue
		}
		if s := r.read(reference.Path); s != nil {
			if _, isKeyword := (site{s, s.ByteOffset(reference.At)}).keywordOf(); isKeyword {
				references[i].Access = lang.Read
			}
		}
	}
}
