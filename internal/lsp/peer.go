package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"

	"sextant/internal/safe"

	"github.com/sourcegraph/jsonrpc2"
)

// Peer is one end of a connection that Sextant did not start a process for: to an editor, or
// between an editor's relay and the app. No write blocks on the other end. It is safe for concurrent use.
//
// Its reader ends when its input does, and takes the writer with it.
type Peer struct{ conn *jsonrpc2.Conn }

// Incoming is a request or a notification from the other end.
type Incoming struct {
	Method string
	Params json.RawMessage
	// From is the peer that it came to.
	From    Peer
	request *jsonrpc2.Request
}

// ErrGone means that the other end has left.
var ErrGone = jsonrpc2.ErrClosed

// NewPeer passes what arrives to handle, in order and before any later reply is delivered. So handle must not wait for one.
func NewPeer(reader io.Reader, writer io.Writer, handle func(Incoming)) Peer {
	return Peer{
		jsonrpc2.NewConn(
			context.Background(),
			newStream(reader, writer),
			peerHandler(handle),
			jsonrpc2.SetLogger(log.New(io.Discard, "", 0)),
		),
	}
}

type peerHandler func(Incoming)

func (h peerHandler) Handle(_ context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	in := Incoming{Method: request.Method, From: Peer{conn}, request: request}
	if request.Params != nil {
		in.Params = *request.Params
	}
	safe.Do(func() { h(in) })
}

// Reply answers a request, and ignores a notification.
func (in Incoming) Reply(result any) {
	if !in.request.Notif {
		_ = in.From.conn.Reply(context.Background(), in.request.ID, result) // Fails only once the other end is gone.
	}
}

// Call sends a request and decodes the reply into result, which may be nil. An error reply is a [*ResponseError].
func (p Peer) Call(ctx context.Context, method string, params, result any) error {
	err := p.conn.Call(ctx, method, params, result)
	if refused, is := errors.AsType[*jsonrpc2.Error](err); is {
		return &ResponseError{Method: method, Message: refused.Message}
	}
	return err
}

// Notify sends a notification, unless the other end is gone.
func (p Peer) Notify(method string, params any) {
	_ = p.conn.Notify(context.Background(), method, params)
}

// Done is closed when the connection has ended.
func (p Peer) Done() <-chan struct{} { return p.conn.DisconnectNotify() }
