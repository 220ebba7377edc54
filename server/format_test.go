package server

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/tools"
)

func TestAURLChoosesTheFormatOfItsConnectionAlone(t *testing.T) {
	count := tools.New(tools.Spec{Name: "count"}, func(context.Context, *tools.Call, struct{}) (map[string]int, error) {
		return map[string]int{"total": 3}, nil
	})
	l := serveWith(t, Options{}, Config{Tools: []tools.Tool{count}, Format: tools.TOON})
	wantAnswer := func(t *testing.T, session *mcp.ClientSession, want string) {
		t.Helper()
		if got := call(t, session, &mcp.CallToolParams{Name: "count"}); got.Text != want {
			t.Errorf("got %+v; want %q", got, want)
		}
	}
	inBothGenerations(t, func(t *testing.T, revision string) {
		wantAnswer(t, connectTo(t, l.URL()+"?format=text", revision, newClient(nil)), "total=3")
		wantAnswer(t, connect(t, l, revision, newClient(nil)), "total: 3")
	})

	web := &http.Client{Transport: &bearer{token: testToken, next: &http.Transport{DisableKeepAlives: true}}}
	legacy := &mcp.SSEClientTransport{Endpoint: strings.Replace(l.URL(), endpointPath, legacyPath, 1) + "?format=text", HTTPClient: web}
	session, err := newClient(nil).Connect(t.Context(), legacy, &mcp.ClientSessionOptions{ProtocolVersion: sessionRevision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	wantAnswer(t, session, "total=3")

	send(t, http.MethodPost, l.URL()+"?format=yaml", strings.NewReader(echoMessage)).want(t, http.StatusBadRequest, "json, toon, text")
}

func TestTheDefaultToolsFitWhatClientsTolerate(t *testing.T) {
	const maxTools, maxBytes, maxInstructions = 32, 24_576, 2048
	on := tools.Select(tools.Catalogue(), tools.Native, []string{"code", "edit", "test", "debug"}, nil)
	l := serve(t, on...)
	id := beginSession(t, l, initializeMessage)
	body, err := io.ReadAll(post(t, l, `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`, sessionHeader, id).body)
	if listed := strings.Count(string(body), `"inputSchema"`); err != nil || listed != len(on) ||
		listed > maxTools || len(body) > maxBytes {
		t.Errorf("%d of %d tools take %d bytes on the wire: %v", listed, len(on), len(body), err)
	}
	if len(instructions) > maxInstructions {
		t.Errorf("the instructions take %d bytes", len(instructions))
	}
}
