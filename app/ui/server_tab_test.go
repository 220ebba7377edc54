//go:build !nogui && linux

package ui

import (
	"strings"
	"testing"
)

func TestABusyPortAtStartHasARemedy(t *testing.T) {
	_, busy := occupyPort(t)
	u := launch(t, enabledOn(busy))
	u.sees("Port " + busy + " is already in use")
	u.press("Use a free port")
	u.sees("Listening on")
}

func TestABusyPortIsRefusedAndTheServerStays(t *testing.T) {
	_, busy := occupyPort(t)
	first, free := freePort(t), freePort(t)
	u := launch(t, enabledOn(first))
	u.sees("Listening on")
	u.submit(u.entry(""), "80")
	u.sees("from 1024 to 65535")
	u.submit(u.entry(""), busy)
	u.sees("Port "+busy+" is already in use by ui.test", "Listening on 127.0.0.1:"+first)
	if !strings.Contains(u.call("list_projects", "{}"), "projects") {
		t.Error("the server does not answer")
	}
	u.submit(u.entry(""), free)
	u.sees("Listening on 127.0.0.1:"+free, "http://127.0.0.1:"+free+"/mcp")
}

func TestTokenIsMaskedCopiedAndRegenerated(t *testing.T) {
	u := launch(t, enabledOn(freePort(t)))
	u.sees("Listening on", "no keyring")
	old := must(u.home.Endpoint().Read()).Token
	if strings.Contains(u.text(), old) {
		t.Error("the token is not masked")
	}
	u.press("Show")
	u.sees(old)
	u.inTray("Copy claude command").Action()
	u.until("the clipboard", func() bool { return strings.Contains(u.fyne.Clipboard().Content(), "Bearer "+old) })

	u.press("Regenerate token…")
	u.press("Cancel")
	if u.controller.State().Token.Value != old {
		t.Error("Cancel changed the token")
	}
	u.press("Regenerate token…")
	u.press("Regenerate")
	u.until("a new token", func() bool { return u.state.Token.Value != old })
	u.sees(u.state.Token.Value, "This is the new token")
}
