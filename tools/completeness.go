package tools

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"sextant/internal/code"
	"sextant/internal/lang"
	"sextant/internal/text"
)

const (
	// maxGaps bounds the gaps of a result, which would otherwise crowd out the answer.
	maxGaps      = 25
	maxGapReason = 500
)

// completeness ends every answer from the code model.
type completeness struct {
	Complete bool   `json:"complete"`
	Gaps     []gap  `json:"gaps,omitempty"`
	Hint     string `json:"hint,omitempty"`
}

func (c *completeness) addHint(hint string) { c.Hint = strings.TrimSpace(c.Hint + " " + hint) }

type gap struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func completenessOf(root string, covered code.Completeness) completeness {
	return completeness{Complete: len(covered.Gaps) == 0, Gaps: gapRows(root, covered.Gaps), Hint: covered.Hint}
}

// gapRows puts the gaps that bear on a whole answer first.
func gapRows(root string, gaps []lang.Gap) []gap {
	gaps = slices.Clone(gaps)
	isLocal := func(g lang.Gap) int {
		if g.Local {
			return 1
		}
		return 0
	}
	slices.SortFunc(gaps, func(a, b lang.Gap) int {
		return cmp.Or(isLocal(a)-isLocal(b), strings.Compare(a.Path, b.Path), strings.Compare(a.Reason, b.Reason))
	})
	var rows []gap
	for _, g := range slices.Compact(gaps) {
		rows = append(rows, gap{Path: text.Relative(root, g.Path), Reason: text.Cut(g.Reason, maxGapReason)})
	}
	if len(rows) > maxGaps {
		return fold(rows)
	}
	return rows
}

// fold shortens a long list of gaps. Each reason keeps an entry while there is room, and an entry that
// summarizes several gaps names their common folder.
func fold(gaps []gap) []gap {
	var reasons []string
	byReason := map[string][]gap{}
	for _, g := range gaps {
		if byReason[g.Reason] == nil {
			reasons = append(reasons, g.Reason)
		}
		byReason[g.Reason] = append(byReason[g.Reason], g)
	}
	var folded, rest []gap
	share := max(maxGaps/len(reasons), 1)
	for i, reason := range reasons {
		group := byReason[reason]
		switch {
		case i >= maxGaps-1 && len(reasons) > maxGaps:
			rest = append(rest, group...)
		case len(group) > share:
			folded = append(append(folded, group[:share-1]...), summaryGap(group[share-1:], reason))
		default:
			folded = append(folded, group...)
		}
	}
	if len(rest) > 0 {
		folded = append(folded, summaryGap(rest, "other reasons"))
	}
	return folded
}

func summaryGap(gaps []gap, reason string) gap {
	folder := gaps[0].Path
	for _, g := range gaps {
		for folder != "." && folder != path.Dir(folder) && g.Path != folder && !strings.HasPrefix(g.Path, folder+"/") {
			folder = path.Dir(folder)
		}
	}
	return gap{Path: folder, Reason: fmt.Sprintf("%d gaps here, such as %s: %s", len(gaps), gaps[0].Path, reason)}
}
