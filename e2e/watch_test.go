//go:build linux

package e2e

import (
	"strings"
	"testing"
)

func TestStatusNamesTheMethodOfChangeDetection(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nogui)
	m.env["SEXTANT_WATCH"] = "poll"
	mentions(t, m.fails(1, "serve"), `SEXTANT_WATCH is "poll"`, "scan, watchman or native")

	m.env["SEXTANT_WATCH"] = "scan"
	m.write("notes/a.rb", "")
	m.serve("--project", "notes")
	m.call("list_projects")
	// The command reports the server's method, and not its own.
	delete(m.env, "SEXTANT_WATCH")
	if state := m.status(); state.Watch != "scan" || state.Projects[0].Watch != "scan" {
		t.Errorf("the method is %q, and that of the project %q", state.Watch, state.Projects[0].Watch)
	}
	mentions(t, strings.Join(strings.Fields(m.ok("status")), " "), "Watch scan", "watch: scan")
}
