package watch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"sextant/internal/proc"
	"sextant/internal/watch/watchman"
)

func TestTheVariableNamesAMethodThatTheSystemHas(t *testing.T) {
	for _, c := range []struct{ value, goos, complaint string }{
		{"", "darwin", ""}, {"scan", "windows", ""}, {"watchman", "darwin", ""}, {"native", "linux", ""},
		{"native", "darwin", "only Linux"}, {"native", "windows", "only Linux"}, {"poll", "linux", `SEXTANT_WATCH is "poll"`},
	} {
		method, err := parseMethod(c.value, c.goos)
		if c.complaint == "" && (err != nil || string(method) != c.value) ||
			c.complaint != "" && (err == nil || !strings.Contains(err.Error(), c.complaint)) {
			t.Errorf("%q on %s gave %q, %v", c.value, c.goos, method, err)
		}
	}
	if preferred("linux") != Native || preferred("windows") != Watchman || preferred("darwin") != Scan {
		t.Error("a system prefers the wrong method")
	}
}

// unforced returns a watcher as Auto gives it on Windows.
func unforced(environ func(context.Context) []string) *Watcher {
	watcher := NewWatcher(Watchman, environ)
	watcher.forced = false
	return watcher
}

func watchmanTree(t *testing.T, watcher *Watcher, files ...string) tree {
	skipUnlessAvailable(t, Watchman)
	w := newTree(t, t.TempDir(), watcher, files...)
	t.Cleanup(w.Close)
	return w
}

// server waits for the start that is under way.
func (w tree) server() *watchman.Server {
	started := w.rules.Watcher.launchOnce(w.roots)
	<-started.done
	return started.server
}

func TestCallsScanUntilWatchmanIsReady(t *testing.T) {
	ready := make(chan struct{})
	w := watchmanTree(t, unforced(func(ctx context.Context) []string {
		<-ready
		return environ(ctx)
	}), ".git/HEAD", "")
	w.write("a.go", "1")
	w.want("+a.go")
	w.wantMethod(Scan)
	w.write("b.go", "1")
	close(ready)
	w.server()
	w.want("+b.go")
	w.wantMethod(Watchman)
}

func TestTheScanServesWhereWatchmanCannot(t *testing.T) {
	empty := func(context.Context) []string { return []string{"PATH=" + t.TempDir()} }
	for name, w := range map[string]tree{
		"not installed":       watchmanTree(t, unforced(empty), ".git/HEAD", ""),
		"a worktree":          watchmanTree(t, unforced(environ), ".git", "gitdir: elsewhere"),
		"a worktree, forced":  watchmanTree(t, NewWatcher(Watchman, environ), ".git", "gitdir: elsewhere"),
		"no ignore_vcs":       watchmanTree(t, NewWatcher(Watchman, environ), ".watchmanconfig", `{"ignore_vcs": []}`),
		".git in ignore_dirs": watchmanTree(t, NewWatcher(Watchman, environ), ".watchmanconfig", `{"ignore_dirs": [".git"]}`),
	} {
		if w.server() != nil {
			t.Errorf("%s: a server runs", name)
		}
		w.write("a.go", "1")
		w.want("+a.go")
		w.wantMethod(Scan)
	}
}

func TestAForcedWatchmanThatIsNotInstalledIsAnError(t *testing.T) {
	watcher := NewWatcher(Watchman, func(context.Context) []string { return []string{"PATH=" + t.TempDir()} })
	defer watcher.Close()
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, ".git"), 0o750); err != nil {
		t.Fatal(err)
	}
	err := New(root, Rules{Watcher: watcher}).Refresh()
	if !errors.As(err, new(*UnavailableError)) || !strings.Contains(err.Error(), "PATH") {
		t.Errorf("the refresh gave %v", err)
	}
}

func TestWhatWatchmanIsToldToIgnoreIsScanned(t *testing.T) {
	const settings = `{"ignore_dirs": ["build/generated"], "ignore_vcs": ["store"]}`
	w := watchmanTree(t, NewWatcher(Watchman, environ), ".watchmanconfig", settings, "store/keep", "")
	w.write("build/generated/deep/a.go", "1")
	w.write("store/deep/er/b.go", "1")
	w.want("+build/generated/deep/a.go", "+store/deep/er/b.go")
	w.want()
	w.write("build/generated/deep/a.go", "2")
	w.write("store/deep/er/b.go", "2")
	w.want("~build/generated/deep/a.go", "~store/deep/er/b.go")
	w.wantMethod(Watchman)
}

func TestAFolderThatWatchmanIgnoresIsSeenToComeAndGo(t *testing.T) {
	w := watchmanTree(t, NewWatcher(Watchman, environ), ".git/HEAD", "", ".watchmanconfig", `{"ignore_dirs": ["out"]}`)
	for range 2 {
		w.write("out/a.go", "1")
		w.want("+out/a.go")
		w.check(os.RemoveAll(w.path("out")))
		w.want("-out/a.go")
	}
}

func TestWatchmanNarrowsTheScan(t *testing.T) {
	w := watchmanTree(t, NewWatcher(Watchman, environ), ".git/HEAD", "")
	w.write("d/e/a.go", "1")
	w.write("other/b.go", "1")
	w.want("+d/e/a.go", "+other/b.go")
	w.want()
	// Any look at this file would now find it changed.
	w.folders[w.path("other")].files["b.go"] = file{class: "go"}
	w.write("d/e/a.go", "2")
	w.want("~d/e/a.go")
	w.Invalidate()
	w.want("~other/b.go")
}

func TestAFileThatWatchmanNeverSawIsSeenToGo(t *testing.T) {
	w := watchmanTree(t, NewWatcher(Watchman, environ))
	w.write("d/a.go", "1")
	w.want("+d/a.go")
	w.want()
	// As if a listing had met the file during its short life.
	w.check(w.store(w.path("d/brief.go"), file{class: "go"}, false))
	w.want("-d/brief.go")
}

func (w tree) killServer() {
	process, err := os.FindProcess(w.server().PID())
	w.check(err)
	w.check(process.Kill())
	for proc.Alive(process.Pid) {
		runtime.Gosched()
	}
}

func TestNoChangeIsLostWhenWatchmanDies(t *testing.T) {
	w := watchmanTree(t, unforced(environ), ".git/HEAD", "")
	w.write("a.go", "")
	w.want("+a.go")
	for round := range maxWatchmanFailures {
		w.killServer()
		w.write("a.go", strings.Repeat("1", round+1))
		w.want("~a.go")
		w.wantMethod(Scan)
	}
	if w.server() != nil {
		t.Error("a server that always fails is started again")
	}
}

func TestANewServerTakesOverFromOneThatDied(t *testing.T) {
	w := watchmanTree(t, NewWatcher(Watchman, environ))
	w.killServer()
	w.want()
	w.write("a.go", "1")
	w.want("+a.go")
	w.write("a.go", "2")
	w.want("~a.go")
	w.wantMethod(Watchman)
}

func TestTrackersShareAServerThatLeavesNothingBehind(t *testing.T) {
	skipUnlessAvailable(t, Watchman)
	dir := t.TempDir()
	temporary, err := os.MkdirTemp("", "") // A socket's path must be short.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(temporary) })
	t.Setenv("TMPDIR", temporary)
	w := newTree(t, dir, NewWatcher(Watchman, environ))
	server := w.server()
	second := New(w.roots[0], w.rules)
	w.check(second.Refresh())
	w.write("a.go", "1")
	w.want("+a.go")
	w.check(second.Refresh())
	if len(second.Files("go")) != 1 || w.server() != server {
		t.Errorf("the second tracker has %q, or a server of its own", second.Files("go"))
	}
	w.Close()
	left, _ := os.ReadDir(temporary)
	inRoot, _ := os.ReadDir(w.roots[0])
	if proc.Alive(server.PID()) || len(left) != 0 || len(inRoot) != 2 {
		t.Errorf("the server runs, or has left %v and %v", left, inRoot)
	}
	w.write("b.go", "1")
	w.check(second.Refresh())
	if len(second.Files("go")) != 2 || second.Method() != Scan {
		t.Errorf("with no server, the second tracker has %q by %s", second.Files("go"), second.Method())
	}
}
