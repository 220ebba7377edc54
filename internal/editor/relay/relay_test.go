package relay

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"sextant/internal/editor"
	"sextant/internal/fault"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// attach links a faulty editor, which has one buffer, to a hub. It answers through reply.
func attach(t *testing.T, name string, reply func(lsp.Incoming)) (peer lsp.Peer, buffer editor.Buffer, offered lsp.Object) {
	t.Helper()
	hub := editor.NewHub("", func() {})
	editorEnd, relayEnd := net.Pipe()
	t.Cleanup(func() { _ = editorEnd.Close() })
	go Run(t.Context(), relayEnd, relayEnd, "", func(context.Context) (io.ReadWriteCloser, error) {
		near, far := net.Pipe()
		go hub.Attach(far, far)
		return near, nil
	})
	peer = lsp.NewPeer(editorEnd, editorEnd, func(in lsp.Incoming) { go reply(in) })
	var greeting struct{ Capabilities lsp.Object }
	if err := peer.Call(t.Context(), "initialize", lsp.Object{"clientInfo": lsp.Object{"name": name}}, &greeting); err != nil {
		t.Fatal(err)
	}
	peer.Notify("initialized", lsp.Object{})
	peer.Notify("textDocument/didOpen", lsp.Object{
		"textDocument": lsp.Object{"uri": text.URI(filepath.Join(t.TempDir(), "a.txt")), "text": "😀 one\n"},
	})
	synctest.Wait()
	buffer, err := hub.Survey(t.Context()).Active()
	if err != nil {
		t.Fatal(err)
	}
	return peer, buffer, greeting.Capabilities
}

func TestAnEditCountsOnlyOnceItsChangeArrives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, buffer, _ := attach(t, "liar", func(in lsp.Incoming) { in.Reply(lsp.Object{"applied": true}) })
		before, _ := buffer.Read(t.Context())
		if _, err := buffer.Rewrite(t.Context(), before, "two\n"); !fault.Is(err, fault.Conflict) {
			t.Errorf("the edit that was dropped gave %v", err)
		}
	})
}

func TestAnEditThatTimedOutIsNotSentWhenTheEditorWakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var awake <-chan time.Time
		_, buffer, _ := attach(t, "sleeper", func(in lsp.Incoming) {
			if awake != nil {
				<-awake
			}
			in.Reply(nil)
			if in.Method == "workspace/applyEdit" {
				t.Error("the editor was sent the edit")
			}
		})
		before, _ := buffer.Read(t.Context())
		synctest.Wait()
		waking := make(chan time.Time)
		awake = waking
		if _, err := buffer.Rewrite(t.Context(), before, "two\n"); !fault.Is(err, fault.Timeout) {
			t.Errorf("the edit gave %v", err)
		}
		close(waking)
		synctest.Wait()
	})
}

func TestOnlyEclipseIsAskedForItsCursor(t *testing.T) {
	for name, wanted := range map[string]bool{"Eclipse IDE": true, "helix": false} {
		synctest.Test(t, func(t *testing.T) {
			peer, buffer, offered := attach(t, name, func(in lsp.Incoming) { in.Reply(nil) })
			if (offered["documentHighlightProvider"] == true) != wanted {
				t.Fatalf("%s is offered %v", name, offered)
			} else if !wanted {
				return
			}
			at := lsp.PositionParams{DocumentParams: lsp.InFile(buffer.Path), Position: lsp.Position{Character: 3}}
			if err := peer.Call(t.Context(), "textDocument/documentHighlight", at, new(json.RawMessage)); err != nil {
				t.Fatal(err)
			}
			if held, err := buffer.Read(t.Context()); err != nil || held.Cursor != (text.Position{Line: 1, Column: 3}) {
				t.Errorf("the cursor is at %v: %v", held.Cursor, err)
			}
		})
	}
}
