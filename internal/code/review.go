package code

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/workspace"
)

// ReviewRequest says which work to review.
type ReviewRequest struct {
	// Base is a revision of git. It is HEAD if it is empty.
	Base string
	// Filter narrows the declarations that are compared.
	Filter
	// Reached returns the tests that can reach some changed files.
	Reached func(ctx context.Context, view *workspace.View, changes lang.Changes) ([]lang.Test, []lang.Gap, error)
}

// Review is what the work since a commit has done.
type Review struct {
	Completeness
	// Commit is empty before the first one.
	Commit string
	Files  []string
	// Declarations leaves out the members of a type that is added or removed.
	Declarations []DeclarationChange
	// Users are the uses of what was added, removed or changed, in the files that are as they were.
	Users       []User
	NewProblems []lang.Problem
	// Errors counts all errors, old ones included.
	Errors int
	// Unused are the declarations that are new or had a use, and have none now.
	Unused []lang.Symbol
	Tests  []lang.Test
}

// User is a use of a declaration that has changed.
type User struct {
	lang.Reference
	// Of is the declaration as it was, unless it is new.
	Of lang.Symbol
}

// ReviewChanges compares the files on disk with a commit.
func ReviewChanges(ctx context.Context, project *workspace.Project, request ReviewRequest) (Review, error) {
	selection, err := request.compile(project)
	if err != nil {
		return Review{}, err
	}
	return read(ctx, project, func(ctx context.Context, view *workspace.View, answer *Review) error {
		diff, err := diffFromBase(ctx, project, cmp.Or(request.Base, "HEAD"))
		if err != nil {
			return err
		}
		answer.Commit = diff.commit
		answer.Files = diff.changed
		if len(diff.changed) == 0 {
			answer.Hint = "No file differs from the base. To review committed work, pass the commit before it as `base`."
			return nil
		}
		if diff.fork != "" {
			answer.Hint = fmt.Sprintf("The base has commits that HEAD lacks, and they show as undone. For your work alone, pass %.12s.",
				diff.fork)
		}
		view.Texts.Prefetch(ctx)
		if err := answer.addLanguages(ctx, view, diff, selection); err != nil {
			return err
		}
		tests, gaps, err := request.Reached(ctx, view, diff.changes())
		answer.Tests = tests
		answer.add(gaps...)
		return err
	})
}

// addLanguages reviews every language that has a changed file. The others are only checked for errors.
func (r *Review) addLanguages(ctx context.Context, view *workspace.View, diff baseDiff, selection compiledFilter) error {
	r.add(view.UnsupportedLanguageGaps(nil, diff.touches)...)
	languages := view.LanguagesWith(diff.touches)
	replies, err := queryAll(ctx, view, languages, func(ctx context.Context, snapshot *workspace.Snapshot) (Review, error) {
		one := languageReview{view: view, snapshot: snapshot, diff: diff, selection: selection}
		err := one.run(ctx)
		return one.Review, err
	})
	for _, reply := range replies {
		if reply.err != nil {
			r.add(reply.gap(view))
			continue
		}
		part := reply.value
		r.add(part.Gaps...)
		r.addPossible(part.Possible...)
		r.Declarations = append(r.Declarations, part.Declarations...)
		r.Users = append(r.Users, part.Users...)
		r.NewProblems = append(r.NewProblems, part.NewProblems...)
		r.Errors += part.Errors
		r.Unused = append(r.Unused, part.Unused...)
	}
	slices.SortStableFunc(r.NewProblems, func(a, b lang.Problem) int { return int(a.Severity - b.Severity) })
	return err
}

// A languageReview is the part of a Review that one engine gives.
type languageReview struct {
	Review
	view      *workspace.View
	snapshot  *workspace.Snapshot
	diff      baseDiff
	selection compiledFilter
	sources   []sourceChange
}

func (r *languageReview) run(ctx context.Context) error {
	problems, err := r.snapshot.Problems(ctx, false)
	if err != nil {
		return err
	}
	var gaps []lang.Gap
	r.sources, gaps, err = r.diff.compareSources(ctx, r.view, r.snapshot)
	if err != nil {
		return err
	}
	r.add(r.selection.relevant(gaps)...)
	changes := slices.DeleteFunc(compareDeclarations(r.sources), func(change DeclarationChange) bool {
		return !r.selection.keepsPath(change.Symbol.Path)
	})
	r.Declarations = withoutMembers(changes)
	unused, err := r.findUnused(ctx, changes)
	if err != nil {
		return err
	}
	searched, err := r.toSearch(ctx, changes)
	if err != nil {
		return err
	}
	base, err := r.askAtBase(ctx, searched, unused)
	if err != nil {
		return err
	}
	r.addProblems(problems, base)
	r.addUnused(unused, base)
	return r.addUsers(ctx, searched, base)
}

// withoutMembers drops what is added or removed along with its type.
func withoutMembers(changes []DeclarationChange) []DeclarationChange {
	isShown := map[[2]string]bool{}
	for _, kind := range []string{Added, Removed} {
		var symbols []lang.Symbol
		for _, change := range changes {
			if change.Change == kind {
				symbols = append(symbols, change.Symbol)
			}
		}
		for _, symbol := range outermost(symbols) {
			isShown[[2]string{kind, symbol.ID}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(changes), func(change DeclarationChange) bool {
		return change.Change != Changed && !isShown[[2]string{change.Change, change.Symbol.ID}]
	})
}

func (r *languageReview) addProblems(problems lang.Problems, base baseState) {
	setOf := func(problems lang.Problems) *problemSet {
		return merged(r.view, []reply[lang.Problems]{{language: r.snapshot.Language, value: problems}})
	}
	current := setOf(problems)
	for _, gap := range current.gaps {
		if !gap.Local || r.diff.touches(gap.Path) || current.partial {
			r.add(gap)
		}
	}
	r.add(untypedGaps(current.untyped, r.diff.touches)...)
	errors := slices.DeleteFunc(slices.Clone(current.problems), func(problem lang.Problem) bool { return problem.Severity != lang.Error })
	r.Errors = len(errors)
	isNew := func(path string) bool { return r.diff.touches(path) && r.diff.old[path] == nil }
	added, _ := current.since(setOf(withoutFiles(base.problems, isNew)))
	if base.whyNoProblems == "" {
		r.NewProblems = slices.DeleteFunc(added, func(problem lang.Problem) bool { return problem.Severity == lang.Info })
		return
	}
	// Those that are surely new come first.
	r.NewProblems = slices.DeleteFunc(added, func(problem lang.Problem) bool { return problem.Severity != lang.Error })
	doubtful, _ := lang.RemoveMatching(errors, r.NewProblems, func(lang.Problem) bool { return true }, func(problem lang.Problem) string {
		return fmt.Sprint(problem)
	})
	r.NewProblems = append(r.NewProblems, doubtful...)
	if len(errors) > 0 {
		r.add(lang.Gap{Path: r.view.Project.Root, Reason: "all errors are listed as new, since " + base.whyNoProblems})
	}
}
