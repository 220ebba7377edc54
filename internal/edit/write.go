package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"sextant/internal/fault"
)

// A writer carries out one edit. All its writes go through its folders' handles, so no
// link that appears meanwhile can lead one outside.
type writer struct {
	// Edit follows the merges, so that it stays a true account of what is written.
	Edit
	id   string
	root handles
	// step is called before each disk operation. Its error is treated as that operation's.
	step func() error
	// restoring is set for a rollback, which keeps no proofs.
	restoring bool
	proofs    *identityLog

	staged map[int]*stagedFile
	// done marks the changes that are in place.
	done []bool
	// merged is set once another program's changes were met in a file.
	merged bool
}

func (j *Journal) newWriter(id string, e Edit) (*writer, error) {
	root, err := openHandles(e.bounds().folders())
	if err != nil {
		return nil, err
	}
	e.Changes = slices.Clone(e.Changes)
	return &writer{Edit: e, id: id, root: root, step: j.step, staged: map[int]*stagedFile{}, done: make([]bool, len(e.Changes))}, nil
}

func (w *writer) close() {
	for index := range w.staged {
		w.unstage(index)
	}
	w.root.close()
}

func (w *writer) setStates(index int, before, after State) {
	w.Changes[index].Before = before
	w.Changes[index].After = after
	w.merged = true
}

func (w *writer) temporary(index int) string { return temporaryName(w.id, w.Changes[index], index) }

// temporaryName is beside the file, as a rename cannot cross file systems.
func temporaryName(id string, change Change, index int) string {
	return path.Join(path.Dir(change.Path), fmt.Sprintf(".sextant-%s-%d", id, index))
}

// A phase does its part of one change, if it has one.
type phase struct {
	concerns func(Change) bool
	do       func(w *writer, index int) error
}

func (c Change) writesLeaf() bool { return c.After.isLeaf() }

func (c Change) removesLeaf() bool { return c.Before.isLeaf() && c.After.Kind == Absent }

// phases are in an order that has every new byte on disk before the first file is
// replaced, and a moved file in its new place before it leaves the old.
var phases = []phase{
	{func(c Change) bool { return c.After.Kind == Folder }, (*writer).makeFolder},
	{Change.writesLeaf, func(w *writer, index int) error { return w.stage(index, w.Changes[index].After) }},
	{Change.writesLeaf, (*writer).replace},
	{Change.removesLeaf, (*writer).remove},
	{Change.writesLeaf, (*writer).recheck},
}

// write stops at the first failure, or with persist does all that it can. It returns the failures by change.
func (w *writer) write(persist bool) map[int]error {
	failures := map[int]error{}
	for _, phase := range phases {
		for i, change := range w.Changes {
			if !phase.concerns(change) || failures[i] != nil {
				continue
			}
			if err := w.run(phase, i); err != nil {
				failures[i] = err
			}
			if len(failures) > 0 && !persist {
				return failures
			}
		}
		w.proofs.flush()
	}
	w.finishFolders()
	return failures
}

func (w *writer) run(phase phase, index int) error {
	if err := w.step(); err != nil {
		return err
	}
	// The root's handle would follow a new link into .git.
	if err := w.bounds().checkWritable(w.Absolute(w.Changes[index].Path)); err != nil {
		return err
	}
	return phase.do(w, index)
}

// explain returns a failure as an error for the user.
func (w *writer) explain(index int, err error) *fault.Error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	failure := fault.New(fault.Conflict, "cannot write %s: %v", w.Changes[index].Path, cause(err))
	if isInUse(err, system.goos) {
		return failure.WithHint("Close it in any program that keeps it open, and check its permissions.")
	}
	return failure.WithHint("Check its permissions and the free disk space.")
}

// finishFolders removes those that the edit empties, and flushes those that it touched.
func (w *writer) finishFolders() {
	touched := map[string]bool{}
	for _, change := range slices.Backward(w.Changes) {
		if change.Before.Kind == Folder && change.After.Kind == Absent {
			if info, err := w.root.Lstat(change.Path); err == nil && info.IsDir() && w.step() == nil {
				_ = w.root.Remove(change.Path) // It stays if something else has been put in it.
			}
		}
		touched[path.Dir(change.Path)] = true
	}
	for dir := range touched {
		flushFolder(w.root.OpenFile(dir, os.O_RDONLY, 0))
	}
}

// flushFolder makes renames outlast a power cut, on the systems that can.
func flushFolder(folder *os.File, err error) {
	if err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

func (w *writer) makeFolder(index int) error {
	change := w.Changes[index]
	if info, err := w.root.Lstat(change.Path); err == nil && info.IsDir() {
		return nil
	}
	if err := w.root.MkdirAll(change.Path, fs.ModePerm); err != nil || change.After.Mode == 0 {
		return err
	}
	return w.root.Chmod(change.Path, change.After.Mode)
}
