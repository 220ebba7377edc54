//go:build unix

package edit

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"sextant/internal/fault"
)

// These tests have another program write while an edit does.

var threeFiles = []string{"1.txt", oldText, "2.txt", oldText, "3.txt", oldText}

func (b *bench) renaming(from, to string) Edit {
	plan := b.plan()
	for pair := range slices.Chunk(threeFiles, 2) {
		document, err := plan.Read(b.path(pair[0]))
		b.check(err)
		b.check(plan.Rewrite(b.path(pair[0]), strings.Replace(document.Text, from, to, 1)))
	}
	return b.finish(plan)
}

func (b *bench) appendTo(name, line string) {
	file, err := os.OpenFile(b.path(name), os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		_, err = file.WriteString(line)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		b.t.Errorf("%v", err)
	}
}

// saveOver replaces a file by a rename, as editors and sed do.
func (b *bench) saveOver(name, content string) {
	b.put("saving", content)
	b.check(os.Rename(b.path("saving"), b.path(name)))
}

// atEachStep runs a subtest for each step of an edit, with the other program acting at that step.
func atEachStep(t *testing.T, edit func(*bench) Edit, act func(*bench), judge func(b *bench, id string, err error)) {
	for n := 1; !t.Failed(); n++ {
		b := newBench(t, threeFiles...)
		reached := b.atStep(n, func() error {
			act(b)
			return nil
		})
		id, err := b.apply(edit(b))
		if !reached() {
			return
		}
		b.journal.step = func() error { return nil }
		judge(b, id, err)
		if t.Failed() {
			t.Logf("the other program acted at step %d, and the edit gave %v", n, err)
		}
	}
}

func renameOld(b *bench) Edit { return b.renaming("Old", "New") }

func TestWritesBesideTheEditAreMergedAtAnyStep(t *testing.T) {
	undone := 0
	atEachStep(t, renameOld, func(b *bench) {
		b.appendTo("1.txt", "appended\n")
		b.saveOver("3.txt", "on top\n"+b.read("3.txt"))
	}, func(b *bench, id string, err error) {
		b.check(err)
		b.wantTexts(".", newText+"appended\n", newText, "on top\n"+newText)
		applied, err := b.journal.Find(id)
		b.check(err)
		// A write after the last look at a file is a later change like any other.
		if applied.Inverse().Stale() == "" {
			b.undo(id)
			b.wantTexts(".", oldText+"appended\n", oldText, "on top\n"+oldText)
			undone++
		}
	})
	if undone < 10 {
		t.Errorf("only %d merged edits could be undone", undone)
	}
}

func TestAStaleSaveOverAReplacedFileGetsTheEditAgain(t *testing.T) {
	b := newBench(t, threeFiles...)
	save := sync.OnceFunc(func() { b.saveOver("1.txt", oldText+"saved\n") })
	b.journal.step = func() error {
		if b.read("2.txt") == newText {
			save()
		}
		return nil
	}
	b.mustApply(renameOld(b))
	b.wantTexts(".", newText+"saved\n", newText, newText)
}

func TestAnOverlapRollsTheEditBackAndLeavesNoRecord(t *testing.T) {
	const theirs = "call Old(1)\n\nend\n"
	acted := false
	atEachStep(t, renameOld, func(b *bench) {
		acted = b.read("3.txt") == oldText
		if acted {
			b.appendTo("1.txt", "appended\n")
			b.put("3.txt", theirs)
		}
	}, func(b *bench, _ string, err error) {
		if !acted {
			return
		}
		wantFault(t, err, fault.Conflict, "3.txt changed since")
		b.wantTexts(".", oldText+"appended\n", oldText, theirs)
		failure := fault.From(err)
		if failure.Files != nil ||
			!strings.Contains(failure.Error(), "was fully rolled back") && !strings.Contains(failure.Hint, "Nothing was written") {
			t.Errorf("the error does not say that the edit is out: %v", err)
		}
		if left := b.journal.listed(".gz", identitiesSuffix); left != nil {
			t.Errorf("the journal has %s", left[0].Name())
		}
	})
}

func TestTheErrorListsExactlyTheFilesThatStillHoldTheEdit(t *testing.T) {
	b := newBench(t, threeFiles...)
	overlap := sync.OnceFunc(func() {
		b.put("1.txt", "call New(1)\n\nend\n")
		b.put("2.txt", "call Other()\n\nend\n")
		b.put("3.txt", "call Old(3)\n\nend\n")
	})
	b.journal.step = func() error {
		if b.read("2.txt") == newText {
			overlap()
		}
		return nil
	}
	_, err := b.apply(renameOld(b))
	wantFault(t, err, fault.Conflict, "rolled back, except in 1.txt.")
	b.wantTexts(".", "call New(1)\n\nend\n", "call Other()\n\nend\n", "call Old(3)\n\nend\n")
	failure, interrupted := fault.From(err), b.journal.Interrupted()
	if !slices.Equal(failure.Files, []string{"1.txt"}) || len(interrupted) != 1 || interrupted[0].ID != failure.UndoID {
		t.Errorf("the error is %+v, and the interrupted edits are %v", *failure, interrupted)
	}
}

func TestWhatIsWrittenToAMovingFileFollowsIt(t *testing.T) {
	atEachStep(t, func(b *bench) Edit {
		plan := b.plan()
		b.check(plan.Rewrite(b.path("3.txt"), newText))
		b.check(plan.Move(b.path("3.txt"), b.path("4.txt")))
		return b.finish(plan)
	}, func(b *bench) {
		if _, err := os.Stat(b.path("3.txt")); err == nil {
			b.appendTo("3.txt", "appended\n")
		} else {
			b.appendTo("4.txt", "appended\n")
		}
	}, func(b *bench, _ string, err error) {
		b.check(err)
		b.wantTexts(".", oldText, oldText, newText+"appended\n")
	})
}

func TestAFileThatAppearsOrChangesIsNeitherOverwrittenNorDeleted(t *testing.T) {
	acted := false
	atEachStep(t, func(b *bench) Edit {
		plan := b.plan()
		b.check(errors.Join(plan.Create(b.path("4.txt"), newText), plan.Delete(b.path("1.txt"))))
		return b.finish(plan)
	}, func(b *bench) {
		_, err := os.Stat(b.path("1.txt"))
		acted = err == nil
		if acted {
			b.put("1.txt", "theirs")
			b.put("4.txt", "theirs too")
		}
	}, func(b *bench, _ string, err error) {
		if acted {
			wantFault(t, err, fault.Conflict, "changed since")
			b.wantTexts(".", "theirs", oldText, oldText, "theirs too")
		}
	})
}

func TestMergesKeepBothSidesOrFail(t *testing.T) {
	for _, c := range []struct{ base, ours, theirs, want string }{
		{"a\nb\nc\n", "A\nb\nc\n", "a\nB\nc\n", "A\nB\nc\n"},
		{"a\r\nb\xF6\r\n", "A\r\nb\xF6\r\n", "a\r\nb\xF6\r\nc\r\n", "A\r\nb\xF6\r\nc\r\n"},
		{"a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n", "A\nb\nC\n"},
		{"a\n", "a\nb\n", "a\nc\n", "a\nb\nc\n"},
		{"a\nb\nc\n", "X\nc\n", "a\nY\n", ""},
		{"a\nb\n", "a\n", "a\nB\n", ""},
		{"a\n", "A", "a\nb\n", ""},
	} {
		if got, ok := mergeLines(c.base, c.ours, c.theirs, coalesce); got != c.want || ok != (c.want != "") {
			t.Errorf("%+q gave %q, %v", c, got, ok)
		}
	}
}

func TestAMoveWhoseSourceIsWrittenAgainIsRolledBackIntoOneFile(t *testing.T) {
	for written, want := range map[string]string{"appended\n": oldText + "appended\n", oldText + "saved\n": oldText + "saved\n"} {
		b := newBench(t, threeFiles...)
		plan := b.plan()
		b.check(errors.Join(plan.Rewrite(b.path("1.txt"), newText), plan.Move(b.path("3.txt"), b.path("4.txt"))))
		write := sync.OnceFunc(func() { b.put("3.txt", written) })
		b.journal.step = func() error {
			if _, err := os.Stat(b.path("3.txt")); err != nil {
				write()
			}
			return nil
		}
		_, err := b.apply(b.finish(plan))
		wantFault(t, err, fault.Conflict, "wrote to 3.txt while it was being moved; the edit was fully rolled back")
		b.wantTexts(".", oldText, oldText, want)
	}
}

func TestARollbackNamesAFileThatWasMovedAwayWithTheEditInIt(t *testing.T) {
	b := newBench(t, threeFiles...)
	move := sync.OnceFunc(func() { b.check(os.Rename(b.path("1.txt"), b.path("0.txt"))) })
	b.journal.step = func() error {
		if b.read("2.txt") == newText {
			move()
		}
		return nil
	}
	_, err := b.apply(renameOld(b))
	wantFault(t, err, fault.Conflict, "another program moved or deleted 1.txt while it contained the edit")
}

func TestAPathOfAbsurdDepthIsRefusedAtOnce(t *testing.T) {
	b := newBench(t, threeFiles...)
	wantFault(t, b.plan().Move(b.path("1.txt"), b.path(strings.Repeat("a/", 1000)+"1.txt")), fault.InvalidArgument, "folders deep")
}
