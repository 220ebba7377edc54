//go:build !nogui

package ui

import "time"

// nap is the longest that a click in the tray waits.
const nap = 150 * time.Millisecond

// doze holds up the UI thread, again and again, while no window shows. Fyne would wake 60 times a second
// with nothing to draw. Work that is posted, and requests for the clipboard, are served between the naps.
func (u *ui) doze() {
	if !u.mayDoze || u.dozing {
		return
	}
	u.dozing = true
	u.do(func() {
		u.dozing = false
		if (u.window == nil || !u.window.open) && (u.notice == nil || u.state.Settings.NoticeAccepted) {
			time.Sleep(nap)
			u.doze()
		}
	})
}
