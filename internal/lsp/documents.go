package lsp

import (
	"slices"

	"sextant/internal/text"
	"sextant/internal/watch"
)

// A Notifier sends notifications. A Client is one.
type Notifier interface {
	Notify(method string, params any) error
}

// Documents are the files that are open in a server, where they hide the disk. Each
// has a State, in which its owner records why it is open.
//
// The owner must guard all calls with one lock, which also keeps the notifications
// in the order of their versions.
type Documents[State any] struct {
	server     Notifier
	languageID func(path string) string
	open       map[string]*OpenDocument[State]
	// idle are the paths of the documents that may be closed, least recently used first.
	idle    []string
	version int
}

// An OpenDocument is a file that is open in a server.
type OpenDocument[State any] struct {
	Version int
	State   State
}

// NewDocuments returns an empty set. languageID gives the protocol's name for a file's language.
func NewDocuments[State any](server Notifier, languageID func(path string) string) *Documents[State] {
	return &Documents[State]{server: server, languageID: languageID, open: map[string]*OpenDocument[State]{}}
}

// Get returns an open document, or nil.
func (d *Documents[State]) Get(path string) *OpenDocument[State] { return d.open[path] }

// Count returns the number of open documents whose state matches.
func (d *Documents[State]) Count(matches func(State) bool) int {
	count := 0
	for _, document := range d.open {
		if matches(document.State) {
			count++
		}
	}
	return count
}

// Send opens a file with a text, or replaces its text. It returns the document even with an error.
func (d *Documents[State]) Send(path, content string) (*OpenDocument[State], error) {
	document := d.open[path]
	if document == nil {
		document = &OpenDocument[State]{}
		d.open[path] = document
		return document, d.didOpen(path, content)
	}
	params := didChangeParams{TextDocument: d.nextVersion(path), ContentChanges: []fullText{{content}}}
	return document, d.server.Notify("textDocument/didChange", params)
}

// Reopen closes an open file and opens it with a text. The document keeps its state.
func (d *Documents[State]) Reopen(path, content string) (*OpenDocument[State], error) {
	document := d.open[path]
	if document == nil {
		return d.Send(path, content)
	}
	if err := d.didClose(path); err != nil {
		return document, err
	}
	return document, d.didOpen(path, content)
}

// Close does nothing to a file that is not open.
func (d *Documents[State]) Close(path string) error {
	if d.open[path] == nil {
		return nil
	}
	delete(d.open, path)
	d.MarkInUse(path)
	return d.didClose(path)
}

// MarkIdle lets CloseIdle close an open file, after those that became idle before it.
func (d *Documents[State]) MarkIdle(path string) {
	d.MarkInUse(path)
	d.idle = append(d.idle, path)
}

// MarkInUse keeps CloseIdle from closing a file.
func (d *Documents[State]) MarkInUse(path string) {
	d.idle = slices.DeleteFunc(d.idle, func(other string) bool { return other == path })
}

// Idle returns the idle files, least recently used first. The slice is valid until the next call.
func (d *Documents[State]) Idle() []string { return d.idle }

// CloseIdle closes all but the most recently used idle files.
func (d *Documents[State]) CloseIdle(keep int) {
	for len(d.idle) > keep {
		_ = d.Close(d.idle[0]) // The next request reports a dead server.
	}
}

func (d *Documents[State]) nextVersion(path string) versionedID {
	d.version++
	d.open[path].Version = d.version
	return versionedID{URI: text.URI(path), Version: d.version}
}

func (d *Documents[State]) didOpen(path, content string) error {
	item := documentItem{versionedID: d.nextVersion(path), LanguageID: d.languageID(path), Text: content}
	return d.server.Notify("textDocument/didOpen", didOpenParams{item})
}

func (d *Documents[State]) didClose(path string) error {
	return d.server.Notify("textDocument/didClose", InFile(path))
}

type versionedID struct {
	URI     string `json:"uri"`
	Version int    `json:"version"`
}

type documentItem struct {
	versionedID
	LanguageID string `json:"languageId"`
	Text       string `json:"text"`
}

type didOpenParams struct {
	TextDocument documentItem `json:"textDocument"`
}

type fullText struct {
	Text string `json:"text"`
}

type didChangeParams struct {
	TextDocument   versionedID `json:"textDocument"`
	ContentChanges []fullText  `json:"contentChanges"`
}

// fileEvent's Type is the protocol's FileChangeType, whose numbers the kinds of watch.Change share.
type fileEvent struct {
	URI  string     `json:"uri"`
	Type watch.Kind `json:"type"`
}

// DidChangeWatchedFiles tells the server of changes on disk.
func (c *Client) DidChangeWatchedFiles(changes []watch.Change) error {
	var params struct {
		Changes []fileEvent `json:"changes"`
	}
	for _, change := range changes {
		params.Changes = append(params.Changes, fileEvent{URI: text.URI(change.Path), Type: change.Kind})
	}
	return c.Notify("workspace/didChangeWatchedFiles", params)
}
