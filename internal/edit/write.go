package edit

import (
	"cmp"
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
	Edit
	id   string
	root handles
	// step is called before each thing that is done to the disk. Its error stands for that thing's.
	step func() error
}

// temporary is beside the file, as a rename cannot cross file systems. Recovery finds it by its name.
func (w writer) temporary(index int) string {
	return path.Join(path.Dir(w.Changes[index].Path), fmt.Sprintf(".sextant-%s-%d", w.id, index))
}

// A phase does its part of one change, if it has one.
type phase struct {
	concerns func(Change) bool
	do       func(w writer, index int) error
}

// phases are in an order that has every new byte on disk before the first file is
// replaced, and a moved file in its new place before it leaves the old.
var phases = []phase{
	{func(c Change) bool { return c.After.Kind == Folder }, writer.makeFolder},
	{func(c Change) bool { return c.After.isLeaf() }, writer.stage},
	{func(c Change) bool { return c.After.isLeaf() }, writer.replace},
	{func(c Change) bool { return c.Before.isLeaf() && c.After.Kind == Absent }, writer.remove},
}

// write stops at the first failure, or with persist does all that it can.
func (w writer) write(persist bool) (failure error) {
	for _, phase := range phases {
		for i, change := range w.Changes {
			if !phase.concerns(change) {
				continue
			}
			err := w.step()
			if err == nil {
				// The root's handle would follow a new link into .git.
				err = w.bounds().admit(w.Absolute(change.Path))
			}
			if err == nil {
				err = phase.do(w, i)
			}
			if _, known := errors.AsType[*fault.Error](err); err != nil && !known {
				err = fault.New(fault.Conflict, "cannot write %s: %v", change.Path, cause(err)).WithHint("Every file is as it was. Check its permissions and the room on the disk.")
			}
			if failure = cmp.Or(failure, err); failure != nil && !persist {
				return failure
			}
		}
	}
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
	return failure
}

// flushFolder makes renames outlast a power cut, on the systems that can.
func flushFolder(folder *os.File, err error) {
	if err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

func (w writer) makeFolder(index int) error {
	change := w.Changes[index]
	if info, err := w.root.Lstat(change.Path); err == nil && info.IsDir() {
		return nil
	}
	if err := w.root.MkdirAll(change.Path, fs.ModePerm); err != nil || change.After.Mode == 0 {
		return err
	}
	return w.root.Chmod(change.Path, change.After.Mode)
}

func (w writer) stage(index int) error {
	change, name := w.Changes[index], w.temporary(index)
	if err := w.root.MkdirAll(path.Dir(name), fs.ModePerm); err != nil {
		return err
	}
	if change.After.Kind == Link {
		return w.root.Symlink(string(change.After.Content), name)
	}
	file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, cmp.Or(change.After.Mode.Perm(), 0o666))
	if err != nil {
		return err
	}
	if original, err := w.root.Lstat(cmp.Or(change.From, change.Path)); err == nil {
		keepOwner(file, original)
	}
	if _, err = file.Write(change.After.Content); err == nil && change.After.Mode != 0 {
		err = file.Chmod(change.After.Mode)
	}
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		_ = w.root.Remove(name) // A part of it must never replace the file.
	}
	return err
}

func (w writer) replace(index int) error {
	if err := w.stillExpected(index); err != nil {
		return err
	}
	return w.root.Rename(w.temporary(index), w.Changes[index].Path)
}

func (w writer) remove(index int) error {
	if err := w.stillExpected(index); err != nil {
		return err
	}
	return w.root.Remove(w.Changes[index].Path)
}

// stillExpected looks at the last moment, since other programs take no lock.
func (w writer) stillExpected(index int) error {
	change := w.Changes[index]
	current, err := w.current(change)
	if err == nil && !change.expects(current) {
		return changedSince(change.Path)
	}
	return err
}

// revert takes back as much of the edit as has been made. It returns the files that
// someone has changed since, which it leaves alone.
func (w writer) revert() (left []string, err error) {
	back := writer{Edit: Edit{Root: w.Root, Joined: w.Joined}, id: w.id, root: w.root, step: w.step}
	for i, change := range w.Inverse().Changes {
		current, err := w.current(change)
		if err == nil {
			_ = w.root.Remove(w.temporary(i)) // Most were never made.
		}
		switch {
		case err == nil && current.equal(change.After):
			change.Before, change.After = State{}, State{} // It keeps its place, which names its temporary file.
		case err != nil || !change.expects(current):
			left = append(left, change.Path)
			change.Before, change.After = State{}, State{}
		}
		back.Changes = append(back.Changes, change)
	}
	return left, back.write(true)
}
