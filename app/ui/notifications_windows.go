//go:build !nogui

package ui

import (
	"os"
	"strings"

	"golang.org/x/sys/windows"
)

// Fyne shows a notification by a script in the temporary folder, whose path it gives to PowerShell unquoted.
// The folder's short name has no spaces.
func init() {
	long, err := windows.UTF16PtrFromString(os.TempDir())
	if err != nil || !strings.Contains(os.TempDir(), " ") {
		return
	}
	var short [windows.MAX_PATH]uint16
	if length, err := windows.GetShortPathName(long, &short[0], windows.MAX_PATH); err == nil && length < windows.MAX_PATH {
		_ = os.Setenv("TMP", windows.UTF16ToString(short[:]))
	}
}
