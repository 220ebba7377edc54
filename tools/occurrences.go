package tools

import (
	"sextant/internal/code"
	"sextant/internal/text"
)

// These keep the occurrences that are not references from crowding out an answer.
const (
	maxMentions     = 30
	maxPossibleUses = 30
	maxMentionFiles = 30
)

// possible lists the occurrences in code that may be uses. Any of them makes an answer incomplete.
type possible struct {
	PossibleUses     []possibleUseRow `json:"possibleUses,omitempty"`
	PossibleUseCount int              `json:"possibleUseCount,omitempty"`
}

type possibleUseRow struct {
	mentionRow
	Reason string `json:"reason"`
}

type mentionRow struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Text   string `json:"text"`
}

func mentionRowOf(root string, m code.TextMatch) mentionRow {
	return mentionRow{text.Relative(root, m.Path), m.At.Line, m.At.Column, m.Text}
}

func possibleUseRowOf(root string, use code.PossibleUse) possibleUseRow {
	return possibleUseRow{mentionRowOf(root, use.TextMatch), text.Cut(use.Reason, maxGapReason)}
}

func possibleOf(root string, uses []code.PossibleUse) possible {
	result := possible{PossibleUseCount: len(uses)}
	for _, use := range uses[:min(len(uses), maxPossibleUses)] {
		result.PossibleUses = append(result.PossibleUses, possibleUseRowOf(root, use))
	}
	return result
}

// mentionsByFile counts the mentions in each file, in the order of their first mentions.
func mentionsByFile(root string, mentions []code.Mention) []fileCount {
	counts := countByFile(root, mentions, func(m code.Mention) string { return m.Path })
	return counts[:min(len(counts), maxMentionFiles)]
}
