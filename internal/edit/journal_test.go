package edit

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"sextant/internal/fault"
)

func (b *bench) rewriting(name, content string) Edit {
	b.t.Helper()
	plan := b.plan()
	b.check(plan.Rewrite(b.path(name), content))
	return b.finish(plan)
}

func TestAnEditOfAFileThatChangedOrIsReadOnlyIsAConflict(t *testing.T) {
	b := newBench(t, "a.txt", "old")
	e := b.rewriting("a.txt", "new")
	b.put("a.txt", "odd")
	_, err := b.apply(e)
	wantFault(t, err, fault.Conflict, "a.txt changed since")

	b.check(os.Chmod(b.path("a.txt"), 0o400))
	_, err = b.apply(b.rewriting("a.txt", "new"))
	wantFault(t, err, fault.Conflict, "a.txt is read-only")
	if got := b.read("a.txt"); got != "odd" {
		t.Errorf("the file holds %q", got)
	}
}

func TestALiveEditIsWaitedForAndNotRecovered(t *testing.T) {
	b := newBench(t, "a.txt", "old")
	tx, err := b.journal.Begin(t.Context(), b.root)
	b.check(err)
	_, err = tx.Write(b.rewriting("a.txt", "new"))
	b.check(err)

	b.restart()
	if got := b.read("a.txt"); got != "new" {
		t.Errorf("another start left %q", got)
	}
	late, cancel := context.WithTimeout(t.Context(), 5*lockRetry)
	defer cancel()
	_, err = b.journal.Begin(late, b.root)
	wantFault(t, err, fault.Busy, "another edit")

	tx.End()
	if got := b.read("a.txt"); got != "old" {
		t.Errorf("an edit that was not kept left %q", got)
	}
	b.mustApply(b.rewriting("a.txt", "next"))
}

func TestWithoutAJournalNothingIsWritten(t *testing.T) {
	b := newBench(t, "a.txt", "old")
	b.check(os.WriteFile(b.journal.dir, nil, 0o600))
	_, err := b.apply(b.rewriting("a.txt", "new"))
	wantFault(t, err, fault.Conflict, "cannot use the edit journal")
	if got := b.read("a.txt"); got != "old" {
		t.Errorf("the file holds %q", got)
	}
}

// store writes a record as the JSON has it, where %s is the root.
func (b *bench) store(id, ending, record string) {
	b.t.Helper()
	root, err := json.Marshal(b.root)
	b.check(err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = fmt.Fprintf(packer, record, root)
	b.check(err)
	b.check(packer.Close())
	b.check(os.MkdirAll(b.journal.dir, 0o700))
	b.check(os.WriteFile(b.journal.file(id, ending), packed.Bytes(), 0o600))
}

// formatOne must open in every later release. It moved old/é.txt to new/é.txt, changed it, and removed a link.
const formatOne = `{"version":1,"root":%s,"changes":[
{"path":"link","before":{"kind":"link","content":"b2xk"},"after":{}},
{"path":"new","before":{},"after":{"kind":"folder"}},
{"path":"new/é.txt","before":{},"after":{"kind":"file","mode":384,"content":"Y2Fm6SE="},"from":"old/é.txt","charset":"ISO-8859-1"},
{"path":"old","before":{"kind":"folder","mode":488},"after":{}},
{"path":"old/é.txt","before":{"kind":"file","mode":384,"content":"Y2Fm6Q=="},"after":{},"charset":"ISO-8859-1"}]}`

func TestRecordsOfTheFirstFormatAreUndoneAndRecovered(t *testing.T) {
	want := newBench(t, "old/é.txt", "caf\xE9", "link", "->old").tree()
	for _, ending := range []string{applied, pending} {
		b := newBench(t, "new/é.txt", "caf\xE9!")
		b.store("uabc", ending, formatOne)
		b.restart()
		if ending == applied {
			b.undo("uabc")
		}
		b.expect(want, "with "+ending)
	}
}

func TestARecordThatCannotBeReadIsNamedAndKept(t *testing.T) {
	b := newBench(t, "new/é.txt", "caf\xE9!")
	before := b.tree()
	later := strings.Replace(formatOne, `"version":1`, `"version":2`, 1)
	b.store("ulater", applied, later)
	b.store("ulater", pending, later)
	b.store("ucut", applied, formatOne)
	b.check(os.Truncate(b.journal.file("ucut", applied), 100))
	b.restart()

	_, err := b.journal.Find("ulater")
	wantFault(t, err, fault.Unsupported, "it has format 2")
	_, err = b.journal.Find("ucut")
	wantFault(t, err, fault.Unsupported, "unexpected EOF")
	for _, id := range []string{"unone", "", "../journal/ulater"} {
		_, err = b.journal.Find(id)
		wantFault(t, err, fault.NotFound, "no edit has the undoId")
	}
	b.expect(before, "after the start")
	if len(b.journal.listed(pending)) != 1 {
		t.Error("the record of a later release is gone")
	}
}

func TestOnlyOldAppliedEditsAreForgotten(t *testing.T) {
	b := newBench(t)
	now := time.Now()
	for n := range keptEdits + 2 {
		id := fmt.Sprint("u", n)
		b.store(id, applied, formatOne)
		b.check(os.Chtimes(b.journal.file(id, applied), time.Time{}, now.Add(-time.Duration(n)*time.Minute)))
	}
	b.store("ukept", stranded, formatOne)
	b.journal.prune(now)
	if left := b.journal.listed(applied); len(left) != keptEdits || left[0].Name() != "u0"+applied {
		t.Errorf("%d are left, from %s on", len(left), left[0].Name())
	}
	b.journal.prune(now.AddDate(0, 0, keptDays+1))
	if left := b.journal.listed(".json.gz"); len(left) != 1 || left[0].Name() != "ukept"+stranded {
		t.Errorf("%d are left", len(left))
	}
}
