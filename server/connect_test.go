package server

import (
	"context"
	"io"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/text"
	"sextant/tools"
)

func listenForConnections() (Options, <-chan []string) {
	connected := make(chan []string, 8)
	return Options{OnConnect: func(_ context.Context, roots []string) { connected <- roots }}, connected
}

func wantConnection(t *testing.T, connected <-chan []string, want ...string) {
	t.Helper()
	if got := receive(t, connected); !slices.Equal(got, want) {
		t.Errorf("the client's folders are %q; want %q", got, want)
	}
}

func TestAClientsRootsAreAnnouncedWhenItConnectsAndWhenTheyChange(t *testing.T) {
	options, connected := listenForConnections()
	l := serveWith(t, options, Config{Tools: []tools.Tool{echo}})
	if _, err := CallRemote(t.Context(), l.URL(), testToken, "echo", []byte(`{"text":"a"}`), []string{t.TempDir()}); err != nil {
		t.Fatal(err)
	}
	client := newClient(nil)
	client.AddRoots(&mcp.Root{URI: "file:///a"})
	connect(t, l, sessionRevision, client)
	wantConnection(t, connected, "file:///a")
	client.AddRoots(&mcp.Root{URI: "file:///b"})
	wantConnection(t, connected, "file:///a", "file:///b")
}

func TestTheFolderOfAStdioClientIsAnnouncedDirectlyAndThroughARelay(t *testing.T) {
	inBothGenerations(t, func(t *testing.T, revision string) {
		options, connected := listenForConnections()
		l := serveWith(t, options, Config{})
		relay := func(ctx context.Context, pipes Pipes) error {
			return Relay(ctx, pipes, RelayOptions{Find: func() Address { return Address{URL: l.URL(), Token: testToken} }})
		}
		for _, serve := range []func(context.Context, Pipes) error{New(options).ServePipes, relay} {
			folder := t.TempDir()
			input, keyboard := io.Pipe()
			screen, output := io.Pipe()
			served := make(chan error)
			go func() { served <- serve(t.Context(), Pipes{Input: input, Output: output, Folder: folder}) }()
			transport := &mcp.IOTransport{Reader: screen, Writer: keyboard}
			session, err := newClient(nil).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
			if err != nil {
				t.Fatal(err)
			}
			wantConnection(t, connected, text.URI(folder))
			_ = session.Close()
			<-served
		}
	})
}
