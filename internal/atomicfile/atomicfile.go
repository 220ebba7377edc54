// Package atomicfile writes Sextant's own small files so that a reader sees
// the old content or the new, never a part, and keeps secrets from other users.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// Write replaces the file's content. An existing file keeps its mode, and a
// symbolic link stays a link, because people keep settings in dotfile
// repositories. A new file gets perm.
func Write(path string, data []byte, perm fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil {
		perm = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return replace(path, data, func(temporary *os.File) error { return temporary.Chmod(perm) })
}

// WritePrivate replaces the file with one that only its owner can read, from
// its first byte, in a folder that only its owner can enter.
func WritePrivate(path string, data []byte) error {
	if err := PrivateDir(filepath.Dir(path)); err != nil {
		return err
	}
	// A temporary file starts at 0600 on Unix, and inherits the folder's
	// owner-only access list on Windows.
	return replace(path, data, func(*os.File) error { return nil })
}

// PrivateDir makes the folder if need be, and closes it to other users.
func PrivateDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return restrict(dir)
}

// Remove deletes the file. One that is already gone is no error.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func replace(path string, data []byte, prepare func(*os.File) error) (err error) {
	temporary, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = temporary.Close()
			_ = os.Remove(temporary.Name())
		}
	}()
	if err := prepare(temporary); err != nil {
		return err
	}
	if _, err := temporary.Write(data); err != nil {
		return err
	}
	if err := temporary.Sync(); err != nil {
		return err
	}
	if err := temporary.Close(); err != nil {
		return err
	}
	// On Windows a rename fails while another program reads the file.
	return robustio.Rename(temporary.Name(), path)
}
