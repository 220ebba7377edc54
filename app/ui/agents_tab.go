//go:build !nogui

package ui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/prefs"
)

func agentsNeedUser(state app.State) bool {
	return state.AgentsProblem != nil || slices.ContainsFunc(state.Agents, func(a app.Agent) bool { return a.OutOfDate != "" })
}

func isPresent(agent app.Agent) bool {
	return agent.Found || agent.Connected || !agent.LastSeen.IsZero()
}

func (u *ui) agentsView() view {
	agents := newRows(func(a app.Agent) string { return a.Name }, u.agentRow)
	next := paragraph("", widget.LowImportance)
	problem := paragraph("", widget.DangerImportance)
	// unfolded is nil until the agents are known.
	var unfolded *bool
	more := iconButton("", theme.MenuDropDownIcon(), nil)
	more.IconPlacement = widget.ButtonIconTrailingText
	toggle := func() {
		*unfolded = !*unfolded
		u.redraw()
	}
	editors, showEditors := u.editorsSection()
	content := page(lines(title("Coding agents"), next, problem), agents.box, buttonRow(more), editors)
	return view{content, func(state app.State) {
		if unfolded == nil && state.Agents != nil {
			unfolded = new(!slices.ContainsFunc(state.Agents, isPresent))
		}
		shown := slices.Clone(state.Agents)
		label, icon := "Hide the agents that were not found", theme.MenuDropUpIcon()
		if unfolded == nil || !*unfolded {
			shown = slices.DeleteFunc(shown, func(a app.Agent) bool { return !isPresent(a) })
			label, icon = "Show the agents that were not found", theme.MenuDropDownIcon()
		}
		agents.show(shown)
		more.Icon = icon
		more.set(label, widget.MediumImportance, toggle)
		setVisible(more, slices.ContainsFunc(state.Agents, func(a app.Agent) bool { return !isPresent(a) }))
		setText(next, nextStep(state))
		setText(problem, explainFault(state.AgentsProblem))
		showEditors(state)
	}}
}

func nextStep(state app.State) string {
	has := func(test func(app.Agent) bool) bool { return slices.ContainsFunc(state.Agents, test) }
	switch {
	case state.Agents == nil:
		return "Looking for agents…"
	case state.Server.Phase != app.Listening:
		return "The server is not listening, so no agent can use it. The Server tab says why."
	case !has(func(a app.Agent) bool { return a.Connected || !a.LastSeen.IsZero() }):
		return "Choose Connect beside your agent. That adds one entry to its configuration, and changes nothing else."
	case !has(func(a app.Agent) bool { return !a.LastSeen.IsZero() }):
		return "Start your agent in a project, or restart it, and ask it who calls one of your functions. " +
			"A tick shows here when its first call arrives."
	}
	return "The Activity tab shows their calls, and Changes their edits."
}

func agentImportance(agent app.Agent, phase app.Phase) widget.Importance {
	switch {
	case agent.OutOfDate != "" || agent.Problem != nil:
		return widget.DangerImportance
	case agent.Doubt != "":
		return widget.WarningImportance
	case agent.Connected && !agent.LastSeen.IsZero() && phase == app.Listening:
		return widget.SuccessImportance
	case agent.Connected:
		return widget.MediumImportance
	}
	return widget.LowImportance
}

func (u *ui) agentRow(agent app.Agent) (fyne.CanvasObject, func(app.Agent)) {
	sign, standing := newDot(), paragraph("", widget.LowImportance)
	problem := paragraph("", widget.DangerImportance)
	action := newButton("Connect", nil)
	busy := false
	run := func(verb string, act func(context.Context, app.Joining) (string, error), overHTTP bool) func() {
		joining := app.Joining{Client: agent.Name, HTTP: overHTTP}
		return func() {
			u.workOnce(&busy, func(ctx context.Context) error {
				_, err := act(ctx, joining)
				u.controller.CheckAgents(ctx)
				return err
			}, u.reporter("Could not "+verb+" "+agent.Title))
		}
	}
	disconnect := run("disconnect", u.controller.DisconnectAgent, false)
	more := menuButton(func() []*fyne.MenuItem {
		items := u.agentMenu(agent)
		if agent.TakesHTTP {
			items = append(items, fyne.NewMenuItem("Connect over HTTP, with the token in its file", run("connect", u.controller.ConnectAgent, true)))
		}
		if agent.Connected {
			items = append(items, fyne.NewMenuItem("Disconnect", disconnect))
		}
		return items
	})
	guidance, showGuidance := u.guidanceBoxes(agent)
	text := sign.beside(lines(heading(agent.Title), standing, problem))
	return ruled(withRowButtons(text, column(actionWidth, action), more), guidance), func(current app.Agent) {
		agent = current
		sign.set(agentImportance(agent, u.state.Server.Phase))
		words := agent.Standing()
		if agent.HTTP {
			words += " · HTTP"
		}
		if agent.Connected {
			words += " · " + prefs.Abbreviate(agent.File)
		}
		setText(standing, strings.TrimSpace(words+"\n"+cmp.Or(agent.Doubt, agent.Caveat)))
		setImportance(standing, widget.LowImportance)
		setText(problem, explainFault(agent.Problem))
		switch {
		case busy:
			action.set("Working…", widget.LowImportance, nil)
		case agent.Problem != nil:
			action.set("Open file", widget.MediumImportance, func() { u.open(agent.File) })
		case agent.OutOfDate != "":
			setImportance(standing, widget.DangerImportance)
			action.set("Repair", widget.HighImportance, run("repair", u.controller.RepairAgent, false))
		case agent.Connected:
			action.set("Disconnect", widget.MediumImportance, disconnect)
		case agent.Found:
			action.set("Connect", widget.HighImportance, run("connect", u.controller.ConnectAgent, false))
		default:
			action.set("Connect", widget.MediumImportance, run("connect", u.controller.ConnectAgent, false))
		}
		showGuidance(agent)
	}
}

func (u *ui) agentMenu(agent app.Agent) []*fyne.MenuItem {
	copying := func(label string, overHTTP bool) *fyne.MenuItem {
		return fyne.NewMenuItem(label, func() {
			u.copy(func(ctx context.Context) (string, error) {
				return u.controller.AgentConfiguration(ctx, app.Joining{Client: agent.Name, HTTP: overHTTP})
			}, func(bool) {})
		})
	}
	items := []*fyne.MenuItem{copying("Copy configuration", false)}
	if agent.TakesHTTP {
		items = append(items, copying("Copy configuration for HTTP", true))
	}
	return items
}

// guidanceBoxes offers what makes a connected agent use Sextant well.
func (u *ui) guidanceBoxes(agent app.Agent) (fyne.CanvasObject, func(app.Agent)) {
	pending := 0
	guide := func(guidance app.Guidance) {
		pending++
		guidance.Client = agent.Name
		u.changeThen(func() error {
			defer u.controller.CheckAgents(u.ctx)
			return u.controller.Guide(u.ctx, guidance)
		}, func(err error) {
			pending--
			u.reporter("Could not change the files of " + agent.Title)(err)
		})
	}
	usage := newCheck("Tell it when to use Sextant", func(on bool) { guide(app.Guidance{UsageText: &on}) })
	hook := newCheck("Show it the errors that each of its edits causes", func(on bool) { guide(app.Guidance{Hook: &on}) })
	boxes := container.NewVBox()
	if agent.UsageFile != "" {
		boxes.Add(usage.explained("Adds three lines to " + prefs.Abbreviate(agent.UsageFile)))
	}
	if agent.HookFile != "" {
		boxes.Add(hook.explained("Adds a hook to " + prefs.Abbreviate(agent.HookFile)))
	}
	content := indented(dotWidth, boxes)
	return content, func(agent app.Agent) {
		setVisible(content, agent.Connected && len(boxes.Objects) > 0)
		if pending == 0 {
			usage.show(agent.HasUsageText)
			hook.show(agent.HasHook)
		}
	}
}
