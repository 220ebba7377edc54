package server

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/tools"
)

// restart replaces the server with a new one on the same port.
func restart(t *testing.T, l *Listener) *Listener {
	t.Helper()
	if err := l.Close(); err != nil {
		t.Fatal(err)
	}
	s := New(l.server.options)
	s.Configure(l.server.settings())
	next, err := s.Listen(l.Port(), testToken)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = next.Close() })
	return next
}

func TestASessionSurvivesARestart(t *testing.T) {
	l := serve(t, echo)
	id := beginSession(t, l, initializeMessage)
	l = restart(t, l)
	post(t, l, echoMessage, sessionHeader, id, revisionHeader, sessionRevision).want(t, http.StatusOK, "served")

	// The tools may have changed while the server was down.
	stream := send(t, http.MethodGet, l.URL(), nil, sessionHeader, id)
	stream.awaitLine(t, "notifications/tools/list_changed")
	l.server.Configure(Config{Tools: []tools.Tool{}})
	stream.awaitLine(t, "notifications/tools/list_changed")
}

func TestADeletedSessionIsGone(t *testing.T) {
	l := serve(t, echo)
	id, other := beginSession(t, l, initializeMessage), beginSession(t, l, initializeMessage)
	stream := send(t, http.MethodGet, l.URL(), nil, sessionHeader, id)
	send(t, http.MethodDelete, l.URL(), nil, sessionHeader, id).want(t, http.StatusNoContent, "")
	stream.wantEnd(t)
	for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
		send(t, method, l.URL(), strings.NewReader(echoMessage), sessionHeader, id).want(t, http.StatusNotFound, "initialize")
	}
	post(t, l, echoMessage, sessionHeader, other).want(t, http.StatusOK, "served")
	post(t, l, echoMessage, sessionHeader, strings.Repeat("x", 1000)).want(t, http.StatusNotFound, "initialize")
	// Some clients send the dead id along when they begin again.
	fresh := post(t, l, initializeMessage, sessionHeader, id)
	if fresh.status != http.StatusOK ||
		fresh.header.Get(sessionHeader) == id {
		t.Errorf("initialize gave %d with the id %q", fresh.status, fresh.header.Get(sessionHeader))
	}
}

func TestDeletingASessionCancelsItsCalls(t *testing.T) {
	wait, started, ended := waiter()
	l := serve(t, wait)
	session := connect(t, l, sessionRevision, newClient(nil))
	var caller sync.WaitGroup
	defer caller.Wait()
	caller.Go(func() { _, _ = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "wait"}) })
	receive(t, started)
	send(t, http.MethodDelete, l.URL(), nil, sessionHeader, session.ID()).want(t, http.StatusNoContent, "")
	if err := receive(t, ended); !errors.Is(err, context.Canceled) {
		t.Errorf("the handler's context ended with %v", err)
	}
}

func TestAbandonedSessionsAreDroppedButStillServed(t *testing.T) {
	l := serve(t, echo)
	listening, oldest := beginSession(t, l, initializeMessage), ""
	stream := send(t, http.MethodGet, l.URL(), nil, sessionHeader, listening)
	for i := range 300 {
		if id := beginSession(t, l, initializeMessage); i == 0 {
			oldest = id
		}
	}
	table := l.scope.sessions
	table.mu.Lock()
	count, kept := len(table.open), table.open[oldest] != nil
	table.mu.Unlock()
	if count != 256 || kept {
		t.Errorf("%d sessions are kept, the oldest among them: %v", count, kept)
	}
	post(t, l, echoMessage, sessionHeader, oldest).want(t, http.StatusOK, "served")
	l.server.Configure(Config{})
	stream.awaitLine(t, "notifications/tools/list_changed")
}
