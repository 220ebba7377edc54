package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/fault"
	"sextant/tools"
)

func TestHandshakeListAndCall(t *testing.T) {
	for _, revision := range mcp.SupportedProtocolVersions() {
		t.Run(revision, func(t *testing.T) {
			session := connect(t, serve(t, echo), revision, newClient(nil))
			hello := session.InitializeResult()
			if hello.ServerInfo.Version != "1.2.3" || !strings.Contains(hello.Instructions, "grep") || len(hello.Instructions) >= 2000 {
				t.Errorf("server %+v, with %d bytes of instructions", hello.ServerInfo, len(hello.Instructions))
			}
			if has := hello.Capabilities; !has.Tools.ListChanged || has.Prompts != nil || has.Resources != nil || has.Logging != nil {
				t.Errorf("capabilities = %+v", has)
			}
			if hasSession := session.ID() != ""; hasSession != (revision < statelessRevision) {
				t.Errorf("session id = %q", session.ID())
			}
			listed, err := session.ListTools(t.Context(), nil)
			if err != nil || len(listed.Tools) != 1 {
				t.Fatalf("tools = %+v, %v", listed, err)
			}
			tool := listed.Tools[0]
			if !tool.Annotations.ReadOnlyHint || *tool.Annotations.DestructiveHint ||
				!strings.Contains(fmt.Sprint(tool.InputSchema), "required:[text]") {
				t.Errorf("echo is listed as %+v, %+v", tool, tool.Annotations)
			}
			got := call(t, session, &mcp.CallToolParams{
				Name: "echo", Arguments: map[string]any{"text": "é😀"},
			})
			if got != (tools.Result{Text: `"é😀"`}) {
				t.Errorf("echo gave %+v", got)
			}
			wantFault(
				t,
				call(t, session, &mcp.CallToolParams{Name: "echo", Arguments: map[string]any{"txet": 1}}),
				fault.InvalidArgument,
				"txet",
			)
		})
	}
}

func TestOnlyToolsAreServed(t *testing.T) {
	l := serve(t, echo)
	inBothGenerations(t, func(t *testing.T, revision string) {
		session := connect(t, l, revision, newClient(nil))
		_, resources := session.ListResources(t.Context(), nil)
		_, prompts := session.ListPrompts(t.Context(), nil)
		for _, err := range []error{resources, prompts} {
			if refusal, ok := errors.AsType[*jsonrpc.Error](err); !ok || refusal.Code != jsonrpc.CodeMethodNotFound {
				t.Errorf("got %v; want method not found", err)
			}
		}
		if _, err := session.ListTools(t.Context(), nil); err != nil {
			t.Errorf("afterwards: %v", err)
		}
	})
	id := beginSession(t, l, initializeMessage)
	for _, method := range []string{"resources/templates/list", "resources/read", "logging/setLevel", "completion/complete", "made/up"} {
		post(t, l, `{"jsonrpc":"2.0","id":"x","method":"`+method+`"}`, sessionHeader, id).want(t, http.StatusOK, "-32601")
	}
	post(t, l, `[{"jsonrpc":"2.0","id":1,"method":"prompts/list"}]`, sessionHeader, id).want(t, http.StatusOK, "-32601")
	post(t, l, `{"jsonrpc":"2.0","method":"notifications/made_up"}`, sessionHeader, id).want(t, http.StatusAccepted, "")
}

func TestSwitchingToolsNotifiesClients(t *testing.T) {
	inBothGenerations(t, func(t *testing.T, revision string) {
		l := serve(t, echo)
		changed, listening := make(chan struct{}, 8), make(chan struct{}, 1)
		client := newClient(&mcp.ClientOptions{
			ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} },
		})
		client.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
			return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
				if method == "notifications/subscriptions/acknowledged" {
					listening <- struct{}{}
				}
				return next(ctx, method, request)
			}
		})
		session := connect(t, l, revision, client)
		if revision == statelessRevision {
			receive(t, listening)
		}

		other, _, _ := waiter()
		l.server.Configure(Config{Tools: []tools.Tool{other}})
		receive(t, changed)
		if names := toolNames(t.Context(), session); !slices.Equal(names, []string{"wait"}) {
			t.Errorf("tools = %q", names)
		}
		_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "echo"})
		if err == nil || !strings.Contains(err.Error(), `unknown tool "echo"`) {
			t.Errorf("a tool that is off gave %v", err)
		}
	})
}

func TestCallRemote(t *testing.T) {
	l := serve(t, echo)
	got, err := CallRemote(t.Context(), l.URL(), testToken, "echo", []byte(`{"text":"far"}`), nil)
	if err != nil || got.Text != `"far"` || got.IsError {
		t.Errorf("got %+v, %v", got, err)
	}
	got, _ = CallRemote(t.Context(), l.URL(), testToken, "echo", nil, nil)
	wantFault(t, got, fault.InvalidArgument, "required")
	got, _ = CallRemote(t.Context(), l.URL(), testToken, "ecko", nil, nil)
	wantFault(t, got, fault.NotFound, `"echo"`)

	_, err = CallRemote(t.Context(), l.URL(), "wrong", "echo", nil, nil)
	if err == nil ||
		!strings.Contains(err.Error(), "refused the token") {
		t.Errorf("with a wrong token: %v", err)
	}
	if err := l.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := CallRemote(t.Context(), l.URL(), testToken, "echo", nil, nil); err == nil ||
		!strings.Contains(err.Error(), "sextant status") {
		t.Errorf("with the server off: %v", err)
	}
}

// BenchmarkCall measures what the transport adds to a call, client included.
func BenchmarkCall(b *testing.B) {
	for _, revision := range []string{sessionRevision, statelessRevision} {
		b.Run(revision, func(b *testing.B) {
			session := connect(b, serve(b, echo), revision, newClient(nil))
			for b.Loop() {
				call(b, session, &mcp.CallToolParams{Name: "echo", Arguments: map[string]any{"text": "x"}})
			}
		})
	}
}

func TestOnlyToolsThatRunCodeAreOpenWorld(t *testing.T) {
	var open []string
	for _, tool := range tools.Catalogue() {
		if *describe(tool).Annotations.OpenWorldHint {
			open = append(open, tool.Name)
		}
	}
	slices.Sort(open)
	if want := []string{"breakpoint", "build", "evaluate_expression", "execute_command",
		"run_program", "run_tests", "step"}; !slices.Equal(open, want) {
		t.Errorf("got %q, want %q", open, want)
	}
}
