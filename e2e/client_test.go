//go:build linux

package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

// agent is an MCP client that shows what goes over the wire.
type agent struct {
	t                   testing.TB
	url, token, session string
}

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
	`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

func (a *agent) post(message string) (status int, body string) {
	a.t.Helper()
	request := must(http.NewRequestWithContext(a.t.Context(), http.MethodPost, a.url, strings.NewReader(message)))
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+a.token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	if a.session != "" {
		request.Header.Set("Mcp-Session-Id", a.session)
		request.Header.Set("Mcp-Protocol-Version", "2025-06-18")
	}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		a.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if id := response.Header.Get("Mcp-Session-Id"); id != "" {
		a.session = id
	}
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func connect(t testing.TB, url, token string) *agent {
	t.Helper()
	a := &agent{t: t, url: url, token: token}
	if status, body := a.post(initialize); status != http.StatusOK || a.session == "" {
		t.Fatalf("initialize: status %d, session %q: %s", status, a.session, body)
	}
	a.post(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return a
}

// call returns the response with its JSON quoting of the result's text undone.
func (a *agent) call(tool, arguments string) (answer string) {
	a.t.Helper()
	eventually(a.t, "an answer from "+tool, func() bool {
		status, body := a.post(
			fmt.Sprintf(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments),
		)
		if status != http.StatusOK {
			a.t.Fatalf("%s: status %d: %s", tool, status, body)
		}
		answer = strings.ReplaceAll(body, `\"`, `"`)
		return !strings.Contains(answer, `"not_ready"`)
	})
	return answer
}

func requireRefused(t testing.TB, url, token string) {
	t.Helper()
	if status, _ := (&agent{t: t, url: url, token: token}).post(initialize); status != http.StatusUnauthorized {
		t.Errorf("the old token got status %d, want 401", status)
	}
}

func portOpen(address string) bool {
	connection, err := net.Dial("tcp", must(url.Parse(address)).Host)
	if err == nil {
		_ = connection.Close()
	}
	return err == nil
}
