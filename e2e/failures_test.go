//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// Each failure must name its cause and what to do. The window's side of these is
// tested in app/ui.

func TestBusyPort(t *testing.T) {
	m := newMachine(t, nogui)
	other, port := occupyPort()
	defer func() { _ = other.Close() }()
	m.configure(settings{"port": port})
	mentions(t, m.fails(1, "serve"), fmt.Sprintf("port %d is already in use", port), "another port")
	mentions(t, m.fails(1, "doctor"), fmt.Sprintf("port %d", port), `another "port"`)
	if exists(m.endpointFile()) {
		t.Error("endpoint.json was written")
	}
}

func TestBrokenSettings(t *testing.T) {
	m := newMachine(t, nogui)
	const broken = "{\n  // mine\n  \"port\": 9000\n  \"enabled\": true\n}\n"
	file := m.write("sextant/settings.json", broken)
	for _, line := range []string{"serve", "doctor", "trust run", "call list_projects", "engines list", "connect claude --http --print"} {
		mentions(t, m.fails(1, strings.Fields(line)...), file, "line 4", "comma", "Correct the file")
	}
	mentions(t, m.ok("status"), "line 4")
	if string(must(os.ReadFile(file))) != broken {
		t.Error("the file was overwritten")
	}
}

func TestMissingEngine(t *testing.T) {
	m := newMachine(t, nogui)
	gopls := m.enginePath("gopls")
	m.env["SEXTANT_ENGINES"], m.env["PATH"] = m.mkdir("no engines"), "/usr/bin:/bin"
	server, _ := m.serve("--project", m.goProject("shop"))
	const cure = "sextant engines install go"
	mentions(t, m.fails(1, "call", "find_references", "symbol=Total"), `"engine_missing"`, cure)
	mentions(t, m.fails(1, "doctor"), "gopls", cure)
	mentions(t, m.ok("engines", "list", "go"), "missing", cure)
	server.awaitOutput(cure)

	// Once the engine is there, the project starts with no call from an agent.
	m.configure(settings{"enginePaths": settings{"gopls": gopls}})
	m.awaitEngine()
	m.ok("doctor")
}

func TestNoKeyringAtAll(t *testing.T) {
	m := newMachine(t, nogui)
	server, endpoint := m.serve()
	file := filepath.Join(m.state, "token")
	requireMode(t, file, 0o600)
	mentions(t, string(must(os.ReadFile(file))), endpoint.Token)
	for _, said := range []string{server.printed(), m.ok("status"), m.ok("doctor")} {
		mentions(t, said, "sextant/token", "no keyring", "--store keyring")
	}

	// A keyring that comes later changes nothing until the user asks.
	m.startKeyring(m.startBus(), true)
	server.stop(syscall.SIGTERM)
	if token := m.ok("token", "show"); token != endpoint.Token {
		t.Errorf("the token changed to %q", token)
	}
	m.ok("token", "regenerate", "--store", "keyring")
	if exists(file) || m.tokenInKeyring() != m.ok("token", "show") {
		t.Error("the token did not move to the keyring")
	}
}

func TestKeyringThatHeldTheTokenIsGone(t *testing.T) {
	m := newMachine(t, nogui)
	bus := m.startBus()
	keyring := m.startKeyring(bus, true)
	m.ok("token", "show")
	m.exec("secret-tool", "clear", "service", "sextant")
	mentions(t, m.fails(1, "serve"), "no longer in the keyring", "sextant token regenerate")

	keyring.stop(syscall.SIGTERM)
	mentions(t, m.fails(1, "serve"), "is not running", "--store file")
	m.ok("token", "regenerate", "--store", "file")
	m.serve()
}

func TestFailedImport(t *testing.T) {
	m := newMachine(t, nogui)
	project := m.goProject("shop")
	m.write("shop/go.mod", "module shop\n\nrequire (\n")
	server, _ := m.serve("--project", project)
	mentions(t, m.call("get_problems"), `"complete": false`, "go.mod")
	server.awaitOutput("the import failed at go.mod")
	mentions(t, m.fails(1, "doctor"), "the import failed at go.mod", "Correct the build")

	m.goProject("shop")
	mentions(t, m.call("get_problems"), `"complete": true`)
	m.ok("doctor")
}
