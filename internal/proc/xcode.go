package proc

import (
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync/atomic"
)

// xcodeShims are the programs in a Mac's /usr/bin that only forward to the developer tools. Without those, running one
// opens a dialog that offers to install them.
var xcodeShims = []string{"git", "python3", "pip3", "clangd", "clang", "clang++", "cc", "c++", "gcc", "g++", "make"}

// isMissingDeveloperTool reports whether a program is such a shim, with nothing behind it.
func isMissingDeveloperTool(goos, program string, hasTools func() bool) bool {
	dir, name := path.Split(program)
	return goos == "darwin" && dir == "/usr/bin/" && slices.Contains(xcodeShims, name) && !hasTools()
}

var developerToolsSeen atomic.Bool

// hasDeveloperTools asks in a way that opens no dialog. The user may install them while Sextant runs.
func hasDeveloperTools() bool {
	if !developerToolsSeen.Load() {
		dir, _ := exec.Command("/usr/bin/xcode-select", "--print-path").Output() // A failure prints no folder.
		_, err := os.Stat(strings.TrimSpace(string(dir)))
		developerToolsSeen.Store(err == nil)
	}
	return developerToolsSeen.Load()
}
