//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// installedClients returns the node_modules that `make test` installs for the tests alone.
func installedClients(t *testing.T) string {
	t.Helper()
	modules := filepath.Join(os.Getenv("SEXTANT_TEST_CLIENTS"), "node_modules")
	if !filepath.IsAbs(modules) || !exists(modules) {
		t.Fatal("SEXTANT_TEST_CLIENTS must name a scratch install of the clients; `make test` makes one")
	}
	return modules
}

// withAgent returns a machine whose PATH has that copy of a coding agent and no other, with its telemetry and updates off.
func withAgent(t *testing.T, name string) *machine {
	t.Helper()
	m := newMachine(t, nogui)
	bin := m.mkdir("bin")
	check(os.Symlink(filepath.Join(installedClients(t), ".bin", name), filepath.Join(bin, name)))
	check(os.Symlink(must(exec.LookPath("node")), filepath.Join(bin, "node")))
	m.write(".profile", "PATH=\"$HOME/bin\"\n")
	m.env["PATH"], m.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"], m.env["DISABLE_AUTOUPDATER"] = bin, "1", "1"
	m.write(".codex/config.toml", "check_for_update_on_startup = false\n\n[analytics]\nenabled = false\n")
	m.write(".gemini/settings.json", `{"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false}, `+
		`"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}, "security": {"folderTrust": {"enabled": false}}}`)
	m.dir = m.mkdir("work")
	m.write(".claude.json", fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": true}}}`, m.dir))
	return m
}

func (m *machine) shell(line string) string {
	m.t.Helper()
	result := m.exec("/bin/sh", "-c", line)
	if result.status != 0 {
		m.t.Fatalf("%s: %+v", line, result)
	}
	return result.stdout + result.stderr
}

func TestRealAgentsListSextantAfterConnect(t *testing.T) {
	// Codex lists its servers without reaching them.
	for name, working := range map[string]string{"claude": "Connected", "codex": "enabled", "gemini": "Connected"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := withAgent(t, name)
			_, endpoint := m.serve()
			mentions(t, m.ok("connect", name), "is connected")
			mentions(t, m.shell(name+" mcp list"), "sextant", "stdio --relay --format text", working)

			m.ok("connect", name, "--http")
			m.ok("token", "regenerate")
			mentions(t, m.shell(name+" mcp list"), endpoint.URL, working)

			mentions(t, m.ok("disconnect", name), "no longer connected")
			if listed := m.shell(name + " mcp list"); strings.Contains(listed, "sextant") {
				t.Errorf("it still lists\n%s", listed)
			}
		})
	}
}

func TestCopiedCommandConnectsClaudeCode(t *testing.T) {
	t.Parallel()
	m := withAgent(t, "claude")
	_, endpoint := m.serve("--port", "0")
	m.shell(m.ok("connect", "claude", "--print"))
	m.shell(m.ok("connect", "claude", "--http", "--print"))
	mentions(t, m.shell("claude mcp list"), "sextant: "+endpoint.URL, "Connected")

	// Sextant did not write that token, so it leaves it alone.
	m.ok("token", "regenerate")
	mentions(t, m.shell("claude mcp list"), "Failed")
}

func TestAnEntryThatClaudeCodeKeepsForOneProjectIsRepaired(t *testing.T) {
	t.Parallel()
	m := withAgent(t, "claude")
	_, endpoint := m.serve()
	m.shell(fmt.Sprintf("claude mcp add --transport http ide %s --header 'Authorization: Bearer %s'", endpoint.URL, endpoint.Token))
	mentions(t, m.ok("token", "regenerate", "--repair"), "Claude Code is up to date")
	mentions(t, m.shell("claude mcp get ide"), "Local", "Connected")

	m.shell("claude mcp remove ide; claude mcp add --transport http bare " + endpoint.URL)
	mentions(t, m.fails(1, "doctor"), "has no token")
	m.ok("repair")
	mentions(t, m.shell("claude mcp get bare"), "Connected")
}

func TestOnlyASavedPortReachesTheAgents(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nogui)
	first := m.configure(nil)
	m.ok("connect", "cursor", "--http")
	has := func(text any) bool {
		return strings.Contains(string(must(os.ReadFile(filepath.Join(m.home, ".cursor/mcp.json")))), fmt.Sprint(text))
	}
	server, _ := m.serve("--port", "0")
	m.ok("token", "regenerate")
	if !has(first) || !has(m.endpoint().Token) {
		t.Error("the file lost its port, or did not get the token")
	}
	server.stop(syscall.SIGTERM)
	second := m.configure(nil)
	m.serve()
	eventually(t, "the new port", func() bool { return has(second) })
	mentions(t, m.fails(2, "connect", "emacs"), "claude-desktop")
}

func TestTheTypeScriptSDKCallsAToolOverEveryTransport(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nogui)
	m.dir = m.goProject("shop")
	m.configure(settings{"projects": []string{m.dir}, "callTimeoutSeconds": 55})
	check(os.Symlink(installedClients(t), filepath.Join(m.home, "node_modules")))
	script := m.write("client.mjs", string(must(os.ReadFile("testdata/client.mjs"))))
	_, endpoint := m.serve()
	legacy := strings.Replace(endpoint.URL, "/mcp", "/sse", 1)
	requireRefused(t, legacy, "wrong")
	for _, transport := range [][]string{
		{"http", endpoint.URL, endpoint.Token}, {"sse", legacy, endpoint.Token},
		{"stdio", m.binary, "stdio", "--relay"}, {"stdio", m.binary, "stdio", "--format", "json"},
	} {
		result := m.exec("node", append([]string{script}, transport...)...)
		mentions(t, result.stdout+result.stderr, "32 tools", `"path":"main.go"`, `"complete": true`)
	}
}

func TestConformanceScenarios(t *testing.T) {
	t.Parallel()
	m := newMachine(t, nogui)
	_, endpoint := m.serve()
	// The suite cannot send a token. Its Host header is passed on as it is.
	proxy := httptest.NewServer(&httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host = "http", must(url.Parse(endpoint.URL)).Host, r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+endpoint.Token)
	}, Transport: &http.Transport{}})
	defer proxy.Close()
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "dns-rebinding-protection", "server-sse-multiple-streams"} {
		result := m.exec(
			os.Getenv("SEXTANT_TEST_NODE"),
			filepath.Join(installedClients(t), ".bin/conformance"),
			"server",
			"--url",
			proxy.URL+"/mcp",
			"--scenario",
			scenario,
		)
		if result.status != 0 || !strings.Contains(result.stdout, " 0 failed") || strings.Contains(result.stdout, "Passed: 0/") {
			t.Errorf("%s: %+v", scenario, result)
		}
	}
}
