package code

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/workspace"
)

// ProblemSearch selects among a project's problems.
type ProblemSearch struct {
	Filter
	// Severity is a severity's name, or "all".
	Severity string
	// Since is the mark of an earlier answer, or empty.
	Since string
	// Cached accepts the last check's result instead of a new one.
	Cached bool
	// Unsaved checks the editors' buffers instead of the files on disk.
	Unsaved bool
}

// Problems is the state of a project's code.
type Problems struct {
	Completeness
	List []lang.Problem
	// Resolved are the problems in the mark that no longer occur.
	Resolved []lang.Problem
	// Errors and Warnings count all problems that pass the filter, regardless of Since and Severity.
	Errors, Warnings int
	UpToDate         bool
	Mark             string
	Checkers         []Checker

	check *problemSet
}

// A Checker is a program that checked one language's files.
type Checker struct {
	Language string
	lang.Checker
}

// A problemSet is what all engines found at one moment.
type problemSet struct {
	problems []lang.Problem
	checkers []Checker
	// leftOut are the project's languages that the call's paths did not need.
	leftOut []*lang.Language
	// untyped are the sources that no checker checks.
	untyped []string
	gaps    []lang.Gap
	// skipped names the slower checks that did not run.
	skipped []string
	// unchecked reports whether this check could have missed an earlier problem.
	unchecked []func(lang.Problem) bool
	// partial is set when an engine gave no answer.
	partial bool
	// unsaved is set if the check covers the editors' buffers.
	unsaved bool
}

// FindProblems returns the problems of the whole project, errors first.
func FindProblems(ctx context.Context, project *workspace.Project, search ProblemSearch) (Problems, error) {
	selection, err := search.compile(project)
	if err != nil {
		return Problems{}, err
	}
	history := workspace.State[marks](project)
	var earlier *problemSet
	if search.Since != "" {
		earlier, err = history.find(search.Since)
		if err != nil {
			return Problems{}, err
		}
	}
	lint := search.Severity != lang.Error.String()
	latest := history.latest()
	cached := search.Cached && !search.Unsaved && latest != nil && !latest.unsaved && (!lint || latest.skipped == nil)
	answer, err := readComparing(ctx, project, func(ctx context.Context, view *workspace.View, answer *Problems) (err error) {
		answer.check = latest
		languages, leftOut := languagesToCheck(view, selection)
		if cached && latest.lacking(languages) == nil {
			answer.add(lang.Gap{
				Path:   project.Root,
				Reason: "`refresh` is false, so changes since the last check are not covered",
			})
		} else {
			answer.check, err = checkAll(ctx, view, languages, lint, search.Unsaved)
			if err != nil {
				return err
			}
			answer.check.leftOut = leftOut
		}
		answer.add(earlier.markGaps(project.Root, languages)...)
		answer.add(slices.Concat(selection.relevant(answer.check.gaps), view.UnsupportedLanguageGaps(nil, selection.keepsPath))...)
		answer.add(untypedGaps(answer.check.untyped, selection.keeper(project))...)
		answer.Hint = selection.hint(view)
		ignored := view.IgnoredLanguages()
		if len(ignored) > 0 && selection.pathPredicate() == nil {
			answer.Hint = "Not checked: " + ignored[0].Reason + "."
		}
		return nil
	}, func(a, b Problems) bool {
		return slices.Equal(a.check.problems, b.check.problems) && slices.Equal(a.Gaps, b.Gaps)
	})
	if err != nil {
		return Problems{}, err
	}
	current := answer.check
	answer.UpToDate = current != latest && !answer.filesChanging && !current.partial
	answer.Mark = history.record(current)
	answer.List = current.problems
	answer.Checkers = current.checkers
	if earlier != nil {
		answer.List, answer.Resolved = current.since(earlier)
		if lint && earlier.skipped != nil {
			answer.add(lang.Gap{
				Path: project.Root,
				Reason: "the mark was created without running " + strings.Join(earlier.skipped, " and ") +
					", so all those findings count as new",
			})
		}
	}
	answer.narrow(current, search.Severity, selection)
	return answer, nil
}

func (p *Problems) narrow(current *problemSet, severity string, selection compiledFilter) {
	for _, problem := range current.problems {
		kept := selection.keeps(problem.Path, false, problem.Test)
		if kept && problem.Severity == lang.Error {
			p.Errors++
		} else if kept && problem.Severity == lang.Warning {
			p.Warnings++
		}
	}
	unwanted := func(problem lang.Problem) bool {
		return severity != "all" && severity != problem.Severity.String() || !selection.keeps(problem.Path, false, problem.Test)
	}
	p.List = slices.DeleteFunc(slices.Clone(p.List), unwanted)
	p.Resolved = slices.DeleteFunc(p.Resolved, unwanted)
	if p.Hint == "" && current.skipped != nil && severity == lang.Error.String() {
		p.Hint = fmt.Sprintf(
			"warningCount excludes %s, which runs only when `severity` is not error.", strings.Join(current.skipped, " and "),
		)
	}
}

// problemsOf does not let slow linters delay the compiler's diagnostics. If they take too long they keep
// running, and a later call collects their results.
func problemsOf(ctx context.Context, view *workspace.View, snapshot *workspace.Snapshot, lint bool) (lang.Problems, error) {
	if !lint {
		return snapshot.Problems(ctx, false)
	}
	shorter, cancel := reserveThirdOfDeadline(ctx)
	defer cancel()
	problems, err := snapshot.Problems(shorter, true)
	if !fault.Is(err, fault.NotReady) {
		return problems, err
	}
	problems, err = snapshot.Problems(ctx, false)
	if problems.Skipped != "" {
		late := lang.Gap{Path: view.Project.Root, Reason: problems.Skipped + " is still running; call again for its warnings"}
		problems.Gaps = append(slices.Clone(problems.Gaps), late)
	}
	return problems, err
}

func checkAll(ctx context.Context, view *workspace.View, languages []*lang.Language, lint, withUnsaved bool) (*problemSet, error) {
	buffers := &unsaved{}
	if withUnsaved {
		buffers = unsavedIn(ctx, view)
	}
	replies, err := queryAll(ctx, view, languages, func(ctx context.Context, snapshot *workspace.Snapshot) (lang.Problems, error) {
		if len(buffers.overlay) > 0 {
			return buffers.problems(ctx, snapshot, lint)
		}
		return problemsOf(ctx, view, snapshot, lint)
	})
	if err != nil {
		return nil, err
	}
	c := merged(view, replies)
	c.gaps = append(c.gaps, buffers.gaps...)
	c.unsaved = withUnsaved
	return c, nil
}

// withoutFiles drops what an engine says of files that are not its to judge.
func withoutFiles(problems lang.Problems, drop func(path string) bool) lang.Problems {
	problems.List = slices.DeleteFunc(slices.Clone(problems.List), func(problem lang.Problem) bool { return drop(problem.Path) })
	problems.Gaps = slices.DeleteFunc(slices.Clone(problems.Gaps), func(gap lang.Gap) bool { return drop(gap.Path) })
	return problems
}

func merged(view *workspace.View, replies []reply[lang.Problems]) *problemSet {
	c := &problemSet{}
	isClaimed := view.Project.ClaimedFiles()
	for _, r := range replies {
		if r.language.Claims == nil {
			r.value = withoutFiles(r.value, isClaimed)
		}
		if r.err != nil {
			c.gaps = append(c.gaps, r.gap(view))
			c.partial = true
			c.unchecked = append(c.unchecked, func(problem lang.Problem) bool { return r.language.Owns(problem.Path) })
			continue
		}
		c.problems = append(c.problems, r.value.List...)
		for _, checker := range r.value.Checkers {
			c.checkers = append(c.checkers, Checker{Language: r.language.Name, Checker: checker})
		}
		c.untyped = append(c.untyped, r.value.Untyped...)
		c.partial = c.partial || r.value.Stale
		c.gaps = slices.Concat(c.gaps, r.value.Gaps, view.SkippedPaths(r.language))
		if r.value.Skipped != "" {
			c.skipped = append(c.skipped, r.value.Skipped)
		}
		if r.value.Unchecked != nil {
			c.unchecked = append(c.unchecked, r.value.Unchecked)
		}
	}
	// A broken build file comes first, as it is often the cause of the rest.
	weight := func(problem lang.Problem) int {
		isBuildFile := func(l *lang.Language) bool { return l.IsBuildFile != nil && l.IsBuildFile(problem.Path) }
		if slices.ContainsFunc(view.Languages(), isBuildFile) {
			return -1
		}
		return rank(false, problem.Test)
	}
	weights := map[string]int{}
	for _, problem := range c.problems {
		if _, known := weights[problem.Path]; !known {
			weights[problem.Path] = weight(problem)
		}
	}
	slices.SortFunc(c.problems, func(a, b lang.Problem) int {
		return cmp.Or(
			int(a.Severity-b.Severity),
			weights[a.Path]-weights[b.Path],
			strings.Compare(a.Path, b.Path),
			a.At.Compare(b.At),
			strings.Compare(a.Message, b.Message),
		)
	})
	c.problems = slices.Compact(c.problems)
	return c
}

// untypedGaps returns one gap for all the sources that are only parsed.
func untypedGaps(paths []string, keeps func(path string) bool) []lang.Gap {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !keeps(path) })
	if len(paths) == 0 {
		return nil
	}
	reason := "only the syntax of this file is checked"
	if len(paths) > 1 {
		reason = fmt.Sprintf("only the syntax of this file and %d more is checked", len(paths)-1)
	}
	return []lang.Gap{{Path: slices.Min(paths), Reason: reason + "; `checkJs` or `// @ts-check` turns type checking on"}}
}
