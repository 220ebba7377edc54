//go:build !nogui && linux

package ui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// withGemini starts a server on a machine whose one agent has these settings.
func withGemini(t *testing.T, settings string) (u *user, file string) {
	t.Setenv("PATH", t.TempDir())
	u = launch(t, enabledOn(freePort(t)))
	u.sees("Listening on")
	file = filepath.Join(os.Getenv("HOME"), ".gemini", "settings.json")
	must(0, os.Mkdir(filepath.Dir(file), 0o700))
	write(t, file, settings)
	u.controller.TrackAgents()
	u.until("the agent", func() bool {
		u.controller.RefreshEngines()
		return strings.Contains(fmt.Sprint(u.state.Agents), ".gemini") && len(u.controller.CheckAgents(t.Context())) > 0
	})
	u.inTray("Connect an agent…").Action()
	return u, file
}

func TestAnAgentIsConnectedFollowsThePortAndIsDisconnected(t *testing.T) {
	u, file := withGemini(t, "{}")
	u.stopsSeeing("Claude Code")
	u.choose("Connect over HTTP")
	u.sees("HTTP · ~/.gemini/settings.json", "A tick shows here")
	u.choose("Copy configuration for HTTP")
	u.until("the clipboard", func() bool { return strings.Contains(u.fyne.Clipboard().Content(), `"httpUrl"`) })

	u.toggle("Tell it when to use Sextant")
	u.until("the usage text", func() bool {
		text, _ := os.ReadFile(filepath.Join(filepath.Dir(file), "GEMINI.md"))
		return strings.Contains(string(text), "find_references")
	})

	port := freePort(t)
	write(t, string(u.home.Settings()), enabledOn(port))
	u.until("the new port in the file", func() bool { return strings.Contains(read(file), ":"+port+"/mcp") })
	u.press("Disconnect")
	u.sees("Found, not connected")
	if read(file) != "{}" {
		t.Errorf("the file is left as %s", read(file))
	}
}

func TestANewPortIsOfferedToAnAgentThatWasSetUpByHand(t *testing.T) {
	u, file := withGemini(t, "{}")
	endpoint := must(u.home.Endpoint().Read())
	pasted := `{"mcpServers": {"ide": {"httpUrl": %q, "headers": {"Authorization": "Bearer %s"}, "timeout": 9}}}`
	write(t, file, fmt.Sprintf(pasted, endpoint.URL, endpoint.Token))
	u.openTab("Server")
	port := freePort(t)
	u.submit(u.entry(""), port)
	u.sees("Move to port "+port, "pasted into the configuration of Gemini CLI")
	u.toggle("Update Gemini CLI")
	u.press("Change port")
	u.sees("Listening on 127.0.0.1:"+port, "has the old port")
	u.inTray("Repair Gemini CLI").Action()
	u.stopsSeeing("has the old port")
	if want := fmt.Sprintf(pasted, "http://127.0.0.1:"+port+"/mcp", endpoint.Token); read(file) != want {
		t.Errorf("the file is %s", read(file))
	}
}

func TestAnAgentsBrokenFileIsNamedAndLeftAlone(t *testing.T) {
	u, file := withGemini(t, "{broken")
	u.sees("was not changed")
	u.offers("Open file")
	if read(file) != "{broken" {
		t.Errorf("the file is %s", read(file))
	}
}
