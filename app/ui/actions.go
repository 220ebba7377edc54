//go:build !nogui

package ui

import (
	"context"
	"errors"
	"strings"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/internal/text"
)

// These are what both the tray and the window offer.

// setEnabled asks for the user's consent the first time.
func (u *ui) setEnabled(on bool) {
	switch {
	case !on:
		u.confirmStopping("Turn off", func() { u.change("Could not save that the server is off", u.controller.Disable) })
	case u.state.Settings.NoticeAccepted || u.state.SettingsProblem != nil:
		u.change("Could not enable the server", u.controller.Enable)
	default:
		u.openNotice()
	}
}

func (u *ui) setReadOnly(on bool) { u.save(func() error { return u.controller.SetReadOnly(on) }) }

func (u *ui) setAutostart(on bool) {
	u.change("Could not change the login item", func() error { return u.controller.SetAutostart(on) })
}

func (u *ui) trust(dir string) {
	u.change("Could not trust the folder", func() error { return u.controller.Trust(u.ctx, dir) })
}

func (u *ui) retry() { u.inBackground(u.controller.Reload) }

func (u *ui) unlock() { u.inBackground(u.controller.Unlock) }

func (u *ui) inBackground(action func()) {
	u.change("", func() error {
		action()
		return nil
	})
}

func (u *ui) repair(agent app.Agent) {
	u.work(func(ctx context.Context) error {
		_, err := u.controller.RepairAgent(ctx, app.Joining{Client: agent.Name})
		return err
	}, u.reporter("Could not repair "+agent.Title))
}

func (u *ui) stopRun(id string) {
	u.work(func(context.Context) error { return u.controller.StopRun(id) }, u.reporter("Could not stop the run"))
}

// undo offers to undo the later changes too where they are in the way. done runs once no attempt is under way.
func (u *ui) undo(id string, done func(undone bool), also ...string) {
	u.work(func(ctx context.Context) error { return u.controller.Undo(ctx, id, also...) }, func(err error) {
		done(err == nil)
		blocked, isBlocked := errors.AsType[*app.BlockedError](err)
		if !isBlocked {
			u.reporter("Could not undo the change")(err)
			return
		}
		later := container.NewVBox(says("These changed the same files afterwards, so they have to be undone first:"))
		for _, change := range blocked.Later[:min(len(blocked.Later), pageSize)] {
			later.Add(lines(heading(change.Summary), oneLine(change.Facts(), widget.LowImportance)))
		}
		if more := len(blocked.Later) - pageSize; more > 0 {
			later.Add(says("And " + text.Count(more, "earlier one") + "."))
		}
		u.openWindow()
		ask(u.window, "Undo the later changes too?", later, cancel, answer{
			label: "Undo " + text.Count(len(blocked.Later)+1, "change"), importance: widget.HighImportance,
			action: func() { u.undo(id, done, blocked.IDs()...) },
		})
	})
}

func (u *ui) requestQuit() { u.confirmStopping("Quit", u.quit) }

// confirmStopping asks first if the action would end a run.
func (u *ui) confirmStopping(verb string, action func()) {
	var running []string
	for _, run := range u.controller.State().ActiveRuns() {
		running = append(running, run.Title()+" · "+run.Project+" · "+run.Outcome)
	}
	if running == nil {
		action()
		return
	}
	u.openWindow()
	ask(u.window, verb+" while something is running?", says("That stops:\n"+strings.Join(running, "\n")),
		cancel, answer{label: "Stop and " + strings.ToLower(verb), importance: widget.DangerImportance, action: action})
}

func (u *ui) claudeCommand(ctx context.Context) (string, error) {
	return u.controller.AgentConfiguration(ctx, app.Joining{Client: "claude", HTTP: true})
}

func (u *ui) url(context.Context) (string, error) { return u.controller.State().Server.URL, nil }
