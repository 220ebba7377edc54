//go:build !nogui

package ui

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/internal/fault"
	"sextant/prefs"
	"sextant/server/token"
)

// A new token or port cuts off the agents that hold the old one, so both name them first.

// proposePort runs off the UI thread.
func (u *ui) proposePort(text string) error {
	port, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || port < prefs.MinPort || port > prefs.MaxPort {
		return fault.New(fault.InvalidArgument, "the port is a whole number from %d to %d", prefs.MinPort, prefs.MaxPort)
	}
	if err := u.controller.CheckPort(port); err != nil || port == u.controller.State().Settings.Port {
		return err
	}
	agents := u.controller.CheckAgents(u.ctx)
	u.do(func() {
		change := disruption{
			question: fmt.Sprintf("Move to port %d?", port), what: "port", confirm: "Change port", failed: "Could not change the port",
			act: func(context.Context) error { return u.controller.SetPort(port) },
		}
		if managed, pasted := overHTTP(agents); managed == "" && pasted == "" {
			u.work(change.act, u.reporter(change.failed))
		} else {
			u.confirmDisruption(change, agents)
		}
	})
	return nil
}

func (u *ui) useFreePort() {
	after := u.state.Settings.Port
	u.change("Could not find a free port", func() error { return u.proposePort(strconv.Itoa(app.FreePort(after))) })
}

func (u *ui) confirmRegenerate(place token.Place) {
	var agents []app.Agent
	u.work(func(ctx context.Context) error {
		agents = u.controller.CheckAgents(ctx)
		return nil
	}, func(error) {
		questions := map[token.Place]string{
			token.Nowhere:   "Regenerate the token?",
			token.InFile:    "Make a new token, and keep it in a private file?",
			token.InKeyring: "Make a new token, and keep it in the keyring?",
		}
		u.confirmDisruption(disruption{
			question: questions[place], what: "token", confirm: "Regenerate", failed: "Could not regenerate the token",
			act: func(ctx context.Context) error { return u.controller.Regenerate(ctx, place) },
		}, agents)
	})
}

type disruption struct {
	question, confirm, failed string
	// what is "token" or "port".
	what string
	act  func(context.Context) error
}

// overHTTP names the agents that hold the address and the token: those that Sextant gave them to, and the others.
func overHTTP(agents []app.Agent) (managed, pasted string) {
	titles := map[bool][]string{}
	for _, agent := range agents {
		if agent.HTTP && agent.Doubt == "" {
			titles[agent.Pasted] = append(titles[agent.Pasted], agent.Title)
		}
	}
	return strings.Join(titles[false], ", "), strings.Join(titles[true], ", ")
}

func (u *ui) confirmDisruption(d disruption, agents []app.Agent) {
	managed, pasted := overHTTP(agents)
	body := container.NewVBox(says("The old " + d.what + " stops working at once."))
	update := newCheck("Update "+cut(pasted, 40), nil)
	update.Checked = pasted != ""
	if managed != "" {
		body.Add(says("Sextant gives the new one to " + managed + ". Restart them afterwards."))
	}
	if pasted != "" {
		body.Add(says("The old one was pasted into the configuration of " + pasted + ", which will stop working unless it is updated."))
		body.Add(update)
	}
	if managed == "" && pasted == "" {
		body.Add(says("None of the agents that Sextant knows has a copy. Any other program that you gave it to needs the new one."))
	}
	u.openWindow()
	ask(u.window, d.question, body, cancel, answer{d.confirm, widget.DangerImportance, func() {
		repair := update.Checked
		u.work(func(ctx context.Context) error {
			if err := d.act(ctx); err != nil || !repair {
				return err
			}
			return u.controller.RepairAgents(ctx)
		}, u.reporter(d.failed))
	}})
}
