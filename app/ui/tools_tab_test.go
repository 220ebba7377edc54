//go:build !nogui && linux

package ui

import (
	"slices"
	"strings"
	"testing"
)

func TestToolsAreSwitchedAtOnce(t *testing.T) {
	u := launch(t, strings.Replace(enabledOn(freePort(t)), "{", `{"toolsets": ["all"], `, 1))
	u.sees("Listening on")
	u.openTab("Tools")
	u.sees("Some agents accept at most", "read-only", "writes", "runs code")
	u.toggle("Files and git")
	u.until("the toolset to go", func() bool { return !slices.Contains(u.state.Settings.Toolsets, "all") })
	if saved := u.saved().Toolsets; slices.Contains(saved, "files") || !slices.Contains(saved, "editor") ||
		!strings.Contains(u.call("find_file", "{}"), "files") {
		t.Errorf("the toolsets are %q", saved)
	}

	u.press("12 of 12")
	u.toggle("list_projects")
	u.until("the tool to go", func() bool { return u.box("Navigate").Partial })
	if saved := u.saved().Tools; len(saved) != 1 || strings.Contains(u.call("list_projects", "{}"), `"projects"`) {
		t.Errorf("the tools are %v", saved)
	}
	u.toggle("list_projects")
	u.until("the switch to go", func() bool { return len(u.state.Settings.Tools) == 0 })

	u.pick("TOON")
	u.toggle("Offer the Eclipse")
	u.sees("9 tools on.")
	if u.call("eclipse_get_editor_context", "{}") != "hasActiveEditor: false" {
		t.Errorf("the answer is %q", u.call("eclipse_get_editor_context", "{}"))
	}
}
