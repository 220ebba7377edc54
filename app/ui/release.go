//go:build !nogui

package ui

import (
	"runtime/debug"
	"time"
)

// releaseWindows gives back what closed windows held.
func (u *ui) releaseWindows() {
	u.throttleIdleLoop()
	// Fyne destroys a window in a later frame.
	time.AfterFunc(time.Second, func() {
		u.do(func() {
			if u.window != nil || u.notice != nil {
				return
			}
			// A new theme is the only way to have Fyne drop its fonts and pictures.
			u.fyne.Settings().SetTheme(newTheme(u.theme))
			time.AfterFunc(time.Second, func() {
				debug.FreeOSMemory()
				trimNativeHeap()
			})
		})
	})
}
