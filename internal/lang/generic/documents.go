package generic

import (
	"context"
	"errors"
	"slices"
	"sync"

	"sextant/internal/fault"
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
	d.open[path], id["text"], id["languageId"] = &openFile{version: d.version}, content, e.server.Language.Name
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
		if open.users--; open.users == 0 && !open.pinned && d.open[path] == open {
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

// Ask sends a request about a file, which is open meanwhile.
func (e *Engine) Ask(ctx context.Context, path, method string, params lsp.Object, result any) error {
	_, release, err := e.Hold(path, false)
	if err != nil {
		return err
	}
	defer release()
	e.drafting.RLock()
	defer e.drafting.RUnlock()
	return e.request(ctx, path, method, params, result)
}

// AskOfDraft is Ask about another text of the file, which no other request sees.
func (e *Engine) AskOfDraft(ctx context.Context, path, draft, method string, params lsp.Object, result any) error {
	_, release, err := e.Hold(path, false)
	if err != nil {
		return err
	}
	defer release()
	e.drafting.Lock()
	defer e.drafting.Unlock()
	e.documents.mu.Lock()
	err = e.send(path, draft)
	e.documents.mu.Unlock()
	if err == nil {
		err = e.request(ctx, path, method, params, result)
	}
	_, restored, unread := e.Hold(path, true)
	if unread != nil {
		return errors.Join(unread, e.update(path, nil, false))
	}
	restored()
	return err
}

func (e *Engine) request(ctx context.Context, path, method string, params lsp.Object, result any) error {
	params["textDocument"] = lsp.DocumentID{URI: text.URI(path)}
	for tries := 1; ; tries++ {
		err := e.Call(ctx, method, params, result)
		if refused, ok := errors.AsType[*lsp.ReplyError](err); !ok || !refused.Overtaken {
			return err
		}
		// Passed on as a refusal, it would count as an empty reply.
		if tries == maxTries {
			return fault.New(fault.NotReady, "%s keeps dropping requests", e.server.Language.EngineName).WithHint("Call again.")
		}
	}
}

// maxTries bounds the sending of a request that the server drops for a change of its own.
const maxTries = 50

// withText runs ask while the server believes in a file that does not exist.
func (e *Engine) withText(path, content string, ask func() error) error {
	e.documents.mu.Lock()
	defer e.documents.mu.Unlock() // No other question starts while the file is there.
	if err := e.send(path, content); err != nil {
		return err
	}
	defer e.close(path) //nolint:errcheck // The next request reports a dead server.
	return ask()
}

// read returns a file as the server is given it, which is without a byte order mark.
func (e *Engine) read(path string) (*text.Document, error) {
	document, err := e.Launch.Disk.ReadFile(path, "")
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
