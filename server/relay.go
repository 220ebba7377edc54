package server

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/fault"
	"sextant/internal/safe"
	"sextant/tools"
)

const (
	// relayRevision has sessions, by which the server tells one relay's client from another's.
	relayRevision = "2025-11-25"
	// relayPause is the time between two looks for a server that is off.
	relayPause = time.Second
	// relayTimeout is how long a server may take to greet us and list its tools.
	relayTimeout = 5 * time.Second
)

// Address is where a running server is. It is zero while there is none.
type Address struct {
	URL, Token string
	PID        int
}

// RelayOptions are what a relay is made with.
type RelayOptions struct {
	Version string
	// Find is asked before each call, since the server may have restarted or changed its token.
	Find func() Address
	// Offline is what to offer until a server has been reached.
	Offline Config
	// Format replaces that of the server's settings, unless it is empty.
	Format string
}

// A relay offers the tools of whichever server is up, and passes their calls on. Its one goroutine keeps the list current.
type relay struct {
	RelayOptions
	local  *Server
	client *mcp.Client
	life   context.Context
	// wake has the goroutine look again.
	wake chan struct{}
	// waiting holds, by our progress token, the calls that asked for progress.
	waiting sync.Map

	mu       sync.Mutex // Guards the fields below, and lets one at a time connect.
	address  Address
	upstream *mcp.ClientSession
	roots    []string
	called   bool
}

// Relay serves a client on pipes by way of the running server. It returns when the client leaves, or ctx ends.
func Relay(ctx context.Context, pipes Pipes, options RelayOptions) error {
	ctx, cancel := context.WithCancel(ctx)
	r := &relay{RelayOptions: options, life: ctx, wake: make(chan struct{}, 1)}
	r.local = New(Options{Version: options.Version, OnConnect: r.adoptEarly})
	r.client = mcp.NewClient(&mcp.Implementation{Name: "sextant stdio", Version: options.Version}, &mcp.ClientOptions{
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { r.wakeUp() },
		ProgressNotificationHandler: r.passProgress,
	})
	r.offer(options.Offline.listing())
	up := r.mirror()
	var following safe.Background
	following.Go(func() { r.follow(up) })
	defer following.Wait()
	defer cancel()
	return r.local.ServePipes(ctx, pipes)
}

func (r *relay) wakeUp() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

func (r *relay) offer(tools listing) {
	r.local.mu.Lock()
	defer r.local.mu.Unlock()
	r.local.offer(tools, r.pass)
}

func (r *relay) follow(up bool) {
	for ; ; up = r.mirror() {
		var again <-chan time.Time
		if !up {
			again = time.After(relayPause)
		}
		select {
		case <-r.wake:
		case <-again:
		case <-r.life.Done():
			r.mu.Lock()
			defer r.mu.Unlock()
			if r.upstream != nil {
				_ = r.upstream.Close() // The server drops an idle session by itself.
			}
			return
		}
	}
}

// mirror reports whether there is a server. While there is none, its last tools stay listed.
func (r *relay) mirror() bool {
	session, err := r.session()
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(r.life, relayTimeout)
	defer cancel()
	current := listing{instructions: session.InitializeResult().Instructions}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return false
		}
		current.tools = append(current.tools, tool)
	}
	r.offer(current)
	return true
}

func (r *relay) session() (*mcp.ClientSession, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	address := r.Find()
	if r.upstream != nil && address == r.address {
		return r.upstream, nil
	}
	if old := r.upstream; old != nil {
		safe.Go(func() { _ = old.Close() }) // Its server is gone, or its token is.
	}
	r.upstream = nil
	if address == (Address{}) {
		return nil, fault.New(fault.NotReady, "Sextant's server is off").
			WithHint("Ask the user to start Sextant and choose Enable server, or to run `sextant serve`. Then call again.")
	}
	ctx, cancel := context.WithTimeout(r.life, relayTimeout)
	defer cancel()
	url := address.URL
	if r.Format != "" {
		url += "?format=" + r.Format
	}
	transport, credentials := transportTo(url, address.Token)
	session, err := r.client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: relayRevision})
	if err != nil {
		return nil, fault.New(fault.NotReady, "%v", credentials.explain(r.life, address.URL, err)).WithHint("Call again.")
	}
	r.address, r.upstream = address, session
	safe.Go(func() {
		_ = session.Wait() // The next call says what is wrong.
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.upstream == session {
			r.upstream = nil
		}
		r.wakeUp()
	})
	return session, nil
}

// adopt makes the client's roots ours. The server caches them until it hears of a change, which is sent before this returns.
func (r *relay) adopt(roots []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.called = true
	r.setRoots(roots)
}

// adoptEarly lets the server start the engines before the first call. After that only calls set the roots, since these
// could be older than a call's, and send it to another project.
func (r *relay) adoptEarly(_ context.Context, roots []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.called {
		r.setRoots(roots)
	}
}

func (r *relay) setRoots(roots []string) {
	if slices.Equal(roots, r.roots) {
		return
	}
	r.client.RemoveRoots(r.roots...)
	r.roots = roots
	for _, root := range roots {
		r.client.AddRoots(&mcp.Root{URI: root})
	}
}

// A listeningCall is a call that passes its progress on.
type listeningCall struct {
	ctx     context.Context
	request *mcp.CallToolRequest
}

func (r *relay) passProgress(_ context.Context, notice *mcp.ProgressNotificationClientRequest) {
	token, _ := notice.Params.ProgressToken.(string)
	if found, waits := r.waiting.Load(token); waits {
		w, progress := found.(listeningCall), *notice.Params
		progress.ProgressToken = w.request.Params.GetProgressToken()
		_ = w.request.Session.NotifyProgress(w.ctx, &progress) // A client that has gone is no reason to fail the work.
	}
}

// pass never repeats a call, which may have written something.
func (r *relay) pass(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(clientOf(ctx).lifetime, cancel)()
	r.adopt((&callRoots{request: request, client: clientOf(ctx), call: ctx}).get(ctx))
	session, err := r.session()
	if err != nil {
		return resultOf(tools.Failure(err)), nil
	}
	call := &mcp.CallToolParams{Meta: mcp.Meta{clientKeyInMeta: clientName(request)}, Name: request.Params.Name}
	if len(request.Params.Arguments) > 0 {
		call.Arguments = request.Params.Arguments
	}
	if request.Params.GetProgressToken() != nil {
		token := rand.Text()
		call.SetProgressToken(token)
		r.waiting.Store(token, listeningCall{ctx, request})
		defer r.waiting.Delete(token)
	}
	answer, err := session.CallTool(ctx, call)
	if err != nil {
		return resultOf(tools.Failure(fault.New(fault.EngineFailed, "Sextant's server did not finish the call: %v", err).
			WithHint("It may have been turned off or restarted. If the call edits files, check them first. Then call again."),
		)), nil
	}
	return &mcp.CallToolResult{Content: answer.Content, IsError: answer.IsError}, nil
}
