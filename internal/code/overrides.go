package code

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/workspace"
)

func overrideGroupOf(
	ctx context.Context,
	snapshot *workspace.Snapshot,
	symbols []lang.Symbol,
) (lang.OverrideGroupResult, error) {
	return workspace.CachedQuery(
		ctx,
		snapshot,
		workspace.KeyOf("overrideGroup", keyOf(symbols...), symbols[0].Kind),
		func(ctx context.Context, engine lang.Engine) (lang.OverrideGroupResult, error) {
			return findOverrideGroup(ctx, engine, symbols)
		},
	)
}

// findOverrideGroup follows overriding both ways, since an override of two methods ties them together.
func findOverrideGroup(ctx context.Context, engine lang.Engine, symbols []lang.Symbol) (lang.OverrideGroupResult, error) {
	group := lang.OverrideGroupResult{OverrideGroup: lang.OverrideGroup{Symbols: slices.Clone(symbols)}}
	var visited []lang.Symbol
	for next := 0; next < len(group.Symbols); next++ {
		symbol := group.Symbols[next]
		if containsSymbol(visited, symbol) {
			continue
		}
		if finder, ok := engine.(lang.OverrideFinder); ok && symbol.Kind == lang.Method {
			found, err := finder.FindOverrides(ctx, symbol)
			if err != nil {
				return lang.OverrideGroupResult{}, err
			}
			visited = append(visited, found.Symbols...)
			group.Symbols = append(
				group.Symbols,
				slices.DeleteFunc(found.Symbols, func(other lang.Symbol) bool { return containsSymbol(group.Symbols, other) })...)
			group.Uses = append(group.Uses, found.Uses...)
			group.Gaps = append(group.Gaps, found.Gaps...)
			group.Inherited = append(group.Inherited, found.Inherited...)
			continue
		}
		for _, direction := range []lang.Direction{lang.Supertypes, lang.Subtypes} {
			if !symbol.Kind.IsMember() {
				break
			}
			related, gaps, err := engine.Implementations(ctx, symbol, direction)
			if err != nil && !fault.Is(err, fault.Unsupported, fault.InvalidArgument) {
				return lang.OverrideGroupResult{}, err
			}
			group.Gaps = append(group.Gaps, slices.DeleteFunc(gaps, func(gap lang.Gap) bool { return gap.Nameless })...)
			for _, other := range related {
				switch {
				case other.Name != symbol.Name: // A lambda, or a type that only inherits it.
				case other.Library && direction == lang.Supertypes:
					group.Inherited = append(group.Inherited, other)
				case other.Library && symbol.ID == "":
					reason := "library types also implement " + symbol.Name + " of an unnamed interface, and a type assertion may be meant for them"
					group.Gaps = append(group.Gaps, lang.Gap{Path: symbol.Path, Reason: reason, Implicit: true})
				case !other.Library && !containsSymbol(group.Symbols, other):
					group.Symbols = append(group.Symbols, other)
				}
			}
		}
		uses, gaps, err := engine.References(ctx, symbol, false)
		if err != nil {
			return lang.OverrideGroupResult{}, err
		}
		group.Uses = append(group.Uses, uses...)
		group.Gaps = append(group.Gaps, gaps...)
	}
	group.Uses = slices.DeleteFunc(group.Uses, func(use lang.Reference) bool { return use.Library || use.Generated })
	// A generated override is made anew from what it overrides.
	group.Symbols = slices.DeleteFunc(group.Symbols, func(other lang.Symbol) bool {
		return other.Generated && !containsSymbol(symbols, other)
	})
	slices.SortStableFunc(group.Uses, func(a, b lang.Reference) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), a.At.Compare(b.At))
	})
	group.Uses = slices.CompactFunc(group.Uses, func(a, b lang.Reference) bool { return a.Path == b.Path && a.At == b.At })
	return group, nil
}

func containsSymbol(symbols []lang.Symbol, symbol lang.Symbol) bool {
	return slices.ContainsFunc(symbols, func(known lang.Symbol) bool {
		// Generated members may share a position.
		return known.Path == symbol.Path && known.At == symbol.At && known.Name == symbol.Name
	})
}

// refuseInherited fails if the group overrides a library method or is used implicitly, so that its name and
// signature cannot change.
func refuseInherited(group lang.OverrideGroupResult, root string) error {
	if len(group.Inherited) == 0 {
		if at := slices.IndexFunc(group.Gaps, func(gap lang.Gap) bool { return gap.Implicit }); at >= 0 {
			return refuse("%s", group.Gaps[at].Reason)
		}
		return nil
	}
	return refuse(
		"%s overrides or implements the library method %s; this change would break the override",
		NameOf(root, group.Symbols[0]),
		NameOf(root, group.Inherited[0]),
	)
}

// accountForGroup classifies the occurrences of an override group's name, and adds the gaps to an answer. Unless forced,
// it fails if a source cannot be read.
func accountForGroup(
	ctx context.Context, group lang.OverrideGroupResult, o *occurrences, answer *proposal, options EditOptions,
) (Accounting, error) {
	q := query{language: answer.language, symbol: group.Symbols[0], uses: group.Uses, gaps: slices.Clone(group.Gaps)}
	if q.isLocal() {
		q.gaps = slices.DeleteFunc(q.gaps, func(gap lang.Gap) bool { return !gap.Local && gap.Path != q.symbol.Path })
	}
	others, gaps, err := o.account(ctx, q, compiledFilter{root: o.view.Project.Root})
	answer.add(gaps...)
	if err == nil && !options.Force && !q.isLocal() {
		err = o.refuseUnreadable(q.language)
	}
	return others, err
}

// trimPrivatePrefix strips the # from a private JavaScript name.
func trimPrivatePrefix(name string) string { return strings.TrimPrefix(name, "#") }
