package generic

import (
	"fmt"
	"path/filepath"
	"runtime"
	"testing"

	"sextant/internal/fault"
	"sextant/internal/lsp"
	"sextant/internal/text"
	"sextant/internal/watch"
)

func TestOnlyRecentLibraryOutlinesAreKept(t *testing.T) {
	f := newFixture(t)
	dir := text.Canonical(t.TempDir())
	f.Setup.Libraries = []string{dir}
	// outline reports whether the server had to be asked.
	outline := func(n int) bool {
		path := filepath.Join(dir, fmt.Sprint(n, ".fake"))
		f.write(path, "library")
		var before, after int
		f.check(f.Call(t.Context(), "outlines", nil, &before))
		_, _, err := f.Outline(t.Context(), path)
		f.check(err)
		f.check(f.Call(t.Context(), "outlines", nil, &after))
		return after > before
	}
	for n := range maxLibraryOutlines + 1 {
		outline(n)
	}
	f.check(f.edit("second"))
	if outline(maxLibraryOutlines) {
		t.Error("an edit has dropped the latest outline")
	}
	if !outline(0) {
		t.Error("the oldest outline is still kept")
	}
}

func TestALibraryPathFromAResultStaysReadableWhileItIsUsed(t *testing.T) {
	f := newFixture(t)
	dir := text.Canonical(t.TempDir())
	used, unused := filepath.Join(dir, "used.fake"), filepath.Join(dir, "unused.fake")
	pointTo := func(path string) { _, _ = f.newReader().locate(lsp.Location{URI: text.URI(path)}) }
	for _, path := range []string{used, unused} {
		f.write(path, "library")
		pointTo(path)
	}
	for n := range maxSeenLibraries {
		pointTo(filepath.Join(dir, fmt.Sprint(n)))
		if n%1000 == 0 {
			_, err := f.Source(t.Context(), used)
			f.check(err)
		}
	}
	_, err := f.Source(t.Context(), used)
	f.check(err)
	if _, err := f.Source(t.Context(), unused); !fault.Is(err, fault.OutsideProject) {
		t.Errorf("the oldest path gives %v", err)
	}
}

func TestAnEditCopiesLittleMoreThanAPointerForEachFile(t *testing.T) {
	const files = 20_000
	f := newFixture(t)
	var changes []watch.Change
	for n := range files {
		// A file that cannot be read has a record too.
		path := filepath.Join(f.Options.Root, fmt.Sprint("missing", n, ".fake"))
		changes = append(changes, watch.Change{Path: path, Kind: watch.Created})
	}
	_, err := f.Sync(t.Context(), changes)
	f.check(err)

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f.check(f.edit("second"))
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 16*files {
		t.Errorf("an edit among %d files allocated %d bytes", files, allocated)
	}
}
