//go:build unix

package atomicfile

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// CheckOwner fails unless the folder belongs to the current user alone.
func CheckOwner(dir string) error {
	_, err := statOwned(dir)
	return err
}

func statOwned(dir string) (fs.FileInfo, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	// The sticky bit marks a folder such as /tmp, which root owns but which
	// must never be closed to everybody else.
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || int(stat.Uid) != os.Geteuid() || info.Mode()&fs.ModeSticky != 0 {
		return nil, fmt.Errorf("%s is shared or belongs to another user, so it cannot hold secrets", dir)
	}
	return info, nil
}

func restrict(dir string) error {
	info, err := statOwned(dir)
	if err != nil || info.Mode().Perm() == 0o700 {
		return err
	}
	return os.Chmod(dir, 0o700)
}
