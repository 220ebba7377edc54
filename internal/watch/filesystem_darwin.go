package watch

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// checkLocal fails for a folder of whose changes no notification may tell.
func checkLocal(dir string) error {
	var system unix.Statfs_t
	if unix.Statfs(dir, &system) == nil && system.Flags&unix.MNT_LOCAL == 0 {
		return fmt.Errorf("%s is on a %s file system", dir, unix.ByteSliceToString(system.Fstypename[:]))
	}
	return nil
}

// stampFollowsEntries holds for APFS, which moves a folder's change time whenever an entry comes or goes.
// FAT and shared folders need not.
func (h *folderHandle) stampFollowsEntries() bool {
	var system unix.Statfs_t
	return unix.Fstatfs(h.fd, &system) == nil && unix.ByteSliceToString(system.Fstypename[:]) == "apfs"
}
