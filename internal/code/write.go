package code

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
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
	// checkTimeout is how long to wait for the check of a refactoring that is already on disk, regardless of
	// the call's deadline.
	checkTimeout = 5 * time.Minute
	// maxTries bounds how often an edit starts again because other programs wrote meanwhile.
	maxTries = 3
)

// EditOptions says how an edit is made.
type EditOptions struct {
	// DryRun writes nothing.
	DryRun bool
	// Force applies a refactoring that would be refused.
	Force bool
}

// Edited is the result of an edit, with its effect on the project's problems.
type Edited struct {
	Completeness
	edit.Edit
	// UndoID is empty if nothing was written.
	UndoID string
	// New and Resolved mean something only if Checked is set.
	New, Resolved []lang.Problem
	Checked       bool
	// Mentions are the remaining occurrences of an old name, outside the code that was changed.
	Mentions []TextMatch
}

// A proposal is a planned edit, with the checks that the pipeline must run on it.
type proposal struct {
	Completeness
	edit.Edit
	Mentions []TextMatch
	// refactoring is set for an edit that must add no errors.
	refactoring bool
	// postCheck, if set, runs in language's engine after the edit, and detects conflicts that are not compile errors.
	postCheck func(context.Context, lang.Engine) error
	language  *lang.Language
	// occurrences are those of the refactored names when the edit was planned.
	occurrences *occurrences
}

// A proposer plans an edit behind the barrier. It may be called several times.
type proposer func(*workspace.View) (*proposal, error)

// An editTx is one edit on its way through the pipeline.
type editTx struct {
	proposal
	EditOptions
	// outcome has the fields of the result that the pipeline fills in.
	outcome Edited
	project *workspace.Project
	view    *workspace.View
	before  []reply[lang.Problems]
	// after has no entry for a language that has not checked the edit yet.
	after map[*lang.Language]reply[checkResult]
	// written is set once the edit is on disk. merged is set if its files contain concurrent changes that were
	// not checked with it.
	written, merged bool
}

// write is the only path by which source files change. It calls propose to plan the edit behind the barrier,
// compares the problems before and after, and applies the edit through the journal.
//
// Other programs may write at the same time. Their changes are merged with the edit, which is retried only if
// they touch one of its names or may have caused a refusal.
func write(
	ctx context.Context,
	project *workspace.Project,
	options EditOptions,
	propose proposer,
) (Edited, error) {
	defer project.Hold()()
	var tx *edit.Tx
	if !options.DryRun {
		var err error
		tx, err = project.BeginEdit(ctx)
		if err != nil {
			return Edited{}, err
		}
		defer tx.End()
	}
	for try := 1; ; try++ {
		edited, disturbed, err := tryWrite(ctx, project, options, tx, propose)
		mayRetry := disturbed && fault.Is(err, fault.Conflict) && fault.From(err).Files == nil
		if !mayRetry || try == maxTries || ctx.Err() != nil {
			return edited, err
		}
	}
}

// tryWrite also reports whether other programs changed the project during a try that failed.
func tryWrite(
	ctx context.Context, project *workspace.Project, options EditOptions, tx *edit.Tx, propose proposer,
) (_ Edited, disturbed bool, _ error) {
	var changes *workspace.ChangeSet
	defer func() { changes.Close() }()
	w, err := readComparing(ctx, project, func(view *workspace.View, w *editTx) error {
		changes.Close()
		changes = view.TrackChanges(view.LanguagesWith(anyPath)...)
		view.DependsOn()
		w.EditOptions = options
		w.project = project
		w.view = view
		proposed, err := propose(view)
		w.proposal = *proposed
		return err
	}, func(a, b editTx) bool { return a.Matches(b.Edit) && a.occurrences.matches(b.occurrences) })
	if err != nil || w.Changes == nil {
		return w.result(), false, err
	}
	if err := ctx.Err(); err != nil {
		return Edited{}, false, err
	}
	if w.unsettled && w.refactoring {
		return Edited{}, true, w.concurrentChangeError(w.Gaps[len(w.Gaps)-1].Path)
	}
	err = w.check(ctx)
	changed, _ := changes.Changed(ctx) // If the project has closed, the journal still compares each file.
	path := w.occurrences.outdatedBy(changed)
	if path != "" && err == nil {
		err = w.concurrentChangeError(path)
	}
	if err == nil && !options.DryRun {
		err = w.apply(ctx, tx, changes)
	}
	if err == nil {
		return w.result(), false, nil
	}
	if w.written {
		changed = w.changedBesides(ctx, changes)
	}
	return Edited{}, len(changed) > 0 || w.merged, err
}

func (w *editTx) result() Edited {
	result := w.outcome
	result.Completeness = w.Completeness
	result.Edit = w.Edit
	result.Mentions = w.Mentions
	return result
}

// changedBesides returns the files that have changed since the plan, other than those that the edit changes.
func (w *editTx) changedBesides(ctx context.Context, changes *workspace.ChangeSet) []string {
	changed, _ := changes.Changed(ctx)
	overlay := w.Overlay()
	return slices.DeleteFunc(changed, func(path string) bool {
		_, ours := overlay[path]
		return ours
	})
}

func (w *editTx) concurrentChangeError(path string) error {
	return fault.New(fault.Conflict,
		"%s kept changing while the edit was computed, in lines that the edit depends on",
		text.Relative(w.project.Root, path)).
		WithHint("Nothing was written. Call again.")
}

// check fails if the edit no longer applies to the files on disk, or if the in-memory check refuses it.
func (w *editTx) check(ctx context.Context) (err error) {
	w.Edit, err = w.Rebased()
	if err != nil {
		return err
	}
	if err := refuseUnsaved(ctx, w.project, w.Edit); err != nil {
		return err
	}
	if err := w.checkInMemory(ctx); err != nil {
		return err
	}
	return w.validate()
}

func (w *editTx) apply(ctx context.Context, tx *edit.Tx, changes *workspace.ChangeSet) (err error) {
	// The user may have begun to type while the edit was checked.
	if err := cmp.Or(refuseUnsaved(ctx, w.project, w.Edit), ctx.Err()); err != nil {
		return err
	}
	checked := w.Overlay()
	written, err := tx.Write(w.Edit)
	if err != nil {
		return err
	}
	w.Edit = written
	w.written = true
	patient, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTimeout)
	defer cancel()
	if w.occurrences != nil {
		w.noteLateChanges(checked, w.changedBesides(patient, changes))
	}
	if w.guarded() {
		err = errors.Join(w.checkOnDisk(patient), w.validate())
	}
	w.merged = len(differing(checked)) > 0
	if err != nil {
		return tx.Rollback(fault.From(err))
	}
	w.outcome.UndoID, err = tx.Commit()
	if err != nil || w.guarded() {
		return err
	}
	if err := w.checkOnDisk(ctx); err != nil {
		w.add(lang.Gap{
			Path:   w.project.Root,
			Reason: "the edit is applied, but its problems are unknown until get_problems is called: " + fault.From(err).Message,
		})
	}
	return w.validate()
}

// differing returns the current content of each file that differs from the overlay.
func differing(overlay text.Overlay) map[string][]byte {
	files := map[string][]byte{}
	for path, content := range overlay {
		current, _ := os.ReadFile(path) // A missing file has no content.
		if !bytes.Equal(current, content) {
			files[path] = current
		}
	}
	return files
}

// noteLateChanges examines what other programs wrote, in any file, while the edit was being written. If that
// touches one of the edit's names, the in-memory check is stale and is repeated on disk.
func (w *editTx) noteLateChanges(checked text.Overlay, others []string) {
	o := w.occurrences
	var paths []string
	outdated := o.outdatedBy(others)
	if outdated != "" {
		paths = append(paths, outdated)
	}
	for path, current := range differing(checked) {
		if !slices.Equal(o.linesIn(text.Decode(checked[path], "")), o.linesIn(text.Decode(current, ""))) {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		w.add(lang.Gap{
			Path:   path,
			Reason: "another program changed a line containing the name while the edit was being written",
			Local:  true,
		})
		clear(w.after)
	}
}

func refuse(format string, args ...any) *fault.Error {
	return fault.New(fault.Conflict, format, args...).
		WithHint("No files were changed. Fix the cause, or pass `force` to apply the edit anyway.")
}

func lineOf(root, path string, at text.Position, message, line string) fault.Place {
	return fault.Place{
		Path:    text.Relative(root, path),
		Line:    at.Line,
		Column:  at.Column,
		Message: text.Cut(message, maxContextWidth),
		Text:    line,
	}
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}

// Undo reverts an edit from the journal, unless one of its files has changed since.
func Undo(ctx context.Context, project *workspace.Project, applied edit.Edit, options EditOptions) (Edited, error) {
	return write(ctx, project, options, func(_ *workspace.View) (*proposal, error) {
		answer := &proposal{}
		answer.Edit = applied.Inverse()
		stale := answer.Stale()
		if stale != "" {
			return answer, fault.New(fault.Conflict, "%s changed after that edit", stale).
				WithHint("Nothing was written. Undo the later edits first, newest to oldest.")
		}
		return answer, nil
	})
}
