//go:build !nogui

package ui

import (
	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.3/glfw"
)

// screenSize is that of the smallest monitor, since the window may open on any. Fyne does not tell.
func screenSize() fyne.Size {
	const huge = 1 << 16
	size := fyne.NewSquareSize(huge)
	for _, monitor := range glfw.GetMonitors() {
		if mode := monitor.GetVideoMode(); mode != nil {
			size = size.Min(fyne.NewSize(float32(mode.Width), float32(mode.Height)))
		}
	}
	return size
}
