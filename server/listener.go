package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"sextant/internal/fault"
	"sextant/internal/safe"
)

const (
	loopback     = "127.0.0.1"
	endpointPath = "/mcp"
	legacyPath   = "/sse"
	// maxIdle bounds both the idle connections and the idle sessions.
	maxIdle = 256
	// headerLimit is how long a request's headers may take to arrive.
	headerLimit = 10 * time.Second
	// closeGrace is how long Close waits for a write that is being applied.
	closeGrace = 10 * time.Second
	// errWindowsAddressInUse is WSAEADDRINUSE, which Go does not map to EADDRINUSE.
	errWindowsAddressInUse = syscall.Errno(10048)
)

// Listener is a server's open port. Its goroutines are one that accepts, those
// of its connections, and those of its sessions; Close ends them all.
type Listener struct {
	server *Server
	port   int
	http   *http.Server
	idle   idleConnections
	// running counts the accepting goroutine and the token scopes that are closing.
	running safe.Background

	mu    sync.Mutex  // guards scope
	scope *tokenScope // nil once closed
}

// Listen serves on the loopback port to those who have the token. Port 0 picks
// a free one; a busy port is an error, never swapped for another.
func (s *Server) Listen(port int, token string) (*Listener, error) {
	if port != 0 && (port < 1024 || port > 65535) {
		return nil, fault.New(fault.InvalidArgument, "port %d is out of range", port).WithHint("Choose a port from 1024 to 65535.")
	}
	if token == "" {
		return nil, errors.New("the server does not listen without a token")
	}
	socket, err := net.Listen("tcp4", net.JoinHostPort(loopback, strconv.Itoa(port)))
	if err != nil {
		return nil, cannotListen(port, err)
	}
	l := &Listener{server: s, port: socket.Addr().(*net.TCPAddr).Port, scope: newTokenScope(s, token)}
	l.http = &http.Server{
		Handler:           http.HandlerFunc(l.serveHTTP),
		ReadHeaderTimeout: headerLimit,
		ErrorLog:          slog.NewLogLogger(s.options.Log.Handler(), slog.LevelWarn),
		ConnState:         l.idle.track,
		ConnContext: func(ctx context.Context, connection net.Conn) context.Context {
			return context.WithValue(ctx, connectionKey{}, connection)
		},
	}
	l.running.Go(func() {
		if err := l.http.Serve(socket); !errors.Is(err, http.ErrServerClosed) {
			s.options.Log.Error("the server stopped accepting connections", "error", err)
		}
	})
	return l, nil
}

func cannotListen(port int, err error) error {
	const otherPort = "choose another port: in Preferences, as \"port\" in settings.json, or with `sextant serve --port`."
	if errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, errWindowsAddressInUse) {
		return fault.New(fault.Busy, "port %d is already in use by another program", port).
			WithHint("Stop that program, or %s", otherPort)
	}
	return fault.New(fault.Unsupported, "cannot listen on port %d: %v", port, errors.Unwrap(err)).
		WithHint("Fix that, or %s", otherPort)
}

// Port is the port that it listens on.
func (l *Listener) Port() int { return l.port }

// URL is the address for clients.
func (l *Listener) URL() string {
	return "http://" + net.JoinHostPort(loopback, strconv.Itoa(l.port)) + endpointPath
}

// SetToken rejects the old token from now on, cuts the streams that were opened
// with it and cancels their calls. Setting the same token changes nothing.
func (l *Listener) SetToken(token string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.scope != nil && !l.scope.accepts(token) {
		l.replaceScope(newTokenScope(l.server, token))
	}
}

// Close frees the port, cuts every stream and cancels every call. It may be
// called more than once.
func (l *Listener) Close() error {
	err := l.http.Close()
	l.mu.Lock()
	l.replaceScope(nil)
	l.mu.Unlock()

	ended := make(chan struct{})
	safe.Go(func() {
		defer close(ended)
		l.running.Wait()
	})
	select {
	case <-ended:
	case <-time.After(closeGrace):
		l.server.options.Log.Warn("a call was still running when the server closed")
	}
	return err
}

// replaceScope needs l.mu held.
func (l *Listener) replaceScope(next *tokenScope) {
	if old := l.scope; old != nil {
		old.shut()
		l.running.Go(old.busy.Wait)
	}
	l.scope = next
}

// enter returns the scope of the token, if it is valid. The caller must mark the scope's busy group done.
func (l *Listener) enter(token string) *tokenScope {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.scope == nil || !l.scope.accepts(token) {
		return nil
	}
	l.scope.busy.Add(1)
	return l.scope
}

// idleConnections closes the longest idle connection when there are too many,
// so that a client that leaks them cannot use up our descriptors.
type idleConnections struct {
	mu          sync.Mutex // guards connections
	connections []net.Conn // oldest first
}

func (i *idleConnections) track(connection net.Conn, state http.ConnState) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.connections = slices.DeleteFunc(i.connections, func(other net.Conn) bool { return other == connection })
	if state == http.StateNew || state == http.StateIdle {
		i.connections = append(i.connections, connection)
	}
	if len(i.connections) > maxIdle {
		_ = i.connections[0].Close()
		i.connections = slices.Delete(i.connections, 0, 1)
	}
}
