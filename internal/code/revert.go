package code

import (
	"context"
	"slices"

	"sextant/internal/edit"
	"sextant/internal/workspace"
)

// Revert undoes edits for a person, in the order given. It starts no engine, so it needs no trust, and writes nothing
// unless every one of them can be undone.
func Revert(ctx context.Context, w *workspace.Workspace, client string, ids []string) error {
	var inverses []edit.Edit
	var folders []string
	for _, id := range ids {
		applied, err := w.Journal().Find(id)
		if err != nil {
			return err
		}
		inverses = append(inverses, applied.Inverse())
		folders = slices.Concat(folders, []string{applied.Root}, applied.Joined)
	}
	slices.Sort(folders)
	tx, err := w.Journal().Begin(ctx, slices.Compact(folders)...)
	if err != nil {
		return err
	}
	defer tx.End()
	for _, inverse := range inverses {
		if err := refuseUnsaved(ctx, w.Editors(), inverse); err != nil {
			return err
		}
	}
	if err := edit.CheckInOrder(inverses); err != nil {
		return err
	}
	for i, inverse := range inverses {
		tx.Note = edit.Note{Client: client, Undoes: ids[i]}
		if _, err := tx.Write(inverse); err != nil {
			return err
		}
		if _, err := tx.Commit(); err != nil {
			return err
		}
		_ = w.DismissEdit(ids[i]) // Only an interrupted edit has a report to dismiss.
	}
	return nil
}
