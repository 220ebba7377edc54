//go:build linux

package e2e

import (
	"bufio"
	"net/http"
	"strings"
	"testing"
)

// notifications opens the stream on which the server speaks unasked, and returns a
// function that waits for the next notification of a kind.
func (a *agent) notifications() (await func(method string)) {
	a.t.Helper()
	request := must(http.NewRequestWithContext(a.t.Context(), http.MethodGet, a.url, nil))
	request.Header.Set("Authorization", "Bearer "+a.token)
	request.Header.Set("Accept", "text/event-stream")
	request.Header.Set("Mcp-Session-Id", a.session)
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		a.t.Fatal(err)
	}
	a.t.Cleanup(func() { _ = response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func(method string) {
		a.t.Helper()
		for lines.Scan() {
			if strings.Contains(lines.Text(), method) {
				return
			}
		}
		a.t.Fatalf("the stream ended without %s: %v", method, lines.Err())
	}
}

func (a *agent) lists(tool string) bool {
	_, listed := a.post(`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`)
	return strings.Contains(listed, `"name":"`+tool+`"`)
}

func TestSwitchesAndTheFormatReachAConnectedAgent(t *testing.T) {
	m := newMachine(t, nogui)
	_, endpoint := m.serve("--port", "0", "--project", m.goProject("shop"))
	agent := connect(t, endpoint.URL, endpoint.Token)
	await := agent.notifications()
	if agent.lists("find_file") || agent.lists("get_completions") || !agent.lists("get_call_hierarchy") {
		t.Error("the default toolsets are not those that are on")
	}

	m.configure(settings{
		"toolsets": []string{"files"}, "tools": settings{"git_status": false, "get_completions": true}, "format": "toon",
	})
	// A notification may announce only a part of the change. A call waits for the rest.
	for await("notifications/tools/list_changed"); !agent.lists("find_file"); {
		await("notifications/tools/list_changed")
	}
	mentions(t, agent.call("find_file", `{"query":"main"}`), `files[1]{path}:\n  main.go\n`)
	for tool, on := range map[string]bool{"find_file": true, "get_completions": true, "git_status": false, "get_call_hierarchy": false} {
		if agent.lists(tool) != on {
			t.Errorf("%s is listed: %v", tool, !on)
		}
	}
	mentions(t, agent.call("git_status", `{}`), "unknown tool")
	mentions(t, agent.call("find_file", `{}`), `"code": "invalid_argument"`)
}

func TestTheFormatFlag(t *testing.T) {
	m := newMachine(t, nogui)
	mentions(t, m.fails(2, "serve", "--format", "yaml"), "json, toon")
	m.serve("--project", m.goProject("shop"), "--toolsets", "files", "--format", "toon")
	mentions(t, m.ok("call", "find_file", "query=main", "project=shop"), "files[1]{path}:\n  main.go\n")
}
