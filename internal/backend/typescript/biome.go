package typescript

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

const biomePackage = "@biomejs/biome"

var biomeConfigs = []string{"biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"}

var biome = &linter{
	title: "Biome", npmPackage: biomePackage, fixes: biomeFixes,
	isConfig: func(name string) bool { return slices.Contains(biomeConfigs, name) },
	lint: func(ctx context.Context, _ *engine, command proc.Spec) ([]lang.Problem, error) {
		return runBiome(ctx, command, ".")
	},
}

// biomeFinding matches a line of the one report whose form is the same in every version.
var biomeFinding = regexp.MustCompile(`(?m)^::\w+ title=([^,]+),file=(.+?),line=(\d+),endLine=\d+,col=(\d+),endColumn=\d+::(.*)`)

func runBiome(ctx context.Context, command proc.Spec, target string) ([]lang.Problem, error) {
	command = withArgs(command, "lint", "--reporter=github", "--max-diagnostics=none", "--no-errors-on-unmatched", target)
	output, err := proc.Output(ctx, command)
	reported := biomeFinding.FindAllStringSubmatch(string(output), -1)
	if err != nil && reported == nil {
		return nil, linterFailure(err) // It also fails when it has findings.
	}
	var findings []lang.Problem
	for _, found := range reported {
		if rule, isLint := strings.CutPrefix(found[1], "lint/"); isLint {
			findings = append(findings, lang.Problem{
				Path:    text.Absolute(command.Dir, found[2]),
				At:      text.ParsePosition(found[3], found[4]),
				Message: unescaped(strings.TrimSpace(found[5])),
				Code:    rule,
			})
		}
	}
	return findings, nil
}

func unescaped(message string) string {
	if plain, err := url.PathUnescape(message); err == nil {
		return plain
	}
	return message
}

// biomeFixes fixes a rule in the whole file, since Biome's command line takes no position.
func biomeFixes(ctx context.Context, e *engine, command proc.Spec, path string, line int) ([]lang.Fix, error) {
	code, err := e.ReadMasked(path)
	if err != nil {
		return nil, err
	}
	findings, err := runBiome(ctx, command, path)
	var fixes []lang.Fix
	for _, finding := range findings {
		title := "Fix every " + finding.Code + " problem in the file (Biome)"
		if finding.At.Line != line || slices.ContainsFunc(fixes, func(other lang.Fix) bool { return other.Title == title }) {
			continue
		}
		fixer := withArgs(command, "lint", "--write", "--unsafe", "--only="+finding.Code, "--stdin-file-path="+path)
		fixed, err := proc.Filter(ctx, fixer, code.Text)
		if err == nil && isWhole(path, code.Text, string(fixed)) && string(fixed) != code.Text {
			apply := func(_ context.Context, plan *edit.Plan) error { return plan.Rewrite(path, string(fixed)) }
			fixes = append(fixes, lang.Fix{Title: title, Problem: finding.Message, Plan: apply})
		}
	}
	return fixes, err
}
