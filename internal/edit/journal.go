package edit

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	lru "github.com/hashicorp/golang-lru/v2"

	"sextant/internal/atomicfile"
	"sextant/internal/fault"
	"sextant/internal/text"
)

// lockRetry is how often a waiting edit tries a project's lock, which gives no notice of its release.
const lockRetry = 10 * time.Millisecond

// Journal records each edit before it is made. Several processes may share its folder.
type Journal struct {
	dir string
	log *slog.Logger
	// step is the writer's. Tests make it fail, or end the process.
	step func() error
	// summaries maps the id of a stranded record to its Interrupted, since status is asked for often.
	summaries sync.Map
	// entries holds what Entries has read, by id.
	entries *lru.Cache[string, Entry]
}

// NewJournal returns the journal in a folder, which is made when first needed.
func NewJournal(dir string, log *slog.Logger) *Journal {
	entries, _ := lru.New[string, Entry](2 * keptEdits) // The size is valid.
	return &Journal{dir: dir, log: log, entries: entries, step: func() error { return nil }}
}

func (j *Journal) unusable(err error) error {
	return fault.New(fault.Conflict, "cannot use the edit journal: %v", err).
		WithHint("Nothing was written. Check that the disk has free space and that %s can be written.", j.dir)
}

// keyOf names a project in the journal's file names.
func keyOf(root string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(root))) }

func (j *Journal) lockOf(root string) *flock.Flock {
	return flock.New(filepath.Join(j.dir, keyOf(root)+".lock"))
}

// Tx is the sole right to edit one project.
type Tx struct {
	// Note is recorded with the next edit. It starts as that of Begin's context.
	Note Note

	journal *Journal
	locks   []*flock.Flock
	// open is the edit that has been written, and neither committed nor rolled back.
	open *record
	// done marks the changes of open that are in place.
	done []bool
}

// Begin waits until no other edit of the project's folders is in progress, in any process. Call End afterwards.
func (j *Journal) Begin(ctx context.Context, folders ...string) (*Tx, error) {
	if err := atomicfile.PrivateDir(j.dir); err != nil {
		return nil, j.unusable(err)
	}
	tx := &Tx{journal: j, Note: NoteFrom(ctx)}
	// Everyone takes the locks in one order, so no two wait for each other.
	for _, folder := range slices.Sorted(slices.Values(folders)) {
		lock := j.lockOf(folder)
		_, err := lock.TryLockContext(ctx, lockRetry)
		if err == nil {
			tx.locks = append(tx.locks, lock)
			continue
		}
		tx.End()
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			return nil, fault.New(fault.Busy, "another edit of the project is still in progress").
				WithHint("Nothing was written. Call again.")
		case errors.Is(err, context.Canceled):
			return nil, err
		}
		return nil, j.unusable(err)
	}
	// Another process may have died since this one started.
	for _, r := range j.unfinished() {
		if slices.Contains(folders, r.Root) {
			j.recover(r)
		}
	}
	return tx, nil
}

// Write makes the edit, merged with what other programs have written to its files, or fails as Rollback does.
// It returns the edit as it was written.
// Until Commit is called, End or the next start rolls it back.
func (t *Tx) Write(planned Edit) (written Edit, err error) {
	j := t.journal
	planned, err = planned.Rebased()
	if err != nil {
		return Edit{}, err
	}
	r := &record{Version: formatVersion, Note: t.Note, Edit: planned, id: "u" + strings.ToLower(rand.Text()[:idLength])}
	w, err := j.newWriter(r.id, planned)
	if err != nil {
		return Edit{}, fault.New(fault.NotFound, "cannot open the project: %v", err).
			WithHint("Nothing was written. Check that its folder exists.")
	}
	err = t.write(r, w)
	w.close()
	if err != nil {
		return Edit{}, t.Rollback(err)
	}
	return w.Edit, nil
}

func (t *Tx) write(r *record, w *writer) (err error) {
	j := t.journal
	if err := j.step(); err != nil {
		return j.unusable(err)
	}
	// The log comes first, since a record without one is taken for an earlier release's.
	w.proofs, err = j.createProofLog(r.id)
	if err != nil {
		return j.unusable(err)
	}
	defer w.proofs.close()
	if err := j.save(r, pending); err != nil {
		j.discard(r)
		return j.unusable(err)
	}
	r.Edit = w.Edit // They share their changes from here on.
	t.open, t.done = r, w.done
	for index, failure := range w.write(false) {
		return w.explain(index, failure)
	}
	if !w.merged {
		return nil
	}
	if err := j.save(r, pending); err != nil {
		return j.unusable(err)
	}
	return nil
}

// Commit makes the written edit final, and returns the name under which Find has it.
func (t *Tx) Commit() (id string, err error) {
	j, id := t.journal, t.open.id
	if path := t.open.recreatedSource(); path != "" {
		return "", t.Rollback(fault.New(fault.Conflict, "another program wrote to %s while it was being moved", path).
			WithHint("That program's changes were kept. Call again once it has finished."))
	}
	if err = j.step(); err == nil {
		err = j.mark(t.open, applied)
	}
	if err != nil {
		return "", t.Rollback(j.unusable(err))
	}
	t.open = nil
	j.prune(time.Now())
	return id, nil
}

// recreatedSource returns a path from which the edit has moved a file, and which exists again, or "".
func (e Edit) recreatedSource() string {
	vacated := map[string]bool{}
	for _, change := range e.Changes {
		vacated[change.Path] = change.removesLeaf()
	}
	for _, change := range e.Changes {
		if vacated[change.From] && text.Exists(e.Absolute(change.From)) {
			return change.From
		}
	}
	return ""
}

// vanished returns the files that the edit has written, and that another program has moved or deleted.
func (e Edit) vanished(done []bool) []string {
	var paths []string
	for i, change := range e.Changes {
		if _, err := os.Lstat(e.Absolute(change.Path)); done[i] && change.writesLeaf() && err != nil {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// Rollback rolls back the written edit, and keeps what other programs have written.
// It returns the reason, with the files that still hold the edit if there are any.
func (t *Tx) Rollback(reason error) error {
	r := t.open
	if r == nil {
		return reason
	}
	t.open = nil
	failure := *fault.From(reason)
	vanished := r.vanished(t.done)
	held, retry := t.journal.rollBack(r, t.done)
	if held == nil {
		t.journal.discard(r)
		if !slices.Contains(t.done, true) {
			return &failure
		}
		failure.Hint = strings.TrimPrefix(failure.Hint, "Nothing was written. ")
		if vanished == nil {
			failure.Message += "; the edit was fully rolled back"
		} else {
			failure.Message += "; the edit was rolled back, but another program moved or deleted " + strings.Join(
				vanished, ", ",
			) + " while it contained the edit"
		}
		return &failure
	}
	failure.Files = held
	failure.Message += "; the edit was rolled back, except in " + strings.Join(held, ", ")
	if retry {
		return failure.WithHint("Those files could not be written and still contain the edit. Sextant will retry the " +
			"rollback at its next start.")
	}
	failure.UndoID = r.id
	if err := t.journal.mark(r, stranded); err != nil {
		t.journal.log.Warn("cannot mark an interrupted edit", "project", r.Root, "error", err)
	}
	return failure.WithHint("Those files still contain the edit, because another program changed the same lines. Its " +
		"changes are kept. Correct those files by hand, and check the build.")
}

// rollBack restores the changes that are done. It returns the files that still hold the edit,
// and whether the disk is to blame for that and not another program.
func (j *Journal) rollBack(r *record, done []bool) (held []string, retry bool) {
	inverse := r.Inverse()
	for i, change := range inverse.Changes {
		if !done[i] && (change.Before.isLeaf() || change.After.isLeaf()) {
			inverse.Changes[i] = Change{Path: change.Path} // It keeps its place, which names its temporary file.
		}
	}
	w, err := j.newWriter(r.id, inverse)
	if err != nil {
		for i, change := range r.Changes {
			if done[i] {
				held = append(held, change.Path)
			}
		}
		return held, true
	}
	defer w.close()
	w.restoring = true
	for index, failure := range w.write(true) {
		change := r.Changes[index]
		current, err := stateOf(r.Absolute(change.Path))
		if done[index] && (err != nil || change.survivesIn(current)) {
			held = append(held, change.Path)
			retry = retry || !fault.Is(failure, fault.Conflict, fault.OutsideProject)
		}
	}
	slices.Sort(held)
	return held, retry
}

// End lets the next edit begin.
func (t *Tx) End() {
	if t.open != nil {
		err := t.Rollback(fault.New(fault.Internal, "an edit was left unfinished"))
		t.journal.log.Warn("rolled back an edit", "outcome", err)
	}
	for _, lock := range t.locks {
		_ = lock.Unlock() // The lock ends with the process in any case.
	}
}
