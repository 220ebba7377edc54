package watch

import (
	"fmt"
	"slices"

	"golang.org/x/sys/unix"
)

// remoteFileSystems can change without this kernel hearing of it.
var remoteFileSystems = map[uint32]string{
	unix.NFS_SUPER_MAGIC: "NFS", unix.SMB_SUPER_MAGIC: "SMB", unix.SMB2_SUPER_MAGIC: "SMB", unix.CIFS_SUPER_MAGIC: "SMB",
	unix.V9FS_MAGIC: "9P", unix.FUSE_SUPER_MAGIC: "FUSE", unix.CEPH_SUPER_MAGIC: "Ceph", unix.AFS_SUPER_MAGIC: "AFS",
	0x786f4256: "VirtualBox", 0x7c7c6673: "Parallels", 0x0bd00bd0: "Lustre", 0x47504653: "GPFS", 0x6a656a63: "Docker Desktop",
}

// checkLocal fails for a folder of whose changes no notification may tell.
func checkLocal(dir string) error {
	var system unix.Statfs_t
	if unix.Statfs(dir, &system) == nil {
		if name, remote := remoteFileSystems[uint32(system.Type)]; remote {
			return fmt.Errorf("%s is on a %s file system", dir, name)
		}
	}
	return nil
}

// posixFileSystems move a folder's change time whenever an entry comes or goes. FAT and shared folders need not.
var posixFileSystems = []uint32{
	unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC,
	unix.OVERLAYFS_SUPER_MAGIC,
}

func (h *folderHandle) stampFollowsEntries() bool {
	var system unix.Statfs_t
	return unix.Fstatfs(h.fd, &system) == nil && slices.Contains(posixFileSystems, uint32(system.Type))
}
