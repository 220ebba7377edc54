package generic

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// A Linter is one that the project configures. Its findings are never errors.
type Linter struct {
	Name string
	// Run checks the files on disk. A finding needs its Path, At, Message and Code.
	Run func(ctx context.Context, engine *Engine) (findings []lang.Problem, version string, err error)
}

// WithLint adds the findings of the project's linters to problems, or without lint says that they were left out.
// A linter that fails is a gap.
func (e *Engine) WithLint(ctx context.Context, problems lang.Problems, lint bool) (lang.Problems, error) {
	if !lint {
		var names []string
		for _, linter := range e.Setup.Linters {
			names = append(names, linter.Name)
		}
		problems.Skipped = strings.Join(names, " and ")
		return problems, nil
	}
	for _, linter := range e.Setup.Linters {
		findings, version, err := linter.Run(ctx, e)
		if ctx.Err() != nil {
			return lang.Problems{}, ctx.Err()
		}
		if err != nil {
			problems = e.withoutLinter(problems, linter.Name+" did not run: "+text.Cut(fault.From(err).Message, 400))
			continue
		}
		if e.Options.Disk.HasOverlay() {
			problems = e.withoutLinter(problems, linter.Name+" checks only saved files")
		}
		for i := range findings {
			findings[i].Severity = lang.Warning
			findings[i].Lint = true
		}
		problems.List = slices.Concat(problems.List, e.WithExcerpts(findings))
		problems.Checkers = append(slices.Clip(problems.Checkers), lang.Checker{Name: linter.Name, Version: version})
	}
	return problems, nil
}

// withoutLinter adds a gap, and keeps earlier lint findings from counting as resolved.
func (e *Engine) withoutLinter(problems lang.Problems, reason string) lang.Problems {
	problems.Gaps = append(slices.Clip(problems.Gaps), lang.Gap{Path: e.Options.Root, Reason: reason})
	unchecked := problems.Unchecked
	problems.Unchecked = func(earlier lang.Problem) bool { return earlier.Lint || unchecked != nil && unchecked(earlier) }
	return problems
}

// WithExcerpts fills in the Text and Test of problems that another program than the server has reported.
func (e *Engine) WithExcerpts(problems []lang.Problem) []lang.Problem {
	r := e.newReader()
	for i, problem := range problems {
		problems[i].Test = e.IsTest(problem.Path)
		if s, err := r.source(problem.Path); err == nil {
			problems[i].Text = s.Excerpt(problem.At)
		}
	}
	return problems
}
