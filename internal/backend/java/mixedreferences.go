package java

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/backend/java/kotlin"
	"sextant/internal/lang"
)

func (m mixed) References(ctx context.Context, symbol lang.Symbol, libraries bool) ([]lang.Reference, []lang.Gap, error) {
	if !m.hasKotlin() {
		return m.engine.References(ctx, symbol, libraries)
	}
	search := kotlin.Search{Symbols: []lang.Symbol{symbol}}
	var err error
	if symbol.Kind.IsMember() {
		if search.Overridden, _, err = m.overridden(ctx, symbol); err != nil {
			return nil, nil, err
		}
	}
	own, ownGaps, err := m.kotlin.State().References(ctx, search)
	if err != nil {
		return nil, nil, err
	}
	if kotlin.IsOwn(symbol) {
		statements, err := m.newReader().statementCalls(ctx, symbol, func() ([]lang.Symbol, error) { return search.Overridden, nil })
		if err != nil {
			return nil, nil, err
		}
		ownGaps = append(ownGaps, statements...)
	}
	references, gaps, err := m.referencesInJava(ctx, search, libraries)
	return append(references, own...), m.gapsOutsideStubs(gaps, ownGaps, m.unnamedUses(search)), err
}

// unnamedUses returns the gaps for a member that the other language uses by another name, or by none.
func (m mixed) unnamedUses(search kotlin.Search) (gaps []lang.Gap) {
	symbol := search.Symbols[0]
	isMapped := func(above lang.Symbol) bool { return kotlin.IsOwn(above) && strings.HasPrefix(above.ID, "java.") }
	hasJava := slices.ContainsFunc(m.current.Load().Sorted, func(f *file) bool { return !m.isStub(f.path) })
	if hasJava && slices.ContainsFunc(search.Overridden, isMapped) {
		const reason = "Java calls it as the JDK's method that it implements, which is not searched"
		gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: reason})
	}
	if isSource(symbol.Path) && strings.HasSuffix(symbol.ID, "#value()") {
		gaps = append(gaps, m.kotlin.State().AnnotationGaps(lang.ParseName(symbol.ID).Owner().Last())...)
	}
	return gaps
}

// referencesInJava takes those of what a symbol overrides if it has no stub, since Java can then call it only so.
func (m mixed) referencesInJava(
	ctx context.Context, search kotlin.Search, libraries bool,
) (references []lang.Reference, gaps []lang.Gap, err error) {
	symbol := search.Symbols[0]
	members, err := m.inJava(ctx, symbol)
	isIndirect := members == nil
	for _, above := range search.Overridden {
		if isIndirect && !above.Library && err == nil {
			var more []lang.Symbol
			more, err = m.inJava(ctx, above)
			members = append(members, more...)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	for _, member := range members {
		found, more, err := m.usesOf(ctx, member, symbol, libraries)
		if err != nil {
			return nil, nil, err
		}
		references = append(references, slices.DeleteFunc(found, func(use lang.Reference) bool {
			return m.isStub(use.Path) || isIndirect && use.Declares
		})...)
		gaps = append(gaps, more...)
	}
	return references, slices.Concat(gaps, m.LoadGaps(), m.unseenByJava(symbol)), nil
}

// usesOf searches for a member that stands for a symbol. Java's overrides of a property's accessor are among its uses.
func (m mixed) usesOf(ctx context.Context, member, symbol lang.Symbol, libraries bool) ([]lang.Reference, []lang.Gap, error) {
	if !symbol.Kind.HoldsValue() || member.Kind != lang.Method || !m.isStub(member.Path) {
		return m.engine.References(ctx, member, libraries)
	}
	group, err := m.engine.FindOverrides(ctx, member)
	for i, use := range group.Uses {
		if use.Access == lang.Use && !strings.HasPrefix(member.Name, "set") {
			group.Uses[i].Access = lang.Read
		} else if use.Access == lang.Use {
			group.Uses[i].Access = lang.Write
		}
	}
	return group.Uses, group.Gaps, err
}

// unseenByJava returns a gap for each Java file that may name a Kotlin declaration for which no stubs are made.
func (m mixed) unseenByJava(symbol lang.Symbol) (gaps []lang.Gap) {
	state := m.kotlin.State()
	if !kotlin.IsSource(symbol.Path) || symbol.ID == "" || state.HasStubs(symbol.Path) || kotlin.IsActual(symbol) {
		return nil
	}
	getter, setter := kotlin.Accessors(symbol.Name)
	for _, f := range m.current.Load().Sorted {
		if slices.ContainsFunc([]string{symbol.Name, getter, setter}, f.mentions) {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: "Java sees Kotlin only where Maven or Gradle compiles that", Local: true})
		}
	}
	return gaps
}

// overridden returns all that a member overrides, in both languages and in libraries.
func (m mixed) overridden(ctx context.Context, symbol lang.Symbol) ([]lang.Symbol, []lang.Gap, error) {
	var symbols []lang.Symbol
	targets, gaps, err := m.kotlin.State().Above(ctx, symbol)
	if err == nil {
		symbols, err = m.resolved(ctx, targets)
	}
	if err != nil {
		return nil, nil, err
	}
	more, moreGaps, err := m.implementationsInJava(ctx, symbol, lang.Supertypes)
	return appendNew(symbols, more...), append(gaps, moreGaps...), err
}

func (m mixed) implementationsInJava(
	ctx context.Context, symbol lang.Symbol, direction lang.Direction,
) (symbols []lang.Symbol, gaps []lang.Gap, err error) {
	members, err := m.inJava(ctx, symbol)
	for _, member := range members {
		if kotlin.IsOwn(symbol) && member.Kind != lang.Method {
			continue
		}
		found, more, err := m.engine.Implementations(ctx, member, direction)
		if err != nil {
			return nil, nil, err
		}
		for _, other := range m.fromStubs(ctx, found) {
			// A stub has the methods that its class delegates, and those that it generates.
			if !isSame(other, symbol) && !other.Kind.IsType() {
				symbols = appendNew(symbols, other)
			}
		}
		gaps = append(gaps, more...)
	}
	return symbols, m.gapsOutsideStubs(gaps), err
}

func (m mixed) Implementations(ctx context.Context, symbol lang.Symbol, direction lang.Direction) ([]lang.Symbol, []lang.Gap, error) {
	switch {
	case !m.hasKotlin():
		return m.engine.Implementations(ctx, symbol, direction)
	case direction == lang.Supertypes:
		return m.overridden(ctx, symbol)
	}
	symbols, gaps, err := m.implementationsInJava(ctx, symbol, direction)
	if err != nil {
		return nil, nil, err
	}
	below, more, err := m.kotlin.State().Below(ctx, []lang.Symbol{symbol})
	for _, found := range below {
		symbols = appendNew(symbols, found.Symbol)
	}
	if err != nil {
		return nil, nil, err
	}
	lambdas, err := m.kotlinLambdas(ctx, symbol)
	return symbols, slices.Concat(gaps, more, lambdas, m.unseenByJava(symbol)), err
}

// FindOverrides follows overriding both ways, and across the two languages.
func (m mixed) FindOverrides(ctx context.Context, method lang.Symbol) (group lang.OverrideGroupResult, err error) {
	if !m.hasKotlin() {
		return m.engine.FindOverrides(ctx, method)
	}
	state := m.kotlin.State()
	group.Symbols = []lang.Symbol{method}
	var searched []lang.Symbol
	for next := 0; next < len(group.Symbols); next++ { //nolint:intrange // The group grows.
		symbol := group.Symbols[next]
		members, err := m.inJava(ctx, symbol)
		if err != nil {
			return group, err
		}
		var related []lang.Symbol
		for _, member := range members {
			if slices.ContainsFunc(searched, func(other lang.Symbol) bool { return isSame(other, member) }) {
				continue
			}
			found, err := m.engine.FindOverrides(ctx, member)
			if err != nil {
				return group, err
			}
			searched = append(searched, found.Symbols...)
			related = slices.Concat(related, m.fromStubs(ctx, found.Symbols), found.Inherited)
			group.Uses = append(group.Uses, slices.DeleteFunc(found.Uses, func(use lang.Reference) bool { return m.isStub(use.Path) })...)
			group.Gaps = append(group.Gaps, found.Gaps...)
		}
		targets, gaps, err := state.Above(ctx, symbol)
		if err != nil {
			return group, err
		}
		counterparts, err := state.WithCounterparts(ctx, symbol)
		if err != nil {
			return group, err
		}
		above, err := m.resolved(ctx, slices.Concat(targets, counterparts[1:]))
		if err != nil {
			return group, err
		}
		below, more, err := state.Below(ctx, []lang.Symbol{symbol})
		if err != nil {
			return group, err
		}
		for _, found := range below {
			related = append(related, found.Symbol)
		}
		group.Gaps = slices.Concat(group.Gaps, gaps, more, m.unseenByJava(symbol))
		addToGroup(&group, slices.Concat(related, above))
	}
	uses, gaps, err := state.References(ctx, kotlin.Search{Symbols: group.Symbols})
	group.Uses = append(group.Uses, uses...)
	group.Gaps = m.gapsOutsideStubs(group.Gaps, gaps, m.LoadGaps())
	return group, err
}

func addToGroup(group *lang.OverrideGroupResult, related []lang.Symbol) {
	first := group.Symbols[0]
	for _, other := range related {
		switch {
		case other.Library:
			group.Inherited = appendNew(group.Inherited, other)
		case other.Kind == lang.Field:
			reason := first.Name + " is an accessor of the Kotlin property " + other.ID + ", so change that"
			group.Gaps = append(group.Gaps, lang.Gap{Path: other.Path, Reason: reason, Implicit: true})
		case other.Name == first.Name && other.Kind == lang.Method:
			group.Symbols = appendNew(group.Symbols, other)
		}
	}
}
