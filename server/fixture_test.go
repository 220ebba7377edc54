package server

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"sextant/internal/fault"
	"sextant/tools"
)

const (
	testToken       = "the-right-token"
	sessionRevision = "2025-11-25"

	initializeMessage = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25",` +
		`"capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
	echoMessage = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"echo","arguments":{"text":"served"}}}`
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func inBothGenerations(t *testing.T, test func(t *testing.T, revision string)) {
	t.Helper()
	for _, revision := range []string{sessionRevision, statelessRevision} {
		t.Run(revision, func(t *testing.T) { test(t, revision) })
	}
}

var echo = tools.New(
	tools.Spec{Name: "echo", Description: "Repeats the text.", Annotations: tools.Annotations{ReadOnly: true}},
	func(_ context.Context, _ *tools.Call, arguments struct {
		Text string `json:"text" required:"true"`
	}) (string, error) {
		return arguments.Text, nil
	})

// reader makes a read-only tool with no arguments.
func reader(name string, handler func(context.Context) (string, error)) tools.Tool {
	return tools.New(tools.Spec{Name: name, Annotations: tools.Annotations{ReadOnly: true}},
		func(ctx context.Context, _ *tools.Call, _ struct{}) (string, error) { return handler(ctx) })
}

// waiter makes a tool named wait that runs until its context ends, and tells of both.
func waiter() (tool tools.Tool, started <-chan struct{}, ended <-chan error) {
	starts, ends := make(chan struct{}, 1), make(chan error, 1)
	return reader("wait", func(ctx context.Context) (string, error) {
		starts <- struct{}{}
		<-ctx.Done()
		ends <- ctx.Err()
		return "", ctx.Err()
	}), starts, ends
}

func serve(t testing.TB, catalogue ...tools.Tool) *Listener {
	t.Helper()
	return serveWith(t, Options{Version: "1.2.3"}, Config{Tools: catalogue})
}

func serveWith(t testing.TB, options Options, config Config) *Listener {
	t.Helper()
	s := New(options)
	s.Configure(config)
	l, err := s.Listen(0, testToken)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func newClient(options *mcp.ClientOptions) *mcp.Client {
	return mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, options)
}

func connect(t testing.TB, l *Listener, revision string, client *mcp.Client) *mcp.ClientSession {
	t.Helper()
	return connectTo(t, l.URL(), revision, client)
}

func connectTo(t testing.TB, url, revision string, client *mcp.Client) *mcp.ClientSession {
	t.Helper()
	web := &http.Client{Transport: &bearer{token: testToken, next: &http.Transport{DisableKeepAlives: true}}}
	transport := &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: web, MaxRetries: -1}
	session, err := client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != revision {
		t.Fatalf("asked for revision %s and got %s", revision, got)
	}
	return session
}

// call may be used from any goroutine.
func call(t testing.TB, session *mcp.ClientSession, params *mcp.CallToolParams) tools.Result {
	t.Helper()
	answer, err := session.CallTool(t.Context(), params)
	if err != nil || len(answer.Content) != 1 || answer.StructuredContent != nil {
		t.Errorf("%s gave %+v, %v; want one text block", params.Name, answer, err)
		return tools.Result{}
	}
	return tools.Result{Text: answer.Content[0].(*mcp.TextContent).Text, IsError: answer.IsError}
}

func wantFault(t *testing.T, result tools.Result, code fault.Code, words string) {
	t.Helper()
	var decoded struct{ Error fault.Error }
	err := json.Unmarshal([]byte(result.Text), &decoded)
	if err != nil || !result.IsError || decoded.Error.Code != code || !strings.Contains(result.Text, words) {
		t.Errorf("got %+v; want the error %s with %q", result, code, words)
	}
}

// receive fails a test that would otherwise hang.
func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(time.Minute):
		t.Fatal("gave up waiting")
		panic("unreachable")
	}
}

// reply is an HTTP response whose body is closed with the test.
type reply struct {
	status int
	header http.Header
	body   io.Reader
}

// send makes a request as a good client would, but for the headers that follow
// as names and values. An empty value removes the header.
func send(t *testing.T, method, url string, body io.Reader, headers ...string) reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, body)
	if err != nil {
		t.Fatal(err)
	}
	headers = append([]string{
		"Authorization", "Bearer " + testToken, "Content-Type", "application/json", "Accept", "application/json, text/event-stream",
	}, headers...)
	for i := 0; i < len(headers); i += 2 {
		switch name, value := headers[i], headers[i+1]; {
		case name == "Host":
			request.Host = value
		case value == "":
			request.Header.Del(name)
		default:
			request.Header.Set(name, value)
		}
	}
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Minute}).Do(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	return reply{response.StatusCode, response.Header, response.Body}
}

func post(t *testing.T, l *Listener, message string, headers ...string) reply {
	t.Helper()
	return send(t, http.MethodPost, l.URL(), strings.NewReader(message), headers...)
}

func (r reply) want(t *testing.T, status int, words string) {
	t.Helper()
	body, err := io.ReadAll(r.body)
	if err != nil || r.status != status || !strings.Contains(string(body), words) {
		t.Errorf("got %d %.300q, %v; want %d with %q", r.status, body, err, status, words)
	}
}

// awaitLine reads a stream up to the first line with the words.
func (r reply) awaitLine(t *testing.T, words string) {
	t.Helper()
	for lines := bufio.NewScanner(r.body); lines.Scan(); {
		if strings.Contains(lines.Text(), words) {
			return
		}
	}
	t.Fatalf("the stream (%d) ended without %q", r.status, words)
}

// wantEnd fails if the server leaves the stream open.
func (r reply) wantEnd(t *testing.T) {
	t.Helper()
	if _, err := io.Copy(io.Discard, r.body); r.status != http.StatusOK || err != nil && strings.Contains(err.Error(), "Timeout") {
		t.Errorf("the stream gave %d, %v", r.status, err)
	}
}

func beginSession(t *testing.T, l *Listener, message string) string {
	t.Helper()
	answer := post(t, l, message)
	answer.want(t, http.StatusOK, `"serverInfo"`)
	id := answer.header.Get(sessionHeader)
	post(t, l, `{"jsonrpc":"2.0","method":"notifications/initialized"}`, sessionHeader, id).want(t, http.StatusAccepted, "")
	if id == "" {
		t.Fatal("initialize gave no session id")
	}
	return id
}
