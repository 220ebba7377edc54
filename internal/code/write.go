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
	// checkTimeout is how long a refactoring that is on disk may wait for its verdict, whatever the call's own time.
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

// Edited is an edit, with what it did to the build.
type Edited struct {
	Completeness
	edit.Edit
	// UndoID is empty if nothing was written.
	UndoID string
	// New and Resolved mean something only if Checked is set.
	New, Resolved []lang.Problem
	Checked       bool
	// Mentions are where an old name is left, outside the code that was changed.
	Mentions []TextMatch
}

// A proposal is an edit that has been planned, with what the pipeline must check of it.
type proposal struct {
	Completeness
	edit.Edit
	Mentions []TextMatch
	// refactoring is set for an edit that must add no errors.
	refactoring bool
	// postCheck, if set, fails for what is wrong in language after the edit and is no compile error.
	postCheck func(context.Context, lang.Engine) error
	language  *lang.Language
	// occurrences are those of the names that a refactoring is about, as of its plan.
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
	// after lacks the languages that have not judged the edit yet.
	after map[*lang.Language]reply[checkResult]
	// written is set once the edit is on disk, and merged if its files hold changes that were not checked with it.
	written, merged bool
}

// write is the one way in which sources change. It has propose plan the edit behind
// the barrier, compares the problems before and after, and applies it through the journal.
//
// Other programs go on writing meanwhile. Their changes are merged with the edit, and it starts
// again only if they touch a name that it is about, or may be why it was refused.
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
		changes = view.TrackChanges(view.LanguagesWith(everywhere)...)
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
		return Edited{}, true, w.overtakenIn(w.Gaps[len(w.Gaps)-1].Path)
	}
	err = w.check(ctx)
	changed, _ := changes.Changed(ctx) // If the project has closed, the journal still compares each file.
	path := w.occurrences.outdatedBy(changed)
	if path != "" && err == nil {
		err = w.overtakenIn(path)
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

// changedBesides returns the files that have changed since the plan, and are not the edit's.
func (w *editTx) changedBesides(ctx context.Context, changes *workspace.ChangeSet) []string {
	changed, _ := changes.Changed(ctx)
	overlay := w.Overlay()
	return slices.DeleteFunc(changed, func(path string) bool {
		_, ours := overlay[path]
		return ours
	})
}

func (w *editTx) overtakenIn(path string) error {
	return fault.New(fault.Conflict,
		"%s kept changing while the edit was computed, in lines that the edit depends on",
		text.Relative(w.project.Root, path)).
		WithHint("Nothing was written. Call again.")
}

// check fails if the edit cannot be written to the files as they are now, or is refused by the engines that can judge it in memory.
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

// differing returns the files that are not as an overlay has them, with what they hold.
func differing(overlay text.Overlay) map[string][]byte {
	files := map[string][]byte{}
	for path, content := range overlay {
		current, _ := os.ReadFile(path) // One that is absent has no content.
		if !bytes.Equal(current, content) {
			files[path] = current
		}
	}
	return files
}

// noteLateChanges looks at what other programs wrote while the edit was written, in its files and in others.
// If that touches one of its names, the check in memory no longer holds, and is made again on disk.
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

// Undo takes back an edit that the journal has, if no file of it has changed since.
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
