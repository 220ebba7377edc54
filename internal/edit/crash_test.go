//go:build unix

package edit

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"sextant/internal/fault"
)

// everyKind is a project for which mixedEdit has a step of each kind.
var everyKind = []string{
	"1.txt", "one\n", "2.txt", "two\r\n", "3.txt", "\xEF\xBB\xBFthree\n", "4.txt", "f\xF6ur\n", "5.txt", "five",
	"old/deep/moved.txt", "moved\n", "old/link", "->deep/moved.txt", "gone/deleted.txt", "deleted\n",
}

func (b *bench) mixedEdit() Edit {
	b.t.Helper()
	plan := b.plan()
	for n := 1; n <= 5; n++ {
		b.check(plan.Edit(b.path(fmt.Sprint(n, ".txt")), Span{Text: "new "}))
	}
	b.check(
		cmp.Or(
			plan.Move(b.path("old"), b.path("new/place")),
			plan.Delete(b.path("gone/deleted.txt")),
			plan.Create(b.path("made/file.txt"), "made\n"),
		),
	)
	return b.finish(plan)
}

// atStep has the journal call do at its nth step, and returns a function that says whether it came to that.
func (b *bench) atStep(n int, do func() error) (reached func() bool) {
	steps := 0
	b.journal.step = func() error {
		steps++
		if steps == n {
			return do()
		}
		return nil
	}
	return func() bool { return steps >= n }
}

// minimumSteps is a write and a rename for each of the eight files and links that mixedEdit leaves.
const minimumSteps = 16

func TestAFailureAtAnyStepLeavesEveryFileAsItWas(t *testing.T) {
	for n := 1; ; n++ {
		b := newBench(t, everyKind...)
		before := b.tree()
		reached := b.atStep(n, func() error { return syscall.ENOSPC })
		id, err := b.apply(b.mixedEdit())
		switch {
		case !reached():
			b.check(err)
			if n <= minimumSteps {
				t.Errorf("the edit had only %d steps", n-1)
			}
			return
		case err == nil:
			// An emptied folder that cannot be removed fails no edit.
			b.undo(id)
		default:
			wantFault(t, err, fault.Conflict, syscall.ENOSPC.Error())
		}
		b.expect(before, fmt.Sprint("after a failure at step ", n))
		if left := b.journal.listed(pending); left != nil {
			t.Errorf("step %d left %s", n, left[0].Name())
		}
	}
}

func TestWhatAFailingDiskCannotTakeBackIsTakenBackAtTheNextStart(t *testing.T) {
	b := newBench(t, everyKind...)
	before := b.tree()
	e := b.mixedEdit()
	b.journal.step = func() error {
		if b.read("2.txt") != "two\r\n" {
			return syscall.EIO // From the third file on.
		}
		return nil
	}
	_, err := b.apply(e)
	wantFault(t, err, fault.Conflict, "cannot write 3.txt")
	wantFault(t, err, fault.Conflict, "will retry the rollback at its next start")
	b.restart()
	b.expect(before, "after the next start")
}

const (
	victimFolder = "SEXTANT_TEST_VICTIM"
	victimStep   = "SEXTANT_TEST_VICTIM_STEP"
)

// TestMain makes the test's program a victim, which recovers, or else edits, until it is killed.
func TestMain(m *testing.M) {
	scratch := os.Getenv(victimFolder)
	if scratch == "" {
		m.Run()
		return
	}
	b := benchIn(panicker{}, scratch)
	n, err := strconv.Atoi(os.Getenv(victimStep))
	b.check(err)
	b.atStep(n, func() error {
		b.check(syscall.Kill(os.Getpid(), syscall.SIGKILL))
		select {}
	})
	if b.journal.unfinished() != nil {
		b.journal.Recover()
	} else {
		b.mustApply(b.mixedEdit())
	}
}

type panicker struct{ failer }

func (panicker) Helper()                           {}
func (panicker) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

// runVictim reports whether it was killed, which it is unless it has fewer steps.
func (b *bench) runVictim(step int) bool {
	b.t.Helper()
	victim := exec.Command(os.Args[0])
	victim.Env = append(
		os.Environ(), victimFolder+"="+filepath.Dir(b.work), fmt.Sprint(victimStep, "=", step), "GORACE=atexit_sleep_ms=0",
	)
	output, err := victim.CombinedOutput()
	if err != nil && (victim.ProcessState == nil || victim.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL) {
		b.t.Fatalf("%v\n%s", err, output)
	}
	return err != nil
}

func TestAKillAtAnyStepIsTakenBackAtTheNextStart(t *testing.T) {
	halfDone := 0
	for n := 1; ; n++ {
		b := newBench(t, everyKind...)
		before := b.tree()
		if !b.runVictim(n) {
			b.restart()
			if b.read("5.txt") != "new five" || halfDone < minimumSteps {
				t.Errorf("%d of %d kills left a part of the edit, and the whole one gave %q", halfDone, n-1, b.read("5.txt"))
			}
			return
		}
		if !maps.Equal(before, b.tree()) {
			halfDone++
		}
		b.restart()
		b.expect(before, fmt.Sprint("after a kill at step ", n))
	}
}

// writtenNotKept leaves the project as a process does that dies while the compiler judges its edit.
func (b *bench) writtenNotKept() {
	b.t.Helper()
	b.check(os.MkdirAll(b.journal.dir, 0o700))
	tx := &Tx{journal: b.journal}
	_, err := tx.Write(b.mixedEdit())
	b.check(err)
}

func TestAKillAtAnyStepOfTheRecoveryIsTakenBackToo(t *testing.T) {
	for n := 1; ; n++ {
		b := newBench(t, everyKind...)
		before := b.tree()
		b.writtenNotKept()
		killed := b.runVictim(n)
		if killed {
			b.restart()
		}
		b.expect(before, fmt.Sprint("after a kill at step ", n, " of the recovery"))
		if !killed {
			if n <= minimumSteps {
				t.Errorf("the recovery had only %d steps", n-1)
			}
			return
		}
	}
}

func TestARunningProcessTakesBackADeadOnesEditBeforeItsOwn(t *testing.T) {
	b := newBench(t, everyKind...)
	before := b.tree()
	b.writtenNotKept()
	tx, err := b.journal.Begin(t.Context(), b.root)
	b.check(err)
	defer tx.End()
	b.expect(before, "at the next transaction")
}

func TestRecoveryWaitsForAProjectWhoseDiskIsAway(t *testing.T) {
	b := newBench(t, everyKind...)
	before := b.tree()
	b.writtenNotKept()
	b.check(os.Rename(b.root, b.root+" away"))
	b.restart()
	b.check(os.Rename(b.root+" away", b.root))
	b.restart()
	b.expect(before, "once the disk is back")
}

func TestAFileThatIsSavedDuringTheEditIsNotOverwritten(t *testing.T) {
	b := newBench(t, everyKind...)
	before := b.tree()
	e := b.mixedEdit()
	b.journal.step = func() error {
		if b.read("1.txt") == "new one\n" {
			b.put("4.txt", "the user's work")
		}
		return nil
	}
	_, err := b.apply(e)
	wantFault(t, err, fault.Conflict, "4.txt changed since")
	before[filepath.Base(b.root)+"/4.txt"] = "-rw------- the user's work"
	b.expect(before, "after the conflict")
}
