package watch

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// checkLocal fails for a folder of whose changes no notification may tell.
func checkLocal(dir string) error {
	volume, err := windows.UTF16PtrFromString(filepath.VolumeName(dir) + `\`)
	if err == nil && windows.GetDriveType(volume) == windows.DRIVE_REMOTE {
		return fmt.Errorf("%s is on a network drive", dir)
	}
	return err
}

// A folderHandle has no stamp on Windows, so every scan lists the folder.
//
// The sizes and times in a listing are not used. NTFS updates that copy of them only when a writer closes
// the file, and only under the name that it opened.
type folderHandle struct {
	path  string
	stamp Stamp
	mode  fs.FileMode
}

func openFolder(path string) (folderHandle, error) { return folderHandle{path: path}, nil }

func (h *folderHandle) list() ([]fs.DirEntry, error) { return os.ReadDir(h.path) }

func (h *folderHandle) statusOf(name string) fileStatus { return statusOf(filepath.Join(h.path, name)) }

func (*folderHandle) stampFollowsEntries() bool { return false }

func (*folderHandle) close() {}
