package editor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"sextant/internal/fault"
	"sextant/internal/lsp"
	"sextant/internal/safe"
	"sextant/internal/text"
)

const (
	// responseTimeout is how long an editor may take to answer a request.
	responseTimeout = 5 * time.Second
	// replyTime is kept for the answer to a request that the editor takes up at the last moment.
	replyTime = 500 * time.Millisecond
)

// Editor is one attached editor. It is safe for concurrent use.
type Editor struct {
	peer lsp.Peer

	mu sync.Mutex // Guards the fields below.
	// state is the latest that the editor reported. It has no name until the first.
	state State
	// asking is the question for the state that has not been answered yet.
	asking *question
}

type question struct {
	answered chan struct{}
	due      time.Time
}

// Name is what the editor calls itself.
func (e *Editor) Name() string { return e.known().Name }

func (e *Editor) known() State {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.state
}

// refresh reports whether the editor reported its state in time. Callers share one question, so that a suspended editor
// holds up only the first of them.
func (e *Editor) refresh(ctx context.Context) bool {
	e.mu.Lock()
	if e.asking == nil {
		e.asking = &question{make(chan struct{}), time.Now().Add(responseTimeout)}
		safe.Go(func() { e.askForState(e.asking) })
	}
	q := e.asking
	e.mu.Unlock()
	ctx, cancel := context.WithDeadline(ctx, q.due)
	defer cancel()
	select {
	case <-q.answered:
		return true
	case <-ctx.Done():
		return false
	}
}

// askForState ends with the connection at the latest. The relay sends the state as a
// notification ahead of its answer, so that no older one can overtake it.
func (e *Editor) askForState(q *question) {
	err := e.peer.Call(context.Background(), MethodState, Request{}, nil)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.asking = nil
	if err != nil {
		e.state.Tabs = nil
	}
	close(q.answered)
}

func (e *Editor) silence() *fault.Error {
	return fault.New(fault.Timeout, "%s is not responding", e.Name()).
		WithHint("It may be suspended, busy or waiting at a prompt. Ask the user to look at it.")
}

// ask waits for at most limit, or with 0 for as long as the call may.
func (e *Editor) ask(ctx context.Context, limit time.Duration, method string, request Request, result any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	limit = cmp.Or(limit, time.Hour)
	if deadline, limited := ctx.Deadline(); limited {
		limit = min(limit, time.Until(deadline))
	}
	request.Deadline = time.Now().Add(min(limit, responseTimeout) - replyTime).UnixMilli()
	// Once the request is out, only its answer or its deadline can say whether it took effect.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer cancel()
	var raw json.RawMessage
	switch err := e.peer.Call(ctx, method, request, &raw); {
	case errors.Is(err, lsp.ErrGone):
		return fault.New(fault.NotFound, "%s disconnected during the call", e.Name()).WithHint("Call list_open_files to see " +
			"what is still open.")
	case err != nil:
		return e.silence()
	}
	var refusal Refusal
	if json.Unmarshal(raw, &refusal) == nil && refusal.Refusal != nil {
		refusal.Refusal.Hint = cmp.Or(refusal.Refusal.Hint, "This error came from "+e.Name()+". Fix the cause, or ask the user to.")
		return refusal.Refusal
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(raw, result)
}

// Open shows a file, whose text is document, with the cursor at a position unless that is zero.
func (e *Editor) Open(ctx context.Context, path string, document *text.Document, at text.Position) error {
	request := Request{Path: path}
	if at.Line > 0 {
		// No editor counts the byte order mark.
		line, character := text.NewDocument(document.Text).ToProtocol(at, text.UTF16)
		request.At = &lsp.Position{Line: line, Character: character}
	}
	return e.ask(ctx, 0, MethodOpen, request, nil)
}

// Commands lists what Execute takes.
func (e *Editor) Commands(ctx context.Context) ([]Command, error) {
	var list Commands
	err := e.ask(ctx, responseTimeout, MethodCommands, Request{}, &list)
	return list.Commands, err
}

// Execute runs one of the editor's commands, and returns what it printed or returned.
func (e *Editor) Execute(ctx context.Context, command string, arguments []string) (string, error) {
	var outcome Outcome
	err := e.ask(ctx, 0, MethodExecute, Request{Command: command, Arguments: arguments}, &outcome)
	if fault.Is(err, fault.Timeout) {
		err = fault.New(fault.Timeout, "%s has not finished %s", e.Name(), command).
			WithHint("The command may be waiting for the user, and may still take effect.")
	}
	return outcome.Output, err
}
