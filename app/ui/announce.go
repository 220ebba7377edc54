//go:build !nogui

package ui

import (
	"cmp"
	"slices"

	"sextant/app"
	"sextant/prefs"
)

// A notification stays until it is withdrawn by its key, where the desktop allows that.
type notification struct {
	key, title, body string
	// button and action may be unset. Not every desktop shows the button.
	button string
	action func()
}

// announce tells of what needs the user while no window shows it.
func (u *ui) announce(before, now app.State) {
	for _, root := range now.Refused {
		if !slices.Contains(before.Refused, root) {
			u.notifier.send(notification{
				key: root, title: cmp.Or(now.RefusedBy[root], "An agent") + " asked for a folder that is not trusted",
				body:   prefs.Abbreviate(root) + "\nOpening it runs its build scripts. You can trust it from Sextant's tray menu.",
				button: "Trust", action: func() { u.trust(root) },
			})
		}
	}
	for _, root := range before.Refused {
		if !slices.Contains(now.Refused, root) {
			u.notifier.withdraw(root)
		}
	}
	const down = "server"
	switch failed, hadFailed := now.Server.Phase == app.Failed, before.Server.Phase == app.Failed; {
	case failed && !hadFailed && u.window == nil:
		u.notifier.send(notification{
			key: down, title: "Sextant could not start its server", body: now.Server.Summary() + ". Your agents cannot reach it.",
			button: "Show", action: u.openWindow,
		})
	case hadFailed && !failed:
		u.notifier.withdraw(down)
	}
}

// confirm says that something from the tray's menu is done.
func (u *ui) confirm(title, body string) {
	if u.notifier != nil {
		u.notifier.send(notification{key: "done", title: title, body: body})
	}
}
