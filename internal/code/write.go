package code

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

const (
	// maxPlaces bounds the problems or the usages that a refusal lists.
	maxPlaces = 30
	// checkPatience is how long a refactoring that is on disk may wait for its verdict, whatever the call's own time.
	checkPatience = 5 * time.Minute
)

// Manner says how an edit is made.
type Manner struct {
	// DryRun writes nothing.
	DryRun bool
	// Force applies a refactoring that would be refused.
	Force bool
}

// Edited is an edit, with what it did to the build.
type Edited struct {
	Coverage
	edit.Edit
	// UndoID is empty if nothing was written.
	UndoID string
	// New and Resolved mean something only if Checked is set.
	New, Resolved []lang.Problem
	Checked       bool
	// Mentions are where an old name is left, outside the code that was changed.
	Mentions []TextMatch

	// refactoring is set for an edit that must add no errors.
	refactoring bool
	// probe, if set, fails for what is wrong in its language after the edit and is no compile error.
	probe    func(context.Context, lang.Engine) error
	language *lang.Language
}

// A verdict is what an engine says of the project after an edit.
type verdict struct {
	problems lang.Problems
	// objection is the probe's.
	objection error
}

// A writing is one edit on its way through the pipeline.
type writing struct {
	Edited
	Manner
	project *workspace.Project
	view    *workspace.View
	before  []reply[lang.Problems]
	// after lacks the languages that have not judged the edit yet.
	after map[*lang.Language]reply[verdict]
}

// write is the one way in which sources change. It has propose plan the edit behind
// the barrier, compares the problems before and after, and applies it through the journal.
func write(ctx context.Context, project *workspace.Project, manner Manner, propose func(*workspace.View, *Edited) error) (Edited, error) {
	defer project.Hold()()
	var turn *edit.Turn
	if !manner.DryRun {
		var err error
		if turn, err = project.BeginEdit(ctx); err != nil {
			return Edited{}, err
		}
		defer turn.End()
	}
	w, err := read(ctx, project, func(view *workspace.View, w *writing) error {
		w.Manner, w.project, w.view, w.after = manner, project, view, map[*lang.Language]reply[verdict]{}
		if err := propose(view, &w.Edited); err != nil || w.Changes == nil {
			return err
		}
		_, err := w.Rebased()
		if err := cmp.Or(err, spareUnsaved(ctx, project, w.Edit)); err != nil {
			return err
		}
		return w.checkInMemory(ctx)
	})
	switch {
	case err != nil || w.Changes == nil:
		return w.Edited, err
	case w.unsettled && w.refactoring:
		return Edited{}, fault.New(fault.Conflict, "the project's files kept changing while the edit was computed").WithHint("Nothing was written. Call again.")
	}
	if err := w.judge(); err != nil {
		return Edited{}, err
	}
	if manner.DryRun {
		return w.Edited, nil
	}
	// The user may have begun to type while the edit was checked.
	if err := cmp.Or(spareUnsaved(ctx, project, w.Edit), ctx.Err()); err != nil {
		return Edited{}, err
	}
	if err := w.apply(ctx, turn); err != nil {
		return Edited{}, err
	}
	return w.Edited, nil
}

func (w *writing) guarded() bool { return w.refactoring && !w.Force }

// touched returns the languages whose problems the edit can change.
func (w *writing) touched() []*lang.Language {
	var languages []*lang.Language
	present := w.view.Languages()
	for _, path := range slices.Sorted(maps.Keys(w.Drafts())) {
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

// checkInMemory learns the problems before the edit and, where that is needed and the engine allows, after it.
func (w *writing) checkInMemory(ctx context.Context) error {
	for _, language := range w.touched() {
		before := reply[lang.Problems]{language: language}
		if before.session, before.err = w.view.Open(ctx, language); before.err == nil {
			before.value, before.err = workspace.Recall(ctx, before.session, "problems before an edit", func(ctx context.Context, engine lang.Engine) (lang.Problems, error) {
				return engine.Problems(ctx, false)
			})
		}
		if before.err != nil {
			// A file can be written while its engine is missing or broken, but not while it is merely slow.
			if w.guarded() || !fault.Is(before.err, fault.EngineMissing, fault.EngineFailed) {
				return before.err
			}
			w.add(before.gap(w.view))
			continue
		}
		if w.before = append(w.before, before); !w.guarded() && !w.DryRun {
			continue
		}
		key := fmt.Sprint(w.guarded(), w.Digest())
		after, err := workspace.Suppose(ctx, before.session, key, w.Drafts(), w.question(language))
		switch {
		case err == nil:
			w.after[language] = reply[verdict]{language: language, value: after}
		case !errors.Is(err, workspace.ErrNeedsDisk):
			return err
		case w.DryRun:
			w.add(lang.Gap{Path: w.project.Root, Reason: language.EngineName + " checks such an edit only once it is written, so a dry run does not show its problems"})
		}
	}
	return nil
}

func (w *writing) question(language *lang.Language) func(context.Context, lang.Engine) (verdict, error) {
	probe := w.probe
	if !w.guarded() || language != w.language {
		probe = nil
	}
	return func(ctx context.Context, engine lang.Engine) (v verdict, err error) {
		if v.problems, err = engine.Problems(ctx, false); err != nil || probe == nil {
			return v, err
		}
		if err = probe(ctx, engine); fault.Is(err, fault.Conflict) {
			v.objection, err = err, nil
		}
		return v, err
	}
}

func (w *writing) apply(ctx context.Context, turn *edit.Turn) (err error) {
	if w.Edit, err = turn.Write(w.Edit); err != nil {
		return err
	}
	if w.guarded() {
		patient, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkPatience)
		defer cancel()
		if err := errors.Join(w.checkOnDisk(patient), w.judge()); err != nil {
			return turn.Abandon(fault.From(err))
		}
	}
	if w.UndoID, err = turn.Keep(); err != nil || w.guarded() {
		return err
	}
	if err := w.checkOnDisk(ctx); err != nil {
		w.add(lang.Gap{Path: w.project.Root, Reason: "the edit is applied, but its problems are unknown until get_problems is called: " + fault.From(err).Message})
	}
	return w.judge()
}

func (w *writing) checkOnDisk(ctx context.Context) error {
	for _, before := range w.before {
		if _, judged := w.after[before.language]; judged {
			continue
		}
		var after verdict
		moved, err := w.project.Read(ctx, func(view *workspace.View) error {
			session, err := view.Open(ctx, before.language)
			if err == nil {
				after, err = workspace.Ask(ctx, session, fmt.Sprint("verdict ", w.guarded(), w.Digest()), w.question(before.language))
			}
			return err
		})
		if err != nil {
			return err
		}
		w.add(moved...)
		w.after[before.language] = reply[verdict]{language: before.language, value: after}
	}
	return nil
}

// judge compares the problems of the languages that have given their verdict, and refuses a refactoring that adds errors.
func (w *writing) judge() error {
	var before, after []reply[lang.Problems]
	var objection error
	for _, earlier := range w.before {
		if later, judged := w.after[earlier.language]; judged {
			before, after = append(before, earlier), append(after, reply[lang.Problems]{language: earlier.language, value: later.value.problems})
			objection = errors.Join(objection, later.value.objection)
		}
	}
	if w.Checked = len(after) > 0 || len(w.before) == 0; len(after) == 0 {
		return nil
	}
	old, current := merged(w.view, before), merged(w.view, after)
	for i, problem := range old.problems {
		old.problems[i].Path = w.Moved(problem.Path)
	}
	var keys []func(lang.Problem) string
	if w.refactoring {
		// The message of a problem that was there before may now spell a new name or path.
		keys = append(keys,
			func(p lang.Problem) string { return fmt.Sprint(p.Path, p.Severity, p.Code, p.Text) },
			func(p lang.Problem) string { return fmt.Sprint(p.Path, p.Severity, p.Code, p.At.Line) })
	}
	w.New, w.Resolved = current.since(old, keys...)
	drafts := w.Drafts()
	for _, gap := range current.gaps {
		if _, edited := drafts[gap.Path]; edited || !gap.Local || current.partial {
			w.add(gap)
		}
	}
	if !w.guarded() {
		return nil
	}
	if broken := slices.DeleteFunc(slices.Clone(w.New), func(p lang.Problem) bool { return p.Severity != lang.Error }); len(broken) > 0 {
		refusal := refuse("the edit would add %s", counted(len(broken), "compile error"))
		for _, p := range broken[:min(len(broken), maxPlaces)] {
			refusal.Problems = append(refusal.Problems, lineOf(w.project.Root, p.Path, p.At, p.Message, p.Text))
		}
		return refusal
	}
	return objection
}

func refuse(format string, args ...any) *fault.Error {
	return fault.New(fault.Conflict, format, args...).WithHint("Every file is as it was. Mend the cause, or pass `force` to apply the edit anyway.")
}

func lineOf(root, path string, at text.Position, message, line string) fault.Place {
	return fault.Place{Path: text.Relative(root, path), Line: at.Line, Column: at.Column, Message: text.Cut(message, maxContextWidth), Text: line}
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

// Undo takes back an edit that the journal has, if no file of it has changed since.
func Undo(ctx context.Context, project *workspace.Project, applied edit.Edit, manner Manner) (Edited, error) {
	return write(ctx, project, manner, func(_ *workspace.View, answer *Edited) error {
		answer.Edit = applied.Inverse()
		if stale := answer.Stale(); stale != "" {
			return fault.New(fault.Conflict, "%s changed after that edit", stale).WithHint("Nothing was written. Undo the later edits first, the latest before the others.")
		}
		return nil
	})
}
