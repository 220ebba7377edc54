package text

import (
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/unix"
)

// evalSymlinks also corrects case and Unicode form, which filepath.EvalSymlinks does only on Windows.
func evalSymlinks(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return respell(resolved, storedPath), nil
}

func storedPath(path string) string {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return ""
	}
	// Opening a pipe or a device has effects.
	if kind := stat.Mode & unix.S_IFMT; kind != unix.S_IFREG && kind != unix.S_IFDIR {
		return ""
	}
	fd, err := unix.Open(path, unix.O_EVTONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd) //nolint:errcheck // Nothing was written.
	// FcntlFlock is the one form of fcntl that takes a pointer. F_GETPATH writes up to PathMax bytes there.
	var buffer struct {
		_    [0]unix.Flock_t
		path [unix.PathMax]byte
	}
	if unix.FcntlFlock(uintptr(fd), unix.F_GETPATH, (*unix.Flock_t)(unsafe.Pointer(&buffer))) != nil {
		return ""
	}
	return unix.ByteSliceToString(buffer.path[:])
}

func unresolvedLink(string) string { return "" }
