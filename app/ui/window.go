//go:build !nogui

package ui

import (
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
)

// tab is one page of the window, and how to bring it up to date.
type tab struct {
	content *fyne.Container
	show    func(app.State)
	// needsUser, which may be nil, puts a warning sign in place of the icon.
	needsUser func(app.State) bool
	icon      fyne.Resource
	// fills is set for one that scrolls its own parts.
	fills bool
}

var warningSign = theme.NewWarningThemedResource(theme.WarningIcon())

// window is the preferences window. It is made on first use, and hidden when closed.
type window struct {
	fyne.Window
	tabs *container.AppTabs
	// pages are in the order of tabs.
	pages []tab
	// banner is on every tab, since no change can be saved while the file has a mistake.
	banner *widget.Label
	open   bool
	// tokenRevealed lasts until the window is closed.
	tokenRevealed bool
}

func (u *ui) openWindow() {
	if u.window == nil {
		u.window = u.newWindow()
		u.controller.TrackEngines()
	}
	u.window.open = true
	u.window.show(u.state)
	u.window.Show()
	u.window.RequestFocus()
	// Memory, and what other programs install, change without telling us.
	u.controller.RefreshEngines()
}

func (u *ui) newWindow() *window {
	w := &window{Window: u.fyne.NewWindow("Sextant"), tabs: container.NewAppTabs(), banner: message(widget.DangerImportance)}
	add := func(title string, icon fyne.Resource, page tab) {
		page.icon = icon
		w.pages = append(w.pages, page)
		var content fyne.CanvasObject = page.content
		if !page.fills {
			content = container.NewVScroll(content)
		}
		w.tabs.Append(container.NewTabItemWithIcon(title, icon, content))
		w.onKey(fyne.KeyName(strconv.Itoa(len(w.pages))), func() { w.openTab(title) })
	}
	add("Server", theme.ComputerIcon(), u.serverTab(w))
	add("Projects", theme.FolderIcon(), u.projectsTab(w.Window))
	add("Agents", theme.AccountIcon(), u.agentsTab())
	add("Tools", theme.GridIcon(), u.toolsTab())
	add("Engines", theme.SettingsIcon(), u.enginesTab())
	add("Activity", theme.HistoryIcon(), u.activityTab(w))
	w.tabs.OnSelected = func(*container.TabItem) {
		w.show(u.state)
		u.controller.RefreshEngines()
	}
	w.SetContent(container.NewBorder(nil, w.banner, nil, nil, w.tabs))
	w.Resize(fyne.NewSize(800, 600))
	w.CenterOnScreen()
	hide := func() {
		w.open, w.tokenRevealed = false, false
		w.Hide()
		u.throttleIdleLoop()
	}
	w.SetCloseIntercept(hide)
	w.onKey(fyne.KeyW, hide)
	w.onKey(fyne.KeyQ, u.quit)
	w.Canvas().SetOnTypedKey(w.closeDialogOnEscape)
	return w
}

// onKey gives an action to a key with Control, or Command on macOS.
func (w *window) onKey(key fyne.KeyName, action func()) {
	w.Canvas().
		AddShortcut(&desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}, func(fyne.Shortcut) { action() })
}

func (w *window) openTab(title string) {
	w.Canvas().Unfocus()
	w.tabs.SelectIndex(slices.IndexFunc(w.tabs.Items, func(item *container.TabItem) bool { return item.Text == title }))
}

// closeDialogOnEscape is for when no widget has the focus. The dialogs do nothing unless they are confirmed.
func (w *window) closeDialogOnEscape(key *fyne.KeyEvent) {
	if top := w.Canvas().Overlays().Top(); key.Name == fyne.KeyEscape && top != nil {
		top.Hide()
	}
}

func (w *window) show(state app.State) {
	if !w.open {
		return
	}
	if state.SettingsProblem != nil {
		setImportance(w.banner, widget.DangerImportance)
		setText(w.banner, explain(state.SettingsProblem))
	} else {
		setImportance(w.banner, widget.WarningImportance)
		setText(w.banner, strings.Join(state.SettingsWarnings[:min(len(state.SettingsWarnings), 3)], "\n"))
	}
	for i, page := range w.pages {
		if i == w.tabs.SelectedIndex() {
			page.show(state)
		}
		w.tabs.Items[i].Icon = page.icon
		if page.needsUser != nil && page.needsUser(state) {
			w.tabs.Items[i].Icon = warningSign
		}
	}
	// Fyne does not lay out again around what is shown or hidden.
	w.Content().Refresh()
}
