package edit

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"sextant/internal/atomicfile"
	"sextant/internal/fault"
)

// lockRetry is how often a waiting edit tries a project's lock, which gives no notice of its release.
const lockRetry = 10 * time.Millisecond

// Journal records each edit before it is made. Several processes may share its folder.
type Journal struct {
	dir string
	log *slog.Logger
	// step is the writer's. Tests make it fail, or end the process.
	step func() error
}

// NewJournal returns the journal in a folder, which is made when first needed.
func NewJournal(dir string, log *slog.Logger) *Journal {
	return &Journal{dir: dir, log: log, step: func() error { return nil }}
}

func (j *Journal) unusable(err error) error {
	return fault.New(fault.Conflict, "cannot use the edit journal: %v", err).WithHint("Nothing was written. Check that the disk has room and that %s can be written.", j.dir)
}

func (j *Journal) lockOf(root string) *flock.Flock {
	return flock.New(filepath.Join(j.dir, fmt.Sprintf("%.8x.lock", sha256.Sum256([]byte(root)))))
}

// Turn is the sole right to edit one project.
type Turn struct {
	journal *Journal
	locks   []*flock.Flock
	// open is the edit that has been written, and neither kept nor taken back.
	open *record
}

// Begin waits until no other edit of the project's folders is under way, in any process. Call End afterwards.
func (j *Journal) Begin(ctx context.Context, folders ...string) (*Turn, error) {
	if err := atomicfile.PrivateDir(j.dir); err != nil {
		return nil, j.unusable(err)
	}
	turn := &Turn{journal: j}
	// Everyone takes the locks in one order, so no two wait for each other.
	for _, folder := range slices.Sorted(slices.Values(folders)) {
		lock := j.lockOf(folder)
		_, err := lock.TryLockContext(ctx, lockRetry)
		if err == nil {
			turn.locks = append(turn.locks, lock)
			continue
		}
		switch turn.End(); {
		case errors.Is(err, context.DeadlineExceeded):
			return nil, fault.New(fault.Busy, "another edit of the project is still under way").WithHint("Nothing was written. Call again.")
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
	return turn, nil
}

// Write makes the edit, or fails with every file as it was. Until Keep is called,
// End or the next start takes it back.
func (t *Turn) Write(e Edit) error {
	j := t.journal
	if err := e.Verify(); err != nil {
		return err
	}
	r := &record{Version: formatVersion, Edit: e, id: "u" + strings.ToLower(rand.Text()[:idLength])}
	if err := j.step(); err != nil {
		return j.unusable(err)
	}
	if err := j.save(r); err != nil {
		return j.unusable(err)
	}
	t.open = r
	if err := j.withWriter(r, func(w writer) error { return w.write(false) }); err != nil {
		return t.Abandon(err)
	}
	return nil
}

// Keep makes the written edit final, and returns the name under which Find has it.
func (t *Turn) Keep() (id string, err error) {
	j, id := t.journal, t.open.id
	if err = j.step(); err == nil {
		err = j.mark(t.open, applied)
	}
	if err != nil {
		return "", t.Abandon(j.unusable(err))
	}
	t.open = nil
	j.prune(time.Now())
	return id, nil
}

// Abandon takes back the written edit. It returns the reason, unless a file could not be restored.
func (t *Turn) Abandon(reason error) error {
	r := t.open
	if t.open = nil; r == nil {
		return reason
	}
	if err := t.journal.revert(r); err != nil {
		return fault.New(fault.Conflict, "%s; the edit was then taken back, but %v", fault.From(reason).Message, err).WithHint("Check those files before you go on.")
	}
	return reason
}

// End lets the next edit begin.
func (t *Turn) End() {
	if t.open != nil {
		t.journal.recover(t.open)
	}
	for _, lock := range t.locks {
		_ = lock.Unlock() // The lock ends with the process in any case.
	}
}

// Recover takes back each edit whose process died before it was kept.
func (j *Journal) Recover() {
	for _, r := range j.unfinished() {
		lock := j.lockOf(r.Root)
		// Whoever has the lock is alive, and has dealt with it.
		if locked, _ := lock.TryLock(); locked {
			if _, err := os.Stat(j.file(r.id, pending)); err == nil {
				j.recover(r)
			}
			_ = lock.Unlock()
		}
	}
	j.prune(time.Now())
}

func (j *Journal) recover(r *record) {
	if err := j.revert(r); err != nil {
		j.log.Warn("an interrupted edit was not wholly taken back", "project", r.Root, "error", err)
	} else {
		j.log.Info("an interrupted edit was taken back", "project", r.Root)
	}
}

// revert keeps the record unless every file is as it was.
func (j *Journal) revert(r *record) error {
	var left []string
	err := j.withWriter(r, func(w writer) (err error) {
		left, err = w.revert()
		return err
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("the project's folder is missing, so the next start will try again") // Its disk may not be mounted.
	case err != nil:
		return fmt.Errorf("%s, so the next start will try again", fault.From(err).Message)
	case left != nil:
		return cmp.Or(j.mark(r, stranded), fmt.Errorf("another program changed %s meanwhile; the earlier bytes are in %s", strings.Join(left, ", "), j.file(r.id, stranded)))
	}
	return atomicfile.Remove(j.file(r.id, pending))
}

func (j *Journal) withWriter(r *record, use func(writer) error) error {
	root, err := openHandles(r.bounds().folders())
	if err != nil {
		return err
	}
	defer root.close()
	return use(writer{Edit: r.Edit, id: r.id, root: root, step: j.step})
}
