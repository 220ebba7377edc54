package generic

import (
	"sync"

	"sextant/internal/lsp"
	"sextant/internal/text"
)

// documents are the files that are open in the server.
type documents struct {
	mu sync.Mutex // Guards Documents.
	*lsp.Documents[usage]
}

// usage is what keeps a file open. One that nothing keeps open is idle.
type usage struct {
	holders int
	pinned  bool
}

// keptLibraries is how many library files stay open in a server that has all sources open.
const keptLibraries = 8

func (s *ServerSpec) languageID(path string) string {
	if s.LanguageID == nil {
		return s.Language.Name
	}
	return s.LanguageID(path)
}

// update gives the server a file's text if the file is open or pinned. A nil document closes it.
func (d *documents) update(path string, document *text.Document, pinned bool) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if document == nil {
		return d.Close(path)
	}
	if !pinned && d.Get(path) == nil {
		return nil
	}
	open, err := d.Send(path, document.Text)
	open.State.pinned = pinned
	return err
}

// overlay gives the server a text for a file, whatever the disk has.
func (d *documents) overlay(path, content string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, err := d.Send(path, content)
	return err
}

// KeepOpen keeps a file open until release is called. With resend, its text is sent even
// if the server has it. It returns the version that the server has.
func (e *Engine) KeepOpen(path string, resend bool) (version int, release func(), err error) {
	d := &e.documents
	d.mu.Lock()
	defer d.mu.Unlock()
	open := d.Get(path)
	if open == nil || resend {
		// It is read under the lock, so that Sync cannot pass in between.
		document, err := e.read(path)
		if err != nil {
			return 0, nil, err
		}
		open, err = d.Send(path, document.Text)
		if err != nil {
			return 0, nil, err
		}
	}
	open.State.holders++
	d.MarkInUse(path)
	release = func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		open.State.holders--
		if open.State == (usage{}) && d.Get(path) == open {
			d.MarkIdle(path)
		}
		d.CloseIdle(max(e.server.MaxOpenFiles, keptLibraries))
	}
	return open.Version, release, nil
}

// reopen closes and opens a file that the caller holds, and returns its new version.
func (e *Engine) reopen(path string) (int, error) {
	d := &e.documents
	d.mu.Lock()
	defer d.mu.Unlock()
	document, err := e.read(path)
	if err != nil {
		return 0, err
	}
	open, err := d.Reopen(path, document.Text)
	return open.Version, err
}

// read returns a file as the server is given it, which is without a byte order mark.
func (e *Engine) read(path string) (*text.Document, error) {
	document, err := e.Options.Disk.ReadFile(path, "")
	if err == nil {
		document.BOM = false
	}
	return document, err
}
