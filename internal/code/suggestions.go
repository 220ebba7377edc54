package code

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/workspace"
)

const maxNearNames = 10

// notFound is the error for a name that matches nothing. It suggests similar names in the project, and mentions
// the gaps that could hide the symbol.
func notFound(
	ctx context.Context,
	snapshots []*workspace.Snapshot,
	name lang.Name,
	gaps []lang.Gap,
	format string,
	args ...any,
) error {
	var near []lang.Symbol
	for _, snapshot := range snapshots {
		// Without suggestions the error is still right.
		symbols, _ := workspace.Query(
			ctx,
			snapshot,
			workspace.KeyOf("near", name.Last()),
			func(ctx context.Context, engine lang.Engine) ([]lang.Symbol, error) {
				names, err := engine.Names(ctx, false)
				if err != nil {
					return nil, err
				}
				symbols, _, err := engine.Declarations(ctx, similar(names, name.Last()), false)
				return symbols, err
			},
		)
		near = append(near, symbols...)
		gaps = append(gaps, snapshot.LoadGaps()...)
	}
	// The tail is compared as well, so that Cache#gte finds Cache#get before Map#get.
	remoteness := func(symbol lang.Symbol) int {
		segments := lang.ParseName(symbol.ID).Segments
		return distance(strings.Join(name.Segments, "."), strings.Join(segments[max(len(segments)-len(name.Segments), 0):], "."))
	}
	slices.SortFunc(near, func(a, b lang.Symbol) int { return cmp.Or(remoteness(a)-remoteness(b), compareSymbols(a, b)) })
	var candidates []string
	for _, symbol := range near {
		if len(candidates) < maxNearNames && symbol.ID != "" && !slices.Contains(candidates, symbol.ID) {
			candidates = append(candidates, symbol.ID)
		}
	}
	hint := "Use search_symbols to find names by pattern. A library symbol may need its qualified name."
	if len(candidates) > 0 {
		hint = "The candidates are the closest matches. " + hint
	}
	if len(gaps) > 0 {
		hint += " It may also be in code that could not be searched, such as " + gaps[0].Path + ": " + gaps[0].Reason
	}
	return fault.New(fault.NotFound, format, args...).WithHint("%s", hint).WithCandidates(candidates)
}

// similar returns the names that are close enough to suggest.
func similar(names []string, written string) []string {
	limit := 1 + (len(written)+1)/4
	length := utf8.RuneCountInString(written)
	return slices.DeleteFunc(slices.Clone(names), func(other string) bool {
		// The edit distance is at least the difference in length.
		longerBy := utf8.RuneCountInString(other) - length
		return max(longerBy, -longerBy) > limit || distance(written, other) > limit
	})
}

// maxComparedBytes bounds the cost of a distance, which is the product of two lengths.
const maxComparedBytes = 256

// distance compares the ends of long names, where they differ most.
func distance(a, b string) int {
	end := func(name string) string { return strings.ToLower(name[max(len(name)-maxComparedBytes, 0):]) }
	return levenshtein.ComputeDistance(end(a), end(b))
}
