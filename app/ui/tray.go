//go:build !nogui

package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"sextant/app"
	"sextant/assets"
)

var (
	offIcon     = fyne.NewStaticResource("tray-off.png", assets.TrayOff)
	runningIcon = fyne.NewStaticResource("tray-running.png", assets.TrayRunning)
	busyIcon    = fyne.NewStaticResource("tray-busy.png", assets.TrayBusy)
	failedIcon  = fyne.NewStaticResource("tray-failed.png", assets.TrayFailed)
)

// longestLabel keeps a long reason or path from making the menu as wide as the screen.
const longestLabel = 72

// tray is the icon and its menu.
type tray struct {
	ui    *ui
	host  desktop.App
	icon  fyne.Resource
	items []*fyne.MenuItem
}

// show leaves alone what has not changed, since setting a menu closes it under
// the user's pointer.
func (t *tray) show(state app.State) {
	items := t.ui.menu(state)
	if !slices.EqualFunc(items, t.items, looksTheSame) {
		t.items = items
		t.host.SetSystemTrayMenu(fyne.NewMenu("Sextant", items...))
	}
	if icon := iconOf(state); icon != t.icon {
		t.icon = icon
		t.host.SetSystemTrayIcon(icon)
	}
}

func looksTheSame(a, b *fyne.MenuItem) bool { return a.Label == b.Label && a.Checked == b.Checked }

func iconOf(state app.State) fyne.Resource {
	switch {
	case state.Server.Problem != nil || state.SettingsProblem != nil:
		return failedIcon
	case state.Busy():
		return busyIcon
	case state.Server.Phase == app.Listening:
		return runningIcon
	}
	return offIcon
}

func (u *ui) menu(state app.State) []*fyne.MenuItem {
	items := []*fyne.MenuItem{{Label: literal(shorten(state.Server.Summary())), Disabled: true}}
	if state.SettingsProblem != nil {
		items = append(items, fyne.NewMenuItem("Show the mistake in the settings…", u.openWindow))
	} else if state.Server.Phase == app.Failed {
		items = append(items, fyne.NewMenuItem("Try again", u.retry))
	}
	for _, root := range state.Refused {
		// The path is never shortened: the user must see what the click trusts.
		items = append(items, fyne.NewMenuItem(literal("Trust "+root), func() { u.trust(root) }))
	}
	return append(items,
		fyne.NewMenuItemSeparator(),
		&fyne.MenuItem{Label: "Enable server", Checked: state.Server.Enabled, Action: func() { u.setEnabled(!state.Server.Enabled) }},
		fyne.NewMenuItemSeparator(),
		fyne.NewMenuItem("Copy claude command", func() { u.copy(u.claudeCommand, nil) }),
		fyne.NewMenuItem("Copy URL", func() { u.copy(u.url, nil) }),
		fyne.NewMenuItem("Copy token", func() { u.copy(u.controller.Token, nil) }),
		fyne.NewMenuItemSeparator(),
		&fyne.MenuItem{Label: "Start at login", Checked: state.Autostart, Action: func() { u.setAutostart(!state.Autostart) }},
		fyne.NewMenuItem("Preferences…", u.openWindow),
		&fyne.MenuItem{Label: "Quit", IsQuit: true, Action: u.quit},
	)
}

// shorten cuts the middle, as a message ends with its cause.
func shorten(text string) string {
	letters := []rune(text)
	if len(letters) <= longestLabel {
		return text
	}
	const head = longestLabel / 4
	return string(letters[:head]) + "…" + string(letters[len(letters)-(longestLabel-head-1):])
}

// literal makes a label show exactly its text, on one line.
func literal(text string) string {
	text = strings.NewReplacer("\n", " ", "\r", " ", "\t", " ").Replace(strings.ToValidUTF8(text, "\uFFFD"))
	return strings.ReplaceAll(text, mnemonic, mnemonic+mnemonic)
}
