package edit

import (
	"os"

	"golang.org/x/sys/unix"
)

const (
	exchange  renameMode = unix.RENAME_SWAP
	noReplace renameMode = unix.RENAME_EXCL
)

func renameIn(dir *os.File, from, to string, mode renameMode) error {
	return unix.RenameatxNp(int(dir.Fd()), from, int(dir.Fd()), to, uint32(mode))
}
