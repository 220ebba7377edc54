package code

import (
	"cmp"
	"context"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/workspace"
)

// Symbols is an answer that lists declarations.
type Symbols struct {
	Completeness
	List []lang.Symbol
}

// Search is a search for declarations by name.
type Search struct {
	Query string
	// Kind is a symbol kind. "type", "function" and "field" include the related kinds.
	Kind     string
	Language string
	Filter
}

// Window returns the bounds of the part of a list that the call will show, so that only that part goes through
// the slow Describe step.
type Window func(total int) (from, to int)

// SearchSymbols returns the declarations that match, the best matches first.
func SearchSymbols(ctx context.Context, project *workspace.Project, search Search, window Window) (Symbols, error) {
	p, err := parsePattern(search.Query)
	if err != nil {
		return Symbols{}, err
	}
	selection, err := search.compile(project)
	if err != nil {
		return Symbols{}, err
	}
	return read(ctx, project, func(ctx context.Context, view *workspace.View, answer *Symbols) error {
		view.AcceptSaved()
		languages := view.LanguagesWith(selection.pathPredicate())
		if search.Language == "" {
			answer.add(view.UnsupportedLanguageGaps(nil, selection.keepsPath)...)
			if selection.pathPredicate() == nil {
				answer.add(view.ClaimedLanguages()...)
			}
		} else if language, err := view.Language(search.Language); err != nil {
			return err
		} else if language.Start == nil || slices.Contains(view.LanguagesWith(anyPath), language) {
			languages = []*lang.Language{language}
		} else {
			languages = nil
		}
		replies, err := queryAll(
			ctx,
			view,
			languages,
			func(ctx context.Context, snapshot *workspace.Snapshot) (partialList[lang.Symbol], error) {
				return workspace.Query(
					ctx,
					snapshot,
					workspace.KeyOf("search", selection.libraries(), p.name),
					func(ctx context.Context, engine lang.Engine) (partialList[lang.Symbol], error) {
						names, err := engine.Names(ctx, selection.libraries())
						if err != nil {
							return partialList[lang.Symbol]{}, err
						}
						names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return p.grade(name) == noMatch })
						return withGaps(engine.Declarations(ctx, names, selection.libraries()))
					},
				)
			},
		)
		if err != nil {
			return err
		}
		var hits []hit
		for _, r := range replies {
			if r.err != nil {
				answer.add(r.gap(view))
				continue
			}
			gaps := selection.relevant(slices.Concat(r.value.gaps, view.SkippedPaths(r.language)))
			answer.add(slices.DeleteFunc(gaps, func(gap lang.Gap) bool { return gap.Members && lang.Kind(search.Kind).IsType() })...)
			for _, symbol := range r.value.items {
				// Each constructor would repeat its class, so they come only when asked for.
				if isKind(symbol.Kind, search.Kind) && p.qualifies(symbol) && selection.keeps(symbol.Path, symbol.Library, symbol.Test) {
					hits = append(hits, hit{symbol, p.grade(symbol.Name), r.snapshot})
				}
			}
		}
		slices.SortFunc(hits, compareHits)
		from, to := window(len(hits))
		view.DependsOn(p.name)
		for _, h := range hits[from:to] {
			dependOn(view, h.Symbol)
		}
		answer.Hint = selection.hint(view)
		answer.List, err = describeHits(ctx, hits, window)
		return err
	})
}

type hit struct {
	lang.Symbol
	grade    int
	snapshot *workspace.Snapshot
}

func compareHits(a, b hit) int {
	typesFirst := func(h hit) int {
		if h.Kind.IsType() {
			return 0
		}
		return 1
	}
	return cmp.Or(a.grade-b.grade, rank(a.Library, a.Test)-rank(b.Library, b.Test), typesFirst(a)-typesFirst(b),
		len(a.Name)-len(b.Name), cmp.Compare(a.ID, b.ID), compareSymbols(a.Symbol, b.Symbol))
}

// describeHits returns all the symbols, with those in the window described.
func describeHits(ctx context.Context, hits []hit, window Window) ([]lang.Symbol, error) {
	symbols := make([]lang.Symbol, len(hits))
	pending := map[*workspace.Snapshot][]int{}
	from, to := window(len(hits))
	for i, h := range hits {
		symbols[i] = h.Symbol
		if from <= i && i < to && h.At.Line == 0 {
			pending[h.snapshot] = append(pending[h.snapshot], i)
		}
	}
	for snapshot, indexes := range pending {
		var batch []lang.Symbol
		for _, i := range indexes {
			batch = append(batch, symbols[i])
		}
		described, err := describe(ctx, snapshot, batch, false)
		if err != nil {
			return nil, err
		}
		for n, i := range indexes {
			symbols[i] = described[n]
		}
	}
	return symbols, nil
}

func isKind(kind lang.Kind, wanted string) bool {
	switch lang.Kind(wanted) {
	case "":
		return kind != lang.Constructor
	case lang.Type:
		return kind.IsType()
	case lang.Function:
		return kind == lang.Function || kind == lang.Method
	case lang.Field:
		return kind.HoldsValue()
	default:
		return kind == lang.Kind(wanted)
	}
}
