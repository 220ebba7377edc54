package kotlin

import (
	"context"
	"maps"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/lsp"
)

const missingSupertype = "a supertype does not resolve"

// Above returns the direct supertypes of a Kotlin type, or all that a Kotlin member overrides.
func (s *State) Above(ctx context.Context, symbol lang.Symbol) (targets []Target, gaps []lang.Gap, err error) {
	if !IsSource(symbol.Path) {
		return nil, nil, nil
	}
	var reply struct {
		Declarations []declaration
		Missing      bool
	}
	err = s.askAt(ctx, "above", symbol.Path, symbol.At, &reply)
	if reply.Missing {
		gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: missingSupertype, Local: true})
	}
	targets = s.targets(reply.Declarations)
	if err != nil {
		return nil, nil, err
	}
	if !symbol.Kind.IsType() {
		if targets, err = s.WithCounterparts(ctx, targets...); err != nil {
			return nil, nil, err
		}
	}
	// An actual declaration may have more above it than the expected one.
	actuals, err := s.Actuals(ctx, symbol)
	for _, actual := range actuals {
		more, moreGaps, err := s.Above(ctx, actual)
		if err != nil {
			return nil, nil, err
		}
		targets = append(targets, more...)
		gaps = append(gaps, moreGaps...)
	}
	return targets, gaps, err
}

// Below is a Kotlin declaration, with the index of the symbol that it extends or overrides.
type Below struct {
	Symbol lang.Symbol
	Parent int
}

// Below returns the direct subtypes in Kotlin of some types, or all the overrides there of some members with one name.
func (s *State) Below(ctx context.Context, symbols []lang.Symbol) (found []Below, gaps []lang.Gap, err error) {
	var mentioned []string
	parents := map[string]int{}
	for i, symbol := range symbols {
		counterparts, err := s.WithCounterparts(ctx, symbol)
		if err != nil {
			return nil, nil, err
		}
		for _, key := range s.keysOf(counterparts...) {
			if _, isKnown := parents[key]; !isKnown {
				parents[key] = i
			}
		}
		mentioned = append(mentioned, wordsFor(symbol)...)
		if symbol.Kind.IsType() {
			mentioned = append(mentioned, s.aliasesOf(symbol.Name)...)
		}
	}
	words := []string{}
	if !symbols[0].Kind.IsType() {
		words = mentioned
		// A class may implement a member with one that it inherits.
		mentioned = append(slices.Clip(mentioned), lang.ParseName(symbols[0].ID).Owner().Last())
	}
	files, gaps, err := s.searchable(ctx, s.containing(mentioned...))
	if err != nil {
		return nil, nil, err
	}
	keys := slices.AppendSeq([]string{}, maps.Keys(parents))
	for batch := range slices.Chunk(files, filesAtOnce) {
		var replies []struct {
			Declaration declaration
			Keys        []string
			Missing     bool
		}
		request := lsp.Object{"files": copiesOf(batch), "words": words, "keys": keys}
		if err := s.ask(ctx, "below", request, &replies); err != nil {
			return nil, nil, err
		}
		for _, reply := range replies {
			symbol := s.copies[reply.Declaration.File].symbol(reply.Declaration)
			if len(reply.Keys) == 0 {
				gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: missingSupertype, Local: true})
				continue
			}
			found = append(found, Below{symbol, parents[reply.Keys[0]]})
		}
	}
	return found, gaps, nil
}

// IsFunctional reports whether a symbol is an interface that a lambda can implement, or a method in one.
func (s *State) IsFunctional(symbol lang.Symbol) bool {
	return (symbol.Kind == lang.Method || symbol.Kind == lang.Interface) && hasModifier(s.ownerOf(symbol).Signature, "fun")
}
