package code

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// A checkResult is an engine's diagnostics for the project after an edit.
type checkResult struct {
	problems lang.Problems
	// conflict is the error from the post-check.
	conflict error
}

// equal ignores the order of the problems, which varies in some engines.
func (result checkResult) equal(other checkResult) bool {
	known := map[lang.Problem]bool{}
	for _, problem := range result.problems.List {
		known[problem] = true
	}
	return len(result.problems.List) == len(other.problems.List) &&
		!slices.ContainsFunc(other.problems.List, func(problem lang.Problem) bool { return !known[problem] }) &&
		(result.conflict == nil) == (other.conflict == nil)
}

func (e *editTx) rejectsNewErrors() bool { return e.refactoring && !e.Force }

// touched returns the languages whose problems the edit can change.
func (e *editTx) touched() []*lang.Language {
	var languages []*lang.Language
	present := e.view.Languages()
	for _, path := range slices.Sorted(maps.Keys(e.Overlay())) {
		own := e.project.LanguageOf(path)
		if own != nil && own.Start == nil {
			e.add(lang.Gap{Path: path, Reason: "Sextant has no engine for " + own.Title, Local: true})
		}
		for _, language := range append(slices.Clip(present), own) {
			if language != nil && language.Start != nil && language.Owns(path) && !slices.Contains(languages, language) {
				languages = append(languages, language)
			}
		}
	}
	return languages
}

// checkInMemory gets the problems before the edit and, if needed and the engine supports overlays, after it.
func (e *editTx) checkInMemory(ctx context.Context) error {
	e.after = map[*lang.Language]reply[checkResult]{}
	for _, language := range e.touched() {
		before := reply[lang.Problems]{language: language}
		before.snapshot, before.err = e.view.Open(ctx, language)
		if before.err == nil {
			before.value, before.err = workspace.CachedQuery(
				ctx,
				before.snapshot,
				workspace.KeyOf("problems before an edit"),
				func(ctx context.Context, engine lang.Engine) (lang.Problems, error) {
					return engine.Problems(ctx, false)
				},
			)
		}
		if before.err != nil {
			// A file can be written while its engine is missing or broken, but not while it is merely slow.
			if e.rejectsNewErrors() || !fault.Is(before.err, fault.EngineMissing, fault.EngineFailed) {
				return before.err
			}
			e.add(before.gap(e.view))
			continue
		}
		e.before = append(e.before, before)
		isTooWide := language.MaxOverlays > 0 && len(e.Changes) > language.MaxOverlays
		if !e.DryRun && (!e.rejectsNewErrors() || isTooWide) {
			continue
		}
		key := workspace.KeyOf("check", e.rejectsNewErrors(), e.Digest())
		compared, err := workspace.CompareOverlay(ctx, before.snapshot, key, e.Overlay(), before.value, e.checkQuery(language))
		switch {
		case err == nil:
			e.before[len(e.before)-1].value = compared.Baseline
			e.after[language] = reply[checkResult]{language: language, value: compared.Value}
		case !errors.Is(err, workspace.ErrNeedsDisk):
			return err
		case e.DryRun:
			e.add(lang.Gap{
				Path:   e.project.Root,
				Reason: language.EngineName + " checks such an edit only once it is written, so a dry run does not show its problems",
			})
		}
	}
	return nil
}

func (e *editTx) checkQuery(language *lang.Language) func(context.Context, lang.Engine) (checkResult, error) {
	postCheck := e.postCheck
	if !e.rejectsNewErrors() || language != e.language {
		postCheck = nil
	}
	return func(ctx context.Context, engine lang.Engine) (result checkResult, err error) {
		result.problems, err = engine.Problems(ctx, false)
		if err != nil || postCheck == nil {
			return result, err
		}
		if err = postCheck(ctx, engine); fault.Is(err, fault.Conflict) {
			result.conflict = err
			err = nil
		}
		return result, err
	}
}

func (e *editTx) checkOnDisk(ctx context.Context) error {
	for _, before := range e.before {
		if _, checked := e.after[before.language]; checked {
			continue
		}
		after, changingGaps, err := workspace.Read(ctx, e.project, func(view *workspace.View) (checkResult, error) {
			view.DependsOn()
			snapshot, err := view.Open(ctx, before.language)
			if err != nil {
				return checkResult{}, err
			}
			key := workspace.KeyOf("check on disk", e.rejectsNewErrors(), e.Digest())
			return workspace.Query(ctx, snapshot, key, e.checkQuery(before.language))
		}, checkResult.equal)
		if err != nil {
			return err
		}
		e.add(changingGaps...)
		e.after[before.language] = reply[checkResult]{language: before.language, value: after}
	}
	return nil
}

// validate compares the problems of the languages checked so far, and refuses a refactoring that adds errors.
func (e *editTx) validate() error {
	var before, after []reply[lang.Problems]
	var conflicts error
	for _, earlier := range e.before {
		if later, checked := e.after[earlier.language]; checked {
			before = append(before, earlier)
			after = append(after, reply[lang.Problems]{language: earlier.language, value: later.value.problems})
			conflicts = errors.Join(conflicts, later.value.conflict)
		}
	}
	e.outcome.Checked = len(after) > 0 || len(e.before) == 0
	e.outcome.UncheckedFiles = e.countUnchecked(after)
	if len(after) == 0 {
		return nil
	}
	old, current := merged(e.view, before), merged(e.view, after)
	for i, problem := range old.problems {
		old.problems[i].Path = e.Moved(problem.Path)
	}
	var keys []func(lang.Problem) string
	if e.refactoring {
		// The message of an existing problem may now contain the new name or path.
		keys = append(keys,
			func(p lang.Problem) string { return fmt.Sprint(p.Path, p.Severity, p.Code, p.Text) },
			func(p lang.Problem) string { return fmt.Sprint(p.Path, p.Severity, p.Code, p.At.Line) })
	}
	e.outcome.New, e.outcome.Resolved = current.since(old, keys...)
	overlay := e.Overlay()
	for _, gap := range current.gaps {
		if _, edited := overlay[gap.Path]; edited || !gap.Local || current.partial {
			e.add(gap)
		}
	}
	if !e.rejectsNewErrors() {
		return nil
	}
	broken := slices.DeleteFunc(slices.Clone(e.outcome.New), func(p lang.Problem) bool { return p.Severity != lang.Error && !p.Breaking })
	if len(broken) > 0 {
		refusal := refuse("the edit would add %s", text.Count(len(broken), "compile error"))
		for _, p := range broken[:min(len(broken), maxPlaces)] {
			refusal.Problems = append(refusal.Problems, placeOf(e.project.Root, p.Path, p.At, p.Message, p.Text))
		}
		return refusal
	}
	return conflicts
}

// countUnchecked counts the files that an edit leaves on disk, and that none of the replies has type-checked.
func (e *editTx) countUnchecked(replies []reply[lang.Problems]) int {
	count := 0
	for _, file := range e.Files() {
		path := e.Absolute(file.Path)
		isChecked := slices.ContainsFunc(replies, func(r reply[lang.Problems]) bool {
			return r.language.Owns(path) && !slices.Contains(r.value.Untyped, path)
		})
		if file.Status != edit.Deleted && !isChecked {
			count++
		}
	}
	return count
}
