package java

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sextant/internal/backend/java/kotlin"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// fromStub returns the Kotlin declaration behind a symbol of a stub, and any other symbol as it is. What Kotlin
// generates, such as a file's class or copy(), stands for the declaration around it, or for the file.
func (m mixed) fromStub(ctx context.Context, symbol lang.Symbol) lang.Symbol {
	stub, isInStub := (*m.stubs.Load())[symbol.Path]
	if !isInStub {
		return symbol
	}
	if origin, found := stub.Origins[symbol.At]; found {
		return origin
	}
	outline, _, _ := m.kotlin.State().Outline(ctx, stub.Source) // A stub is made from a file with an outline.
	owner, _, _ := strings.Cut(symbol.ID, "#")
	if at := slices.IndexFunc(outline, func(other lang.Symbol) bool { return other.ID == owner }); at >= 0 {
		return outline[at]
	}
	start := text.Position{Line: 1, Column: 1}
	return lang.Symbol{
		ID: symbol.ID, Name: symbol.Name, Kind: symbol.Kind, Signature: symbol.Signature, Generated: true,
		Path: stub.Source, At: start, Extent: text.Range{Start: start, End: start},
	}
}

func (m mixed) fromStubs(ctx context.Context, symbols []lang.Symbol) (mapped []lang.Symbol) {
	for _, symbol := range symbols {
		mapped = appendNew(mapped, m.fromStub(ctx, symbol))
	}
	return mapped
}

func isSame(a, b lang.Symbol) bool {
	return a.Path == b.Path && a.At == b.At && a.Name == b.Name && (a.At.Line > 0 || a.ID == b.ID)
}

func appendNew(symbols []lang.Symbol, more ...lang.Symbol) []lang.Symbol {
	for _, symbol := range more {
		if !slices.ContainsFunc(symbols, func(known lang.Symbol) bool { return isSame(known, symbol) }) {
			symbols = append(symbols, symbol)
		}
	}
	return symbols
}

// inJava returns what Java's compiler has for a symbol: itself, or the members of the stubs that stand for it.
func (m mixed) inJava(ctx context.Context, symbol lang.Symbol) (symbols []lang.Symbol, err error) {
	if !kotlin.IsOwn(symbol) {
		return []lang.Symbol{symbol}, nil
	}
	counterparts, err := m.kotlin.State().WithCounterparts(ctx, symbol)
	if err != nil {
		return nil, err
	}
	// An actual class may inherit the member from Java.
	if symbols, err = m.resolved(ctx, slices.DeleteFunc(slices.Clone(counterparts), kotlin.IsOwn)); err != nil {
		return nil, err
	}
	// An actual class need not write the constructor that the expected one has.
	owners, err := m.kotlin.State().ActualOwners(ctx, symbol)
	if err != nil {
		return nil, err
	}
	for path, stub := range *m.stubs.Load() {
		var places []text.Position
		for at, origin := range stub.Origins {
			if slices.ContainsFunc(counterparts, func(other lang.Symbol) bool { return isSame(origin, other) }) {
				places = append(places, at)
			}
		}
		isUnwritten := symbol.Generated && stub.Source == symbol.Path ||
			slices.ContainsFunc(owners, func(owner lang.Symbol) bool { return owner.Path == stub.Source })
		if places == nil && !isUnwritten {
			continue
		}
		outline, _, err := m.engine.Outline(ctx, path)
		if err != nil {
			return nil, err
		}
		for _, member := range outline {
			// A generated method, or a constructor that is not written, may have a class or a constructor as its origin.
			isMadeFromIt := symbol.Kind.IsType() && member.Kind.IsCallable() ||
				symbol.Kind == lang.Constructor && member.Kind != lang.Constructor
			isInstance := symbol.Kind.IsType() && member.Kind.HoldsValue() && member.Name != symbol.Name
			if slices.Contains(places, member.At) && !isMadeFromIt && !isInstance || isUnwritten && member.ID == symbol.ID {
				symbols = append(symbols, member)
			}
		}
	}
	return symbols, nil
}

// resolved completes what Kotlin's compiler says of Java's declarations and of libraries.
func (m mixed) resolved(ctx context.Context, targets []kotlin.Target) (symbols []lang.Symbol, err error) {
	for _, target := range targets {
		found := []lang.Symbol{target}
		switch {
		case target.Library:
			found, err = m.inLibraries(ctx, target)
		case isSource(target.Path):
			found, err = m.engine.SymbolsAt(ctx, target.Path, target.At)
		}
		if err != nil {
			return nil, err
		}
		symbols = appendNew(symbols, found...)
	}
	return symbols, nil
}

// inLibraries keeps the target where Java has no such member, as for an inline function or a built-in type's.
func (m mixed) inLibraries(ctx context.Context, target kotlin.Target) ([]lang.Symbol, error) {
	name := lang.ParseName(target.ID)
	found, err := m.engine.LibrarySymbols(ctx, name, true)
	at := slices.IndexFunc(found, func(symbol lang.Symbol) bool { return name.Fit(symbol) == lang.WholeFit })
	if at >= 0 && found[at].Name == target.Name && target.Kind != lang.Function || at >= 0 && target.Kind == lang.Constructor {
		return found[at : at+1], err
	}
	if at < 0 && err == nil {
		owner, _, _ := strings.Cut(target.ID, "#")
		found, err = m.engine.LibrarySymbols(ctx, lang.ParseName(owner), true)
		at = len(found) - 1
	}
	if at >= 0 {
		target.Path = found[at].Path
	}
	return []lang.Symbol{target}, err
}

func (m mixed) outsideStubs(symbols []lang.Symbol) []lang.Symbol {
	return slices.DeleteFunc(symbols, func(symbol lang.Symbol) bool { return m.isStub(symbol.Path) })
}

func (m mixed) gapsOutsideStubs(gaps ...[]lang.Gap) []lang.Gap {
	return slices.DeleteFunc(slices.Concat(gaps...), func(gap lang.Gap) bool { return m.isStub(gap.Path) })
}

func (m mixed) Outline(ctx context.Context, path string) ([]lang.Symbol, []lang.Gap, error) {
	if kotlin.IsSource(path) {
		return m.kotlin.State().Outline(ctx, path)
	}
	return m.engine.Outline(ctx, path)
}

func (m mixed) Names(ctx context.Context, libraries bool) ([]string, error) {
	names, err := m.engine.Names(ctx, libraries)
	own, ownErr := m.kotlin.State().Names(ctx)
	if own != nil {
		names = slices.Compact(slices.Sorted(slices.Values(append(names, own...))))
	}
	return names, cmp.Or(err, ownErr)
}

func (m mixed) Declarations(ctx context.Context, names []string, libraries bool) ([]lang.Symbol, []lang.Gap, error) {
	symbols, gaps, err := m.engine.Declarations(ctx, names, libraries)
	if err != nil || !m.hasKotlin() {
		return symbols, gaps, err
	}
	own, more, err := m.kotlin.State().Declarations(ctx, names)
	return append(m.outsideStubs(symbols), own...), m.gapsOutsideStubs(gaps, more), err
}

func (m mixed) LibrarySymbols(ctx context.Context, name lang.Name, whole bool) ([]lang.Symbol, error) {
	symbols, err := m.engine.LibrarySymbols(ctx, name, whole)
	return m.outsideStubs(symbols), err
}

func (m mixed) SymbolsAt(ctx context.Context, path string, at text.Position) ([]lang.Symbol, error) {
	if !kotlin.IsSource(path) {
		symbols, err := m.engine.SymbolsAt(ctx, path, at)
		return m.fromStubs(ctx, symbols), err
	}
	targets, err := m.kotlin.State().TargetsAt(ctx, path, at)
	if err != nil {
		return nil, err
	}
	return m.resolved(ctx, targets)
}

func (m mixed) Describe(ctx context.Context, symbols []lang.Symbol, documentation bool) ([]lang.Symbol, error) {
	described, err := m.engine.Describe(ctx, slices.DeleteFunc(slices.Clone(symbols), kotlin.IsOwn), documentation)
	for i, symbol := range symbols {
		if kotlin.IsOwn(symbol) && err == nil {
			if documentation {
				declaration := m.kotlin.State().Text(symbol)
				symbol.Documentation = documentationOf(declaration[docStart(declaration):])
			}
			described = slices.Insert(described, i, symbol)
		}
	}
	return described, err
}

func (m mixed) TypeAt(ctx context.Context, path string, at text.Position, symbol lang.Symbol) (string, error) {
	if kotlin.IsSource(path) {
		return m.kotlin.State().TypeAt(ctx, path, at)
	}
	return m.engine.TypeAt(ctx, path, at, symbol)
}

func (m mixed) Completions(ctx context.Context, path string, at text.Position) ([]lang.Completion, []lang.Gap, error) {
	if kotlin.IsSource(path) {
		completions, err := m.kotlin.State().Completions(ctx, path, at)
		return completions, nil, err
	}
	return m.engine.Completions(ctx, path, at)
}

// Actuals implements lang.ActualFinder.
func (m mixed) Actuals(ctx context.Context, symbol lang.Symbol) ([]lang.Symbol, error) {
	targets, err := m.kotlin.State().Actuals(ctx, symbol)
	if err != nil || targets == nil {
		return nil, err
	}
	symbols, err := m.resolved(ctx, slices.DeleteFunc(targets, func(target kotlin.Target) bool { return target.Library }))
	if err != nil {
		return nil, err
	}
	return m.Describe(ctx, symbols, false)
}
