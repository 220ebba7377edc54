//go:build unix

package watch

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

func statusOf(path string) fileStatus { return statusAt(unix.AT_FDCWD, path) }

func statusAt(dir int, name string) fileStatus {
	var stat unix.Stat_t
	if err := uninterrupted(func() error { return unix.Fstatat(dir, name, &stat, 0) }); err != nil {
		return fileStatus{err: err}
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return fileStatus{err: errNotRegular}
	}
	return fileStatus{stamp: stampFrom(&stat), names: int(stat.Nlink)}
}

func stampFrom(stat *unix.Stat_t) Stamp {
	return Stamp{Size: stat.Size, ModTime: stat.Mtim.Nano(), ChangeTime: stat.Ctim.Nano(), Inode: stat.Ino}
}

// uninterrupted repeats a system call that a signal has cut short, as those on FUSE and CIFS can be.
func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// A folderHandle is an open folder. Its files are looked up from it, which spares the kernel their whole paths.
type folderHandle struct {
	path  string
	fd    int
	stamp Stamp
	mode  fs.FileMode
	// file owns fd once the folder has been listed. Making one costs system calls that most folders can do without.
	file *os.File
}

func openFolder(path string) (folderHandle, error) {
	h := folderHandle{path: path}
	err := uninterrupted(func() (err error) {
		h.fd, err = unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		return err
	})
	if err != nil {
		return h, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	var stat unix.Stat_t
	if unix.Fstat(h.fd, &stat) == nil { // With no stamp, the folder is listed.
		h.stamp = stampFrom(&stat)
		h.mode = fs.FileMode(stat.Mode).Perm()
	}
	return h, nil
}

func (h *folderHandle) list() ([]fs.DirEntry, error) {
	h.file = os.NewFile(uintptr(h.fd), h.path)
	return h.file.ReadDir(-1)
}

func (h *folderHandle) statusOf(name string) fileStatus { return statusAt(h.fd, name) }

func (h *folderHandle) close() {
	if h.file != nil {
		_ = h.file.Close()
	} else {
		_ = unix.Close(h.fd)
	}
}
