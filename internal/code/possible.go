package code

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// addPossible adds possible uses to an answer. Each file keeps a gap for them, which is all that older clients read.
func (c *Completeness) addPossible(uses ...PossibleUse) {
	for _, use := range uses {
		isExplained := slices.ContainsFunc(c.Gaps, func(gap lang.Gap) bool {
			return gap.Reason == use.Reason && gap.At == text.Position{} && (gap.Path == use.Path || !gap.Local)
		})
		if !isExplained {
			c.add(lang.PossibleUse(use.Path, use.At, use.Reason))
		}
	}
	all := Accounting{Possible: append(c.Possible, uses...)}
	all.sort()
	c.Possible = all.Possible
}

// foldPlaces replaces the gaps about single occurrences by one for each file and reason.
func foldPlaces(gaps []lang.Gap) []lang.Gap {
	const maxLinesLength = 60
	var folded, keys []lang.Gap
	lines := map[lang.Gap][]int{}
	for _, gap := range gaps {
		line := gap.At.Line
		gap.At = text.Position{}
		if line == 0 {
			folded = append(folded, gap)
			continue
		}
		if lines[gap] == nil {
			keys = append(keys, gap)
		}
		lines[gap] = append(lines[gap], line)
	}
	for _, gap := range keys {
		numbers := fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(lines[gap]))))
		gap.Reason += " (line " + strings.ReplaceAll(text.Cut(strings.Trim(numbers, "[]"), maxLinesLength), " ", ", ") + ")"
		folded = append(folded, gap)
	}
	return folded
}

// refusePossible fails if an edit would leave possible uses behind.
func refusePossible(root, name string, uses []PossibleUse, canInclude bool) error {
	if len(uses) == 0 {
		return nil
	}
	refusal := refuse("%s has %s, which cannot be ruled out", name, text.Count(len(uses), "possible use"))
	for _, use := range uses[:min(len(uses), maxPlaces)] {
		refusal.Usages = append(refusal.Usages, placeOf(root, use.Path, use.At, use.Reason, use.Text))
	}
	if canInclude {
		return refusal.WithHint("No files were changed. Pass the real uses as `includePossibleUses` (path:line, or all), " +
			"and `force` to leave the others.")
	}
	return refusal.WithHint("No files were changed. Check those places, and then pass `force`.")
}

// Places selects occurrences by line. Each entry is "path:line", or "all".
type Places []string

// A placeSet is Places for one project.
type placeSet struct {
	argument string
	all      bool
	// lines says for each selected line whether an occurrence was found on it.
	lines map[location]bool
}

func (p Places) compile(project *workspace.Project, argument string) (*placeSet, error) {
	set := &placeSet{argument: argument, lines: map[location]bool{}}
	for _, entry := range p {
		if entry == "all" {
			set.all = true
			continue
		}
		colon := strings.LastIndexByte(entry, ':')
		line, err := strconv.Atoi(entry[colon+1:])
		if colon <= 0 || err != nil {
			return nil, fault.New(fault.InvalidArgument, "%q in `%s` is not a place", entry, argument).
				WithHint("Pass path:line, or all.")
		}
		set.lines[location{text.Canonical(project.Absolute(entry[:colon])), text.Position{Line: line}}] = false
	}
	return set, nil
}

func (s *placeSet) takes(m TextMatch) bool {
	if s == nil {
		return false
	}
	line := location{m.Path, text.Position{Line: m.At.Line}}
	_, selected := s.lines[line]
	if selected {
		s.lines[line] = true
	}
	return selected || s.all
}

// refuseUnmatched fails if a selected line had no occurrence, since the file may have changed.
func (s *placeSet) refuseUnmatched(root string) error {
	var unmatched []string
	for line, matched := range s.lines {
		if !matched {
			unmatched = append(unmatched, fmt.Sprint(text.Relative(root, line.path), ":", line.at.Line))
		}
	}
	if unmatched == nil {
		return nil
	}
	return fault.New(fault.InvalidArgument, "%s in `%s` is not among those of the name", slices.Min(unmatched), s.argument).
		WithHint("No files were changed. Call find_references with `includeMentions` for the current places.")
}
