package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

const (
	exchange  renameMode = unix.RENAME_EXCHANGE
	noReplace renameMode = unix.RENAME_NOREPLACE
)

func renameIn(dir *os.File, from, to string, mode renameMode) error {
	err := unix.Renameat2(int(dir.Fd()), from, int(dir.Fd()), to, uint(mode))
	if errors.Is(err, unix.EINVAL) {
		return errors.ErrUnsupported
	}
	return err
}

// createUnnamed makes a file that vanishes with the process, unless linkUnnamed gives it a name.
func createUnnamed(dir *os.File, mode fs.FileMode) (*os.File, error) {
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		return nil, err
	}
	descriptor, err := unix.Openat(int(dir.Fd()), ".", unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, uint32(mode))
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(descriptor), dir.Name()), nil
}

func linkUnnamed(file, dir *os.File, name string) error {
	source := fmt.Sprint("/proc/self/fd/", file.Fd())
	return unix.Linkat(unix.AT_FDCWD, source, int(dir.Fd()), name, unix.AT_SYMLINK_FOLLOW)
}

// hasWriters reports whether a process has the file open for writing. The kernel refuses a read lease then.
func hasWriters(file *os.File) bool {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK) // Closing the file also ends the lease.
	}
	// NFS and SMB refuse a lease in the same way when their server has granted none.
	return errors.Is(err, unix.EAGAIN) && !isRemote(file)
}

func isRemote(file *os.File) bool {
	var system unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &system) != nil {
		return true
	}
	switch uint32(system.Type) {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC:
		return true
	}
	return false
}
