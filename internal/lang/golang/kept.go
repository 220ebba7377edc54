package golang

import (
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"
)

// maxKept bounds the packages whose types gopls holds in memory for us.
const maxKept = 8

// keepOpen opens a file as the disk has it. gopls checks a package anew for each request, unless one of its files is open.
// Opening costs as much again, so that is left to the second question about a package.
// It waits for nothing: a file that is opened while problems are gathered could have gopls publish only a part of them.
func (e *engine) keepOpen(path string) {
	if !e.opening.TryLock() {
		return
	}
	defer e.opening.Unlock()
	if at := slices.IndexFunc(e.kept, func(kept string) bool {
		return filepath.Dir(kept) == filepath.Dir(path) && (isTest(path) || !isTest(kept))
	}); at >= 0 {
		kept := e.kept[at]
		e.kept = append(slices.Delete(e.kept, at, at+1), kept)
		return
	}
	if dir := filepath.Dir(path); !e.asked[dir] {
		e.asked[dir] = true
		return
	}
	f := e.index.Load().files[path]
	if f == nil || f.flaw != "" || e.unanswerable(path) != "" || e.drafted[path] || slices.Contains(f.imports, "C") || !e.diagnosing.TryLock() {
		return
	}
	defer e.diagnosing.Unlock()
	// The next request reports a dead server.
	if content, err := os.ReadFile(path); err == nil && utf8.Valid(content) && e.openWith(path, string(content)) == nil {
		if e.kept = append(e.kept, path); len(e.kept) > maxKept {
			_ = e.close(e.kept[0])
		}
	}
}

// release closes a file that is kept open, since that would hide a change on disk.
func (e *engine) release(path string) error {
	if !slices.Contains(e.kept, path) {
		return nil
	}
	return e.close(path)
}
