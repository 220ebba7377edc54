package text

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// OneDrive's files are reparse points, which Go calls irregular, so no source there would count as a file.
// In this mode, which Windows 10 has had since version 1803, the process sees them as plain files.
func init() {
	const disguisePlaceholders = 1
	setMode := windows.NewLazySystemDLL("ntdll.dll").NewProc("RtlSetProcessPlaceholderCompatibilityMode")
	if setMode.Find() == nil {
		_, _, _ = setMode.Call(disguisePlaceholders)
	}
}

func evalSymlinks(path string) (string, error) { return filepath.EvalSymlinks(path) }

func unresolvedLink(path string) string {
	info, err := os.Lstat(path)
	// Links that form a loop lead nowhere.
	if err != nil || FileType(path, info.Mode().Type()) != fs.ModeSymlink || !Exists(path) {
		return ""
	}
	target, _ := os.Readlink(path) // It is "" if the link has just gone.
	return target
}
