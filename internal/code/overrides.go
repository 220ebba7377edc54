package code

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// overrideGroup holds methods that override each other, and the gaps in the search for them.
type overrideGroup struct {
	lang.OverrideGroup
	gaps []lang.Gap
	// inherited are the library's members that a member of the group overrides.
	inherited []lang.Symbol
}

func overrideGroupOf(ctx context.Context, snapshot *workspace.Snapshot, symbols []lang.Symbol) (overrideGroup, error) {
	return workspace.CachedQuery(
		ctx,
		snapshot,
		workspace.KeyOf("overrideGroup", keyOf(symbols...)),
		func(ctx context.Context, engine lang.Engine) (overrideGroup, error) {
			return findOverrideGroup(ctx, engine, symbols)
		},
	)
}

// findOverrideGroup follows overriding both ways, since an override of two methods ties them together.
func findOverrideGroup(ctx context.Context, engine lang.Engine, symbols []lang.Symbol) (overrideGroup, error) {
	k := overrideGroup{OverrideGroup: lang.OverrideGroup{Symbols: slices.Clone(symbols)}}
	var gathered []lang.Symbol
	for next := 0; next < len(k.Symbols); next++ {
		symbol := k.Symbols[next]
		if isAmong(gathered, symbol) {
			continue
		}
		if gatherer, can := engine.(lang.OverrideFinder); can && symbol.Kind == lang.Method {
			found, err := gatherer.FindOverrides(ctx, symbol)
			if err != nil {
				return overrideGroup{}, err
			}
			gathered = append(gathered, found.Symbols...)
			k.Symbols = append(
				k.Symbols,
				slices.DeleteFunc(found.Symbols, func(other lang.Symbol) bool { return isAmong(k.Symbols, other) })...)
			k.Uses = append(k.Uses, found.Uses...)
			k.gaps = append(k.gaps, found.Gaps...)
			k.inherited = append(k.inherited, found.Inherited...)
			continue
		}
		for _, direction := range []lang.Direction{lang.Supertypes, lang.Subtypes} {
			if !symbol.Kind.IsMember() {
				break
			}
			related, gaps, err := engine.Implementations(ctx, symbol, direction)
			if err != nil && !fault.Is(err, fault.Unsupported, fault.InvalidArgument) {
				return overrideGroup{}, err
			}
			k.gaps = append(k.gaps, slices.DeleteFunc(gaps, func(gap lang.Gap) bool { return gap.Nameless })...)
			for _, other := range related {
				switch {
				case other.Name != symbol.Name: // A lambda, or a type that only inherits it.
				case other.Library && direction == lang.Supertypes:
					k.inherited = append(k.inherited, other)
				case !other.Library && !isAmong(k.Symbols, other):
					k.Symbols = append(k.Symbols, other)
				}
			}
		}
		uses, gaps, err := engine.References(ctx, symbol, false)
		if err != nil {
			return overrideGroup{}, err
		}
		k.Uses = append(k.Uses, uses...)
		k.gaps = append(k.gaps, gaps...)
	}
	k.Uses = slices.DeleteFunc(k.Uses, func(use lang.Reference) bool { return use.Library })
	slices.SortStableFunc(
		k.Uses,
		func(a, b lang.Reference) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.At.Compare(b.At)) },
	)
	k.Uses = slices.CompactFunc(k.Uses, func(a, b lang.Reference) bool { return a.Path == b.Path && a.At == b.At })
	return k, nil
}

func isAmong(symbols []lang.Symbol, symbol lang.Symbol) bool {
	return slices.ContainsFunc(symbols, func(known lang.Symbol) bool { return known.Path == symbol.Path && known.At == symbol.At })
}

// refuseInherited fails for an override group that a library calls by its present name and signature.
func (k overrideGroup) refuseInherited(root string) error {
	if len(k.inherited) == 0 {
		return nil
	}
	return refuse(
		"%s overrides or implements the library method %s; this change would break the override",
		NameOf(root, k.Symbols[0]),
		NameOf(root, k.inherited[0]),
	)
}

// holds reports whether a use stands at a place.
func (k overrideGroup) holds(path string, at text.Position) bool {
	return slices.ContainsFunc(k.Uses, func(use lang.Reference) bool {
		return use.Path == path && use.At.Line == at.Line &&
			(use.At.Column == at.Column || strings.HasPrefix(k.Symbols[0].Name, "#") && use.At.Column == at.Column-1)
	})
}

// cover adds the override group's gaps to an answer, and unless forced refuses if its name occurs in one.
func (k overrideGroup) cover(o *occurrences, language *lang.Language, answer *proposal, options EditOptions) error {
	gaps := slices.Clone(k.gaps)
	first := k.Symbols[0]
	isLocal := first.ID == "" && !first.Kind.IsMember()
	if isLocal {
		gaps = slices.DeleteFunc(gaps, func(gap lang.Gap) bool { return !gap.Local && gap.Path != first.Path })
	} else {
		gaps = append(gaps, unindexedGaps(o.view, language, compiledFilter{root: o.view.Project.Root})...)
	}
	answer.add(gaps...)
	if options.Force {
		return nil
	}
	if !isLocal {
		if err := o.refuseUnreadable(language); err != nil {
			return err
		}
	}
	return o.refuseUncovered(
		language,
		gaps,
		bare(k.Symbols[0].Name),
		func(m occurrence) bool { return m.context == InCode && !k.holds(m.Path, m.At) },
	)
}

// bare returns a name without the mark of a private one.
func bare(name string) string { return strings.TrimPrefix(name, "#") }
