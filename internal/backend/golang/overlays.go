package golang

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"unicode/utf8"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/watch"
)

const (
	// maxKept bounds the packages whose types gopls holds in memory for speed.
	maxKept = 8
	// maxStale bounds the overlays for stale files. Each holds its package's types too.
	maxStale = 64
)

// A purpose is why a file is open in gopls.
type purpose int

const (
	notOpen    purpose = iota
	forUnsaved         // The text is not on disk.
	forStale           // gopls may have cached an older version, and would use it once the file is closed.
	forSpeed           // gopls keeps the types of the file's package.
	forFixes           // gopls analyses only open files.
)

// overlays are the files that are open in gopls. An overlay hides the disk, so Sync
// replaces or closes it when its file changes.
type overlays struct {
	mu sync.Mutex // Guards the fields below. It is never held during a request.
	// The idle documents are those that are open for speed.
	*lsp.Documents[purpose]
	// asked holds the project's folders that keepOpen has been told of.
	asked map[string]bool
}

func (o *overlays) purposeOf(path string) purpose {
	if document := o.Get(path); document != nil {
		return document.State
	}
	return notOpen
}

// syncOverlay opens, updates or closes a file that has changed from before to after. It reports whether the file has an
// overlay.
func (e *engine) syncOverlay(change watch.Change, before, after *file) (unsaved bool, err error) {
	e.overlays.mu.Lock()
	defer e.overlays.mu.Unlock()
	path := change.Path
	if change.Kind == watch.Deleted {
		delete(e.overlays.asked, filepath.Dir(path))
	}
	_, unsaved = e.disk.Overlaid(path)
	if unsaved {
		return true, e.openDecoded(path, forUnsaved)
	}
	stale := e.cached.note(change, after)
	staysUnbuilt := after != nil && after.excludedReason != "" && (before == nil || before.excludedReason != "")
	if !stale || staysUnbuilt {
		return false, e.overlays.Close(path)
	}
	// To open a library's file or one for another platform would add to the builds that gopls checks.
	if after == nil || after.excludedReason != "" {
		return false, lang.ErrRestart
	}
	content, ok := readVerbatim(path)
	isFull := e.overlays.Count(func(p purpose) bool { return p == forStale }) >= maxStale
	if !ok || isFull && e.overlays.purposeOf(path) != forStale {
		return false, lang.ErrRestart
	}
	return false, e.open(path, content, forStale)
}

// keepOpen opens a file as the disk has it. gopls checks a package again for each request, unless one of its files is
// open. Opening costs as much again, so that is left to the second query about a package. It waits for no request,
// since it only saves time.
func (e *engine) keepOpen(path string) {
	f := e.index.Load().files[path]
	if f == nil || !e.syncing.TryAcquire(1) {
		return
	}
	defer e.syncing.Release(1)
	o := &e.overlays
	o.mu.Lock()
	defer o.mu.Unlock()
	dir := filepath.Dir(path)
	for _, kept := range o.Idle() {
		if filepath.Dir(kept) == dir && (isTest(path) || !isTest(kept)) {
			o.MarkIdle(kept)
			return
		}
	}
	if !o.asked[dir] {
		o.asked[dir] = true
		return
	}
	if o.purposeOf(path) != notOpen || f.readErr != "" || e.unanswerable(path) != "" || slices.Contains(f.imports, "C") {
		return
	}
	if !e.diagnosing.TryAcquire(1) {
		return
	}
	defer e.diagnosing.Release(1)
	content, ok := readVerbatim(path)
	if !ok {
		return
	}
	_ = e.open(path, content, forSpeed) // The next request reports a dead server.
	o.CloseIdle(maxKept)
}

// openForFixes opens a file, unless it is open already. The caller holds diagnosing until closeAfterFixes.
func (e *engine) openForFixes(ctx context.Context, path string) error {
	if err := e.syncing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.syncing.Release(1)
	e.overlays.mu.Lock()
	defer e.overlays.mu.Unlock()
	if e.overlays.purposeOf(path) != notOpen {
		return nil
	}
	return e.openDecoded(path, forFixes)
}

func (e *engine) closeAfterFixes(path string) {
	e.overlays.mu.Lock()
	defer e.overlays.mu.Unlock()
	if e.overlays.purposeOf(path) == forFixes {
		_ = e.overlays.Close(path) // The next request reports a dead server.
	}
}

// readVerbatim returns a file's bytes, if LSP can carry them unchanged.
func readVerbatim(path string) (content string, ok bool) {
	raw, err := os.ReadFile(path)
	return string(raw), err == nil && utf8.Valid(raw)
}

// openDecoded opens a file with its overlay or its text. Like open, it needs overlays.mu.
func (e *engine) openDecoded(path string, why purpose) error {
	document, err := e.disk.ReadFile(path, "")
	if err != nil {
		return err
	}
	content := document.Text
	if document.BOM {
		content = "\uFEFF" + content // As gopls reads it from the disk.
	}
	return e.open(path, content, why)
}

// open replaces the text of a file that is open already.
func (e *engine) open(path, content string, why purpose) error {
	document, err := e.overlays.Send(path, content)
	document.State = why
	if why == forSpeed {
		e.overlays.MarkIdle(path)
	} else {
		e.overlays.MarkInUse(path)
	}
	return err
}
