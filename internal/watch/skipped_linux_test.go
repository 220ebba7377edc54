package watch

import (
	"os"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

// obeyPermissions makes file modes bind the test's goroutine, even under root.
func (w tree) obeyPermissions() {
	runtime.LockOSThread() // Capabilities belong to a thread, and a locked one ends with its goroutine.
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	w.check(unix.Capget(&header, &sets[0]))
	sets[0].Effective &^= 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_DAC_READ_SEARCH
	w.check(unix.Capset(&header, &sets[0]))
}

func (w tree) wantBlind(spots ...SkippedPath) {
	w.t.Helper()
	for i := range spots {
		spots[i].Path = w.path(spots[i].Path)
	}
	if got := w.SkippedPaths(); !slices.Equal(got, spots) {
		w.t.Errorf("the blind spots are %+v; want %+v", got, spots)
	}
}

func TestWhatIsInAFolderThatCannotBeSearchedIsABlindSpot(t *testing.T) {
	inEachMode(t, func(_ *testing.T, w tree) {
		w.obeyPermissions()
		for _, name := range []string{"d/a.go", "d/notes.txt", "d/sub/b.go"} {
			w.write(name, "1")
		}
		w.check(os.Symlink("a.go", w.path("d/inner.go")))
		w.check(os.Symlink("d/a.go", w.path("outer.go")))
		w.want("+d/a.go", "+d/inner.go", "+d/sub/b.go", "+outer.go")

		w.check(os.Chmod(w.path("d"), 0o400))
		w.want("-d/a.go", "-d/inner.go", "-d/sub/b.go", "-outer.go")
		for range 2 {
			w.wantBlind(
				SkippedPath{Path: "d/a.go", Kind: Unreadable, Category: "go", Reason: "the file cannot be read: permission denied"},
				SkippedPath{Path: "d/inner.go", Kind: Unreadable, Category: "go", Reason: "the link cannot be read: permission denied"},
				SkippedPath{Path: "d/sub", Kind: Unreadable, Reason: "the folder cannot be read: permission denied"},
				SkippedPath{Path: "outer.go", Kind: Unreadable, Category: "go", Reason: "the link cannot be read: permission denied"},
			)
			w.want()
		}

		w.check(os.Chmod(w.path("d"), 0o700))
		w.want("+d/a.go", "+d/inner.go", "+d/sub/b.go", "+outer.go")
		w.wantBlind()
	})
}

func TestASpecialFileWithATrackedNameIsABlindSpot(t *testing.T) {
	inEachMode(t, func(_ *testing.T, w tree) {
		w.write("pipe.go", "1")
		w.want("+pipe.go")
		w.check(os.Remove(w.path("pipe.go")))
		w.check(unix.Mkfifo(w.path("pipe.go"), 0o600))
		w.check(unix.Mkfifo(w.path("untracked"), 0o600))
		w.check(unix.Mknod(w.path("socket.go"), unix.S_IFSOCK|0o600, 0))
		w.check(os.Symlink("pipe.go", w.path("link.go")))
		w.want("-pipe.go")
		w.wantBlind(
			SkippedPath{Path: "link.go", Kind: Special, Category: "go", Reason: "it is a named pipe, not a regular file"},
			SkippedPath{Path: "pipe.go", Kind: Special, Category: "go", Reason: "it is a named pipe, not a regular file"},
			SkippedPath{Path: "socket.go", Kind: Special, Category: "go", Reason: "it is a socket, not a regular file"},
		)

		w.check(os.Remove(w.path("socket.go")))
		w.check(os.Remove(w.path("pipe.go")))
		w.write("pipe.go", "1")
		w.want("+link.go", "+pipe.go")
		w.wantBlind()
	})
}
