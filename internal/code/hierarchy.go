package code

import (
	"cmp"
	"context"
	"slices"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/workspace"
)

// Relative is a supertype or a subtype.
type Relative struct {
	lang.Symbol
	Direction lang.Direction
	Distance  int
	// Parent is the type through which it was reached.
	Parent lang.Symbol
}

// Hierarchy is a type with its supertypes and then its subtypes, each nearest first.
type Hierarchy struct {
	Completeness
	Type      lang.Symbol
	Relatives []Relative
}

// TypeHierarchy returns a type's supertypes, subtypes or both. A depth of 0 means no limit.
func TypeHierarchy(
	ctx context.Context,
	project *workspace.Project,
	target Target,
	directions []lang.Direction,
	depth int,
	filter Filter,
	window Window,
) (Hierarchy, error) {
	selection, err := filter.compile(project)
	if err != nil {
		return Hierarchy{}, err
	}
	target.typesFirst = true
	return read(ctx, project, func(ctx context.Context, view *workspace.View, answer *Hierarchy) error {
		resolution, err := resolve(ctx, view, target, &answer.Completeness)
		if err != nil {
			return err
		}
		answer.Type = resolution.symbols[0]
		if !answer.Type.Kind.IsType() {
			return fault.New(fault.InvalidArgument,
				"%s is a %s, not a type", NameOf(project.Root, answer.Type), answer.Type.Kind).
				WithHint("Name a class, an interface or another type.")
		}
		for _, direction := range directions {
			var relatives []Relative
			for _, symbol := range resolution.symbols {
				hierarchy, err := relativesOf(ctx, resolution.snapshot, symbol, direction)
				if err != nil {
					return err
				}
				answer.add(hierarchy.gaps...)
				for _, relative := range hierarchy.items {
					dependOn(view, relative.Symbol)
					parent := symbol
					if relative.Parent >= 0 {
						parent = hierarchy.items[relative.Parent].Symbol
					}
					if (depth == 0 || relative.Depth <= depth) && selection.keepsSymbol(relative.Symbol) {
						relatives = append(relatives, Relative{relative.Symbol, direction, relative.Depth, parent})
					}
				}
			}
			compare := func(a, b Relative) int {
				return cmp.Or(
					a.Distance-b.Distance,
					rank(a.Library, a.Test)-rank(b.Library, b.Test),
					cmp.Compare(a.ID, b.ID),
					compareSymbols(a.Symbol, b.Symbol),
				)
			}
			slices.SortFunc(relatives, compare)
			answer.Relatives = append(
				answer.Relatives, slices.CompactFunc(relatives, func(a, b Relative) bool { return compare(a, b) == 0 })...,
			)
			if direction == lang.Subtypes {
				answer.add(unindexedGaps(view, resolution.snapshot.Language, compiledFilter{root: project.Root})...)
			}
		}
		answer.Hint = cmp.Or(selection.hint(view), answer.Hint)
		hits := make([]hit, len(answer.Relatives))
		for i, relative := range answer.Relatives {
			hits[i] = hit{Symbol: relative.Symbol, snapshot: resolution.snapshot}
		}
		described, err := describeHits(ctx, hits, window)
		for i, symbol := range described {
			answer.Relatives[i].Symbol = symbol
		}
		return err
	})
}

// relativesOf queries a type's supertypes or subtypes. The gaps are not filtered, since a type in an excluded
// file may lead to one in an included file.
func relativesOf(
	ctx context.Context,
	snapshot *workspace.Snapshot,
	symbol lang.Symbol,
	direction lang.Direction,
) (partialList[lang.Relative], error) {
	return workspace.CachedQuery(
		ctx,
		snapshot,
		workspace.KeyOf("hierarchy", direction, keyOf(symbol)),
		func(ctx context.Context, engine lang.Engine) (partialList[lang.Relative], error) {
			return withGaps(engine.Hierarchy(ctx, symbol, direction))
		},
	)
}
