package watch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sextant/internal/text"
)

func settledTree(t *testing.T) tree {
	w := mode{method: Scan, settled: true}.newTree(t, t.TempDir())
	t.Cleanup(w.Close)
	return w
}

func TestAFolderIsSkippedWhileAMarkerInItOrAboveItSaysSo(t *testing.T) {
	inEachMode(t, func(_ *testing.T, w tree) {
		w.rules.IsMarker = func(path string) bool { return filepath.Base(path) == "pom.xml" }
		w.rules.SkipDir = func(dir string) bool {
			link, _ := os.ReadFile(filepath.Join(dir, ".git"))
			return text.Exists(filepath.Join(dir, "pyvenv.cfg")) || string(link) == "worktree" ||
				filepath.Base(dir) == "classes" && text.Exists(filepath.Join(dir, "..", "..", "pom.xml"))
		}
		for _, name := range []string{"env/a.go", "m/target/classes/b.go", "tree/c.go", "tree/.git"} {
			w.write(name, "1")
		}
		w.want("+env/a.go", "+m/target/classes/b.go", "+tree/c.go")
		w.want()
		w.write("env/pyvenv.cfg", "")
		w.write("m/pom.xml", "")
		w.write("tree/.git", "worktree")
		w.want("-env/a.go", "-m/target/classes/b.go", "-tree/c.go")
		w.check(errors.Join(os.Remove(w.path("env/pyvenv.cfg")), os.Remove(w.path("tree/.git"))))
		w.want("+env/a.go", "+tree/c.go")
		w.check(os.Remove(w.path("m/pom.xml")))
		w.want("+m/target/classes/b.go")
		w.write("env/a.go", "22")
		w.want("~env/a.go")
	})
}

func TestAScanAsksTheRulesNothingAboutFoldersThatHaveNotChanged(t *testing.T) {
	w := settledTree(t)
	var folders, files atomic.Int64
	category := w.rules.Category
	w.rules.Category = func(path string) string { files.Add(1); return category(path) }
	w.rules.SkipDir = func(string) bool { folders.Add(1); return false }
	var created []string
	for n := range 2 * batchSize {
		name := fmt.Sprintf("d%04d/a.go", n)
		w.write(name, "1")
		created = append(created, "+"+name)
	}
	w.write("d0000/notes.txt", "1")
	w.want(created...)
	folders.Store(0)
	files.Store(0)
	w.write("d2000/a.go", "2")
	// As editors save.
	w.write("d0007/a.tmp", "2")
	w.check(os.Rename(w.path("d0007/a.tmp"), w.path("d0007/a.go")))
	w.want("~d0007/a.go", "~d2000/a.go")
	reusesListings := w.folders[w.path("d0000")].stamp != Stamp{}
	if folders.Load() != 0 || reusesListings && files.Load() != 0 {
		t.Errorf("the rules were asked about %d folders and %d files", folders.Load(), files.Load())
	}
}

func TestTheListingOfAYoungFolderIsNotReused(t *testing.T) {
	w := newTree(t, t.TempDir(), NewWatcher(Scan, environ))
	defer w.Close()
	w.racyWindow *= 1000 // However slow the machine is.
	w.write("d/a.go", "1")
	w.want("+d/a.go")
	if stamp := w.folders[w.path("d")].stamp; stamp != (Stamp{}) {
		t.Errorf("the stamp %+v is trusted, although a file made in the same tick would not change it", stamp)
	}
}

func TestANewFileIsSeenInAFolderWhoseTimeWasRestored(t *testing.T) {
	inEachMode(t, func(_ *testing.T, w tree) {
		w.write("d/a.go", "1")
		w.want("+d/a.go")
		before, err := os.Stat(w.path("d"))
		w.check(err)
		w.check(os.Rename(w.path("d/a.go"), w.path("d/b.go")))
		w.check(os.Chtimes(w.path("d"), before.ModTime(), before.ModTime()))
		w.want("-d/a.go", "+d/b.go")
	})
}

func TestCallsThatArriveDuringAScanGetALaterOne(t *testing.T) {
	w := settledTree(t)
	w.write("skipped/a.go", "1")
	entered, resume := make(chan struct{}), make(chan struct{})
	// Each scan asks about the skipped folder, after it has listed the root.
	pause := sync.OnceFunc(func() { close(entered); <-resume })
	w.rules.SkipDir = func(string) bool { pause(); return true }
	var calls sync.WaitGroup
	calls.Go(func() { w.check(w.Tracker.Refresh()) })
	<-entered
	if files := w.Files("go"); len(files) != 0 { // A reader does not wait for the disk.
		t.Errorf("the files are %q", files)
	}
	w.write("late.go", "1")
	for range 4 {
		calls.Go(func() {
			if err := w.Tracker.Refresh(); err != nil || !slices.Equal(w.Files("go"), []string{w.path("late.go")}) {
				t.Errorf("a later call got %v and %q", err, w.Files("go"))
			}
		})
	}
	waitForCallers(5)
	close(resume)
	calls.Wait()
}

// waitForCallers returns once that many goroutines are blocked in sharedWork.do.
func waitForCallers(want int) {
	buffer := make([]byte, 1<<20)
	for blocked := 0; blocked < want; runtime.Gosched() {
		blocked = 0
		for stack := range strings.SplitSeq(string(buffer[:runtime.Stack(buffer, true)]), "\n\n") {
			state, _, _ := strings.Cut(stack, "\n")
			waits := strings.Contains(state, "chan receive") || strings.Contains(state, "Mutex.Lock")
			if waits && strings.Contains(stack, "(*sharedWork).do") {
				blocked++
			}
		}
	}
}

func TestAllWhoWaitShareOneRunAndItsError(t *testing.T) {
	var shared sharedWork
	var runs atomic.Int64
	resume, failure := make(chan struct{}), errors.New("the second run failed")
	work := func() error {
		if runs.Add(1) > 1 {
			return failure
		}
		<-resume
		return nil
	}
	var calls sync.WaitGroup
	for n := range 8 {
		calls.Go(func() {
			if err := shared.do(work); errors.Is(err, failure) != (n > 0) {
				t.Errorf("call %d got %v", n, err)
			}
		})
		waitForCallers(n + 1)
	}
	close(resume)
	calls.Wait()
	if runs.Load() != 2 {
		t.Errorf("there were %d runs", runs.Load())
	}
}
