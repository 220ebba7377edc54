//go:build !nogui

package ui

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/internal/safe"
)

// A view is one page of the window, and how to bring it up to date.
type view struct {
	content fyne.CanvasObject
	show    func(app.State)
}

// A tab leads to a view, which is made when it is first opened.
type tab struct {
	name string
	icon fyne.Resource
	make func(*ui) view
	// needsUser, which may be nil, puts a warning sign in place of the icon.
	needsUser func(app.State) bool

	button *button
	view   view
}

func allTabs() []*tab {
	return []*tab{
		{name: "Server", icon: theme.ComputerIcon(), make: (*ui).serverView, needsUser: serverNeedsUser},
		{name: "Changes", icon: theme.DocumentCreateIcon(), make: (*ui).changesView, needsUser: changesNeedUser},
		{name: "Runs", icon: theme.MediaPlayIcon(), make: (*ui).runsView},
		{name: "Activity", icon: theme.HistoryIcon(), make: (*ui).activityView},
		{name: "Projects", icon: theme.FolderIcon(), make: (*ui).projectsView, needsUser: projectsNeedUser},
		{name: "Agents", icon: theme.AccountIcon(), make: (*ui).agentsView, needsUser: agentsNeedUser},
		{name: "Tools", icon: theme.GridIcon(), make: (*ui).toolsView},
		{name: "Engines", icon: theme.SettingsIcon(), make: (*ui).enginesView, needsUser: enginesNeedUser},
		{name: "About", icon: theme.InfoIcon(), make: (*ui).aboutView},
	}
}

// window exists only while it is open, so that the tray holds none of its memory.
type window struct {
	fyne.Window
	ui       *ui
	tabs     []*tab
	selected *tab
	// detail covers the selected tab's view until the user goes back. Its content is nil if there is none.
	detail view
	stage  *fyne.Container
	// showBanner is on every tab, since no change can be saved while the settings have a mistake.
	showBanner func(app.State)
	stopClock  context.CancelFunc
}

func (u *ui) openWindow() {
	if u.window == nil {
		u.newWindow()
	}
	u.window.RequestFocus()
	// Memory, and what other programs install, change without telling us.
	u.trackEngines()
	u.controller.RefreshEngines()
}

func (u *ui) openTab(name string) {
	u.openWindow()
	u.window.openTab(name)
}

func (u *ui) newWindow() {
	w := &window{Window: u.fyne.NewWindow("Sextant"), ui: u, tabs: allTabs(), stage: container.NewStack()}
	u.window = w
	links := container.New(layout.NewCustomPaddedVBoxLayout(1))
	for i, t := range w.tabs {
		t.button = iconButton(t.name, t.icon, func() { w.openTab(t.name) })
		t.button.Alignment = widget.ButtonAlignLeading
		links.Add(t.button)
		w.onKey(fyne.KeyName(strconv.Itoa(i+1)), t.button.OnTapped)
	}
	const sidebarWidth = 128
	sidebar := container.NewVScroll(container.New(layout.NewCustomPaddedLayout(4, 0, 2, 2), links))
	sidebar.SetMinSize(fyne.NewSize(sidebarWidth, 0))
	left := container.NewHBox(sidebar, widget.NewSeparator())
	var banner fyne.CanvasObject
	banner, w.showBanner = u.settingsBanner()
	// Tab reaches the page before the sidebar.
	right := container.New(layout.NewBorderLayout(banner, nil, nil, nil), banner, w.stage)
	w.SetContent(container.New(layout.NewBorderLayout(nil, nil, left, nil), right, left))

	w.SetCloseIntercept(w.requestClose)
	w.onKey(fyne.KeyW, w.requestClose)
	w.onKey(fyne.KeyQ, u.requestQuit)
	handleKeys(w.Canvas(), w.back)
	w.openTab("Server")
	u.present(w.Window, fyne.NewSize(900, 620))
	w.startClock()
}

// present shows a window as large as it asks for, or as the screen allows.
func (u *ui) present(w fyne.Window, wanted fyne.Size) {
	// The scale is known only once the window exists.
	smallest := fyne.NewSize(560, 300)
	w.Resize(smallest)
	w.Show()
	// These are in pixels, for a frame and the desktop's panels.
	const frameWidth, frameHeight = 24, 96
	room := u.screenSize().SubtractWidthHeight(frameWidth, frameHeight)
	scale := w.Canvas().Scale()
	w.Resize(wanted.Min(fyne.NewSize(room.Width/scale, room.Height/scale)))
	w.CenterOnScreen()
	relayout(w.Content())
}

// startClock redraws for ages, a run's progress, and what other processes do.
func (w *window) startClock() {
	ctx, stop := context.WithCancel(w.ui.ctx)
	w.stopClock = stop
	safe.Go(func() {
		const idleTicks = 5
		busy := false
		for tick := 1; ; tick++ {
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Second):
			}
			if busy || w.ui.running.Load() || tick%idleTicks == 0 {
				state := w.ui.controller.State()
				busy = state.Busy()
				w.ui.do(func() { w.ui.show(state) })
			}
		}
	})
}

// requestClose tells a user with no tray, once, that Sextant stays.
func (w *window) requestClose() {
	if w.ui.hasTray() || w.ui.toldOfNoTray {
		w.close()
		return
	}
	ask(w, "Keep Sextant running?",
		says("This desktop shows no tray icon, so you will not see that Sextant goes on serving your agents. "+
			"Start it again to get this window back."),
		cancel,
		answer{label: "Quit Sextant", action: w.ui.requestQuit},
		answer{label: "Keep running", importance: widget.HighImportance, action: func() {
			w.ui.toldOfNoTray = true
			w.close()
		}},
	)
}

func (w *window) close() {
	w.stopClock()
	w.ui.window = nil
	w.Close()
	w.ui.releaseWindows()
}

// onKey gives an action to a key with Control, or Command on macOS.
func (w *window) onKey(key fyne.KeyName, action func()) {
	shortcut := &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
	w.Canvas().AddShortcut(shortcut, func(fyne.Shortcut) { action() })
}

func (w *window) openTab(name string) {
	w.selected = w.tabs[slices.IndexFunc(w.tabs, func(t *tab) bool { return t.name == name })]
	if w.selected.view.content == nil {
		w.selected.view = w.selected.make(w.ui)
	}
	w.push(view{})
	w.ui.controller.RefreshEngines()
}

// push shows a detail in place of the tab's view, or with none the view again.
func (w *window) push(detail view) {
	w.Canvas().Unfocus()
	w.detail = detail
	w.stage.Objects = []fyne.CanvasObject{w.current().content}
	layoutStale = true
	w.show(w.ui.state)
}

func (w *window) back() {
	if w.detail.content != nil {
		w.push(view{})
	}
}

// detailHeader is the top of a detail: the way back, what it is about, and what can be done to it.
func (w *window) detailHeader(about fyne.CanvasObject, buttons ...fyne.CanvasObject) fyne.CanvasObject {
	back := container.NewVBox(iconButton("", theme.NavigateBackIcon(), w.back).as(widget.LowImportance))
	return ruled(container.New(layout.NewBorderLayout(nil, nil, back, nil), back, withRowButtons(about, buttons...)))
}

func (w *window) current() view {
	if w.detail.content != nil {
		return w.detail
	}
	return w.selected.view
}

func (w *window) show(state app.State) {
	w.showBanner(state)
	w.current().show(state)
	for _, t := range w.tabs {
		importance := widget.LowImportance
		if t == w.selected {
			importance = widget.MediumImportance
		}
		label := t.name
		if active := len(state.ActiveRuns()); t.name == "Runs" && active > 0 {
			label += " (" + strconv.Itoa(active) + ")"
		}
		t.button.set(label, importance, t.button.OnTapped)
		icon := t.icon
		if t.needsUser != nil && t.needsUser(state) {
			icon = warningSign
		}
		if t.button.Icon != icon {
			t.button.SetIcon(icon)
		}
	}
	w.ui.settle()
}

func (u *ui) settingsBanner() (fyne.CanvasObject, func(app.State)) {
	sign, text := newDot(), says("")
	open := newButton("Open settings", func() { u.open(u.state.Files.Settings) })
	banner := ruled(container.New(layout.NewCustomPaddedLayout(4, 0, pageMargin, pageMargin), withButtons(sign.beside(text), open)))
	return banner, func(state app.State) {
		const mostWarnings = 2
		words := strings.Join(state.SettingsWarnings[:min(len(state.SettingsWarnings), mostWarnings)], "\n")
		sign.set(widget.WarningImportance)
		if state.SettingsProblem != nil {
			words = explainFault(state.SettingsProblem)
			sign.set(widget.DangerImportance)
		}
		setText(text, cut(strings.ReplaceAll(words, state.Files.Settings, "settings.json"), 300))
		setVisible(banner, words != "")
	}
}
