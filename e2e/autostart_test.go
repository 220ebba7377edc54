//go:build linux

package e2e

import (
	"path/filepath"
	"syscall"
	"testing"
)

func TestABuildWithNoGUIStartsTheServerAtLogin(t *testing.T) {
	m := newMachine(t, nogui)
	mentions(t, m.fails(0, "autostart", "on"), "on (", "service manager")
	entries := must(filepath.Glob(filepath.Join(m.home, ".config/autostart/*.desktop")))
	if len(entries) != 1 {
		t.Fatalf("the login items are %q", entries)
	}
	// A login has none of the shell's variables.
	delete(m.env, "SEXTANT_HOME")
	m.exec("sh", "-c", `gio launch "$0" >/dev/null 2>&1`, entries[0])
	endpoint := m.endpoint()
	t.Cleanup(func() {
		_ = syscall.Kill(endpoint.PID, syscall.SIGTERM)
		eventually(t, "the server to stop", func() bool { return !exists(m.endpointFile()) })
	})
	if !connect(t, endpoint.URL, endpoint.Token).lists("find_references") {
		t.Error("the server has no tools")
	}
	if got := m.ok("autostart", "off", "--home", m.state); got != "off" || exists(entries[0]) {
		t.Errorf("the item is left behind: %s", got)
	}
}
