//go:build unix

package edit

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	oldText = "call Old()\n\nend\n"
	newText = "call New()\n\nend\n"
)

// releasedJournal lays out what release 330c0be left in testdata: an edit of three files in each of
// three folders, which was applied, stranded, and killed after two files. It returns the records' ids by folder.
func releasedJournal(t *testing.T) (*bench, map[string]string) {
	b := newBench(t)
	b.check(os.CopyFS(b.root, os.DirFS("testdata/330c0be/project")))
	b.check(filepath.WalkDir(b.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return os.Chmod(path, 0o600) // Git keeps no such mode.
	}))
	ids := map[string]string{}
	files, err := filepath.Glob("testdata/330c0be/journal/*")
	b.check(err)
	for _, file := range files {
		packed, err := os.ReadFile(file)
		b.check(err)
		unpacker, err := gzip.NewReader(bytes.NewReader(packed))
		b.check(err)
		record, err := io.ReadAll(unpacker)
		b.check(err)
		id, ending, _ := strings.Cut(filepath.Base(file), ".")
		b.store(id, "."+ending, strings.Replace(string(record), `"/tmp/shop"`, "%s", 1))
		ids[strings.TrimSuffix(ending, ".json.gz")] = id
	}
	return b, ids
}

func (b *bench) wantTexts(dir string, texts ...string) {
	b.t.Helper()
	entries, err := os.ReadDir(b.path(dir))
	b.check(err)
	if len(entries) != len(texts) {
		b.t.Fatalf("%s holds %v", dir, entries)
	}
	for i, entry := range entries {
		if got := b.read(dir + "/" + entry.Name()); got != texts[i] {
			b.t.Errorf("%s/%s holds %q; want %q", dir, entry.Name(), got, texts[i])
		}
	}
}

func TestAReleasedJournalOpensAndUndoes(t *testing.T) {
	b, ids := releasedJournal(t)
	b.restart()
	b.wantTexts("pending", oldText, oldText, oldText)
	b.undo(ids["pending"] + "r")
	b.wantTexts("pending", newText, newText, oldText)

	b.undo(ids["applied"])
	b.wantTexts("applied", oldText, oldText, oldText)

	if all := b.journal.Interrupted(); len(all) != 1 || all[0].ID != ids["stranded"] {
		t.Errorf("the interrupted edits are %v", all)
	}
	b.undo(ids["stranded"])
	b.wantTexts("stranded", oldText+"the user's line\n", oldText, oldText)
}

func TestAReleasedRecordIsNotRolledBackOverTheUsersWork(t *testing.T) {
	for _, tidied := range []bool{false, true} {
		b, ids := releasedJournal(t)
		b.put("pending/3.txt", newText)
		if tidied {
			b.check(os.Remove(b.path("pending/.sextant-" + ids["pending"] + "-2")))
			b.check(os.Chtimes(b.path("pending/3.txt"), time.Time{}, time.Now().Add(time.Minute)))
		}
		before := b.tree()
		b.restart()
		b.expect(before, "after the start")
		b.wantNotice("pending/3.txt changed afterwards")
	}
}
