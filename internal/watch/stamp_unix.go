//go:build unix

package watch

import "golang.org/x/sys/unix"

// stampOf also returns the number of the file's hard links.
func stampOf(path string) (Stamp, int, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return Stamp{}, 0, err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return Stamp{}, 0, errNotRegular
	}
	return Stamp{Size: stat.Size, ModTime: stat.Mtim.Nano(), ChangeTime: stat.Ctim.Nano(), Inode: stat.Ino}, int(stat.Nlink), nil
}
