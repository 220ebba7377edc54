package code

import (
	"cmp"
	"context"
	"slices"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/workspace"
)

// Implementations returns a type's subtypes or the members that override a member.
// With lang.Supertypes it goes the other way.
func Implementations(
	ctx context.Context,
	project *workspace.Project,
	target Target,
	direction lang.Direction,
	filter Filter,
	window Window,
) (Symbols, error) {
	selection, err := filter.compile(project)
	if err != nil {
		return Symbols{}, err
	}
	// The list of supertypes is short, and would mislead without the library types.
	if direction == lang.Supertypes && cmp.Or(selection.scope, ScopeProject) == ScopeProject {
		selection.scope = ScopeLibraries
	}
	target.typesFirst = true
	return read(ctx, project, func(ctx context.Context, view *workspace.View, answer *Symbols) error {
		resolution, err := resolve(ctx, view, target, &answer.Completeness)
		if err != nil {
			return err
		}
		first := resolution.symbols[0]
		isLocal := first.Kind == lang.Variable && first.ID == ""
		if first.Kind == lang.Package || first.Kind == lang.Label || isLocal {
			return fault.New(fault.InvalidArgument,
				"%s is a %s, which cannot be implemented", NameOf(project.Root, first), first.Kind).
				WithHint("Name a type or a method.")
		}
		var hits []hit
		inLibraries := false
		for _, symbol := range resolution.symbols {
			related, err := implementationsOf(ctx, resolution.snapshot, symbol, direction)
			if err != nil {
				return err
			}
			answer.add(related.gaps...)
			dependOn(view, related.items...)
			for _, other := range related.items {
				inLibraries = inLibraries || other.Library
				if selection.keepsSymbol(other) {
					hits = append(hits, hit{Symbol: other, snapshot: resolution.snapshot})
				}
			}
		}
		if direction == lang.Subtypes {
			answer.add(unindexedGaps(view, resolution.snapshot.Language, compiledFilter{root: project.Root})...)
		}
		if inLibraries && !selection.libraries() {
			answer.Hint = "There are more implementations in libraries. Use scope `libraries` to list them."
		}
		answer.Hint = cmp.Or(selection.hint(view), answer.Hint)
		compare := func(a, b hit) int {
			return cmp.Or(
				rank(a.Library, a.Test)-rank(b.Library, b.Test),
				cmp.Compare(a.Path, b.Path),
				cmp.Compare(a.ID, b.ID),
				a.At.Compare(b.At),
			)
		}
		slices.SortFunc(hits, compare)
		answer.List, err = describeHits(ctx, slices.CompactFunc(hits, func(a, b hit) bool { return compare(a, b) == 0 }), window)
		return err
	})
}

func implementationsOf(
	ctx context.Context,
	snapshot *workspace.Snapshot,
	symbol lang.Symbol,
	direction lang.Direction,
) (partialList[lang.Symbol], error) {
	if !symbol.Kind.IsType() {
		return workspace.CachedQuery(
			ctx,
			snapshot,
			workspace.KeyOf("implementations", direction, keyOf(symbol)),
			func(ctx context.Context, engine lang.Engine) (partialList[lang.Symbol], error) {
				return withGaps(engine.Implementations(ctx, symbol, direction))
			},
		)
	}
	relatives, err := relativesOf(ctx, snapshot, symbol, direction)
	types := make([]lang.Symbol, len(relatives.items))
	for i, relative := range relatives.items {
		types[i] = relative.Symbol
	}
	if err != nil || direction != lang.Subtypes {
		return withGaps(types, relatives.gaps, err)
	}
	key := workspace.KeyOf("lambdas", keyOf(symbol))
	lambdas, err := workspace.CachedQuery(ctx, snapshot, key, func(ctx context.Context, engine lang.Engine) ([]lang.Gap, error) {
		if finder, can := engine.(lang.LambdaFinder); can {
			return finder.LambdaGaps(ctx, symbol, types)
		}
		return nil, nil
	})
	return withGaps(types, slices.Concat(relatives.gaps, lambdas), err)
}
