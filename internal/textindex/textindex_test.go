package textindex

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/watch"
)

func TestLookupsFollowTheDiskAndTheIgnoreRules(t *testing.T) {
	root := text.Canonical(t.TempDir())
	write := func(name, content string) {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	watcher := watch.NewWatcher(watch.Auto, func(context.Context) []string { return nil })
	defer watcher.Close()
	index := New(Options{
		Folders: text.Folders{root}, Watcher: watcher,
		SkipDir: func(string) bool { return false },
		Grammar: func(string) *syntax.Grammar { return nil },
	})
	defer index.Close()
	want := func(word string, names ...string) {
		t.Helper()
		files, err := index.FilesContaining(t.Context(), word)
		var got []string
		for _, f := range files {
			got = append(got, text.Relative(root, f.Path))
		}
		if err != nil || !slices.Equal(got, names) {
			t.Errorf("%s is in %q, %v; want %q", word, got, err, names)
		}
	}
	write(".gitignore", "out/\n")
	write("a.sql", "select lastName")
	write("out/b.txt", "lastName")
	write("c.bin", "lastName\x00")
	write("d.java", "findByLastNameAndAge unit_price__gte")
	want("lastName", "a.sql")
	want(PartKey("lastName"), "d.java")
	want(PartKey("unit_price"), "d.java")

	write("a.sql", "select 1")
	write("new/e.html", "{{ lastName }}")
	want("lastName", "new/e.html")

	write(".gitignore", "new/\n")
	want("lastName", "out/b.txt")
}

func TestLookupsThatWaitTogetherShareTheNextScan(t *testing.T) {
	root := text.Canonical(t.TempDir())
	if err := os.Mkdir(filepath.Join(root, "skipped"), 0o750); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		scans, resume := 0, make(chan struct{})
		index := New(Options{
			Folders: text.Folders{root},
			// Each scan asks this once, after it has listed the root.
			SkipDir: func(string) bool {
				scans++
				<-resume
				return true
			},
		})
		defer index.Close()
		var lookups sync.WaitGroup
		lookUp := func(want int) {
			lookups.Go(func() {
				if files, err := index.FilesContaining(t.Context(), "late"); err != nil || len(files) != want {
					t.Errorf("got %d files and %v; want %d", len(files), err, want)
				}
			})
			synctest.Wait()
		}
		lookUp(0)
		if err := os.WriteFile(filepath.Join(root, "a.txt"), []byte("late"), 0o600); err != nil {
			t.Error(err)
		}
		for range 7 {
			lookUp(1)
		}
		close(resume)
		lookups.Wait()
		if scans != 2 {
			t.Errorf("there were %d scans", scans)
		}
	})
}
