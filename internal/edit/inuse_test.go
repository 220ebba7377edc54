package edit

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"

	"sextant/internal/fault"
)

const errSharingViolation = syscall.Errno(32)

// renameAsOnWindows takes away the atomic exchange, and fails each rename for which isOpen says so of one of its names.
func renameAsOnWindows(t *testing.T, isOpen func(name string) bool) {
	usual := system
	t.Cleanup(func() { system = usual })
	system.goos = "windows"
	system.renameIn = func(*os.File, string, string, renameMode) error { return errors.ErrUnsupported }
	system.rename = func(root *os.Root, from, to string) error {
		if isOpen(from) || isOpen(to) {
			return &os.LinkError{Op: "renameat", Old: from, New: to, Err: errSharingViolation}
		}
		return root.Rename(from, to)
	}
}

// openForMoments has each source open at two of every three tries.
func openForMoments() func(string) bool {
	tries := map[string]int{}
	return func(name string) bool {
		tries[name]++
		return strings.HasSuffix(name, ".txt") && tries[name]%3 != 0
	}
}

func TestAnEditWaitsForFilesThatAreOpenForMoments(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, "a.txt", "old\n", "b.txt", "old\n")
		renameAsOnWindows(t, openForMoments())
		b.mustApply(b.rewriting("a.txt", "new\n"))
		plan := b.plan()
		b.check(plan.Move(b.path("b.txt"), b.path("c.txt")))
		b.mustApply(b.finish(plan))
		entries, _ := os.ReadDir(b.root)
		if b.read("a.txt") != "new\n" || b.read("c.txt") != "old\n" || len(entries) != 2 {
			t.Errorf("a.txt has %q, among %v", b.read("a.txt"), entries)
		}
	})
}

func TestAFileThatStaysOpenFailsTheEditAndTheRollbackWaitsToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, "a.txt", "old\n", "b.txt", "old\n")
		briefly := openForMoments()
		renameAsOnWindows(t, func(name string) bool { return name == "b.txt" || briefly(name) })
		plan := b.plan()
		b.check(errors.Join(plan.Rewrite(b.path("a.txt"), "new\n"), plan.Rewrite(b.path("b.txt"), "new\n")))
		_, err := b.apply(b.finish(plan))
		if err == nil || !strings.Contains(err.Error(), "cannot write b.txt") ||
			!strings.Contains(fault.From(err).Hint, "keeps it open") {
			t.Errorf("the edit gave %v", err)
		}
		entries, _ := os.ReadDir(b.root)
		if b.read("a.txt") != "old\n" || b.read("b.txt") != "old\n" || len(entries) != 2 {
			t.Errorf("a.txt has %q, among %v", b.read("a.txt"), entries)
		}
	})
}

func TestWhatIsSavedWhileAnEditWaitsIsNotOverwritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, "a.txt", "old\n")
		saved := false
		renameAsOnWindows(t, func(name string) bool {
			if name != "a.txt" || saved {
				return false
			}
			b.put(name, "theirs\n")
			saved = true
			return true
		})
		_, err := b.apply(b.rewriting("a.txt", "new\n"))
		if !fault.Is(err, fault.Conflict) || b.read("a.txt") != "theirs\n" {
			t.Errorf("the edit gave %v, and left %q", err, b.read("a.txt"))
		}
	})
}

func TestOnlyWindowsHasFilesInUse(t *testing.T) {
	for code, want := range map[syscall.Errno]bool{2: false, 5: true, 32: true, 33: true, 112: false} {
		err := &os.LinkError{Op: "renameat", Err: code}
		if isInUse(err, "windows") != want || isInUse(err, "linux") {
			t.Errorf("error %d is misjudged", code)
		}
	}
}
