package generic

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// Problems checks every source of the project.
func (e *Engine) Problems(ctx context.Context, lint bool) (lang.Problems, error) {
	problems, err := e.ServerProblems(ctx)
	if err != nil {
		return problems, err
	}
	return e.WithLint(ctx, problems, lint)
}

// ServerProblems returns what the server itself reports. Its slices are shared, and must not be changed.
func (e *Engine) ServerProblems(ctx context.Context) (lang.Problems, error) {
	r := e.newReader()
	return r.problems.GetOrCompute(func() (lang.Problems, error) { return r.check(ctx, e.Sources()) })
}

// ProblemsIn is ServerProblems for some of the sources, and keeps nothing.
func (e *Engine) ProblemsIn(ctx context.Context, paths []string) (lang.Problems, error) {
	return e.newReader().check(ctx, paths)
}

func (r *reader) check(ctx context.Context, paths []string) (lang.Problems, error) {
	e := r.engine
	more, err := e.checkBuild(ctx)
	if err != nil {
		return lang.Problems{}, err
	}
	diagnostics, err := e.diagnose(ctx, paths)
	if err != nil {
		return lang.Problems{}, err
	}
	problems := lang.Problems{
		List:     slices.Concat(e.Setup.BuildProblems, more),
		Gaps:     slices.Concat(e.LoadGaps(), diagnostics.Unchecked, diagnostics.Skipped),
		Stale:    len(diagnostics.Unchecked) > 0,
		Checkers: e.Setup.Checkers,
	}
	if problems.Checkers == nil {
		problems.Checkers = []lang.Checker{{Name: e.server.Language.EngineName, Version: e.Setup.Version}}
	}
	for i, problem := range more {
		if i == 0 || more[i-1].Path != problem.Path {
			problems.Gaps = append(problems.Gaps, brokenBuild(problem))
		}
	}
	unchecked := map[string]bool{}
	for _, gap := range slices.Concat(diagnostics.Unchecked, diagnostics.Skipped) {
		unchecked[gap.Path] = true
	}
	for _, f := range r.Sorted {
		if f.readErr != "" {
			problems.Gaps = append(problems.Gaps, lang.Gap{Path: f.path, Reason: f.readErr, Local: true})
			unchecked[f.path] = true
		}
	}
	for path, diagnostics := range diagnostics.Found {
		for _, diagnostic := range diagnostics {
			if diagnostic.Severity >= lsp.SeverityHint {
				continue // An editor only greys these out.
			}
			problems.List = append(problems.List, r.problem(path, diagnostic))
			if isSyntaxError := e.server.IsSyntaxError; isSyntaxError != nil && isSyntaxError(diagnostic) {
				unchecked[path] = true
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(diagnostics.Found)) {
		problems.Gaps = append(problems.Gaps, e.gapsIn(path, diagnostics.Found[path])...)
	}
	if e.server.Untyped != nil {
		problems.Untyped = e.server.Untyped(e)
	}
	problems.Unchecked = func(earlier lang.Problem) bool { return unchecked[earlier.Path] }
	return problems, nil
}

// gapsIn returns what the diagnostics of a file show that the server cannot see there.
func (e *Engine) gapsIn(path string, diagnostics []lsp.Diagnostic) []lang.Gap {
	var gaps []lang.Gap
	for _, diagnostic := range diagnostics {
		gap := lang.Gap{Path: path, Local: true}
		switch {
		case diagnostic.Severity >= lsp.SeverityHint:
		case e.server.GapInFile != nil:
			gap.Reason = e.server.GapInFile(e, path, diagnostic)
		case e.server.GapFor != nil:
			gap.Reason = e.server.GapFor(diagnostic)
		}
		if gap.Reason != "" && !slices.Contains(gaps, gap) {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

func (r *reader) problem(path string, diagnostic lsp.Diagnostic) lang.Problem {
	problem := lang.Problem{
		Path:     path,
		At:       text.Position{Line: diagnostic.Range.Start.Line + 1, Column: 1},
		Severity: diagnostic.Severity.ForProblem(),
		Message:  diagnostic.Message,
		Test:     r.engine.IsTest(path),
	}
	if number, numeric := diagnostic.Code.(float64); numeric {
		problem.Code = fmt.Sprint(int(number))
	} else if diagnostic.Code != nil {
		problem.Code = fmt.Sprint(diagnostic.Code)
	}
	if s, err := r.source(path); err == nil {
		problem.At = diagnostic.Range.Start.In(s.Document)
		problem.Text = s.Excerpt(problem.At)
	}
	return problem
}

func (e *Engine) checkBuild(ctx context.Context) ([]lang.Problem, error) {
	if e.Setup.Check == nil {
		return nil, nil
	}
	if err := e.checking.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer e.checking.Release(1)
	if e.checked == nil {
		problems, err := e.Setup.Check(ctx)
		if err != nil {
			return nil, err
		}
		e.checked = &problems
	}
	return *e.checked, nil
}

func (e *Engine) diagnose(ctx context.Context, paths []string) (DiagnosticsResult, error) {
	if e.server.Diagnose != nil {
		return e.server.Diagnose(ctx, e, paths)
	}
	check := e.awaitPublished
	if e.server.PullDiagnostics || e.Offers("diagnosticProvider") {
		check = e.pull
	} else if len(paths) > 0 {
		// It may have registered for pulls after the handshake.
		first, err := lsp.DocumentDiagnostics.Send(ctx, e.OnFile(paths[0]), lsp.InFile(paths[0]))
		if err == nil && first.Kind != "" {
			check = e.pull
		}
	}
	reports, err := each(ctx, paths, check)
	diagnostics := DiagnosticsResult{Found: map[string][]lsp.Diagnostic{}}
	for i, r := range reports {
		diagnostics.Found[paths[i]] = r.diagnostics
		if r.staleReason != "" {
			gap := lang.Gap{Path: paths[i], Reason: e.server.Language.EngineName + " " + r.staleReason, Local: true}
			diagnostics.Unchecked = append(diagnostics.Unchecked, gap)
		}
		if r.overBudget {
			diagnostics.Skipped = append(diagnostics.Skipped, e.overBudgetGap(paths[i]))
		}
	}
	return diagnostics, err
}

// A report is the diagnostics of one file.
type report struct {
	diagnostics []lsp.Diagnostic
	// staleReason says why they may not be current.
	staleReason string
	overBudget  bool
}

func (e *Engine) pull(ctx context.Context, path string) (report, error) {
	reply, err := lsp.DocumentDiagnostics.Send(ctx, e.OnFile(path), lsp.InFile(path))
	if errors.Is(err, errOverBudget) {
		return report{overBudget: true}, nil
	}
	if lsp.IsResponseError(err) {
		return report{staleReason: "refused to check the file: " + err.Error()}, nil
	}
	r := report{diagnostics: reply.Items}
	if reply.Kind == "unchanged" {
		r.staleReason = "did not check the file"
	}
	return r, err
}
