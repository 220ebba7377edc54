package edit

import (
	"cmp"
	"io/fs"
	"os"
	"path"
)

// maxUnnamed bounds the descriptors that an edit holds. Further files are staged under their temporary names.
const maxUnnamed = 200

// A stagedFile is new content that is on disk, and not yet in its place.
type stagedFile struct {
	state State
	// unnamed is set until the file has its temporary name. A crash before that leaves nothing in the project.
	unnamed *os.File
}

// stage puts a state on disk for a change, in place of any that was staged for it before.
func (w *writer) stage(index int, state State) error {
	w.unstage(index)
	name := w.temporary(index)
	if err := w.root.MkdirAll(path.Dir(name), fs.ModePerm); err != nil {
		return err
	}
	if state.Kind == Link {
		if err := w.root.Symlink(string(state.Content), name); err != nil {
			return err
		}
		w.staged[index] = &stagedFile{state: state}
		info, err := w.root.Lstat(name)
		if err != nil {
			return err
		}
		return w.proofs.add(proofOf(index, info))
	}
	file, named, err := w.create(name, cmp.Or(state.Mode.Perm(), 0o666))
	if err != nil {
		return err
	}
	w.staged[index] = &stagedFile{state: state}
	err = w.fill(index, file, state)
	if named {
		return cmp.Or(err, file.Close())
	}
	w.staged[index].unnamed = file
	return err
}

func (w *writer) create(name string, mode fs.FileMode) (file *os.File, named bool, err error) {
	if dir, err := w.root.openParent(name); err == nil {
		defer dir.Close() //nolint:errcheck // It holds no data.
		if len(w.staged) < maxUnnamed {
			if file, err := createUnnamed(dir, mode); err == nil {
				return file, false, nil
			}
		}
	}
	file, err = w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return file, true, err
}

func (w *writer) fill(index int, file *os.File, state State) error {
	change := w.Changes[index]
	if original, err := w.root.Lstat(cmp.Or(change.From, change.Path)); err == nil {
		keepOwner(file, original)
	}
	if _, err := file.Write(state.Content); err != nil {
		return err
	}
	if state.Mode != 0 {
		if err := file.Chmod(state.Mode); err != nil {
			return err
		}
	}
	if err := file.Sync(); err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return w.proofs.add(proofOf(index, info))
}

// stageNamed leaves a state under a change's temporary name, ready to be renamed.
func (w *writer) stageNamed(index int, state State) error {
	if staged := w.staged[index]; staged == nil || !staged.state.equal(state) {
		if err := w.stage(index, state); err != nil {
			w.unstage(index)
			return err
		}
	}
	staged := w.staged[index]
	if staged.unnamed == nil {
		return nil
	}
	name := w.temporary(index)
	dir, err := w.root.openParent(name)
	if err != nil {
		return err
	}
	defer dir.Close() //nolint:errcheck // It holds no data.
	if err := linkUnnamed(staged.unnamed, dir, path.Base(name)); err != nil {
		return err
	}
	file := staged.unnamed
	staged.unnamed = nil
	return file.Close()
}

// unstage discards what is staged for a change.
func (w *writer) unstage(index int) {
	staged := w.staged[index]
	delete(w.staged, index)
	switch {
	case staged == nil:
	case staged.unnamed != nil:
		_ = staged.unnamed.Close()
	default:
		_ = w.root.Remove(w.temporary(index))
	}
}
