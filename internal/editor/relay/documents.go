package relay

import (
	"encoding/json"
	"os"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"sextant/internal/editor"
	"sextant/internal/lsp"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// documents mirrors the buffers of an editor that has no plugin, from what any editor tells a language server.
type documents struct {
	publish func(editor.State)

	mu sync.Mutex // Guards the fields below, and the documents.
	// open has the one that the user touched last at its end.
	open      []*document
	touchedAt time.Time
	told      []editor.Tab
}

type document struct {
	uri, path string
	editor.Content
	// clean is the text that it had when it last equalled the disk, and disk that of the file with stamp. Both are plain.
	clean, disk string
	stamp       watch.Stamp
	// changed, if set, is closed by the next change, which is then ours and not the user's.
	changed chan struct{}
}

func newDocuments(publish func(editor.State)) *documents { return &documents{publish: publish} }

func (d *document) readDisk() {
	if stamp := watch.StampOf(d.path); stamp != d.stamp {
		d.stamp, d.disk = stamp, ""
		if file, err := text.ReadFile(d.path, ""); err == nil {
			d.disk = editor.Plain(file.Text)
		}
	}
}

// updateDirty works out whether the buffer has unsaved changes, which the protocol does not say. One that differs from
// the disk only because the file was changed under it has none.
func (d *document) updateDirty(saved bool) {
	d.readDisk()
	plain := editor.Plain(d.Text)
	if saved || plain == d.disk {
		d.clean = plain
	}
	d.Dirty = plain != d.clean
}

type documentParams struct {
	TextDocument struct {
		URI, Text string
		Version   int
	}
	ContentChanges []struct {
		Range *lsp.Range
		Text  string
	}
	Position lsp.Position
}

// follow applies one of the editor's messages.
func (s *documents) follow(method string, raw json.RawMessage) {
	var params documentParams
	_ = json.Unmarshal(raw, &params) // Then it names no file.
	path, isFile := text.PathOf(params.TextDocument.URI)
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.find(path)
	if method == "textDocument/didOpen" && isFile {
		s.open = slices.DeleteFunc(s.open, func(other *document) bool { return other == d })
		d = &document{
			uri:     params.TextDocument.URI,
			path:    path,
			Content: editor.Content{Text: params.TextDocument.Text, Version: params.TextDocument.Version},
		}
		d.readDisk()
		d.clean = d.disk
	}
	if d == nil {
		return
	}
	byUser := true
	switch method {
	case "textDocument/didChange":
		byUser = d.change(params)
	case "textDocument/documentHighlight":
		d.Cursor = &params.Position
	}
	// A file in another encoding cannot be compared with its buffer, which then counts as clean at first.
	d.updateDirty(method == "textDocument/didSave" || method == "textDocument/didOpen" && !exactlyReadable(path))
	if byUser {
		s.open = append(slices.DeleteFunc(s.open, func(other *document) bool { return other == d }), d)
		s.touchedAt = time.Now()
	}
	if method == "textDocument/didClose" {
		s.open = s.open[:len(s.open)-1]
	}
	s.publishState(false)
}

// change reports whether the user made it, and not we or a reload.
func (d *document) change(params documentParams) (byUser bool) {
	for _, change := range params.ContentChanges {
		if change.Range == nil {
			d.Text = change.Text
			continue
		}
		indexed := text.NewDocument(d.Text)
		offset := func(at lsp.Position) int {
			return len(d.Text) - len(indexed.Text) + indexed.ByteOffset(at.In(indexed))
		}
		start := offset(change.Range.Start)
		d.Text = d.Text[:start] + change.Text + d.Text[max(start, offset(change.Range.End)):]
	}
	d.Version, d.Cursor = params.TextDocument.Version, nil
	if d.changed != nil {
		close(d.changed)
		d.changed = nil
		return false
	}
	return watch.StampOf(d.path) == d.stamp
}

func exactlyReadable(path string) bool {
	raw, _ := os.ReadFile(path) // A new file is empty.
	return utf8.Valid(raw)
}

func (s *documents) find(path string) *document {
	if at := slices.IndexFunc(s.open, func(d *document) bool { return d.path == path }); at >= 0 {
		return s.open[at]
	}
	return nil
}

// publishState publishes the state if it must, or if more than its time has changed. The caller holds mu.
func (s *documents) publishState(always bool) {
	var tabs []editor.Tab
	for _, d := range slices.Backward(s.open) {
		tabs = append(tabs, editor.Tab{Path: d.path, Dirty: d.Dirty, Active: tabs == nil, Visible: tabs == nil})
	}
	if always || !slices.Equal(tabs, s.told) {
		s.told = tabs
		s.publish(editor.State{FocusedAt: s.touchedAt.UnixMilli(), Tabs: tabs})
	}
}
