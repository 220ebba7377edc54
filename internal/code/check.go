package code

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/workspace"
)

// A checkResult is an engine's diagnostics for the project after an edit.
type checkResult struct {
	problems lang.Problems
	// conflict is the error from the post-check.
	conflict error
}

// equal ignores the order of the problems, which varies in some engines.
func (v checkResult) equal(other checkResult) bool {
	known := map[lang.Problem]bool{}
	for _, problem := range v.problems.List {
		known[problem] = true
	}
	return len(v.problems.List) == len(other.problems.List) &&
		!slices.ContainsFunc(other.problems.List, func(problem lang.Problem) bool { return !known[problem] }) &&
		(v.conflict == nil) == (other.conflict == nil)
}

func (w *editTx) guarded() bool { return w.refactoring && !w.Force }

// touched returns the languages whose problems the edit can change.
func (w *editTx) touched() []*lang.Language {
	var languages []*lang.Language
	present := w.view.Languages()
	for _, path := range slices.Sorted(maps.Keys(w.Overlay())) {
		own := w.project.LanguageOf(path)
		if own != nil && own.Start == nil {
			w.add(lang.Gap{Path: path, Reason: "Sextant has no engine for " + own.Title, Local: true})
		}
		for _, language := range append(slices.Clip(present), own) {
			if language != nil && language.Start != nil && language.Holds(path) && !slices.Contains(languages, language) {
				languages = append(languages, language)
			}
		}
	}
	return languages
}

// checkInMemory gets the problems before the edit and, if needed and the engine supports overlays, after it.
func (w *editTx) checkInMemory(ctx context.Context) error {
	w.after = map[*lang.Language]reply[checkResult]{}
	for _, language := range w.touched() {
		before := reply[lang.Problems]{language: language}
		before.snapshot, before.err = w.view.Open(ctx, language)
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
			if w.guarded() || !fault.Is(before.err, fault.EngineMissing, fault.EngineFailed) {
				return before.err
			}
			w.add(before.gap(w.view))
			continue
		}
		w.before = append(w.before, before)
		if !w.guarded() && !w.DryRun {
			continue
		}
		key := workspace.KeyOf("check", w.guarded(), w.Digest())
		compared, err := workspace.CompareOverlay(ctx, before.snapshot, key, w.Overlay(), before.value, w.checkQuery(language))
		switch {
		case err == nil:
			w.before[len(w.before)-1].value = compared.Baseline
			w.after[language] = reply[checkResult]{language: language, value: compared.Value}
		case !errors.Is(err, workspace.ErrNeedsDisk):
			return err
		case w.DryRun:
			w.add(lang.Gap{
				Path:   w.project.Root,
				Reason: language.EngineName + " checks such an edit only once it is written, so a dry run does not show its problems",
			})
		}
	}
	return nil
}

func (w *editTx) checkQuery(language *lang.Language) func(context.Context, lang.Engine) (checkResult, error) {
	postCheck := w.postCheck
	if !w.guarded() || language != w.language {
		postCheck = nil
	}
	return func(ctx context.Context, engine lang.Engine) (v checkResult, err error) {
		v.problems, err = engine.Problems(ctx, false)
		if err != nil || postCheck == nil {
			return v, err
		}
		if err = postCheck(ctx, engine); fault.Is(err, fault.Conflict) {
			v.conflict = err
			err = nil
		}
		return v, err
	}
}

func (w *editTx) checkOnDisk(ctx context.Context) error {
	for _, before := range w.before {
		if _, checked := w.after[before.language]; checked {
			continue
		}
		after, moved, err := workspace.Read(ctx, w.project, func(view *workspace.View) (checkResult, error) {
			view.DependsOn()
			snapshot, err := view.Open(ctx, before.language)
			if err != nil {
				return checkResult{}, err
			}
			key := workspace.KeyOf("check on disk", w.guarded(), w.Digest())
			return workspace.Query(ctx, snapshot, key, w.checkQuery(before.language))
		}, checkResult.equal)
		if err != nil {
			return err
		}
		w.add(moved...)
		w.after[before.language] = reply[checkResult]{language: before.language, value: after}
	}
	return nil
}

// validate compares the problems of the languages checked so far, and refuses a refactoring that adds errors.
func (w *editTx) validate() error {
	var before, after []reply[lang.Problems]
	var conflicts error
	for _, earlier := range w.before {
		if later, checked := w.after[earlier.language]; checked {
			before = append(before, earlier)
			after = append(after, reply[lang.Problems]{language: earlier.language, value: later.value.problems})
			conflicts = errors.Join(conflicts, later.value.conflict)
		}
	}
	w.outcome.Checked = len(after) > 0 || len(w.before) == 0
	if len(after) == 0 {
		return nil
	}
	old, current := merged(w.view, before), merged(w.view, after)
	for i, problem := range old.problems {
		old.problems[i].Path = w.Moved(problem.Path)
	}
	var keys []func(lang.Problem) string
	if w.refactoring {
		// The message of an existing problem may now contain the new name or path.
		keys = append(keys,
			func(p lang.Problem) string { return fmt.Sprint(p.Path, p.Severity, p.Code, p.Text) },
			func(p lang.Problem) string { return fmt.Sprint(p.Path, p.Severity, p.Code, p.At.Line) })
	}
	w.outcome.New, w.outcome.Resolved = current.since(old, keys...)
	overlay := w.Overlay()
	for _, gap := range current.gaps {
		if _, edited := overlay[gap.Path]; edited || !gap.Local || current.partial {
			w.add(gap)
		}
	}
	if !w.guarded() {
		return nil
	}
	broken := slices.DeleteFunc(slices.Clone(w.outcome.New), func(p lang.Problem) bool { return p.Severity != lang.Error })
	if len(broken) > 0 {
		refusal := refuse("the edit would add %s", counted(len(broken), "compile error"))
		for _, p := range broken[:min(len(broken), maxPlaces)] {
			refusal.Problems = append(refusal.Problems, lineOf(w.project.Root, p.Path, p.At, p.Message, p.Text))
		}
		return refusal
	}
	return conflicts
}
