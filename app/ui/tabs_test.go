//go:build !nogui && linux

package ui

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"sextant/server"
)

// call is an agent's.
func (u *user) call(tool, arguments string) string {
	endpoint := must(u.home.Endpoint().Read())
	return must(server.CallRemote(u.t.Context(), endpoint.URL, endpoint.Token, tool, json.RawMessage(arguments), nil)).Text
}

func TestAnAgentIsConnectedFollowsThePortAndIsDisconnected(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	u := launch(t, enabledOn(freePort(t)))
	file := filepath.Join(os.Getenv("HOME"), ".gemini", "settings.json")
	must(0, os.Mkdir(filepath.Dir(file), 0o700))
	write(t, file, "{broken")
	u.press("Connect an agent…")
	u.sees("Found, not connected", "was not changed")
	write(t, file, "{}")
	test.Tap(u.box("Connect over HTTP, which puts the token in the agent's configuration"))
	u.press("Connect")
	u.sees("Connected over HTTP · ~/.gemini/settings.json", "Now trust the folder")
	u.press("Copy configuration")
	u.until("the clipboard", func() bool { return strings.Contains(u.fyne.Clipboard().Content(), `"httpUrl"`) })

	port := freePort(t)
	write(t, string(u.home.Settings()), enabledOn(port))
	u.until("the new port in the file", func() bool { return strings.Contains(string(must(os.ReadFile(file))), ":"+port+"/mcp") })
	u.press("Disconnect")
	u.sees("Found, not connected")
	if string(must(os.ReadFile(file))) != "{}" {
		t.Errorf("the file is left as %s", must(os.ReadFile(file)))
	}

	// A plugin must find the program again, and a test's is temporary.
	u.press("Install plugin")
	u.sees("is a temporary one")
}

func TestToolsAreSwitchedAtOnce(t *testing.T) {
	u := launch(t, strings.Replace(enabledOn(freePort(t)), "{", `{"toolsets": ["all"], `, 1))
	u.sees("Listening on")
	u.openTab("Tools")
	u.sees("Some agents accept at most", "read-only", "writes", "runs code")
	test.Tap(u.box("files"))
	u.until("the toolset to go", func() bool { return !u.box("files").Checked && !slices.Contains(u.state.Settings.Toolsets, "all") })
	if saved := u.saved().Toolsets; slices.Contains(saved, "files") || !slices.Contains(saved, "editor") ||
		!strings.Contains(u.call("find_file", "{}"), "is switched on") {
		t.Errorf("the toolsets are %q", saved)
	}

	u.press("11 of 11")
	test.Tap(u.box("list_projects"))
	u.until("the tool to go", func() bool { return u.box("code").Partial })
	if saved := u.saved().Tools; len(saved) != 1 || !strings.Contains(u.call("list_projects", "{}"), "is switched on") {
		t.Errorf("the tools are %v", saved)
	}
	test.Tap(u.box("list_projects"))
	u.until("the switch to go", func() bool { return len(u.state.Settings.Tools) == 0 })

	choose := func(value string) {
		find(u, value, func(group *widget.RadioGroup) bool { return slices.Contains(group.Options, value) }).SetSelected(value)
	}
	choose("toon")
	choose("eclipse")
	u.sees("Tools that are on: 9.")
	if u.call("eclipse_get_editor_context", "{}") != "hasActiveEditor: false" {
		t.Errorf("the answer is %q", u.call("eclipse_get_editor_context", "{}"))
	}
}

func TestActivityListsFiltersAndClears(t *testing.T) {
	u := launch(t, enabledOn(freePort(t)))
	u.sees("Listening on")
	u.openTab("Activity")
	u.sees("Calls appear here")
	list := find(u, "the list", func(*widget.List) bool { return true })
	rows := func(want int) { u.until(want, func() bool { return list.Length() == want }) }
	u.call("list_projects", "{}")
	u.call("get_outline", `{"wrong": "é"}`)
	rows(2)
	list.Select(0)
	u.call("get_editor_context", "{}")
	rows(3)
	u.sees(`get_outline {"wrong":"é"}`, "unknown argument")
	if calls := u.controller.Activity("CALL invalid_"); len(calls) != 1 || calls[0].Client != "sextant call" ||
		calls[0].Status != "invalid_argument" {
		t.Errorf("the failed calls are %+v", calls)
	}

	u.entry("Filter").SetText("get_")
	rows(2)
	u.entry("Filter").SetText("")
	find(u, "the size", func(e *widget.Entry) bool { return e.Text == "100" }).SetText("1")
	u.press("Apply")
	rows(1)
	u.press("Clear")
	rows(0)
}
