package server

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/fault"
	"sextant/internal/text"
	"sextant/tools"
)

const (
	// maxRecorded bounds the arguments of a call in the history, and its result.
	maxRecorded = 32 << 10
	// maxHistoryBytes bounds them all, whatever the history's size.
	maxHistoryBytes = 32 << 20
	// clientKeyInMeta is where a relay names the client that it speaks for.
	clientKeyInMeta = "sextant/client"
)

// The statuses of a call, besides the code of its error.
const (
	Running   = "running"
	Succeeded = "ok"
)

// Call is an entry of the history.
type Call struct {
	ID           int       `json:"id"`
	Time         time.Time `json:"time"`
	Client       string    `json:"client"`
	Tool         string    `json:"tool"`
	Status       string    `json:"status"`
	Milliseconds int64     `json:"milliseconds"`
	Arguments    string    `json:"arguments"`
	Result       string    `json:"result"`
	// Target is what the call is about, and Outcome what came of it.
	Target  string        `json:"target,omitempty"`
	Outcome tools.Outcome `json:"outcome"`
}

// history is the latest calls, the oldest first. It is only in memory, as it holds the user's code.
type history struct {
	mu                  sync.Mutex // Guards the fields below, and the calls.
	calls               []*Call
	size, bytes, lastID int
}

func clientName(request *mcp.CallToolRequest) string {
	name, _ := request.Params.Meta[clientKeyInMeta].(string)
	if info := request.ClientInfo(); info != nil {
		name = cmp.Or(name, info.Title, info.Name)
	}
	// A session from before a restart has not introduced itself again.
	if request.Extra != nil {
		name = cmp.Or(name, request.Extra.Header.Get("User-Agent"))
	}
	return text.Cut(cmp.Or(name, "unknown"), 60)
}

func (h *history) begin(request *mcp.CallToolRequest) *Call {
	call := &Call{
		Time:      time.Now(),
		Client:    clientName(request),
		Tool:      text.Cut(request.Params.Name, 100),
		Status:    Running,
		Target:    tools.TargetOf(request.Params.Arguments),
		Arguments: text.Clipped(string(request.Params.Arguments), maxRecorded),
	}
	h.change(func() {
		h.lastID++
		call.ID, h.calls, h.bytes = h.lastID, append(h.calls, call), h.bytes+len(call.Arguments)
	})
	return call
}

// end returns the finished entry.
func (h *history) end(call *Call, result tools.Result) (ended Call) {
	status := Succeeded
	if result.IsError {
		var failure struct{ Error struct{ Code string } }
		_ = json.Unmarshal([]byte(result.Text), &failure) // Then it has no code.
		status = cmp.Or(failure.Error.Code, "error")
	}
	h.change(func() {
		call.Status = status
		call.Milliseconds = time.Since(call.Time).Milliseconds()
		call.Outcome = result.Outcome
		call.Result = text.Clipped(result.Text, maxRecorded)
		if len(h.calls) > 0 && h.calls[0].ID <= call.ID {
			h.bytes += len(call.Result)
		}
		ended = *call
	})
	return ended
}

// recordUnknown adds the calls of tools that are off, which the SDK refuses before any handler runs.
func (s *Server) recordUnknown(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if call, isCall := request.(*mcp.CallToolRequest); isCall && call.Params != nil {
			if _, on := s.settings().tool(call.Params.Name); !on {
				result := tools.Failure(fault.New(fault.NotFound, "no tool named %q is switched on", call.Params.Name))
				result.Outcome.Summary = "tool is off"
				s.history.end(s.history.begin(call), result)
				s.options.OnHistory()
			}
		}
		return next(ctx, method, request)
	}
}

// forget takes out a call that its client is about to repeat.
func (h *history) forget(call *Call) {
	h.change(func() {
		if at := slices.Index(h.calls, call); at >= 0 {
			h.calls = slices.Delete(h.calls, at, at+1)
			h.bytes -= len(call.Arguments)
		}
	})
}

func (h *history) resize(size int) { h.change(func() { h.size = size }) }

func (h *history) change(do func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for do(); len(h.calls) > h.size || len(h.calls) > 0 && h.bytes > maxHistoryBytes; h.calls = h.calls[1:] {
		h.bytes -= len(h.calls[0].Arguments) + len(h.calls[0].Result)
		h.calls[0] = nil
	}
}

// History returns the latest calls, the newest first.
func (s *Server) History() []Call {
	s.history.mu.Lock()
	defer s.history.mu.Unlock()
	calls := make([]Call, 0, len(s.history.calls))
	for _, call := range slices.Backward(s.history.calls) {
		calls = append(calls, *call)
	}
	return calls
}

// ClearHistory forgets them.
func (s *Server) ClearHistory() {
	s.history.change(func() { s.history.calls, s.history.bytes = nil, 0 })
	s.options.OnHistory()
}
