package python

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/text"
)

// Problems lets the project's own checkers decide in the files that they cover. Elsewhere, a finding of the
// engine's is an error only if the code did not have it at git's HEAD.
func (e *engine) Problems(ctx context.Context, lint bool) (lang.Problems, error) {
	problems, err := e.judged.Load().GetOrCompute(func() (lang.Problems, error) { return e.judge(ctx) })
	if err != nil {
		return problems, err
	}
	return e.WithLint(ctx, problems, lint)
}

func (e *engine) judge(ctx context.Context) (lang.Problems, error) {
	var found, problems lang.Problems
	var isNew map[lang.Problem]bool
	var decided verdict
	var historyGaps []lang.Gap
	group, groupCtx := safe.WithContext(ctx)
	group.Go(func() (err error) {
		revision := e.Revision()
		if found, err = e.ServerProblems(groupCtx); err == nil {
			isNew, historyGaps = e.newFindings(groupCtx, revision, found)
		}
		return err
	})
	group.Go(func() error {
		decided = e.askCheckers(groupCtx)
		return nil
	})
	if err := group.Wait(); err != nil {
		return problems, err
	}
	if err := ctx.Err(); err != nil {
		return problems, err
	}

	j := judgement{engine: e, resolver: e.newResolver(ctx), decided: decided, isNew: isNew, reported: map[string]bool{}}
	for _, problem := range decided.List {
		j.reported[lineOf(problem)] = true
	}
	problems.List = slices.Clone(decided.List)
	for _, finding := range found.List {
		finding.Message = withoutDetails(finding.Message)
		if problem, isKept := j.rate(finding); isKept {
			problems.List = append(problems.List, problem)
		}
	}
	problems.Gaps = slices.Concat(decided.Gaps, found.Gaps, historyGaps, j.missingImportGaps(found.List))
	problems.Stale = found.Stale || decided.Stale
	problems.Checkers = append(slices.Clone(decided.Checkers), e.ownChecker(found.Checkers[0], decided))
	problems.Unchecked = func(earlier lang.Problem) bool { return found.Unchecked(earlier) || decided.Unchecked(earlier) }
	return problems, j.resolver.err
}

// withoutDetails drops the notes that ty puts after a message. They quote settings and paths.
func withoutDetails(message string) string {
	message, _, _ = strings.Cut(message, "\n\ninfo: ")
	return message
}

func lineOf(problem lang.Problem) string { return fmt.Sprint(problem.Path, ":", problem.At.Line) }

// newFindings returns the engine's errors that HEAD does not have. If that is not known, all are new.
func (e *engine) newFindings(ctx context.Context, revision any, found lang.Problems) (map[lang.Problem]bool, []lang.Gap) {
	var gaps []lang.Gap
	committed, err := e.committedFindings(ctx, revision, found)
	if err != nil {
		gaps = append(gaps, lang.Gap{
			Path: e.Options.Root,
			Reason: "the Python code at git's HEAD could not be checked, so old type findings count as errors too: " +
				text.Cut(fault.From(err).Message, 300),
		})
	}
	isNew := map[lang.Problem]bool{}
	for _, finding := range newSince(committed, errorsIn(found.List)) {
		isNew[finding] = true
	}
	return isNew, gaps
}

// askCheckers merges the verdicts of the project's checkers. One that fails is a gap, and covers nothing.
func (e *engine) askCheckers(ctx context.Context) verdict {
	all := verdict{covered: map[string]bool{}}
	var unchecked []func(lang.Problem) bool
	for _, checker := range e.checkers.installed {
		v, err := checker.check(ctx, e)
		if err != nil {
			said := strings.Join(strings.Fields(fault.From(err).Message), " ")
			v = verdict{}
			v.Gaps = []lang.Gap{{Path: e.Options.Root, Reason: "the project's " + checker.name() + " failed: " + text.Cut(said, 400)}}
			v.Unchecked = func(earlier lang.Problem) bool { return isSource(earlier.Path) }
		}
		all.List = append(all.List, v.List...)
		all.Gaps = append(all.Gaps, v.Gaps...)
		all.Stale = all.Stale || v.Stale
		for _, ran := range v.Checkers {
			if !slices.Contains(all.Checkers, ran) {
				all.Checkers = append(all.Checkers, ran)
			}
		}
		for path := range v.covered {
			all.covered[path] = true
		}
		if v.Unchecked != nil {
			unchecked = append(unchecked, v.Unchecked)
		}
	}
	all.Unchecked = func(earlier lang.Problem) bool {
		return slices.ContainsFunc(unchecked, func(isUnchecked func(lang.Problem) bool) bool { return isUnchecked(earlier) })
	}
	return all
}

// ownChecker says what the engine's findings mean.
func (e *engine) ownChecker(checker lang.Checker, decided verdict) lang.Checker {
	checker.Note = "Sextant's; a type finding is an error only if git's HEAD does not have it"
	if len(decided.covered) > 0 {
		checker.Note += ", and the project's checker does not cover the file"
	}
	if absent := e.checkers.absent; absent != nil {
		checker.Note += ". The project configures " + strings.Join(absent, ", ") + ", which its environment lacks"
	}
	return checker
}

// A judgement rates the engine's findings for one state of the sources.
type judgement struct {
	*engine
	resolver *resolver
	decided  verdict
	isNew    map[lang.Problem]bool
	// reported has the lines on which the project's checkers report something.
	reported map[string]bool
}

// rate returns a finding with the severity that it has in this project, unless it is left out.
func (j judgement) rate(finding lang.Problem) (problem lang.Problem, isKept bool) {
	isNew := j.isNew[finding]
	isCovered := j.decided.covered[finding.Path]
	switch {
	case !isSource(finding.Path):
		return finding, true
	case j.reported[lineOf(finding)]:
		return finding, false
	case j.server.isSyntaxError(finding) && (isNew || !j.isTestData(finding.Path)):
		return finding, true
	case isCovered && !isNew:
		return finding, false
	case finding.Severity != lang.Error:
	case !isNew || j.isDoubtful(finding):
		finding.Severity = lang.Warning
	case isCovered:
		finding.Severity = lang.Warning
		finding.Breaking = true
	}
	return finding, true
}

// isDoubtful reports whether a finding is of a kind that working code has.
func (j judgement) isDoubtful(finding lang.Problem) bool {
	return guessedNone.MatchString(finding.Message) || j.isOptionalImport(finding) ||
		j.resolver.isDjangoConvention(finding, j.hasDjangoStubs())
}

// guessedNone matches the type that ty gives what is set to None without an annotation, and gets its value elsewhere.
var guessedNone = regexp.MustCompile(`\bNone \| Unknown\b|\bUnknown \| None\b`)

// isTestData tells a file among the tests that pytest does not collect, and that may be broken on purpose.
func (j judgement) isTestData(path string) bool {
	return j.IsTest(path) && !j.resolver.isTestFile(path)
}

func (e *engine) hasDjangoStubs() bool { return e.environment.packageDir("django-stubs") != "" }
