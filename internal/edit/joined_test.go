package edit

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"sextant/internal/fault"
	"sextant/internal/text"
)

func TestAnEditOfJoinedFoldersIsWholeOrAbsentAndStaysInThem(t *testing.T) {
	parent := text.Canonical(t.TempDir())
	app, lib := filepath.Join(parent, "app"), filepath.Join(parent, "lib")
	from, to := filepath.Join(app, "a.txt"), filepath.Join(lib, "new", "a.txt")
	bounds := Bounds{Root: app, Joined: []string{lib}}
	if err := errors.Join(os.Mkdir(app, 0o700), os.Mkdir(lib, 0o700), os.WriteFile(from, []byte("kept"), 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, outside := range []string{"b.txt", "library/b.txt", "lib/.git/b.txt"} {
		if err := NewPlan(bounds, nil).Move(from, filepath.Join(parent, outside)); !fault.Is(err, fault.OutsideProject) {
			t.Errorf("the move to %s gave %v", outside, err)
		}
	}
	plan := NewPlan(bounds, nil)
	moveErr := plan.Move(from, to)
	planned, err := plan.Finish()
	if err := errors.Join(moveErr, err); err != nil {
		t.Fatal(err)
	}
	journal := NewJournal(t.TempDir(), slog.New(slog.DiscardHandler))
	for failing, done := 1, false; !done; failing++ {
		steps := 0
		journal.step = func() error {
			steps++
			if steps == failing {
				return errors.New("the disk is full")
			}
			return nil
		}
		tx, err := journal.Begin(t.Context(), app, lib)
		if err != nil {
			t.Fatal(err)
		}
		if _, err = tx.Write(planned); err == nil {
			_, err = tx.Commit()
		}
		tx.End()
		holder, empty := from, lib
		done = err == nil
		if done {
			holder, empty = to, app
		}
		content, _ := os.ReadFile(holder)
		if left, readErr := os.ReadDir(empty); string(content) != "kept" || len(left) > 0 || readErr != nil || failing > 20 {
			t.Fatalf("with a failure at step %d (%v), %s holds %q and %s has %v", failing, err, holder, content, empty, left)
		}
	}
}
