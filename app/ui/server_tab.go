//go:build !nogui

package ui

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/internal/fault"
	"sextant/prefs"
	"sextant/server/token"
)

func (u *ui) serverTab(w *window) tab {
	enable := widget.NewCheck("Enable server", u.setEnabled)
	status := paragraph("", widget.MediumImportance)
	status.TextStyle.Bold = true
	advice := message(widget.MediumImportance)
	retry := widget.NewButtonWithIcon("Try again", theme.ViewRefreshIcon(), u.retry)
	port := newSettingEntry(u.setPort)
	url, endpoint := value(), value()
	secret, showSecret := u.tokenRow(w)
	autostart := widget.NewCheck("Start at login", u.setAutostart)
	start := &widget.Button{Text: "Get started", Importance: widget.HighImportance, OnTapped: func() { u.setEnabled(true) }}
	connect := widget.NewButtonWithIcon("Connect an agent…", theme.AccountIcon(), func() { w.openTab("Agents") })
	connected := paragraph("", widget.LowImportance)
	endpointPath := func(context.Context) (string, error) { return u.controller.State().Files.Endpoint, nil }

	content := page(
		enable,
		withButtons(lines(status, advice), retry, start),
		widget.NewSeparator(),
		withButtons(connected, connect, u.copyButton("Copy claude command", u.claudeCommand)),
		widget.NewSeparator(),
		container.New(layout.NewFormLayout(),
			heading("Port"), container.NewHBox(column(96, port.Entry), port.apply),
			heading("URL"), withButtons(url, u.copyButton("Copy", u.url)),
			heading("Token"), secret,
			heading("Discovery file"), withButtons(endpoint, u.copyButton("Copy", endpointPath)),
		),
		widget.NewSeparator(),
		// On a desktop with no tray, this is the only way to quit.
		withButtons(autostart, widget.NewButton("Quit Sextant", u.quit)),
	)
	isDown := func(state app.State) bool { return state.Server.Problem != nil }
	return tab{content: content, needsUser: isDown, show: func(state app.State) {
		setChecked(enable, state.Server.Enabled)
		setChecked(autostart, state.Autostart)
		summary, hint := describeServer(state)
		setText(status, summary)
		setText(advice, hint)
		setImportance(status, phaseImportance[state.Server.Phase])
		setVisible(retry, state.Server.Phase == app.Failed && state.SettingsProblem == nil)
		setVisible(start, state.Server.Phase == app.Off && !state.Settings.NoticeAccepted)
		names := connectedAgents(state)
		setText(connected, cmp.Or(names, "No agent is connected yet."))
		connect.Importance = widget.MediumImportance
		if names == "" && state.Server.Phase == app.Listening {
			connect.Importance = widget.HighImportance
		}
		port.show(strconv.Itoa(state.Settings.Port))
		setText(url, state.Server.URL)
		setText(endpoint, prefs.Abbreviate(state.Files.Endpoint))
		showSecret(state)
	}}
}

func connectedAgents(state app.State) string {
	var titles []string
	for _, agent := range state.Agents {
		if agent.Connected {
			titles = append(titles, agent.Title)
		}
	}
	if titles == nil {
		return ""
	}
	return "Connected: " + strings.Join(titles, ", ")
}

var phaseImportance = map[app.Phase]widget.Importance{
	app.Listening: widget.SuccessImportance,
	app.Waiting:   widget.WarningImportance,
	app.Failed:    widget.DangerImportance,
}

func describeServer(state app.State) (summary, hint string) {
	switch {
	case state.Server.Phase == app.Failed && state.SettingsProblem != nil:
		return "Down until the settings are corrected", "The error is shown at the bottom of this window."
	case state.Server.Problem != nil:
		return state.Server.Summary(), state.Server.Problem.Hint
	case state.Server.Phase == app.Off && !state.Settings.NoticeAccepted:
		return state.Server.Summary(), "Sextant gives your coding agents what an IDE knows. Turn it on, and then connect an agent."
	}
	return state.Server.Summary(), ""
}

func (u *ui) setPort(text string) {
	port, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || port < prefs.MinPort || port > prefs.MaxPort {
		u.report(fault.New(fault.InvalidArgument, "%q cannot be the port", text).
			WithHint("Enter a whole number from %d to %d.", prefs.MinPort, prefs.MaxPort))
		return
	}
	u.change(func() error { return u.controller.SetPort(port) })
}

func (u *ui) tokenRow(w *window) (fyne.CanvasObject, func(app.State)) {
	secret, place := value(), message(widget.LowImportance)
	reveal := widget.NewButtonWithIcon("Show", theme.VisibilityIcon(), nil)
	show := func(state app.State) {
		if w.tokenRevealed && state.Token.Value != "" {
			setText(secret, state.Token.Value)
			reveal.Text, reveal.Icon = "Hide", theme.VisibilityOffIcon()
		} else {
			setText(secret, strings.Repeat("•", 24))
			reveal.Text, reveal.Icon = "Show", theme.VisibilityIcon()
		}
		setText(place, state.TokenPlace())
	}
	reveal.OnTapped = func() {
		w.tokenRevealed = !w.tokenRevealed
		if w.tokenRevealed {
			u.work(func(ctx context.Context) error {
				_, err := u.controller.Token(ctx)
				return err
			}, func(err error) {
				w.tokenRevealed = w.tokenRevealed && err == nil
				u.report(err)
			})
		}
		u.show(u.state)
	}
	regenerate := widget.NewButton("Regenerate token…", nil)
	regenerate.OnTapped = func() { u.confirmRegenerate(w.Window, regenerate) }
	return container.NewVBox(
		withButtons(secret, reveal, u.copyButton("Copy", u.controller.Token)), withButtons(place, regenerate),
	), show
}

func (u *ui) confirmRegenerate(parent fyne.Window, button *widget.Button) {
	warning := paragraph(
		"The old token stops working at once. Agents that Sextant connected get the new one. Agents that you configured by "+
			"hand will stop working until you update them.",
		widget.MediumImportance,
	)
	question := dialog.NewCustomConfirm("Regenerate the token?", "Regenerate", "Cancel", warning, func(confirmed bool) {
		if !confirmed {
			return
		}
		button.Disable()
		u.work(func(ctx context.Context) error { return u.controller.Regenerate(ctx, token.Nowhere) }, func(err error) {
			button.Enable()
			u.report(err)
		})
	}, parent)
	question.SetConfirmImportance(widget.DangerImportance)
	showWide(question)
}
