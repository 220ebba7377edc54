//go:build unix

package edit

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"sextant/internal/fault"
)

// wantNotice returns the undoId that the one notice for the project names.
func (b *bench) wantNotice(mention string) string {
	b.t.Helper()
	notices := b.journal.TakeNotices(b.root)
	if len(notices) != 1 || !strings.Contains(notices[0], mention) {
		b.t.Fatalf("the notices are %q; want one with %q", notices, mention)
	}
	if again := b.journal.TakeNotices(b.root); again != nil {
		b.t.Errorf("a second answer would say %q", again)
	}
	return regexp.MustCompile(`undoId=(\w+)`).FindStringSubmatch(notices[0])[1]
}

// killedAfter returns a project whose mixedEdit was killed just after it had replaced a file.
func killedAfter(t *testing.T, name string) *bench {
	for step := minimumSteps / 2; ; step++ {
		b := newBench(t, everyKind...)
		if !b.runVictim(step) {
			t.Fatalf("no kill left %s replaced", name)
		}
		if strings.Contains(b.read(name), "new ") {
			return b
		}
	}
}

// later dates a file after any record of the test, as the file system's clock may be too coarse to.
func (b *bench) later(name string) {
	b.check(os.Chtimes(b.path(name), time.Time{}, time.Now().Add(time.Second)))
}

func TestRecoveryChangesNothingOnceSomeoneHasMovedOn(t *testing.T) {
	for name, moveOn := range map[string]func(*bench){
		"finished a file by hand":    func(b *bench) { b.put("5.txt", "new five") },
		"changed a replaced file":    func(b *bench) { b.put("1.txt", "new one\nand more\n") },
		"changed an untouched file":  func(b *bench) { b.put("5.txt", "the user's work") },
		"deleted a file of the edit": func(b *bench) { b.check(os.Remove(b.path("gone/deleted.txt"))) },
		"saved a replaced file as it was": func(b *bench) {
			b.put("1.txt", "new one\n")
			b.later("1.txt")
		},
		"used the new text in another file": func(b *bench) {
			b.put("other.txt", "new\n")
			b.later("other.txt")
		},
		"staged a replaced file": func(b *bench) {
			git := exec.Command("sh", "-c", "git init -q && git add 1.txt")
			git.Dir, git.Env = b.root, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.work}
			b.check(git.Run())
			b.later(".git/index")
		},
		"committed": func(b *bench) {
			b.put(".git/logs/HEAD", "a commit\n")
			b.later(".git/logs/HEAD")
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := killedAfter(t, "2.txt")
			moveOn(b)
			before := b.tree()
			b.restart()
			b.restart()
			b.expect(before, "after the next starts")
			id := b.wantNotice("was not rolled back")
			if all := b.journal.Interrupted(); len(all) != 1 || all[0].ID != id || all[0].Root != b.root {
				t.Errorf("the interrupted edits are %v", all)
			}
			b.check(b.journal.Dismiss(id))
			if all := b.journal.Interrupted(); all != nil {
				t.Errorf("once it is dismissed, they are %v", all)
			}
			wantFault(t, b.journal.Dismiss(id), fault.NotFound, "no interrupted edit")
		})
	}
}

func TestARecoveryIsReportedAndCanBeUndone(t *testing.T) {
	original := newBench(t, everyKind...).tree()
	b := newBench(t, everyKind...)
	b.writtenNotKept()
	written := b.tree()
	b.restart()
	b.expect(original, "after the recovery")
	b.undo(b.wantNotice("has been rolled back"))
	b.expect(written, "after the recovery was undone")
}

func TestUndoTakesBackWhatIsLeftOfAnInterruptedEditAndKeepsLaterWork(t *testing.T) {
	b := newBench(t, everyKind...)
	b.writtenNotKept()
	b.put("1.txt", "new one\nand more\n")
	b.put("3.txt", "all the user's work")
	b.put("new/place/deep/moved.txt", "moved\nand more\n")
	b.restart()
	b.undo(b.wantNotice("was not rolled back"))

	want := newBench(t, everyKind...)
	want.put("1.txt", "one\nand more\n")
	want.put("3.txt", "all the user's work")
	want.put("old/deep/moved.txt", "moved\nand more\n")
	b.expect(want.tree(), "after the undo")
}

func TestUndoOfAnInterruptedEditRefusesLinesThatChangedSince(t *testing.T) {
	b := newBench(t, everyKind...)
	b.writtenNotKept()
	b.put("1.txt", "new one, and more\n")
	b.restart()
	_, err := b.journal.Find(b.wantNotice("1.txt changed afterwards"))
	wantFault(t, err, fault.Conflict, "1.txt changed later, in the same lines as that edit")
}

func TestAKillBeforeAnyFileIsReplacedIsNotReported(t *testing.T) {
	b := newBench(t, everyKind...)
	if !b.runVictim(minimumSteps / 2) {
		t.Fatal("the edit ended first")
	}
	b.restart()
	if said := fmt.Sprint(b.journal.TakeNotices(b.root), b.journal.Interrupted(), b.journal.unfinished()); said != "[] [] []" {
		t.Errorf("the journal has %s", said)
	}
}

func TestUndoNeverDeletesAMovedFileThatItDoesNotRestore(t *testing.T) {
	b := newBench(t, everyKind...)
	b.writtenNotKept()
	b.put("old/deep/moved.txt", "appended\n")
	b.restart()
	_, err := b.journal.Find(b.wantNotice("was not rolled back"))
	wantFault(t, err, fault.Conflict, "old/deep/moved.txt, new/place/deep/moved.txt changed")
}
