package code

import (
	"bytes"
	"cmp"
	"context"
	"errors"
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
	// UncheckedFiles counts the changed files that no checker checks, so that New says nothing of them.
	UncheckedFiles int
	// Mentions are the remaining occurrences of an old name, outside the code that was changed.
	Mentions []Mention
}

// A proposal is a planned edit, with the checks that the pipeline must run on it.
type proposal struct {
	Completeness
	edit.Edit
	Mentions []Mention
	// subject is the name of the symbol that the edit is about, if there is one.
	subject string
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

// write is the only path by which a tool changes source files. It calls propose to plan the edit behind the barrier,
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
	defer project.KeepAlive()()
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
		edited, changedConcurrently, err := tryWrite(ctx, project, options, tx, propose)
		mayRetry := changedConcurrently && fault.Is(err, fault.Conflict) && fault.From(err).Files == nil
		if !mayRetry || try == maxTries || ctx.Err() != nil {
			return edited, err
		}
	}
}

// tryWrite also reports whether other programs changed the project during a try that failed.
func tryWrite(
	ctx context.Context, project *workspace.Project, options EditOptions, tx *edit.Tx, propose proposer,
) (_ Edited, changedConcurrently bool, _ error) {
	var changes *workspace.ChangeSet
	defer func() { changes.Close() }()
	e, err := readForEdit(ctx, project, func(view *workspace.View, e *editTx) error {
		changes.Close()
		changes = view.TrackChanges(view.LanguagesWith(anyPath)...)
		view.DependsOn()
		e.EditOptions = options
		e.project = project
		e.view = view
		proposed, err := propose(view)
		e.proposal = *proposed
		return err
	}, func(a, b editTx) bool { return a.Matches(b.Edit) && a.occurrences.matches(b.occurrences) })
	if err != nil || e.Changes == nil {
		return e.result(), false, err
	}
	if err := ctx.Err(); err != nil {
		return Edited{}, false, err
	}
	if e.filesChanging && e.refactoring {
		return Edited{}, true, e.concurrentChangeError(e.Gaps[len(e.Gaps)-1].Path)
	}
	err = e.check(ctx)
	changed, _ := changes.Changed(ctx) // If the project has closed, the journal still compares each file.
	path := e.occurrences.outdatedBy(changed)
	if path != "" && err == nil {
		err = e.concurrentChangeError(path)
	}
	if err == nil && !options.DryRun {
		err = e.apply(ctx, tx, changes)
	}
	if err == nil {
		return e.result(), false, nil
	}
	if e.written {
		changed = e.changedBesides(ctx, changes)
	}
	return Edited{}, len(changed) > 0 || e.merged, err
}

func (e *editTx) result() Edited {
	result := e.outcome
	result.Completeness = e.Completeness
	result.Edit = e.Edit
	result.Mentions = e.Mentions
	return result
}

// changedBesides returns the files that have changed since the plan, other than those that the edit changes.
func (e *editTx) changedBesides(ctx context.Context, changes *workspace.ChangeSet) []string {
	changed, _ := changes.Changed(ctx)
	overlay := e.Overlay()
	return slices.DeleteFunc(changed, func(path string) bool {
		_, ours := overlay[path]
		return ours
	})
}

func (e *editTx) concurrentChangeError(path string) error {
	return fault.New(fault.Conflict,
		"%s kept changing while the edit was computed, in lines that the edit depends on",
		text.Relative(e.project.Root, path)).
		WithHint("Nothing was written. Call again.")
}

// check fails if the edit no longer applies to the files on disk, or if the in-memory check refuses it.
func (e *editTx) check(ctx context.Context) (err error) {
	e.Edit, err = e.Rebased()
	if err != nil {
		return err
	}
	if err := refuseUnsaved(ctx, e.project.Editors(), e.Edit); err != nil {
		return err
	}
	if err := e.checkInMemory(ctx); err != nil {
		return err
	}
	return e.validate()
}

func (e *editTx) apply(ctx context.Context, tx *edit.Tx, changes *workspace.ChangeSet) (err error) {
	// The user may have begun to type while the edit was checked.
	if err := cmp.Or(refuseUnsaved(ctx, e.project.Editors(), e.Edit), ctx.Err()); err != nil {
		return err
	}
	checked := e.Overlay()
	tx.Note = tx.Note.About(e.subject)
	written, err := tx.Write(e.Edit)
	if err != nil {
		return err
	}
	e.Edit = written
	e.written = true
	checkCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTimeout)
	defer cancel()
	if e.occurrences != nil {
		e.noteLateChanges(checked, e.changedBesides(checkCtx, changes))
	}
	if e.rejectsNewErrors() {
		err = errors.Join(e.checkOnDisk(checkCtx), e.validate())
	}
	e.merged = len(differing(checked)) > 0
	if err != nil {
		return tx.Rollback(fault.From(err))
	}
	e.outcome.UndoID, err = tx.Commit()
	if err != nil || e.rejectsNewErrors() {
		return err
	}
	if err := e.checkOnDisk(ctx); err != nil {
		e.add(lang.Gap{
			Path:   e.project.Root,
			Reason: "the edit is applied, but its problems are unknown until get_problems is called: " + fault.From(err).Message,
		})
	}
	return e.validate()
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
func (e *editTx) noteLateChanges(checked text.Overlay, others []string) {
	o := e.occurrences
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
		e.add(lang.Gap{
			Path:   path,
			Reason: "another program changed a line containing the name while the edit was being written",
			Local:  true,
		})
		clear(e.after)
	}
}

func refuse(format string, args ...any) *fault.Error {
	return fault.New(fault.Conflict, format, args...).
		WithHint("No files were changed. Fix the cause, or pass `force` to apply the edit anyway.")
}

func placeOf(root, path string, at text.Position, message, line string) fault.Place {
	return fault.Place{
		Path:    text.Relative(root, path),
		Line:    at.Line,
		Column:  at.Column,
		Message: text.Cut(message, maxContextWidth),
		Text:    line,
	}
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
