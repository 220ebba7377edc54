//go:build !nogui

package ui

import "time"

// idleWait is the longest that posted work waits.
const idleWait = 150 * time.Millisecond

// throttleIdleLoop holds up the UI thread, again and again, while no window shows. Fyne would wake 60 times a second
// with nothing to draw. Work that is posted, and requests for the clipboard, are served between the waits.
func (u *ui) throttleIdleLoop() {
	if !u.mayThrottle || u.throttling {
		return
	}
	u.throttling = true
	u.do(func() {
		u.throttling = false
		if u.window == nil && u.notice == nil {
			waitWhileIdle(idleWait)
			u.throttleIdleLoop()
		}
	})
}
