package generic

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/textproto"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"go.uber.org/goleak"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/watch"
)

const serverVariable = "SEXTANT_TEST_FAKE_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(serverVariable) != "" {
		serveFake()
		return
	}
	goleak.VerifyTestMain(m)
}

// serveFake is a language server that never answers a request for a definition, and says so.
// The request "texts" gives those of its open files, and "outlines" counts the outlines that it has made.
func serveFake() {
	send := func(message lsp.Object) {
		body, _ := json.Marshal(message)
		fmt.Printf("Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	input := bufio.NewReader(os.Stdin)
	texts := map[string]string{}
	outlines := 0
	for {
		header, err := textproto.NewReader(input).ReadMIMEHeader()
		if err != nil {
			return
		}
		length, _ := strconv.Atoi(header.Get("Content-Length"))
		body, _ := io.ReadAll(io.LimitReader(input, int64(length)))
		var message struct {
			ID     any
			Method string
			Params struct {
				TextDocument   struct{ URI, Text string }
				ContentChanges []struct{ Text string }
			}
		}
		_ = json.Unmarshal(body, &message)
		document := message.Params.TextDocument
		var result any
		switch message.Method {
		case "initialize":
			result = lsp.Object{"capabilities": lsp.Object{"documentSymbolProvider": true}}
		case "textDocument/didOpen":
			texts[document.URI] = document.Text
		case "textDocument/didChange":
			texts[document.URI] = message.Params.ContentChanges[0].Text
		case "textDocument/didClose":
			delete(texts, document.URI)
		case "textDocument/documentSymbol":
			outlines++
		case "textDocument/definition":
			send(lsp.Object{"method": "stuck"})
			continue
		case "texts":
			result = slices.Sorted(maps.Values(texts))
		case "outlines":
			result = outlines
		}
		if message.ID != nil {
			send(lsp.Object{"id": message.ID, "result": result})
		}
	}
}

// A fixture is an engine for a project whose one source, at path, holds "first".
type fixture struct {
	*Engine
	t    *testing.T
	path string
	// stuck gets a value for each request that the server leaves unanswered.
	stuck chan struct{}
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	root := text.Canonical(t.TempDir())
	f := &fixture{t: t, path: filepath.Join(root, "a.fake"), stuck: make(chan struct{}, 1)}
	f.write(f.path, "first")
	self, err := os.Executable()
	f.check(err)
	setup := Setup{
		Process:        proc.Spec{Path: self, Env: append(os.Environ(), serverVariable+"=1", "GORACE=atexit_sleep_ms=0")},
		OnNotification: func(string, json.RawMessage) { f.stuck <- struct{}{} },
	}
	server := &ServerSpec{
		Language:       lang.Language{Name: "fake", Extensions: []string{".fake"}, Grammar: syntax.Approximate("#")},
		Prepare:        func(context.Context, lang.StartOptions) (Setup, error) { return setup, nil },
		LookupSnippets: func(name lang.Name) []string { return []string{"use " + name.Written} },
	}
	engine, err := Start(t.Context(), server, lang.StartOptions{
		Root: root, Files: []watch.Change{{Path: f.path, Kind: watch.Created}}, OnProcess: func(*proc.Process, string) {},
	})
	f.check(err)
	t.Cleanup(engine.Close)
	f.Engine = engine
	return f
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) write(path, content string) {
	f.t.Helper()
	f.check(os.WriteFile(path, []byte(content), 0o600))
}

// edit changes the source, and has the engine take that in.
func (f *fixture) edit(content string) error {
	if err := os.WriteFile(f.path, []byte(content), 0o600); err != nil {
		return err
	}
	_, err := f.Sync(f.t.Context(), []watch.Change{{Path: f.path, Kind: watch.Changed}})
	return err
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
