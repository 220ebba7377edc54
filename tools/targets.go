package tools

import (
	"cmp"
	"fmt"
	"slices"

	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

const (
	maxTargets = 50
	// maxTargetCandidates bounds the candidates of one among several targets.
	maxTargetCandidates = 10
)

// targets is the arguments of a tool that takes one target or several.
type targets struct {
	target
	Symbols []string `json:"symbols" doc:"Several at once"`
}

// An unresolvedRow is the error of one among several targets.
type unresolvedRow struct {
	Symbol     string     `json:"symbol"`
	Code       fault.Code `json:"code"`
	Message    string     `json:"message"`
	Candidates []string   `json:"candidates,omitempty"`
}

func (t targets) all() []code.Target {
	if len(t.Symbols) == 0 {
		return []code.Target{t.target.target()}
	}
	var all []code.Target
	for _, symbol := range append([]string{t.Symbol}, t.Symbols...) {
		if one := (target{Symbol: symbol, Path: t.Path}).target(); symbol != "" && !slices.Contains(all, one) {
			all = append(all, one)
		}
	}
	return all
}

func (t targets) paths() []string {
	var paths []string
	for _, one := range t.all() {
		paths = append(paths, one.Path)
	}
	return paths
}

// each looks up every target, and gathers their gaps. One that fails is a gap too, unless all do.
func (t targets) each(
	root string, covered *code.Completeness, lookUp func(code.Target) (code.Completeness, error),
) (failed []unresolvedRow, first error) {
	all := t.all()
	if len(t.Symbols) > 0 && (t.Line != 0 || t.Column != 0) {
		return nil, fault.New(fault.InvalidArgument, "`symbols` cannot be combined with `line` or `column`").
			WithHint("Write a position among the symbols as path:line:column.")
	}
	if len(all) > maxTargets {
		return nil, fault.New(fault.InvalidArgument, "`symbols` has %d entries, and the limit is %d", len(all), maxTargets).
			WithHint("Split them among several calls.")
	}
	for _, one := range all {
		found, err := lookUp(one)
		if err == nil {
			covered.Gaps = append(covered.Gaps, found.Gaps...)
			covered.Hint = cmp.Or(covered.Hint, found.Hint)
			continue
		}
		first = cmp.Or(first, err)
		failure := shortened(*fault.From(err))
		name := cmp.Or(one.Symbol, fmt.Sprint(one.Path, ":", one.Line, ":", one.Column))
		candidates := failure.Candidates[:min(len(failure.Candidates), maxTargetCandidates)]
		failed = append(failed, unresolvedRow{name, failure.Code, text.Cut(failure.Message, maxGapReason), candidates})
	}
	if len(failed) == len(all) {
		return nil, first
	}
	if failed != nil {
		covered.Gaps = append(covered.Gaps, lang.Gap{Path: root, Reason: "the targets in `unresolved` are not covered"})
	}
	return failed, nil
}
