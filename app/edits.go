package app

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"sextant/internal/edit"
	"sextant/internal/fault"
)

// InterruptedEdit is an edit that was neither finished nor rolled back. It is listed until it is undone or dismissed.
type InterruptedEdit struct {
	UndoID string    `json:"undoId"`
	Root   string    `json:"root"`
	Time   time.Time `json:"time"`
	// Files are those that it was to change.
	Files []string `json:"files"`
}

func describeInterrupted(interrupted edit.Interrupted) InterruptedEdit {
	return InterruptedEdit{UndoID: interrupted.ID, Root: interrupted.Root, Time: interrupted.Time, Files: interrupted.Files}
}

// Summary says what happened, with no next step.
func (e InterruptedEdit) Summary() string {
	return edit.Interrupted{Time: e.Time, Files: e.Files}.Summary() +
		". It was not rolled back, because the project changed afterwards, so its files may contain only part of it."
}

func (e InterruptedEdit) finding() Finding {
	advice := fmt.Sprintf("Check %s. Then run `sextant dismiss %s` to keep the files as they are, or `sextant undo %[2]s` "+
		"to revert the part that was applied.", e.Root, e.UndoID)
	return Finding{Warning, filepath.Base(e.Root), e.Summary() + "\n" + advice}
}

// DismissEdit ends the reports of an interrupted edit, and leaves its files as they are.
func (c *Controller) DismissEdit(_ context.Context, undoID string) error {
	return c.workspace.DismissEdit(undoID)
}

// DismissEdit is [Controller.DismissEdit].
func (r Remote) DismissEdit(ctx context.Context, undoID string) error {
	return r.ask(ctx, opDismissEdit, undoID, nil)
}

// DismissEdit dismisses an interrupted edit through a driver. It is not a method of Driver, since other modules may
// implement that interface.
func DismissEdit(ctx context.Context, driver Driver, undoID string) error {
	dismisser, can := driver.(interface {
		DismissEdit(ctx context.Context, undoID string) error
	})
	if !can {
		return fault.New(fault.Unsupported, "this driver has no edit journal").WithHint("Run `sextant dismiss`.")
	}
	return dismisser.DismissEdit(ctx, undoID)
}
