//go:build !nogui

package ui

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/prefs"
)

func (u *ui) agentsTab() tab {
	overHTTP := widget.NewCheck("Connect over HTTP, which puts the token in the agent's configuration", nil)
	agents := newRows(func(a app.Agent) string { return a.Name }, func(first app.Agent) (fyne.CanvasObject, func(app.Agent)) {
		return u.agentRow(first, func() app.Joining {
			return app.Joining{Client: first.Name, HTTP: overHTTP.Checked && first.TakesHTTP}
		})
	})
	next := paragraph("", widget.LowImportance)
	problem := message(widget.DangerImportance)
	showAll := false
	more := &widget.Button{Text: "Show agents that were not found", Importance: widget.LowImportance, OnTapped: func() {
		showAll = true
		u.show(u.state)
	}}
	editors, showEditors := u.editorsSection()
	content := page(
		lines(heading("Coding agents"), next, problem),
		agents.box,
		container.NewBorder(nil, nil, nil, more, overHTTP),
		widget.NewSeparator(),
		editors,
	)
	needsUser := func(state app.State) bool { return state.AgentsProblem != nil }
	return tab{content: content, needsUser: needsUser, show: func(state app.State) {
		found := slices.DeleteFunc(slices.Clone(state.Agents), func(a app.Agent) bool { return !a.Found })
		if showAll || len(found) == 0 {
			found = append(found, slices.DeleteFunc(slices.Clone(state.Agents), func(a app.Agent) bool { return a.Found })...)
		}
		agents.show(found)
		setVisible(more, len(found) < len(state.Agents))
		setText(next, nextStep(state))
		setText(problem, explain(state.AgentsProblem))
		showEditors(state)
	}}
}

func nextStep(state app.State) string {
	switch {
	case state.Agents == nil:
		return "Looking for agents…"
	case state.Server.Phase == app.Off:
		return "The server is off, so no agent can use it. Enable it in the Server tab."
	case connectedAgents(state) == "":
		return "Choose Connect beside your agent. That adds one entry to its configuration, and changes nothing else."
	case len(state.Projects) == 0 && len(state.Settings.TrustedFolders) == 0:
		return "Now trust the folder that holds your code, in the Projects tab."
	}
	return "Start your agent in a project, and ask it who calls one of your functions. The Activity tab shows its calls."
}

func (u *ui) agentRow(first app.Agent, joining func() app.Joining) (fyne.CanvasObject, func(app.Agent)) {
	status := &widget.Label{Truncation: fyne.TextTruncateEllipsis}
	problem := message(widget.DangerImportance)
	caveat := message(widget.LowImportance)
	action := func(label string, act func(context.Context, app.Joining) (string, error)) *widget.Button {
		button := widget.NewButton(label, nil)
		button.OnTapped = func() {
			button.Disable()
			chosen := joining()
			u.work(func(ctx context.Context) error {
				_, err := act(ctx, chosen)
				return err
			}, func(err error) {
				button.Enable()
				u.report(err)
			})
		}
		return button
	}
	connect := action("Connect", u.controller.ConnectAgent)
	disconnect := action("Disconnect", u.controller.DisconnectAgent)
	copying := u.copyButton("Copy configuration", nil)
	copying.OnTapped = func() {
		chosen := joining()
		u.copyVia(copying, func(ctx context.Context) (string, error) { return u.controller.AgentConfiguration(ctx, chosen) })
	}
	row := withButtons(container.NewBorder(nil, nil, column(160, heading(first.Title)), nil, status), connect, disconnect, copying)
	return container.NewVBox(row, problem, caveat, widget.NewSeparator()), func(agent app.Agent) {
		words, importance := "Not found", widget.LowImportance
		connect.Importance = widget.MediumImportance
		switch {
		case agent.HTTP:
			words = "Connected over HTTP · " + prefs.Abbreviate(agent.File)
			importance = widget.SuccessImportance
		case agent.Connected:
			words = "Connected · " + prefs.Abbreviate(agent.File)
			importance = widget.SuccessImportance
		case agent.Found:
			words = "Found, not connected"
			connect.Importance = widget.HighImportance
		}
		setText(status, words)
		setImportance(status, importance)
		setText(problem, explain(agent.Problem))
		setText(caveat, agent.Caveat)
		setVisible(connect, !agent.Connected)
		setVisible(disconnect, agent.Connected)
	}
}
