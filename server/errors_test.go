package server

import (
	"bufio"
	"io"
	"net/http"
	"strings"
	"testing"

	"sextant/internal/safe"
	"sextant/tools"
)

// longRequests hold a megabyte wherever they say LONG.
var longRequests = map[string]string{
	"tool":          `"method":"tools/call","params":{"name":"LONG"}`,
	"argument name": `"method":"tools/call","params":{"name":"echo","arguments":{"LONG":1}}`,
	"method":        `"method":"LONG"`,
	"parameters":    `"method":"tools/call","params":"LONG"`,
	"type":          `"method":"tools/call","params":{"name":["LONG"]}`,
	"cursor":        `"method":"tools/list","params":{"cursor":"LONG"}`,
	"revision": `"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"LONG",` +
		`"io.modelcontextprotocol/clientCapabilities":{}}}`,
}

func longRequest(fields string) string {
	return `{"jsonrpc":"2.0","id":7,` + strings.ReplaceAll(fields, "LONG", strings.Repeat("x", 1<<20)) + "}"
}

func wantShortError(t *testing.T, name, answer string) {
	t.Helper()
	if len(answer) == 0 || len(answer) > 16<<10 {
		t.Errorf("a long %s gave %d bytes: %.200s", name, len(answer), answer)
	}
}

func TestAnErrorOverHTTPDoesNotEchoALongRequest(t *testing.T) {
	l := serve(t, echo)
	for transport, headers := range map[string][]string{
		"no session": nil,
		"a session":  {sessionHeader, beginSession(t, l, initializeMessage)},
		"stateless":  {revisionHeader, statelessRevision, "Mcp-Method", "tools/call", "Mcp-Name", "echo"},
	} {
		for name, fields := range longRequests {
			body, err := io.ReadAll(post(t, l, longRequest(fields), headers...).body)
			if err != nil {
				t.Fatal(err)
			}
			wantShortError(t, name+" with "+transport, string(body))
		}
	}
	post(t, l, longRequest(longRequests["tool"])).want(t, http.StatusOK, `"code":-32602,"message":"unknown tool`)
}

func TestAnErrorOverPipesDoesNotEchoALongRequest(t *testing.T) {
	s := New(Options{})
	s.Configure(Config{Tools: []tools.Tool{echo}})
	input, requests := io.Pipe()
	answers, output := io.Pipe()
	served := safe.Start(func() error { return s.ServePipes(t.Context(), Pipes{Input: input, Output: output}) })
	lines := bufio.NewReader(answers)
	ask := func(request string) string {
		if _, err := io.WriteString(requests, request+"\n"); err != nil {
			t.Fatal(err)
		}
		answer, err := lines.ReadString('\n')
		if err != nil {
			t.Fatal(err)
		}
		return answer
	}
	ask(initializeMessage)
	for name, fields := range longRequests {
		wantShortError(t, name, ask(longRequest(fields)))
	}
	_ = requests.Close()
	if err := receive(t, served); err != nil {
		t.Error(err)
	}
}
