//go:build !nogui

package ui

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/internal/fault"
	"sextant/server/token"
)

func serverNeedsUser(state app.State) bool {
	return state.Server.Problem != nil || state.Server.PortProblem != nil
}

func isFirstRun(state app.State) bool {
	return state.Server.Phase == app.Off && !state.Settings.NoticeAccepted
}

func (u *ui) serverView() view {
	welcome := u.welcome()
	status, showStatus := u.statusSection()
	now, showNow := u.nowSection()
	connection, showConnection := u.connectionSection()
	readOnly := newCheck("Read-only", u.setReadOnly)
	autostart := newCheck("Start at login", u.setAutostart)
	rest := container.NewVBox(
		ruled(status), ruled(now),
		ruled(
			readOnly.explained("Agents can look, but cannot edit files or run anything through Sextant."),
			autostart.explained("Otherwise your agents lose their tools at each restart, until you start Sextant."),
		),
		connection,
	)
	return view{page(welcome, rest), func(state app.State) {
		setVisible(welcome, isFirstRun(state))
		setVisible(rest, !isFirstRun(state))
		readOnly.show(state.Settings.ReadOnly)
		autostart.show(state.Autostart)
		showStatus(state)
		showNow(state)
		showConnection(state)
	}}
}

func (u *ui) welcome() fyne.CanvasObject {
	name := title("Welcome to Sextant")
	about := paragraph("It gives your coding agents what an IDE knows: references, compiler errors, checked refactorings, tests "+
		"and a debugger. Here you see what they do with that, and can undo or stop it.", widget.LowImportance)
	name.Alignment = fyne.TextAlignCenter
	about.Alignment = fyne.TextAlignCenter
	icon := container.NewGridWrap(fyne.NewSquareSize(80), widget.NewIcon(appIcon))
	start := newButton("Get started", func() { u.setEnabled(true) }).as(widget.HighImportance)
	return container.New(layout.NewCustomPaddedLayout(48, 0, 40, 40),
		container.NewVBox(container.NewCenter(icon), name, about, container.NewCenter(start)))
}

var phaseImportance = map[app.Phase]widget.Importance{
	app.Off: widget.LowImportance, app.Starting: widget.HighImportance, app.Listening: widget.SuccessImportance,
	app.Waiting: widget.WarningImportance, app.Failed: widget.DangerImportance,
}

func (u *ui) statusSection() (fyne.CanvasObject, func(app.State)) {
	sign, status, advice := newDot(), title(""), paragraph("", widget.LowImportance)
	power := newButton("", nil)
	remedies := newRows(func(a answer) string { return a.label }, func(answer) (fyne.CanvasObject, func(answer)) {
		b := newButton("", nil)
		return b, func(a answer) { b.set(a.label, a.importance, a.action) }
	})
	remedies.box = container.NewHBox()
	actions := container.New(layout.NewCustomPaddedLayout(0, 8, dotWidth, 0), buttonRow(remedies.box))
	return container.NewVBox(withRowButtons(sign.beside(lines(status, advice)), power), actions), func(state app.State) {
		summary, hint := describeServer(state)
		sign.set(phaseImportance[state.Server.Phase])
		setText(status, summary)
		setText(advice, hint)
		if state.Server.Enabled {
			power.set("Turn off", widget.MediumImportance, func() { u.setEnabled(false) })
		} else {
			power.set("Enable server", widget.HighImportance, func() { u.setEnabled(true) })
		}
		remedies.show(u.serverRemedies(state))
		setVisible(actions, remedies.box.Visible())
	}
}

func describeServer(state app.State) (summary, hint string) {
	switch server := state.Server; {
	case server.Phase == app.Failed && state.SettingsProblem != nil:
		return "Down until the settings are corrected", "Your agents cannot reach Sextant."
	case server.Problem != nil:
		return app.Sentence(server.Problem.Message), "Your agents cannot reach Sextant."
	case server.PortProblem != nil:
		return server.Summary(), "It has not moved to the port in the settings, because " + server.PortProblem.Message + "."
	case server.Phase == app.Off:
		return "Off", "No agent can use Sextant, and no engine runs."
	}
	return state.Server.Summary(), "Only programs on this computer that have your token can connect."
}

// serverRemedies are the buttons for what keeps the server down, the likeliest first.
func (u *ui) serverRemedies(state app.State) []answer {
	problem := cmp.Or(state.Server.Problem, state.Server.PortProblem)
	tryAgain := answer{label: "Try again", action: u.retry}
	switch {
	case problem == nil || state.SettingsProblem != nil:
		return nil
	case state.Server.Phase == app.Waiting:
		first := answer{"Unlock", widget.HighImportance, u.unlock}
		if strings.Contains(problem.Message, "is not running") {
			first.label = "Try again"
		}
		return []answer{first, {label: "Keep the token in a file…", action: func() { u.confirmRegenerate(token.InFile) }}}
	case problem.Code == fault.Busy || problem.Code == fault.Unsupported:
		return []answer{{"Use a free port", widget.HighImportance, u.useFreePort}, tryAgain}
	case problem.Code == fault.NotFound:
		return []answer{tryAgain, {label: "Make a new token…", action: func() { u.confirmRegenerate(token.Nowhere) }}}
	}
	return []answer{tryAgain, {label: "Open logs", action: func() { u.open(state.Files.Logs) }}}
}

// nowSection says what agents are doing, and leads to the tabs with more.
func (u *ui) nowSection() (fyne.CanvasObject, func(app.State)) {
	line := func(label, tab string) (fyne.CanvasObject, *widget.Label) {
		text := says("")
		open := iconButton("", theme.NavigateNextIcon(), func() { u.openTab(tab) }).as(widget.LowImportance)
		return labelled(label, withButtons(text, open)), text
	}
	agentsLine, agents := line("Agents", "Agents")
	runsLine, runs := line("Busy with", "Runs")
	changeLine, change := line("Last change", "Changes")
	return container.NewVBox(agentsLine, runsLine, changeLine), func(state app.State) {
		var standings, busy []string
		for _, agent := range state.Agents {
			if agent.Connected {
				standings = append(standings, agent.Title+" · "+agent.Standing())
			}
		}
		for _, work := range busyWith(state) {
			busy = append(busy, work.what)
		}
		last := ""
		if state.LastChange != nil {
			last = state.LastChange.Summary + " · " + state.LastChange.Facts()
		}
		sayOrElse(agents, strings.Join(standings, "\n"), "None is connected yet", agentsNeedUser(state))
		sayOrElse(runs, strings.Join(busy, "\n"), "Nothing", false)
		sayOrElse(change, last, "None", false)
	}
}

func sayOrElse(label *widget.Label, text, otherwise string, warns bool) {
	importance := widget.MediumImportance
	if warns {
		importance = widget.WarningImportance
	} else if text == "" {
		importance = widget.LowImportance
	}
	setImportance(label, importance)
	setText(label, cmp.Or(text, otherwise))
}

func (u *ui) connectionSection() (fyne.CanvasObject, func(app.State)) {
	port := u.newField(u.proposePort)
	free := newButton("Use a free port", u.useFreePort)
	url, secret, place := oneLine("", widget.MediumImportance), says(""), paragraph("", widget.LowImportance)
	secret.Wrapping = fyne.TextWrapBreak
	revealed := false
	reveal := newButton("Show", nil)
	toggle := func() {
		revealed = !revealed
		if revealed {
			u.work(func(ctx context.Context) error {
				_, err := u.controller.Token(ctx)
				return err
			}, u.reporter("Could not read the token"))
		}
		u.redraw()
	}
	toKeyring := newButton("Move to the keyring…", func() { u.confirmRegenerate(token.InKeyring) })
	freeRow := indented(labelWidth, buttonRow(free))
	content := container.NewVBox(
		section("Connection", "You need these only to set up an agent by hand."),
		port.asNumber("Port", ""), freeRow,
		labelled("URL", withButtons(url, u.copyButton("Copy", u.url))),
		labelled("Token", container.NewVBox(
			withButtons(lines(secret, place), reveal, u.copyButton("Copy", u.controller.Token)),
			buttonRow(newButton("Regenerate token…", func() { u.confirmRegenerate(token.Nowhere) }), toKeyring),
		)),
	)
	first := ""
	return content, func(state app.State) {
		port.show(strconv.Itoa(state.Settings.Port))
		setVisible(freeRow, strings.Contains(port.note.Text, "in use"))
		setText(url, state.Server.URL)
		if revealed && state.Token.Value != "" {
			setText(secret, state.Token.Value)
			reveal.set("Hide", widget.MediumImportance, toggle)
		} else {
			setText(secret, strings.Repeat("•", 16))
			reveal.set("Show", widget.MediumImportance, toggle)
		}
		setVisible(secret, state.Token.Place != token.Nowhere)
		setVisible(toKeyring, state.Token.Place == token.InFile)
		first = cmp.Or(first, state.Token.Value)
		where := forWindow(state.TokenPlace())
		if state.Token.Value != first {
			where = fmt.Sprintf("This is the new token. %s", where)
		}
		setText(place, where)
	}
}
