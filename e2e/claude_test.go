//go:build linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestCopiedCommandConnectsClaudeCode(t *testing.T) {
	claude := os.Getenv("SEXTANT_TEST_CLAUDE")
	if !exists(claude) {
		t.Fatal("SEXTANT_TEST_CLAUDE must name a scratch install of Claude Code; `make test` makes one")
	}
	m := newMachine(t, nogui)
	_, endpoint := m.serve("--port", "0")

	// The user's shell finds that copy and no other, and has a home of its own.
	user := newMachine(t, nogui)
	bin := user.mkdir("bin")
	check(os.Symlink(must(filepath.Abs(claude)), filepath.Join(bin, "claude")))
	check(os.Symlink(must(exec.LookPath("node")), filepath.Join(bin, "node")))
	user.env = map[string]string{"HOME": user.home, "PATH": bin, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
	paste := func() {
		t.Helper()
		if result := user.exec("/bin/sh", "-c", m.ok("connect", "claude", "--http", "--print")); result.status != 0 {
			t.Fatalf("the command failed: %+v", result)
		}
	}
	list := func() string { return user.exec("/bin/sh", "-c", "claude mcp list").stdout }

	paste()
	paste()
	mentions(t, list(), "sextant: "+endpoint.URL, "Connected")

	m.ok("token", "regenerate")
	mentions(t, list(), "Failed")
	paste()
	mentions(t, list(), "Connected")
}
