package watch

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// limitFileWatches sets the budget of the trees that the test makes.
func limitFileWatches(t *testing.T, limit int) {
	usual := fileWatches
	fileWatches = newBudget(func() int { return limit })
	t.Cleanup(func() { fileWatches = usual })
}

func notifiedTree(t *testing.T) tree {
	w := newTree(t, t.TempDir(), NewWatcher(Auto, environ))
	t.Cleanup(w.Close)
	return w
}

// watches returns the number of watches that the kernel holds for the tree.
func (w tree) watches() int {
	info, err := os.ReadFile(fmt.Sprint("/proc/self/fdinfo/", w.notifier.inotify.fd))
	w.check(err)
	return strings.Count(string(info), "inotify wd:")
}

func (w tree) wantWatches(want int) {
	w.t.Helper()
	if got := w.watches(); got != want {
		w.t.Errorf("there are %d watches; want %d", got, want)
	}
}

func TestAHardLinkInTheTreeIsFollowedWithoutFileWatches(t *testing.T) {
	limitFileWatches(t, 0)
	for _, link := range []string{"link.txt", "new/link.txt"} {
		notifiedTree(t).wantWritesThrough(link, false)
	}
	w := notifiedTree(t)
	w.write("a.go", "1")
	w.want("+a.go")
	w.check(os.Link(w.path("a.go"), w.path("b.go")))
	w.write("b.go", "2")
	w.want("~a.go", "+b.go")
}

func TestTreesShareTheBudgetOfFileWatches(t *testing.T) {
	limitFileWatches(t, 2)
	first, second := notifiedTree(t), notifiedTree(t)
	for _, w := range []tree{first, second} {
		for _, name := range []string{"a.go", "b.go", "c.go"} {
			w.write(name, "1")
		}
		w.want("+a.go", "+b.go", "+c.go")
	}
	first.Invalidate()
	first.want()
	first.wantWatches(1 + 2)
	second.wantWatches(1)

	first.check(os.Rename(first.path("a.go"), first.path("a.txt")))
	first.want("-a.go")
	first.wantWatches(1 + 1)
	second.Invalidate()
	second.want()
	second.wantWatches(1 + 1)

	first.Close()
	second.Invalidate()
	second.want()
	second.wantWatches(1 + 2)
}

func TestFileWatchesGiveWayToFolderWatches(t *testing.T) {
	limitFileWatches(t, 10)
	first, second := notifiedTree(t), notifiedTree(t)
	first.write("a.go", "1")
	first.check(os.Link(first.path("a.go"), first.path("../link")))
	first.want("+a.go")

	// The real limit is shared with every program of the user, so it is not touched.
	watch := second.notifier.watchFolder
	second.notifier.watchFolder = func(dir string) (watchID, error) {
		if first.watches()+second.watches() >= 3 {
			return 0, unix.ENOSPC
		}
		return watch(dir)
	}
	second.write("d/b.go", "1")
	second.want("+d/b.go")
	if second.Method() != Native {
		t.Fatal("a watch on a file has cost one on a folder")
	}
	second.wantWatches(2)

	first.want()
	first.wantWatches(1)
	first.write("../link", "2")
	first.want("~a.go")
}
