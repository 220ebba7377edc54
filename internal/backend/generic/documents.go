package generic

import (
	"errors"
	"slices"
	"sync"

	"sextant/internal/lsp"
	"sextant/internal/text"
)

// documents are the files that are open in the server.
type documents struct {
	// mu guards the fields, and keeps the notifications in the order of their versions.
	mu   sync.Mutex
	open map[string]*openFile
	// idle are the paths of those that nothing keeps open, the oldest first.
	idle    []string
	version int
}

type openFile struct {
	version, users int
	pinned         bool
}

// keptLibraries is how many library files stay open in a server that has all sources open.
const keptLibraries = 8

// update gives the server a file's text if the file is open or pinned. No text closes it.
func (e *Engine) update(path string, document *text.Document, pinned bool) error {
	d := &e.documents
	d.mu.Lock()
	defer d.mu.Unlock()
	switch open := d.open[path]; {
	case open == nil && (document == nil || !pinned):
		return nil
	case document == nil:
		return e.close(path)
	default:
		err := e.send(path, document.Text)
		d.open[path].pinned = pinned
		return err
	}
}

func (e *Engine) send(path, content string) error {
	d := &e.documents
	d.version++
	id := lsp.Object{"uri": text.URI(path), "version": d.version}
	if open := d.open[path]; open != nil {
		open.version = d.version
		return e.Notify("textDocument/didChange", lsp.Object{"textDocument": id, "contentChanges": []lsp.Object{{"text": content}}})
	}
	if d.open == nil {
		d.open = map[string]*openFile{}
	}
	d.open[path] = &openFile{version: d.version}
	id["text"] = content
	id["languageId"] = e.server.Language.Name
	if e.server.LanguageID != nil {
		id["languageId"] = e.server.LanguageID(path)
	}
	return e.Notify("textDocument/didOpen", lsp.Object{"textDocument": id})
}

func (e *Engine) close(path string) error {
	d := &e.documents
	delete(d.open, path)
	d.idle = slices.DeleteFunc(d.idle, func(other string) bool { return other == path })
	return e.Notify("textDocument/didClose", lsp.Object{"textDocument": lsp.DocumentID{URI: text.URI(path)}})
}

// Hold keeps a file open until release is called. With again, its text is sent even
// if the server has it. It returns the version that the server has.
func (e *Engine) Hold(path string, again bool) (version int, release func(), err error) {
	d := &e.documents
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.open[path] == nil || again {
		// It is read under the lock, so that Sync cannot pass in between.
		document, err := e.read(path)
		if err == nil {
			err = e.send(path, document.Text)
		}
		if err != nil {
			return 0, nil, err
		}
	}
	open := d.open[path]
	open.users++
	d.idle = slices.DeleteFunc(d.idle, func(other string) bool { return other == path })
	return open.version, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		open.users--
		if open.users == 0 && !open.pinned && d.open[path] == open {
			d.idle = append(d.idle, path)
		}
		for len(d.idle) > max(e.server.Open, keptLibraries) {
			_ = e.close(d.idle[0]) // The next request reports a dead server.
		}
	}, nil
}

// reopen closes and opens a file that the caller holds, and returns its new version.
func (e *Engine) reopen(path string) (int, error) {
	d := &e.documents
	d.mu.Lock()
	defer d.mu.Unlock()
	held := d.open[path]
	document, err := e.read(path)
	if err != nil {
		return 0, err
	}
	if err := errors.Join(e.close(path), e.send(path, document.Text)); err != nil || held == nil {
		return d.version, err
	}
	held.version, d.open[path] = d.version, held
	return d.version, nil
}

// sendText gives the server a text for a file, whatever the disk has.
func (e *Engine) sendText(path, content string) error {
	e.documents.mu.Lock()
	defer e.documents.mu.Unlock()
	return e.send(path, content)
}

// read returns a file as the server is given it, which is without a byte order mark.
func (e *Engine) read(path string) (*text.Document, error) {
	document, err := e.Options.Disk.ReadFile(path, "")
	if err == nil {
		document.BOM = false
	}
	return document, err
}

func position(document *text.Document, at text.Position) lsp.Object {
	line, character := document.ToProtocol(at, text.UTF16)
	return lsp.Object{"position": lsp.Position{Line: line, Character: character}}
}

func fromProtocol(document *text.Document, at lsp.Position) text.Position {
	return document.FromProtocol(at.Line, at.Character, text.UTF16)
}
