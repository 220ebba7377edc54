package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/tools"
)

// A tokenScope holds the requests and sessions opened with one token, so that they can be ended together.
type tokenScope struct {
	digest    [sha256.Size]byte
	lifetime  context.Context
	shut      context.CancelFunc
	stateless http.Handler
	legacy    http.Handler
	sessions  *sessions
	// busy counts the requests and sessions that have not ended.
	busy sync.WaitGroup
}

func newTokenScope(s *Server, token string) *tokenScope {
	g := &tokenScope{digest: sha256.Sum256([]byte(token))}
	g.lifetime, g.shut = context.WithCancel(context.Background())
	g.sessions = &sessions{server: s, lifetime: g.lifetime, busy: &g.busy, open: map[string]*session{}}
	g.stateless = mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.mcp }, &mcp.StreamableHTTPOptions{
		Stateless:                    true,
		PropagateRequestCancellation: true,
		MaxRequestBodyBytes:          maxBody,
		// Our own guards have run by then.
		DisableLocalhostProtection: true,
	})
	g.legacy = mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return s.mcp }, &mcp.SSEOptions{
		MaxRequestBodyBytes: maxBody, DisableLocalhostProtection: true,
	})
	return g
}

// accepts compares digests, so that the time taken tells nothing of the token, not even its length.
func (g *tokenScope) accepts(token string) bool {
	digest := sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(digest[:], g.digest[:]) == 1 && token != ""
}

type connectionKey struct{}

// serveHTTP is the way in for every request.
func (l *Listener) serveHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	// A web page whose name was pointed at this machine still sends that name.
	case !isLocal(&url.URL{Host: r.Host}):
		reject(w, http.StatusForbidden, "The Host must be 127.0.0.1 or localhost.")
		return
	case slices.ContainsFunc(r.Header.Values("Origin"), isForeign):
		reject(w, http.StatusForbidden, "Requests from other origins are refused.")
		return
	// This precedes the token so that a client that looks for OAuth metadata
	// learns that there is none.
	case !slices.Contains([]string{endpointPath, legacyPath, editorPath}, r.URL.Path):
		reject(w, http.StatusNotFound, "Sextant serves MCP at "+endpointPath+".")
		return
	}
	g := l.enter(bearerToken(r))
	if g == nil {
		// A WWW-Authenticate header would send the client off to log in.
		reject(w, http.StatusUnauthorized, "The bearer token is missing or wrong. `sextant token show` prints it.")
		return
	}
	defer g.busy.Done()
	if format := formatOf(r); format != "" && !slices.Contains(tools.Formats, format) {
		refuse(w, http.StatusBadRequest, "the URL has the format %.40q; choose from %s", format, strings.Join(tools.Formats, ", "))
		return
	}
	// Closing the connection ends even a stream whose client has stopped reading.
	connection := r.Context().Value(connectionKey{}).(net.Conn)
	defer context.AfterFunc(g.lifetime, func() { _ = connection.Close() })()
	switch r.URL.Path {
	case editorPath:
		l.server.attachEditor(w, r)
	case legacyPath:
		g.routeLegacy(w, r)
	default:
		g.route(w, r)
	}
}

func isLocal(address *url.URL) bool {
	return address.Hostname() == loopback || strings.EqualFold(address.Hostname(), "localhost")
}

func isForeign(origin string) bool {
	address, err := url.Parse(origin)
	return err != nil || address.Scheme != "http" && address.Scheme != "https" || !isLocal(address)
}

func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// reject refuses an unauthorized request, and closes its connection.
func reject(w http.ResponseWriter, status int, reason string) {
	w.Header().Set("Connection", "close")
	http.Error(w, reason, status)
}
