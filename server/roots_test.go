package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/text"
	"sextant/internal/workspace"
	"sextant/tools"
)

const listProjectsMessage = `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"list_projects"}}`

// serveProjects serves the real catalogue, with two repositories that are
// trusted but open only when a client's roots name them.
func serveProjects(t *testing.T) (l *Listener, first, second string) {
	t.Helper()
	trusted := text.Canonical(t.TempDir())
	first, second = filepath.Join(trusted, "café #1"), filepath.Join(trusted, "second")
	for _, root := range []string{first, second} {
		if err := os.MkdirAll(filepath.Join(root, ".git"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	projects := workspace.New(workspace.Options{CacheDir: t.TempDir()})
	t.Cleanup(projects.Close)
	projects.Configure(workspace.Config{TrustedFolders: []string{trusted}})
	return serveWith(t, Options{Workspace: projects}, Config{Tools: append(tools.Catalogue(), echo)}), first, second
}

func wantProjects(t *testing.T, result tools.Result, want ...string) {
	t.Helper()
	var list struct{ Projects []struct{ Location string } }
	if err := json.Unmarshal([]byte(result.Text), &list); err != nil || result.IsError || len(list.Projects) != len(want) {
		t.Fatalf("got %+v; want the projects %q", result, want)
	}
	for i, project := range list.Projects {
		if project.Location != want[i] {
			t.Errorf("got the project %q; want %q", project.Location, want[i])
		}
	}
}

// onRootsRequest lets a test stand between the server's question and the client.
func onRootsRequest(client *mcp.Client, intercept func() error) {
	client.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == "roots/list" {
				if err := intercept(); err != nil {
					return nil, err
				}
			}
			return next(ctx, method, request)
		}
	})
}

func TestRootsOpenProjects(t *testing.T) {
	inBothGenerations(t, func(t *testing.T, revision string) {
		l, first, second := serveProjects(t)
		client := newClient(nil)
		client.AddRoots(&mcp.Root{URI: text.URI(first)})
		session := connect(t, l, revision, client)
		wantProjects(t, call(t, session, &mcp.CallToolParams{Name: "list_projects"}), first)
		client.AddRoots(&mcp.Root{URI: text.URI(second)})
		wantProjects(t, call(t, session, &mcp.CallToolParams{Name: "list_projects"}), first, second)
	})
}

func TestAClientWithoutRootsIsNotAsked(t *testing.T) {
	inBothGenerations(t, func(t *testing.T, revision string) {
		l, first, _ := serveProjects(t)
		client := newClient(&mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
		client.AddRoots(&mcp.Root{URI: text.URI(first)})
		wantProjects(t, call(t, connect(t, l, revision, client), &mcp.CallToolParams{Name: "list_projects"}))
	})
}

func TestRootsAreAskedForOnlyWhenNeeded(t *testing.T) {
	for name, c := range map[string]struct {
		answer func(context.Context) error
		asked  int32
	}{
		"a client that announces changes": {func(context.Context) error { return nil }, 1},
		"one that never answers":          {func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, 1},
		"one that fails":                  {func(context.Context) error { return errors.New("not now") }, 2},
	} {
		t.Run(name, func(t *testing.T) {
			l, _, _ := serveProjects(t)
			client := newClient(nil)
			var asked atomic.Int32
			onRootsRequest(client, func() error {
				asked.Add(1)
				return c.answer(t.Context())
			})
			session := connect(t, l, sessionRevision, client)
			call(t, session, &mcp.CallToolParams{Name: "echo", Arguments: map[string]any{"text": "no project"}})
			if asked.Load() != 0 {
				t.Error("a tool that needs no project asked for roots")
			}
			for range 2 {
				wantProjects(t, call(t, session, &mcp.CallToolParams{Name: "list_projects"}))
			}
			if asked.Load() != c.asked {
				t.Errorf("asked %d times; want %d", asked.Load(), c.asked)
			}
		})
	}
}

func TestRootsSurviveARestart(t *testing.T) {
	l, _, second := serveProjects(t)
	id := beginSession(t, l, strings.Replace(initializeMessage, `"capabilities":{}`, `"capabilities":{"roots":{}}`, 1))
	l = restart(t, l)
	// The headers come with the server's question, which is its first in this session.
	stream := post(t, l, listProjectsMessage, sessionHeader, id)
	answer := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"result":{"roots":[{"uri":%q}]}}`, text.URI(second))
	post(t, l, answer, sessionHeader, id).want(t, http.StatusAccepted, "")
	stream.want(t, http.StatusOK, filepath.Base(second))
}

func TestCallRemoteOffersItsRoots(t *testing.T) {
	l, first, _ := serveProjects(t)
	result, err := CallRemote(t.Context(), l.URL(), testToken, "list_projects", nil, []string{first})
	if err != nil {
		t.Fatal(err)
	}
	wantProjects(t, result, first)
}
