package edit

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"sextant/internal/text"
)

// handles are the open folders of an edit. They take the path of a change, which is
// relative to the root, or absolute in a joined folder.
type handles struct {
	folders text.Folders
	open    map[string]*os.Root
}

func openHandles(folders text.Folders) (handles, error) {
	h := handles{folders, map[string]*os.Root{}}
	for _, folder := range folders {
		root, err := os.OpenRoot(folder)
		if err != nil {
			h.close()
			return h, err
		}
		h.open[folder] = root
	}
	return h, nil
}

func (h handles) close() {
	for _, root := range h.open {
		_ = root.Close() // It holds no data.
	}
}

// at returns the handle for a path, and the name that the path has there.
func (h handles) at(path string) (*os.Root, string) {
	path = filepath.FromSlash(path)
	folder := h.folders.Of(path)
	return h.open[folder], text.Relative(folder, path)
}

func (h handles) Lstat(path string) (fs.FileInfo, error) {
	root, name := h.at(path)
	return root.Lstat(name)
}

func (h handles) Remove(path string) error {
	root, name := h.at(path)
	return retryWhileInUse(func() error { return root.Remove(name) })
}

func (h handles) OpenFile(path string, flag int, mode fs.FileMode) (*os.File, error) {
	root, name := h.at(path)
	return root.OpenFile(name, flag, mode)
}

func (h handles) MkdirAll(path string, mode fs.FileMode) error {
	root, name := h.at(path)
	return root.MkdirAll(name, mode)
}

func (h handles) Chmod(path string, mode fs.FileMode) error {
	root, name := h.at(path)
	return root.Chmod(name, mode)
}

func (h handles) Symlink(target, path string) error {
	root, name := h.at(path)
	return root.Symlink(target, name)
}

// Rename moves a file within its folder.
func (h handles) Rename(from, to string) error {
	return retryWhileInUse(func() error { return h.renameOnce(from, to) })
}

func (h handles) renameOnce(from, to string) error {
	root, name := h.at(from)
	_, newName := h.at(to)
	return system.rename(root, name, newName)
}

// A renameMode is a system's flag for an atomic rename: exchange or noReplace.
type renameMode uint

// renameAs is Rename in a mode. It returns errors.ErrUnsupported where the file system lacks that.
func (h handles) renameAs(mode renameMode, from, to string) error {
	dir, err := h.openParent(to)
	if err != nil {
		return errors.ErrUnsupported // A plain rename needs no right to read the folder.
	}
	defer dir.Close() //nolint:errcheck // It holds no data.
	return system.renameIn(dir, path.Base(from), path.Base(to), mode)
}

// renameNoReplace is Rename that fails with fs.ErrExist, and not overwrites, where the file system allows.
func (h handles) renameNoReplace(from, to string) error {
	err := h.renameAs(noReplace, from, to)
	if errors.Is(err, errors.ErrUnsupported) {
		return h.Rename(from, to)
	}
	return err
}

func (h handles) openParent(name string) (*os.File, error) {
	return h.OpenFile(path.Dir(name), os.O_RDONLY, 0)
}
