package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/text"
)

const (
	// rootsTimeout is how long a client may take to list its roots.
	rootsTimeout = 2 * time.Second
	// rootsBackoff is how long a client that timed out is not asked again, so that it does not pay that time on every
	// call.
	rootsBackoff = 30 * time.Second
	// rootsInput names our request for roots in a call's input requests.
	rootsInput = "roots"
)

// callRoots gets the client's folders for one call, if its handler wants them.
type callRoots struct {
	request *mcp.CallToolRequest
	client  *client
	// call ties a question to the call's own stream, which every client reads.
	call  context.Context
	abort context.CancelFunc
	// missing is set when the client must repeat the call with its roots.
	missing atomic.Bool

	once  sync.Once
	roots []string
}

func (r *callRoots) get(ctx context.Context) []string {
	r.once.Do(func() {
		capabilities := r.request.ClientCapabilities()
		if capabilities == nil || capabilities.RootsV2 == nil {
			return
		}
		if r.request.ProtocolVersion() < statelessRevision {
			asking, cancel := context.WithCancel(r.call)
			defer cancel()
			defer context.AfterFunc(ctx, cancel)()
			r.roots = r.client.roots.get(asking, r.request.Session, capabilities.RootsV2.ListChanged)
			return
		}
		// Without a session we cannot ask and wait. We end the call with a
		// request for input, and the client calls again with the answer.
		if listed, ok := r.request.Params.InputResponses[rootsInput].(*mcp.ListRootsResult); ok {
			r.roots = rootURIs(listed)
		} else if r.request.Params.RequestState == "" && r.client.folder == "" {
			r.missing.Store(true)
			r.abort()
		}
	})
	if r.roots == nil && r.client.folder != "" {
		return []string{text.URI(r.client.folder)}
	}
	return r.roots
}

// askForRoots has a state so that a client that comes back without roots is not
// asked again.
func askForRoots() *mcp.CallToolResult {
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{rootsInput: &mcp.ListRootsParams{}}, RequestState: rootsInput}
}

// sessionRoots remembers what a session's client last said its roots were.
type sessionRoots struct {
	mu        sync.Mutex // guards the fields below
	last      []string
	changes   int       // how many the client has announced
	current   bool      // whether last holds until the next announcement
	notBefore time.Time // when a client that did not answer may be asked again
}

// get falls back on the last answer when the client gives none.
func (r *sessionRoots) get(ctx context.Context, session *mcp.ServerSession, announcesChanges bool) []string {
	r.mu.Lock()
	last := r.last
	changes := r.changes
	ask := !r.current && time.Now().After(r.notBefore)
	r.mu.Unlock()
	if !ask {
		return last
	}
	limited, cancel := context.WithTimeout(ctx, rootsTimeout)
	defer cancel()
	listed, err := session.ListRoots(limited, nil)

	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err == nil:
		r.last = rootURIs(listed)
		r.current = announcesChanges && changes == r.changes
	case limited.Err() != nil && ctx.Err() == nil:
		r.notBefore = time.Now().Add(rootsBackoff)
	}
	return r.last
}

func forgetRoots(ctx context.Context, _ *mcp.RootsListChangedRequest) {
	r := &clientOf(ctx).roots
	r.mu.Lock()
	defer r.mu.Unlock()
	r.changes++
	r.current, r.notBefore = false, time.Time{}
}

func rootURIs(listed *mcp.ListRootsResult) []string {
	var uris []string
	for _, root := range listed.Roots {
		if root != nil {
			uris = append(uris, root.URI)
		}
	}
	return uris
}
