package watch

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"
)

func TestRunningOutOfWatchesFallsBackToScanning(t *testing.T) {
	w := newTree(t, t.TempDir(), NewWatcher(Auto, environ))
	defer w.Close()
	if w.Method() != Native {
		t.Fatal("notifications are not in use")
	}
	// The real limit is shared with every program of the user, so it is not touched.
	left, watch := 2, w.notifier.watchFolder
	w.notifier.watchFolder = func(dir string) (watchID, error) {
		left--
		if left < 0 {
			return 0, syscall.ENOSPC
		}
		return watch(dir)
	}
	for _, name := range []string{"a/a.go", "b/b.go", "c/c.go", "d/d.go"} {
		w.write(name, "1")
	}
	w.want("+a/a.go", "+b/b.go", "+c/c.go", "+d/d.go")
	w.write("a/a.go", "2")
	w.write("d/d.go", "2")
	w.want("~a/a.go", "~d/d.go")
	if w.Method() != Scan {
		t.Error("notifications are still relied on")
	}
}

func TestRunningOutOfWatchesIsAnErrorIfTheMethodWasForced(t *testing.T) {
	w := newTree(t, t.TempDir(), NewWatcher(Native, environ))
	defer w.Close()
	w.notifier.watchFolder = func(string) (watchID, error) { return 0, syscall.ENOSPC }
	w.write("a/a.go", "1")
	for range 2 {
		if err := w.Refresh(); !errors.As(err, new(*UnavailableError)) || !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("the refresh gave %v", err)
		}
	}
}

func TestAFloodOfEventsLosesNoChange(t *testing.T) {
	w := newTree(t, t.TempDir(), NewWatcher(Auto, environ))
	defer w.Close()
	for n := range maxTouched + 1 {
		w.check(os.WriteFile(w.path(fmt.Sprint(n)), nil, 0o600))
	}
	w.write("late/a.go", "1")
	w.want("+late/a.go")
	w.write("late/a.go", "2")
	w.want("~late/a.go")
}

func TestWatchmanLosesNoChangeToANameThatIsNotUTF8(t *testing.T) {
	w := watchmanTree(t, NewWatcher(Watchman, environ))
	server := w.server()
	for _, name := range []string{"caf\xe9.go", "d/.caf\xe9.go", "caf\xe9/a.go", "d/caf\xe9/e/a.go", "café.go"} {
		w.write(name, "1")
		w.want("+" + name)
		w.want()
		w.write(name, "22")
		w.want("~" + name)
	}
	if w.server() != server {
		t.Error("the server was restarted")
	}
}
