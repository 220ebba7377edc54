//go:build linux

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A child is `sextant stdio` with its client, which fails on anything but MCP.
type child struct {
	*mcp.ClientSession
	t        *testing.T
	progress chan string
}

func (m *machine) stdio(t *testing.T, revision string, roots []string, flags ...string) child {
	t.Helper()
	c := child{t: t, progress: make(chan string, 1000)}
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { c.progress <- r.Params.Message },
	})
	for _, root := range roots {
		client.AddRoots(&mcp.Root{URI: "file://" + root}) //nolint:staticcheck // Most clients speak a revision that has roots.
	}
	transport := &mcp.CommandTransport{
		Command:           m.command(context.Background(), m.binary, append([]string{"stdio"}, flags...)...),
		TerminateDuration: patience,
	}
	c.ClientSession = must(client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision}))
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Errorf("it did not end cleanly with its input: %v", err)
		}
	})
	return c
}

func (c child) call(tool string) (answer string) {
	c.t.Helper()
	call := &mcp.CallToolParams{Name: tool}
	call.SetProgressToken(7)
	eventually(c.t, "an answer", func() bool {
		answer = must(c.CallTool(c.t.Context(), call)).Content[0].(*mcp.TextContent).Text
		return !strings.Contains(answer, "The work continues")
	})
	return answer
}

func (c child) awaitTools(count int) {
	c.t.Helper()
	eventually(c.t, fmt.Sprint(count, " tools"), func() bool { return len(must(c.ListTools(c.t.Context(), nil)).Tools) == count })
}

func TestTheRelayFollowsTheServer(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nogui)
	here, other := m.goProject("code/here"), m.goProject("code/other")
	m.write("code/here/a_test.go", "package main\n\nimport \"testing\"\n\nfunc TestOne(t *testing.T) {}\n")
	m.configure(settings{"trustedFolders": []string{m.home + "/code"}})
	m.dir = here
	c := m.stdio(t, "2025-06-18", nil, "--relay")
	c.awaitTools(32)
	mentions(t, c.call("get_problems"), `"not_ready"`, "server is off")

	server, _ := m.serve()
	mentions(t, c.call("run_tests"), `"root": "`+here)
	eventually(t, "progress", func() bool { return len(c.progress) > 0 })
	mentions(t, m.stdio(t, "2025-11-25", []string{other}).call("get_problems"), `"root": "`+other)
	mentions(t, m.stdio(t, "2026-07-28", nil).call("get_problems"), `"root": "`+here)
	if projects := m.status().Projects; len(projects) != 2 {
		t.Errorf("the server has the projects %+v", projects)
	}

	m.ok("token", "regenerate")
	mentions(t, c.call("get_problems"), `"errorCount": 0`)
	m.configure(settings{"trustedFolders": []string{m.home + "/code"}, "toolsets": []string{"code"}})
	c.awaitTools(12)

	server.stop(syscall.SIGKILL)
	mentions(t, c.call("get_problems"), "server is off")
	m.serve("--port", "0", "--profile", "eclipse")
	c.awaitTools(7)
	mentions(t, c.call("eclipse_list_projects"), `"name":"here"`)
}

func TestAClientThatConnectsStartsTheEnginesOfATrustedFolderOnly(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nogui)
	trusted, untrusted := m.goProject("code/trusted"), m.goProject("elsewhere/untrusted")
	m.configure(settings{"trustedFolders": []string{m.home + "/code"}})
	m.serve()
	m.stdio(t, "2025-11-25", []string{untrusted, trusted}, "--relay")
	eventually(t, "an engine", func() bool { return strings.Contains(m.ok("call", "list_projects"), `"active"`) })
	if projects := m.status().Projects; len(projects) != 1 {
		t.Errorf("the server has the projects %+v", projects)
	}
}

func TestStdioServesByItselfWhereNoServerIsMeant(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nogui)
	m.dir = m.goProject("shop")
	m.configure(settings{"enabled": true})
	alone := m.stdio(t, "2025-06-18", nil)
	mentions(t, alone.call("get_problems"), `"untrusted"`)
	m.ok("trust", m.dir)
	eventually(t, "the trust", func() bool { return strings.Contains(alone.call("get_problems"), `"errorCount": 0`) })
	if exists(m.endpointFile()) || exists(m.state+"/token") {
		t.Error("it opened a port, or made a token")
	}

	m.serve()
	mentions(t, m.stdio(t, "2026-07-28", nil, "--format", "toon").call("get_problems"), "errorCount: 0")
	if projects := m.status().Projects; len(projects) > 0 {
		t.Errorf("the server was asked: %+v", projects)
	}
	mentions(t, m.stdio(t, "2025-06-18", nil, "--relay", "--format", "text").call("list_projects"), "total=")
	mentions(t, m.stdio(t, "2025-06-18", nil, "--relay").call("list_projects"), `"total": `)
	mentions(t, m.exec(m.binary, "call", "--format", "text", "list_projects").stdout, "total=")
	mentions(t, m.fails(2, "call", "--format", "yaml", "list_projects"), "json, toon, text")
	mentions(t, m.fails(2, "stdio", "--relay", "--toolsets", "all"), "running server's settings")
}

func TestTheRelayAndCommandsFindTheServerWhateverTheirXDGVariables(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nogui)
	delete(m.env, "SEXTANT_HOME")
	setXDG := func(base string) {
		for _, kind := range []string{"CONFIG", "STATE", "CACHE"} {
			m.env["XDG_"+kind+"_HOME"] = filepath.Join(m.home, base, kind)
		}
	}
	setXDG("agent")
	early := m.stdio(t, "2025-06-18", nil, "--relay")
	mentions(t, early.call("list_projects"), "server is off")

	setXDG("app")
	settingsFile := m.write("app/CONFIG/sextant/settings.json", fmt.Sprintf(`{"port": %d}`, freePort()))
	m.state = filepath.Join(m.home, "app/STATE/sextant")
	m.serve()
	mentions(t, early.call("list_projects"), `"projects"`)

	setXDG("terminal")
	mentions(t, m.stdio(t, "2025-06-18", nil, "--relay").call("list_projects"), `"projects"`)
	m.ok("trust", m.mkdir("code"))
	mentions(t, string(must(os.ReadFile(settingsFile))), "trustedFolders", "code")
}
