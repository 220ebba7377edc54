package typescript

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

var eslint = &linter{title: "ESLint", npmPackage: "eslint", isConfig: isESLintConfig, lint: lintWithESLint, fixes: eslintFixes}

func isESLintConfig(name string) bool {
	return isFlatConfig(name) || strings.HasPrefix(name, ".eslintrc")
}

func isFlatConfig(name string) bool { return extension.ReplaceAllString(name, "") == "eslint.config" }

// An eslintReport has the findings in one file. Columns and ranges count UTF-16 units.
type eslintReport struct {
	FilePath string
	Messages []struct {
		RuleID, Message string
		Line, Column    int
		Fix             *eslintFix
		Suggestions     []struct {
			Desc string
			Fix  *eslintFix
		}
	}
}

type eslintFix struct {
	Range [2]int
	Text  string
}

func runESLint(ctx context.Context, command proc.Spec, input string) ([]eslintReport, error) {
	output, failure := proc.Filter(ctx, withArgs(command, "--format", "json"), input)
	// It also fails when it has findings, and a configuration may print before the report.
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	var reports []eslintReport
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), &reports); err != nil {
		return nil, linterFailure(cmp.Or(failure, err))
	}
	return reports, nil
}

func lintWithESLint(ctx context.Context, e *engine, command proc.Spec) ([]lang.Problem, error) {
	command = withArgs(command, ".", "--no-error-on-unmatched-pattern")
	isFlat := func(suffix string) bool {
		return nearest(e.project.root, command.Dir+"/_", "eslint.config"+suffix) != ""
	}
	if suffixes := slices.Sorted(maps.Keys(languageIDs)); !slices.ContainsFunc(suffixes, isFlat) {
		command = withArgs(command, "--ext", strings.Join(suffixes, ",")) // Otherwise it takes only .js files.
	}
	reports, err := runESLint(ctx, command, "")
	var findings []lang.Problem
	for _, report := range reports {
		if len(report.Messages) == 0 {
			continue
		}
		document, err := text.ReadFile(report.FilePath, "")
		if err != nil {
			continue // It has gone, and the barrier will see that.
		}
		for _, message := range report.Messages {
			if message.RuleID == "" && strings.HasPrefix(message.Message, "Parsing error") {
				continue // The compiler reports a real one. This may be a file that ESLint has no parser for.
			}
			at := document.FromProtocol(max(message.Line-1, 0), max(message.Column-1, 0), text.UTF16)
			findings = append(findings, lang.Problem{Path: report.FilePath, At: at, Message: message.Message, Code: message.RuleID})
		}
	}
	return findings, err
}

func eslintFixes(ctx context.Context, e *engine, command proc.Spec, path string, line int) ([]lang.Fix, error) {
	code, err := e.ReadMasked(path)
	if err != nil {
		return nil, err
	}
	reports, err := runESLint(ctx, withArgs(command, "--stdin", "--stdin-filename", path), code.Text)
	if len(reports) == 0 {
		return nil, err
	}
	var fixes []lang.Fix
	for _, message := range reports[0].Messages {
		offer := func(title string, fix *eslintFix) {
			if fix == nil || message.Line != line || slices.ContainsFunc(fixes, func(other lang.Fix) bool { return other.Title == title }) {
				return
			}
			start := code.ByteOffset(code.AtUTF16(max(fix.Range[0], 0)))
			span := edit.Span{Start: start, End: code.ByteOffset(code.AtUTF16(max(fix.Range[1], 0))), Text: fix.Text}
			apply := func(_ context.Context, plan *edit.Plan) error { return plan.Edit(path, span) }
			fixes = append(fixes, lang.Fix{Title: title, Problem: message.Message, Plan: apply})
		}
		offer("Fix this "+cmp.Or(message.RuleID, "directive")+" problem (ESLint)", message.Fix)
		for _, suggestion := range message.Suggestions {
			offer(strings.TrimSuffix(suggestion.Desc, ".")+" (ESLint)", suggestion.Fix)
		}
	}
	return fixes, nil
}
