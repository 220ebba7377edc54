// Package dap is a client of the Debug Adapter Protocol. It knows no adapter.
package dap

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"

	"sextant/internal/safe"

	protocol "github.com/google/go-dap"
)

// ErrClosed is the failure of a request whose adapter has gone.
var ErrClosed = errors.New("the debugger has exited")

// Refusal is an adapter's own reason for not doing something.
type Refusal string //nolint:errname // It reads better at its uses.

func (r Refusal) Error() string { return string(r) }

type message struct {
	Seq        int             `json:"seq"`
	Type       string          `json:"type"`
	Command    string          `json:"command,omitempty"`
	Arguments  any             `json:"arguments,omitempty"`
	Event      string          `json:"event,omitempty"`
	RequestSeq int             `json:"request_seq,omitempty"`
	Success    *bool           `json:"success,omitempty"`
	Message    string          `json:"message,omitempty"`
	Body       json.RawMessage `json:"body,omitempty"`
}

// Client talks to one adapter. Its one goroutine reads, and ends when the connection does.
type Client struct {
	connection io.ReadWriteCloser
	done       chan struct{}
	// writing keeps messages whole and in the order of their numbers.
	writing sync.Mutex

	mu      sync.Mutex // Guards the fields below.
	last    int
	waiting map[int]chan message
}

// New starts to read. onEvent gets the events in order, and must not wait for a request.
func New(connection io.ReadWriteCloser, onEvent func(name string, body json.RawMessage)) *Client {
	c := &Client{connection: connection, done: make(chan struct{}), waiting: map[int]chan message{}}
	safe.Go(func() {
		defer close(c.done)
		for reader := bufio.NewReader(connection); ; {
			raw, err := protocol.ReadBaseMessage(reader)
			var m message
			if err != nil || json.Unmarshal(raw, &m) != nil {
				return
			}
			switch m.Type {
			case "event":
				onEvent(m.Event, m.Body)
			case "response":
				c.deliver(m)
			case "request":
				safe.Go(func() {
					c.send(message{Type: "response", Command: m.Command, RequestSeq: m.Seq, Success: new(false), Message: "not supported"})
				})
			}
		}
	})
	return c
}

func (c *Client) deliver(response message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if reply := c.waiting[response.RequestSeq]; reply != nil {
		reply <- response
		delete(c.waiting, response.RequestSeq)
	}
}

func (c *Client) send(m message) <-chan message {
	c.writing.Lock()
	defer c.writing.Unlock()
	reply := make(chan message, 1)
	c.mu.Lock()
	c.last++
	m.Seq = c.last
	if m.Type == "request" {
		c.waiting[m.Seq] = reply
	}
	c.mu.Unlock()
	raw, err := json.Marshal(m)
	if err != nil || protocol.WriteBaseMessage(c.connection, raw) != nil {
		_ = c.connection.Close() // The waiters then learn that it has ended.
	}
	return reply
}

// Send makes a request, and returns the function that waits for its answer. body may be nil.
func (c *Client) Send(command string, arguments any) (await func(ctx context.Context, body any) error) {
	reply := c.send(message{Type: "request", Command: command, Arguments: arguments})
	return func(ctx context.Context, body any) error {
		select {
		case response := <-reply:
			return response.decode(body)
		case <-ctx.Done():
			return ctx.Err()
		case <-c.done:
			if len(reply) > 0 {
				return (<-reply).decode(body)
			}
			return ErrClosed
		}
	}
}

// Call makes a request and waits for its answer. body may be nil.
func (c *Client) Call(ctx context.Context, command string, arguments, body any) error {
	return c.Send(command, arguments)(ctx, body)
}

func (m message) decode(body any) error {
	if m.Success != nil && *m.Success {
		if body == nil || m.Body == nil {
			return nil
		}
		return json.Unmarshal(m.Body, body)
	}
	var detail struct{ Error protocol.ErrorMessage }
	_ = json.Unmarshal(m.Body, &detail) // The detail is optional.
	for name, value := range detail.Error.Variables {
		detail.Error.Format = strings.ReplaceAll(detail.Error.Format, "{"+name+"}", value)
	}
	return Refusal(cmp.Or(detail.Error.Format, m.Message, "the debugger refused "+m.Command))
}

// Done is closed when the connection has ended, after the last event.
func (c *Client) Done() <-chan struct{} { return c.done }

// Close ends the connection, and returns when no more events will come.
func (c *Client) Close() {
	_ = c.connection.Close() // It may have ended already.
	<-c.done
}
