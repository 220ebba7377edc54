//go:build !nogui

package ui

/*
#cgo LDFLAGS: -framework Cocoa
void sextantLeaveDock(void);
*/
import "C"

var onReopen func()

// leaveDock makes Sextant an app of the menu bar alone, and calls reopened when the user opens it again, for which macOS
// starts no second process. It must follow GLFW's start, which overrides LSUIElement.
func leaveDock(reopened func()) {
	onReopen = reopened
	C.sextantLeaveDock()
}

//export sextantReopened
func sextantReopened() { onReopen() }
