package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// rootsSuffix ends the id of a client that has roots. That is all we need of
	// its handshake, so a session can be rebuilt from the id alone.
	rootsSuffix = "-roots"
	maxIDLength = 128
	// maxEnded is how many deleted ids are remembered.
	maxEnded = 4096

	toolsChanged = `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`
)

// sessions is the table of the clients that speak a revision with sessions. The SDK's own table refuses an id that it
// does not know, but clients keep theirs across our restarts, so here an unknown id gets a new session.
type sessions struct {
	server   *Server
	lifetime context.Context
	busy     *sync.WaitGroup

	mu    sync.Mutex // guards the fields below, and the sessions' counts
	open  map[string]*session
	clock int // counts uses, to order them
}

// session has a goroutine that closes it when it is stopped or its token scope closes.
type session struct {
	transport *mcp.StreamableServerTransport
	stop      context.CancelFunc
	// requests counts those in flight, by HTTP method.
	requests map[string]int
	lastUse  int
	// missedChanges is set for a session that was rebuilt from its id, until its client listens.
	missedChanges atomic.Bool
}

// begin answers initialize with a new session.
func (t *sessions) begin(w http.ResponseWriter, r *http.Request, hasRoots bool) {
	id := rand.Text()
	if hasRoots {
		id += rootsSuffix
	}
	t.serve(w, r, id, nil)
}

// resume serves a request that has an id.
func (t *sessions) resume(w http.ResponseWriter, r *http.Request, id string) {
	if !t.admit(w, id) {
		return
	}
	capabilities := &mcp.ClientCapabilities{}
	if strings.HasSuffix(id, rootsSuffix) {
		capabilities.RootsV2 = &mcp.RootCapabilities{}
	}
	revision := cmp.Or(r.Header.Get(revisionHeader), assumedRevision)
	if revision >= statelessRevision {
		w.Header().Set("Allow", "POST")
		refuse(w, http.StatusMethodNotAllowed, "protocol version %s has no sessions", revision)
		return
	}
	t.serve(w, r, id, &mcp.ServerSessionState{
		InitializeParams:  &mcp.InitializeParams{ProtocolVersion: revision, Capabilities: capabilities},
		InitializedParams: &mcp.InitializedParams{},
	})
}

// end answers DELETE.
func (t *sessions) end(w http.ResponseWriter, id string) {
	if !t.admit(w, id) {
		return
	}
	t.server.ended.add(id)
	t.mu.Lock()
	t.drop(id)
	t.mu.Unlock()
	w.WriteHeader(http.StatusNoContent)
}

// admit answers 404, which tells a client to initialize again, for an id that
// was deleted or cannot be ours.
func (t *sessions) admit(w http.ResponseWriter, id string) bool {
	if len(id) > maxIDLength || t.server.ended.has(id) {
		http.Error(w, "There is no such session. Send initialize to begin another.", http.StatusNotFound)
		return false
	}
	return true
}

// serve passes the request to the session, which starts from state if it is new.
func (t *sessions) serve(w http.ResponseWriter, r *http.Request, id string, state *mcp.ServerSessionState) {
	s, err := t.acquire(id, r, state)
	if err != nil {
		refuse(w, http.StatusInternalServerError, "the session could not be opened: %v", err)
		return
	}
	defer t.release(s, r.Method)
	if r.Method == http.MethodGet && s.missedChanges.Swap(false) {
		w = &announcingStream{ResponseWriter: w}
	}
	s.transport.ServeHTTP(w, r)
}

// An announcingStream begins by saying that the tools have changed, as they may have while we did not know the client.
// The SDK can tell only all clients at once.
type announcingStream struct {
	http.ResponseWriter
	announced bool
}

func (w *announcingStream) Flush() {
	if !w.announced && w.Header().Get("Content-Type") == "text/event-stream" {
		w.announced = true
		_, _ = io.WriteString(w, "event: message\ndata: "+toolsChanged+"\n\n") // The SDK notices a client that has gone.
	}
	_ = http.NewResponseController(w.ResponseWriter).Flush()
}

func (t *sessions) acquire(id string, r *http.Request, state *mcp.ServerSessionState) (*session, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.open[id]
	if s == nil {
		lifetime, stop := context.WithCancel(t.lifetime)
		s = &session{transport: &mcp.StreamableServerTransport{SessionID: id}, stop: stop, requests: map[string]int{}}
		serving := withClient(lifetime, id, formatOf(r))
		connected, err := t.server.mcp.Connect(serving, s.transport, &mcp.ServerSessionOptions{State: state})
		if err != nil {
			stop()
			return nil, err
		}
		t.busy.Go(func() {
			<-lifetime.Done()
			_ = connected.Close()
		})
		s.missedChanges.Store(state != nil)
		t.open[id] = s
	}
	t.clock++
	s.lastUse = t.clock
	s.requests[r.Method]++
	t.trim()
	return s, nil
}

func (t *sessions) release(s *session, method string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.requests[method]--
	t.trim()
}

// trim drops the idle sessions over the limit, since many clients leave without ending their session. The oldest go
// first, but those that still listen go last. It needs t.mu held.
func (t *sessions) trim() {
	if len(t.open) <= maxIdle {
		return
	}
	var idle []*session
	for _, s := range t.open {
		if s.requests[http.MethodPost] == 0 {
			idle = append(idle, s)
		}
	}
	slices.SortFunc(idle, func(a, b *session) int {
		return cmp.Or(cmp.Compare(a.requests[http.MethodGet], b.requests[http.MethodGet]), cmp.Compare(a.lastUse, b.lastUse))
	})
	for _, s := range idle[:max(0, len(idle)-maxIdle)] {
		t.drop(s.transport.SessionID)
	}
}

// drop needs t.mu held.
func (t *sessions) drop(id string) {
	if s := t.open[id]; s != nil {
		s.stop()
		delete(t.open, id)
	}
}

// endedSessions are the latest ids that clients have deleted.
type endedSessions struct {
	mu  sync.Mutex // guards ids
	ids []string   // oldest first
}

func (e *endedSessions) add(id string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ids = append(e.ids[max(0, len(e.ids)-maxEnded+1):], id)
}

func (e *endedSessions) has(id string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Contains(e.ids, id)
}
