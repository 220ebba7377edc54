package server

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"sextant/internal/fault"
)

func TestGuards(t *testing.T) {
	l := serve(t, echo)
	port := ":" + strconv.Itoa(l.Port())
	for _, c := range []struct {
		header, value string
		status        int
	}{
		{"Authorization", "bearer " + testToken, http.StatusOK},
		{"Authorization", "", http.StatusUnauthorized},
		{"Authorization", "Bearer", http.StatusUnauthorized},
		{"Authorization", testToken, http.StatusUnauthorized},
		{"Authorization", "Basic " + testToken, http.StatusUnauthorized},
		{"Authorization", "Bearer " + testToken + "x", http.StatusUnauthorized},
		{"Authorization", "Bearer " + testToken[:5], http.StatusUnauthorized},
		{"Host", "localhost" + port, http.StatusOK},
		{"Host", "LOCALHOST", http.StatusOK},
		{"Host", "elsewhere.test" + port, http.StatusForbidden},
		{"Host", "localhost.elsewhere.test" + port, http.StatusForbidden},
		{"Host", "127.0.0.2" + port, http.StatusForbidden},
		{"Origin", "http://localhost" + port, http.StatusOK},
		{"Origin", "http://127.0.0.1" + port, http.StatusOK},
		{"Origin", "https://elsewhere.test", http.StatusForbidden},
		{"Origin", "http://127.0.0.1.elsewhere.test", http.StatusForbidden},
		{"Origin", "http://localhost@elsewhere.test", http.StatusForbidden},
		{"Origin", "null", http.StatusForbidden},
	} {
		t.Run(c.header+" "+c.value, func(t *testing.T) {
			answer := post(t, l, echoMessage, c.header, c.value)
			body, _ := io.ReadAll(answer.body)
			if answer.status != c.status || strings.Contains(string(body), "served") != (c.status == http.StatusOK) {
				t.Errorf("got %d %q; want %d", answer.status, body, c.status)
			}
			if challenge := answer.header.Get("WWW-Authenticate"); challenge != "" {
				t.Errorf("the answer invites a login: %s", challenge)
			}
		})
	}
	id := beginSession(t, l, initializeMessage)
	for _, method := range []string{http.MethodGet, http.MethodDelete} {
		send(t, method, l.URL(), nil, sessionHeader, id, "Authorization", "").want(t, http.StatusUnauthorized, "sextant token show")
	}
	metadata := strings.TrimSuffix(l.URL(), "/mcp") + "/.well-known/oauth-protected-resource"
	send(t, http.MethodGet, metadata, nil, "Authorization", "").want(t, http.StatusNotFound, "/mcp")
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	l := serve(t, echo)
	post(t, l, `{"jsonrpc":`).want(t, http.StatusBadRequest, "not JSON")
	post(t, l, "").want(t, http.StatusBadRequest, "not JSON")
	post(t, l, `{"hello":1}`).want(t, http.StatusBadRequest, "malformed")
	post(t, l, echoMessage, "Content-Type", "text/plain").want(t, http.StatusUnsupportedMediaType, "application/json")
	post(t, l, echoMessage, revisionHeader, "2001-01-01").want(t, http.StatusBadRequest, sessionRevision)
	post(t, l, echoMessage, revisionHeader, "2001-01-01").want(t, http.StatusBadRequest, `"code":-32022`)
	post(t, l, echoMessage, revisionHeader, "1.0").want(t, http.StatusBadRequest, `"requested":"1.0"}},"id":2`)
	send(t, http.MethodPut, l.URL(), nil).want(t, http.StatusMethodNotAllowed, "PUT")
	send(t, http.MethodGet, l.URL(), nil).want(t, http.StatusMethodNotAllowed, sessionHeader)
}

func TestBodyLimit(t *testing.T) {
	l := serve(t, echo)
	full := echoMessage + strings.Repeat(" ", 8<<20-len(echoMessage))
	for _, id := range []string{"", beginSession(t, l, initializeMessage)} {
		post(t, l, full, sessionHeader, id).want(t, http.StatusOK, "served")
	}
	post(t, l, full+" ").want(t, http.StatusRequestEntityTooLarge, "8 MiB")
	// A reader of unknown length is sent in chunks, with no Content-Length.
	send(t, http.MethodPost, l.URL(), io.MultiReader(strings.NewReader(full+" "))).want(t, http.StatusRequestEntityTooLarge, "8 MiB")
}

func TestPorts(t *testing.T) {
	l := serve(t)
	_, err := l.server.Listen(l.Port(), testToken)
	if !fault.Is(err, fault.Busy) || !strings.Contains(err.Error(), strconv.Itoa(l.Port())) ||
		!strings.Contains(fault.From(err).Hint, "--port") {
		t.Errorf("a busy port gave %v", err)
	}
	for _, port := range []int{-1, 1023, 65536} {
		if _, err := l.server.Listen(port, testToken); !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("port %d gave %v", port, err)
		}
	}
	if _, err := l.server.Listen(0, ""); err == nil {
		t.Error("it listens without a token")
	}
	// All of 127/8 reaches a socket that is bound to every interface.
	if stray, err := net.DialTimeout("tcp", "127.0.0.2:"+strconv.Itoa(l.Port()), time.Second); err == nil {
		_ = stray.Close()
		t.Error("it listens beyond 127.0.0.1")
	}

	if err := l.Close(); err != nil {
		t.Fatal(err)
	}
	again, err := l.server.Listen(l.Port(), testToken)
	if err != nil {
		t.Fatalf("after Close: %v", err)
	}
	_ = again.Close()
}

func TestANewTokenEndsAllThatTheOldOneOpened(t *testing.T) {
	l := serve(t, echo)
	id := beginSession(t, l, initializeMessage)
	stream := send(t, http.MethodGet, l.URL(), nil, sessionHeader, id)
	l.SetToken(testToken)
	send(t, http.MethodGet, l.URL(), nil, sessionHeader, id).want(t, http.StatusConflict, "ongoing stream")

	l.SetToken("another")
	post(t, l, echoMessage, sessionHeader, id).want(t, http.StatusUnauthorized, "")
	stream.wantEnd(t)
	post(t, l, echoMessage, sessionHeader, id, "Authorization", "Bearer another").want(t, http.StatusOK, "served")

	l.SetToken("")
	post(t, l, echoMessage, "Authorization", "").want(t, http.StatusUnauthorized, "")
}

func TestCallsInFlightAreCancelled(t *testing.T) {
	for name, end := range map[string]func(*Listener){
		"by a new token": func(l *Listener) { l.SetToken("another") },
		"by Close":       func(l *Listener) { _ = l.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			inBothGenerations(t, func(t *testing.T, revision string) {
				wait, started, ended := waiter()
				l := serve(t, wait)
				session := connect(t, l, revision, newClient(nil))
				var caller sync.WaitGroup
				defer caller.Wait()
				caller.Go(func() { _, _ = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "wait"}) })
				receive(t, started)
				end(l)
				if err := receive(t, ended); !errors.Is(err, context.Canceled) {
					t.Errorf("the handler's context ended with %v", err)
				}
			})
		})
	}
}

func TestTheOldestIdleConnectionIsDropped(t *testing.T) {
	l := serve(t, echo)
	var connections []net.Conn
	for range 257 {
		connection, err := net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(l.Port()))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = connection.Close() })
		connections = append(connections, connection)
	}
	if _, err := connections[0].Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("reading the oldest: %v", err)
	}
	_, _ = io.WriteString(connections[1], "GET /mcp HTTP/1.1\r\nHost: localhost\r\n\r\n")
	if answer, _ := io.ReadAll(connections[1]); !strings.HasPrefix(string(answer), "HTTP/1.1 401") {
		t.Errorf("the next oldest answered %q", answer)
	}
}
