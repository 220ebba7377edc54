// Package relay is `sextant editor`: a language server that connects the editor which starts it to the app.
//
// It outlives the app's restarts, so it holds all that a new connection must be told. It shows no message, and
// nothing that the editor sends waits for the app.
package relay

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"sextant/internal/editor"
	"sextant/internal/fault"
	"sextant/internal/lsp"
	"sextant/internal/safe"
)

// retryPause is the time between two looks for the app.
const retryPause = time.Second

// Dial connects to the app, if it is up.
type Dial func(context.Context) (io.ReadWriteCloser, error)

type relay struct {
	// documents is nil for an editor with our plugin, which answers for itself. It is set before started is closed.
	documents       *documents
	started, exited chan struct{}
	start, exit     sync.Once

	mu    sync.Mutex // Guards the fields below, and keeps the states that are sent in order.
	state editor.State
	app   *lsp.Peer
	note  *editor.Entry
}

// Run serves an editor on its pipes until it leaves, or ctx ends.
func Run(ctx context.Context, input io.Reader, output io.Writer, registry editor.DirtyFileRegistry, dial Dial) {
	r := &relay{note: registry.Open(), started: make(chan struct{}), exited: make(chan struct{})}
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.note.Close()
	}()
	peer := lsp.NewPeer(input, output, r.fromEditor)
	ctx, cancel := context.WithCancel(ctx)
	safe.Go(func() {
		defer cancel()
		select {
		case <-peer.Done():
		case <-r.exited:
		case <-ctx.Done():
		}
	})
	select {
	case <-r.started:
	case <-ctx.Done():
	}
	for ctx.Err() == nil {
		if connection, err := dial(ctx); err == nil {
			r.link(ctx, peer, connection)
		}
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
		}
	}
}

// link returns when the connection ends.
func (r *relay) link(ctx context.Context, toEditor lsp.Peer, connection io.ReadWriteCloser) {
	defer connection.Close() //nolint:errcheck // Nothing is left to send.
	indicate := func(connected bool) {
		if r.documents == nil {
			toEditor.Notify(editor.MethodLink, lsp.Object{"connected": connected})
		}
	}
	defer indicate(false)
	app := lsp.NewPeer(connection, connection, func(in lsp.Incoming) {
		if in.Method == editor.MethodLink {
			indicate(true)
		} else {
			safe.Go(func() { in.Reply(r.answer(ctx, toEditor, in)) })
		}
	})
	r.mu.Lock()
	r.app = &app
	app.Notify(editor.MethodState, r.state)
	r.mu.Unlock()
	select {
	case <-app.Done():
	case <-ctx.Done():
	}
}

func (r *relay) answer(ctx context.Context, toEditor lsp.Peer, in lsp.Incoming) (result any) {
	var err error
	if r.documents == nil {
		result = new(json.RawMessage)
		err = toEditor.Call(ctx, in.Method, in.Params, result)
	} else {
		var request editor.Request
		if err = json.Unmarshal(in.Params, &request); err == nil {
			result, err = r.documents.answer(ctx, toEditor, in.Method, request)
		}
	}
	if err != nil {
		return editor.Refusal{Refusal: fault.From(err)}
	}
	return result
}

func (r *relay) publish(state editor.State) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.state.FocusedAt, r.state.Tabs = state.FocusedAt, state.Tabs
	r.note.Write(r.state)
	if r.app != nil {
		r.app.Notify(editor.MethodState, r.state)
	}
}

func (r *relay) fromEditor(in lsp.Incoming) {
	var reply any
	switch in.Method {
	case "initialize":
		if r.state.Name == "" {
			reply = r.initialize(in.Params)
		}
	case "initialized":
		r.start.Do(func() { close(r.started) })
	case "exit":
		r.exit.Do(func() { close(r.exited) })
	case editor.MethodState:
		var state editor.State
		if json.Unmarshal(in.Params, &state) == nil {
			r.publish(state)
		}
	default:
		if r.documents != nil {
			r.documents.follow(in.Method, in.Params)
		}
	}
	in.Reply(reply)
}

func (r *relay) initialize(params json.RawMessage) lsp.Object {
	var client struct {
		ClientInfo            struct{ Name string }
		InitializationOptions struct{ SextantPlugin bool }
	}
	_ = json.Unmarshal(params, &client) // What is missing has a default.
	r.state.Name = cmp.Or(client.ClientInfo.Name, "the editor")
	r.state.Plugin = client.InitializationOptions.SextantPlugin
	r.state.PID = os.Getpid()
	capabilities := lsp.Object{}
	if !r.state.Plugin {
		r.documents = newDocuments(r.publish)
		const incremental = 2
		capabilities["textDocumentSync"] = lsp.Object{"openClose": true, "change": incremental, "save": true}
		// Eclipse asks every server for highlights as the cursor moves. Helix asks only the first that offers them, which could be us.
		if strings.Contains(strings.ToLower(r.state.Name), "eclipse") {
			capabilities["documentHighlightProvider"] = true
		}
	}
	return lsp.Object{"capabilities": capabilities, "serverInfo": lsp.Object{"name": "sextant"}}
}
