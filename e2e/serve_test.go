//go:build linux

package e2e

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestSignalsRemoveTheEndpoint(t *testing.T) {
	m := newMachine(t, nogui)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		server, endpoint := m.serve()
		if endpoint.PID != server.pid {
			t.Errorf("endpoint.json names process %d, want %d", endpoint.PID, server.pid)
		}
		if status := server.stop(signal); status != 0 || exists(m.endpointFile()) || portOpen(endpoint.URL) {
			t.Errorf("%v gave status %d, or left the endpoint or the port", signal, status)
		}
	}
}

func TestEndpointLeftByACrashIsNotUsed(t *testing.T) {
	m := newMachine(t, nogui)
	server, _ := m.serve()
	server.stop(syscall.SIGKILL)
	mentions(t, m.ok("status"), "not running")
	mentions(t, m.ok("call", "list_projects"), `"projects"`)

	// The next launch removes it, even one that then fails to listen.
	other, port := occupyPort()
	defer func() { _ = other.Close() }()
	m.fails(1, "serve", "--port", fmt.Sprint(port))
	if exists(m.endpointFile()) {
		t.Error("the stale endpoint.json is still there")
	}
}

func TestCrashIsRecorded(t *testing.T) {
	m := newMachine(t, nogui)
	server, _ := m.serve()
	server.stop(syscall.SIGABRT)
	crashFile := filepath.Join(m.state, "logs", "crash.log")
	mentions(t, string(must(os.ReadFile(crashFile))), "goroutine")
	mentions(t, m.ok("doctor"), "crashed", crashFile)
}

func TestSecondServeNamesTheFirst(t *testing.T) {
	m := newMachine(t, nogui)
	server, endpoint := m.serve()
	mentions(t, m.fails(1, "serve", "--port", "0"), fmt.Sprintf("serve, process %d", server.pid))
	if m.endpoint() != endpoint {
		t.Error("the second launch changed endpoint.json")
	}
}

func TestOldSessionIsServedAfterARestart(t *testing.T) {
	m := newMachine(t, nogui)
	project := m.goProject("shop")
	server, endpoint := m.serve("--project", project)
	agent := connect(t, endpoint.URL, endpoint.Token)
	server.stop(syscall.SIGTERM)
	m.serve("--project", project)
	mentions(t, agent.call("find_references", `{"symbol":"Total"}`), `"path":"main.go"`)
}

func TestFlagsHoldForOneRunOnly(t *testing.T) {
	m := newMachine(t, nogui)
	file := filepath.Join(m.state, "settings.json")
	before := string(must(os.ReadFile(file)))
	_, endpoint := m.serve("--port", "0", "--project", m.goProject("a, b"), "--toolsets", "edit")
	state := m.status()
	if state.Server.URL != endpoint.URL || state.Server.Port == state.Settings.Port || len(state.Projects) != 1 {
		t.Errorf("the flags did not take effect: %+v", state)
	}
	mentions(t, m.fails(1, "call", "list_projects"), "list_projects")
	if after := string(must(os.ReadFile(file))); after != before {
		t.Errorf("the settings became:\n%s", after)
	}
	if strings.Contains(m.ok("status", "--json")+m.ok("status")+m.ok("doctor"), endpoint.Token) {
		t.Error("the token was printed")
	}
}

func TestSettingsEditedByHandTakeEffect(t *testing.T) {
	m := newMachine(t, nogui)
	server, before := m.serve()
	port := m.configure(settings{"tools": settings{"get_source": false}})
	server.awaitOutput(fmt.Sprintf("Listening on 127.0.0.1:%d", port))
	after := m.endpoint()
	if portOpen(before.URL) || after.Token != before.Token {
		t.Error("the old port is open, or the token changed")
	}
	_, listed := connect(t, after.URL, after.Token).post(`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`)
	if strings.Contains(listed, `"name":"get_source"`) || !strings.Contains(listed, `"name":"get_outline"`) {
		t.Errorf("the tools are:\n%s", listed)
	}

	// A slip of the hand is reported, and cuts nobody off.
	m.write("sextant/settings.json", "{\n\n  \"port\": }")
	server.awaitOutput("line 3")
	connect(t, after.URL, after.Token)
}

func TestCallWithNoServer(t *testing.T) {
	m := newMachine(t, nogui)
	m.dir = m.goProject("My Projects/café #1")
	mentions(t, m.fails(1, "call", "find_references", "symbol=Total"), `"untrusted"`, "sextant trust '")
	m.ok("trust", "..")
	mentions(t, m.ok("call", "find_references", "symbol=Total", "maxResults=5"), `"path":"main.go"`)
	mentions(t, m.ok("call", "get_outline", `{"path": "total.go"}`), `"name":"Total"`)
	mentions(t, m.fails(1, "call", "find_references", "symbol=Totl"), `"not_found"`)
	if exists(m.endpointFile()) || exists(filepath.Join(m.state, "token")) {
		t.Error("a call in process made an endpoint or a token")
	}
}

func TestTrustReachesTheRunningServer(t *testing.T) {
	m := newMachine(t, nogui)
	m.dir = m.goProject("code/shop")
	server, _ := m.serve()
	server.awaitOutput("No folder is trusted")
	m.fails(1, "call", "get_problems")
	server.awaitOutput("sextant trust " + m.dir)
	m.ok("trust", "~/code")
	mentions(t, m.call("get_problems"), `"errorCount": 0`)
	mentions(t, m.fails(1, "untrust", "."), "still trusted", filepath.Dir(m.dir))
	m.ok("untrust", "..")
	mentions(t, m.fails(1, "call", "get_problems"), `"untrusted"`)
}

func TestConnectSaysWhenNothingListens(t *testing.T) {
	m := newMachine(t, nogui)
	before := m.exec(m.binary, "connect", "claude", "--http", "--print")
	mentions(t, before.stderr, "not listening", "sextant serve")
	m.serve()
	if after := m.exec(m.binary, "connect", "claude", "--http", "--print"); after.stdout != before.stdout || after.stderr != "" {
		t.Errorf("got %+v, after %+v", after, before)
	}
}

func TestMistakesInTheArguments(t *testing.T) {
	m := newMachine(t, nogui)
	for line, want := range map[string]struct {
		status int
		says   string
	}{
		"stauts":                         {2, "status"},
		"serve --port 80":                {2, "1024"},
		"serve --toolsets cod":           {2, "code, edit"},
		"serve --project missing":        {1, "does not exist"},
		"serve --project .":              {1, "home folder"},
		"token":                          {2, "subcommand"},
		"token shwo":                     {2, "shwo"},
		"token regenerate --store cloud": {2, "keyring or file"},
		"trust":                          {2, "one folder"},
		"trust missing":                  {1, "does not exist"},
		"untrust run":                    {1, "not a trusted folder"},
		"call":                           {2, "name of a tool"},
		"call get_problem":               {1, "get_problems"},
		"call get_problems all":          {2, "key=value"},
		"call get_problems {severity}":   {2, "not valid JSON"},
		"call get_problems level=all":    {1, "severity"},
		"engines install cobol":          {1, "gopls"},
		"connect":                        {2, "one client"},
		"connect claude --http --print --name a;b": {1, "is not a valid server name"},
	} {
		mentions(t, m.fails(want.status, strings.Fields(line)...), want.says)
	}
}

func TestCompletion(t *testing.T) {
	m := newMachine(t, nogui)
	mentions(t, m.ok("completion", "bash"), "__start_sextant")
	mentions(t, m.ok("__complete", "call", ""), "find_references")
	mentions(t, m.ok("__complete", "call", "find_references", ""), "accessKind=")
	mentions(t, m.ok("__complete", "engines", "install", ""), "go")
}

func TestBuildWithNoGUIIsStatic(t *testing.T) {
	binary := must(elf.Open(must(nogui())))
	defer func() { _ = binary.Close() }()
	if libraries := must(binary.ImportedLibraries()); len(libraries) > 0 {
		t.Errorf("it needs %q", libraries)
	}
}
