// Package lsp talks to a language server that runs as a child process, and through a [Peer] to editors.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"sextant/internal/fault"
	"sextant/internal/proc"
	"sextant/internal/progress"
	"sextant/internal/safe"
	"sextant/internal/text"
)

// Options say which server to run and how to answer it.
type Options struct {
	// Name stands for the server in errors.
	Name    string
	Process proc.Spec
	// OnNotification gets the server's notifications in order, each before any
	// later reply is delivered. It must not block.
	OnNotification func(method string, params json.RawMessage)
	// Diagnostics, if set, records what the server publishes, in the same order.
	Diagnostics *DiagnosticsStore
	// Settings answers every workspace/configuration request, whole unless it is Sections.
	Settings any
	// FolderSettings, if set, answers those that are about a folder.
	FolderSettings func(dir string) any
	// HangTimeout is how long the server may stay inactive while a request is pending. The default is 20 seconds.
	HangTimeout time.Duration
}

// Client is the connection to one server. It is safe for concurrent use.
//
// Its goroutines (the reader, the writer and the supervisor) end with the server.
type Client struct {
	options Options
	process *proc.Process
	stream  *stream
	conn    *jsonrpc2.Conn
	lastID  atomic.Uint64
	waiting atomic.Int64
	asked   chan struct{}
	done    chan struct{}
	// initialized is written only by Initialize.
	initialized struct{ Capabilities Object }

	folders atomic.Pointer[[]WorkspaceFolder]
	relay   atomic.Pointer[func(report string)]

	// commanding lets one command at a time propose edits, which go to proposed.
	commanding sync.Mutex
	proposed   atomic.Pointer[func(WorkspaceEdit)]

	endOnce sync.Once
	failure error // Set before done is closed.
}

// ResponseError is a request that the server refused. The server still works.
type ResponseError struct {
	Method  string
	Message string
	// ContentModified is set when the server's state changed under the request, which may be sent again.
	ContentModified bool
}

// The protocol's codes for a request that was dropped. Call never waits for one that we cancelled, so
// requestCancelled is the server's own doing, as when a newer search replaces one.
const requestCancelled, contentModified, serverCancelled = -32800, -32801, -32802

func (e *ResponseError) Error() string { return e.Method + ": " + e.Message }

// Start runs the server. Call Initialize next.
func Start(options Options) (*Client, error) {
	process, err := proc.Start(options.Process)
	if err != nil {
		return nil, fault.New(fault.EngineFailed, "cannot start %s: %v", options.Name, err).
			WithHint("Run `sextant doctor` to check the installation.")
	}
	c := &Client{
		options: options, process: process, stream: newStream(process.Stdout, process.Stdin),
		asked: make(chan struct{}, 1), done: make(chan struct{}),
	}
	c.stream.onOverflow = c.end
	c.conn = jsonrpc2.NewConn(context.Background(), c.stream, handler{c}, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	safe.Go(c.supervise)
	return c, nil
}

// Initialize performs the handshake for the given folders. The server's progress reports go to ctx from then on.
func (c *Client) Initialize(ctx context.Context, folders []string, capabilities, initializationOptions any) error {
	c.relay.Store(new(func(report string) { progress.Relay(ctx, report) }))
	named := make([]WorkspaceFolder, len(folders))
	for i, folder := range folders {
		named[i] = WorkspaceFolder{URI: text.URI(folder), Name: filepath.Base(folder)}
	}
	c.folders.Store(&named)
	params := Object{
		"processId": os.Getpid(), "clientInfo": Object{"name": "sextant"}, "rootUri": nil, "workspaceFolders": named,
		"capabilities": capabilities, "initializationOptions": initializationOptions,
	}
	if len(named) == 1 {
		params["rootUri"] = named[0].URI // Some servers read nothing else.
	}
	if err := c.Call(ctx, "initialize", params, &c.initialized); err != nil {
		return err
	}
	return c.Notify("initialized", Object{})
}

// Offers reports whether the server declared a capability in the handshake.
func (c *Client) Offers(capability string) bool {
	declared := c.initialized.Capabilities[capability]
	return declared != nil && declared != false
}

// Call sends a request and decodes the reply into result, which may be nil. When
// ctx ends first, the server is told to drop the request.
func (c *Client) Call(ctx context.Context, method string, params, result any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	c.waiting.Add(1)
	defer c.waiting.Add(-1)
	select {
	case c.asked <- struct{}{}:
	default:
	}
	id := jsonrpc2.ID{Num: c.lastID.Add(1)}
	err := c.conn.Call(ctx, method, params, result, jsonrpc2.PickID(id))
	var refused *jsonrpc2.Error
	switch {
	case err == nil:
		progress.Step(ctx)
		return nil
	case errors.As(err, &refused):
		progress.Step(ctx)
		return &ResponseError{
			Method:          method,
			Message:         refused.Message,
			ContentModified: slices.Contains([]int64{requestCancelled, contentModified, serverCancelled}, refused.Code),
		}
	case errors.Is(err, jsonrpc2.ErrClosed):
		<-c.done
		return c.failure
	case ctx.Err() != nil:
		// A closed connection has nothing to cancel.
		_ = c.conn.Notify(context.WithoutCancel(ctx), "$/cancelRequest", Object{"id": id.Num})
		return ctx.Err()
	default:
		return &ResponseError{Method: method, Message: "unreadable reply: " + err.Error()}
	}
}

// Execute runs one of the server's commands.
func (c *Client) Execute(ctx context.Context, command string, result any, arguments ...any) error {
	return c.Call(ctx, "workspace/executeCommand", Object{"command": command, "arguments": append([]any{}, arguments...)}, result)
}

// Notify sends a notification. It never blocks on the server.
func (c *Client) Notify(method string, params any) error {
	err := c.conn.Notify(context.Background(), method, params)
	if errors.Is(err, jsonrpc2.ErrClosed) {
		<-c.done
		return c.failure
	}
	return err
}

// Process is the server's process.
func (c *Client) Process() *proc.Process { return c.process }

// Done is closed when the server has ended, for whatever reason.
func (c *Client) Done() <-chan struct{} { return c.done }

// Err says why the server ended, or is nil while it runs.
func (c *Client) Err() error {
	select {
	case <-c.done:
		return c.failure
	default:
		return nil
	}
}

// Close kills the server, and returns when it is dead.
func (c *Client) Close() { c.end("was stopped") }

func (c *Client) end(what string) {
	c.endOnce.Do(func() {
		c.process.Kill()
		message := c.options.Name + " " + what
		if tail := c.process.StderrTail(); tail != "" {
			message += "; its last output:\n" + tail
		}
		c.failure = fault.New(fault.EngineFailed, "%s", message).
			WithHint("Call again: the engine restarts automatically. If it keeps failing, run `sextant doctor`.")
		close(c.done)
		_ = c.conn.Close() // It may have closed itself.
	})
}

// handler answers the requests that every server makes.
type handler struct{ *Client }

// Handle ends the server if a message cannot be handled, since later answers could be wrong without it.
func (h handler) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	err := safe.Call(func() error {
		h.handle(ctx, conn, request)
		return nil
	})
	if err != nil {
		h.end(fmt.Sprintf("was stopped, because its %s message caused an %v", request.Method, err))
	}
}

func (h handler) handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var params json.RawMessage
	if request.Params != nil {
		params = *request.Params
	}
	if request.Notif {
		h.relayProgress(request.Method, params)
		if h.options.Diagnostics != nil && request.Method == "textDocument/publishDiagnostics" {
			h.options.Diagnostics.record(params)
		}
		if h.options.OnNotification != nil {
			h.options.OnNotification(request.Method, params)
		}
		return
	}
	if strings.HasPrefix(request.Method, "$/") {
		_ = conn.ReplyWithError(ctx, request.ID, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "method not found"})
		return
	}
	// Null is the answer to registrations, refreshes and questions to the user.
	var reply any
	switch request.Method {
	case "workspace/workspaceFolders":
		reply = h.folders.Load()
	case "workspace/configuration":
		var asked struct {
			Items []struct{ ScopeURI, Section string }
		}
		_ = json.Unmarshal(params, &asked) // No items, no settings.
		settings := make([]any, len(asked.Items))
		for i, item := range asked.Items {
			settings[i] = h.options.Settings
			if sections, nested := h.options.Settings.(Sections); nested {
				settings[i] = sections.at(item.Section)
			}
			if dir, scoped := text.PathOf(item.ScopeURI); scoped && h.options.FolderSettings != nil {
				settings[i] = h.options.FolderSettings(dir)
			}
		}
		reply = settings
	case "workspace/applyEdit":
		reply = h.takeProposal(params)
	}
	_ = conn.Reply(ctx, request.ID, reply) // Fails only once the server is gone.
}

func describeExit(err error) string {
	if err == nil {
		return "exited"
	}
	return fmt.Sprintf("crashed (%v)", err)
}

// IsResponseError reports whether an error is the server's own reply, which leaves it running.
func IsResponseError(err error) bool {
	_, refused := errors.AsType[*ResponseError](err)
	return refused
}
