//go:build !nogui

package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/systray"

	"sextant/app"
	"sextant/assets"
	"sextant/prefs"
)

var (
	offIcon     = fyne.NewStaticResource("tray-off.png", assets.TrayOff)
	runningIcon = fyne.NewStaticResource("tray-running.png", assets.TrayRunning)
	busyIcon    = fyne.NewStaticResource("tray-busy.png", assets.TrayBusy)
	failedIcon  = fyne.NewStaticResource("tray-failed.png", assets.TrayFailed)
)

const (
	// longestLabel keeps a long reason or path from making the menu as wide as the screen.
	longestLabel = 64
	mostBusy     = 4
)

// tray is the icon and its menu.
type tray struct {
	ui    *ui
	host  desktop.App
	icon  fyne.Resource
	items []*fyne.MenuItem
	// change is the id that the menu's Undo has.
	change string
	tip    string
	// started is set once the icon is up, and can take a tooltip.
	started bool
}

// show leaves alone what has not changed, since setting a menu closes it under
// the user's pointer.
func (t *tray) show(state app.State) {
	items, change := t.ui.menu(state), ""
	if state.LastChange != nil {
		change = state.LastChange.ID
	}
	if !slices.EqualFunc(items, t.items, looksTheSame) || change != t.change {
		t.items = items
		t.change = change
		t.host.SetSystemTrayMenu(fyne.NewMenu("Sextant", items...))
	}
	if icon := iconOf(state); icon != t.icon {
		t.icon = icon
		t.host.SetSystemTrayIcon(icon)
	}
	if tip := tooltip(state); t.started && tip != t.tip {
		t.tip = tip
		systray.SetTooltip(tip)
	}
}

func looksTheSame(a, b *fyne.MenuItem) bool { return a.Label == b.Label && a.Checked == b.Checked }

func iconOf(state app.State) fyne.Resource {
	switch {
	case state.Server.Problem != nil || state.SettingsProblem != nil || state.Server.Phase == app.Listening && agentsNeedUser(state):
		return failedIcon
	case state.Busy():
		return busyIcon
	case state.Server.Phase == app.Listening:
		return runningIcon
	}
	return offIcon
}

func statusLine(state app.State) string {
	return cut(strings.ReplaceAll(state.Server.Summary(), state.Files.Settings, "settings.json"), longestLabel)
}

func tooltip(state app.State) string {
	parts := []string{"Sextant: " + statusLine(state)}
	if state.Settings.ReadOnly {
		parts = append(parts, "Read-only")
	}
	for _, work := range busyWith(state) {
		parts = append(parts, cut(work.what, longestLabel))
	}
	return strings.Join(parts, "\n")
}

// A task is something in progress, with the tab that shows it.
type task struct{ what, tab string }

// busyWith has no times or counts, which would have the menu change every second.
func busyWith(state app.State) (tasks []task) {
	for _, run := range state.ActiveRuns() {
		tasks = append(tasks, task{app.Sentence(run.Outcome) + " in " + run.Project + " · " + run.Title(), "Runs"})
	}
	for _, engine := range state.Engines {
		if engine.Installing {
			tasks = append(tasks, task{"Installing " + engine.Title, "Engines"})
		}
	}
	for _, project := range state.Projects {
		if project.Starting() {
			tasks = append(tasks, task{"Loading " + project.Name, "Projects"})
		}
	}
	return tasks[:min(len(tasks), mostBusy)]
}

func (u *ui) menu(state app.State) []*fyne.MenuItem {
	items := []*fyne.MenuItem{{Label: literal(statusLine(state)), Disabled: true}}
	add := func(label string, action func()) {
		items = append(items, fyne.NewMenuItem(literal(cut(label, longestLabel)), action))
	}
	if state.SettingsProblem != nil {
		add("Show the mistake in the settings…", u.openWindow)
	} else {
		for _, remedy := range u.serverRemedies(state) {
			add(remedy.label, remedy.action)
		}
	}
	for _, work := range busyWith(state) {
		add(work.what, func() { u.openTab(work.tab) })
	}
	for _, agent := range state.Agents {
		if agent.OutOfDate != "" {
			add("Repair "+agent.Title+", which is out of date", func() { u.repair(agent) })
		}
	}
	for _, root := range state.Refused {
		add(u.trustItem(root))
	}
	if change := state.LastChange; change != nil {
		add("Undo: "+change.Summary, func() {
			u.undo(change.ID, func(undone bool) {
				if undone {
					u.confirm("Undone: "+change.Summary, "Sextant's Changes tab can redo it.")
				}
			})
		})
	}
	copying := func(label, what string, from source) *fyne.MenuItem {
		return fyne.NewMenuItem(label, func() {
			u.copy(from, func(copied bool) {
				if copied {
					u.confirm("Copied "+what, "")
				}
			})
		})
	}
	readOnly := state.Settings.ReadOnly
	return append(items,
		fyne.NewMenuItemSeparator(),
		&fyne.MenuItem{Label: "Enable server", Checked: state.Server.Enabled, Action: func() { u.setEnabled(!state.Server.Enabled) }},
		&fyne.MenuItem{Label: "Read-only", Checked: readOnly, Action: func() { u.setReadOnly(!readOnly) }},
		fyne.NewMenuItem("Connect an agent…", func() { u.openTab("Agents") }),
		fyne.NewMenuItemSeparator(),
		copying("Copy claude command", "the claude command", u.claudeCommand),
		copying("Copy URL", "the URL", u.url),
		copying("Copy token", "the token", u.controller.Token),
		fyne.NewMenuItemSeparator(),
		&fyne.MenuItem{Label: "Start at login", Checked: state.Autostart, Action: func() { u.setAutostart(!state.Autostart) }},
		fyne.NewMenuItem("Preferences…", u.openWindow),
		&fyne.MenuItem{Label: "Quit", IsQuit: true, Action: u.requestQuit},
	)
}

// trustItem trusts at once only a folder whose whole path it shows. For a longer one it opens the window.
func (u *ui) trustItem(root string) (label string, action func()) {
	for _, path := range []string{root, prefs.Abbreviate(root)} {
		label = "Trust " + path
		if label == cut(label, longestLabel) {
			return label, func() { u.trust(root) }
		}
	}
	letters := []rune(root)
	return "Trust …" + string(letters[max(len(letters)-longestLabel+len("Trust …"), 0):]), func() { u.openTab("Projects") }
}

func cut(text string, longest int) string {
	if letters := []rune(text); len(letters) > longest {
		return string(letters[:longest-1]) + "…"
	}
	return text
}

// literal makes a label show exactly its text, on one line.
func literal(text string) string {
	text = strings.NewReplacer("\n", " ", "\r", " ", "\t", " ").Replace(strings.ToValidUTF8(text, "\uFFFD"))
	return strings.ReplaceAll(text, mnemonic, mnemonic+mnemonic)
}
