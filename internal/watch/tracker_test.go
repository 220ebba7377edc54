package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"sextant/internal/proc"
	"sextant/internal/text"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A tree is a folder whose .go files are tracked.
type tree struct {
	*Tracker
	t      rapid.TB
	cursor *Cursor
}

// A mode is a way in which the tests run.
type mode struct {
	name   string
	method Method
	// settled has every stamp old enough to trust at each refresh.
	settled bool
}

var modes = []mode{
	{"scan", Scan, false}, {"settled scan", Scan, true},
	{"watchman", Watchman, false}, {"settled watchman", Watchman, true},
	{"native", Native, false},
}

func environ(context.Context) []string { return os.Environ() }

func skipUnlessAvailable(t testing.TB, method Method) {
	_, err := ParseMethod(string(method))
	if method == Watchman {
		_, err = proc.LookPath("watchman", os.Environ())
	}
	if err != nil {
		t.Skip(err)
	}
}

// newTree takes pairs of a path and its content.
func newTree(t rapid.TB, dir string, watcher *Watcher, files ...string) tree {
	root := filepath.Join(text.Canonical(dir), "root")
	rules := Rules{
		Category: func(path string) string { return map[string]string{".go": "go"}[filepath.Ext(path)] },
		SkipDir:  func(path string) bool { return filepath.Base(path) == "skipped" },
		Watcher:  watcher,
		Log:      slog.New(slog.DiscardHandler),
	}
	tracker := New(root, rules)
	w := tree{tracker, t, tracker.Follow("go")}
	w.check(os.Mkdir(root, 0o750))
	if watcher.method == Watchman && !slices.Contains(files, ".git") {
		w.write(".git/HEAD", "") // The cookies need a folder.
	}
	for pair := range slices.Chunk(files, 2) {
		w.write(pair[0], pair[1])
	}
	w.want()
	return w
}

func (m mode) newTree(t rapid.TB, dir string) tree {
	w := newTree(t, dir, NewWatcher(m.method, environ))
	if m.settled {
		w.racyWindow = 0
	}
	return w
}

// Close also ends the tree's watcher.
func (w tree) Close() {
	w.Tracker.Close()
	w.rules.Watcher.Close()
}

func inEachMode(t *testing.T, test func(*testing.T, tree)) {
	for _, mode := range modes {
		t.Run(mode.name, func(t *testing.T) {
			skipUnlessAvailable(t, mode.method)
			w := mode.newTree(t, t.TempDir())
			defer w.Close()
			test(t, w)
			w.check(w.Refresh())
			w.wantMethod(mode.method)
		})
	}
}

func (w tree) wantMethod(want Method) {
	w.t.Helper()
	if got := w.Method(); got != want {
		w.t.Errorf("the method is %q; want %q", got, want)
	}
}

func (w tree) Refresh() error {
	w.settle()
	return w.Tracker.Refresh()
}

// settle waits for the file system's clock to move, if the tracker takes no stamp for young.
func (w tree) settle() {
	if w.racyWindow == 0 {
		tick := func() int64 {
			w.write("../clock", "1")
			return StampOf(w.path("../clock")).ChangeTime
		}
		for first := tick(); tick() == first; {
			runtime.Gosched()
		}
	}
}

func (w tree) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w tree) path(name string) string { return filepath.Join(w.roots[0], name) }

func (w tree) write(name, content string) {
	w.t.Helper()
	w.check(os.MkdirAll(filepath.Dir(w.path(name)), 0o750))
	w.check(os.WriteFile(w.path(name), []byte(content), 0o600))
}

// want takes the changes, each written as +created, ~changed or -deleted.
func (w tree) want(changes ...string) {
	w.t.Helper()
	w.check(w.Refresh())
	var got []string
	for _, change := range w.cursor.Take() {
		got = append(got, string(" +~-"[change.Kind])+text.Relative(w.roots[0], change.Path))
	}
	if !slices.Equal(got, changes) {
		w.t.Errorf("the changes are %q; want %q", got, changes)
	}
}

func TestChangesAreReportedOnce(t *testing.T) {
	inEachMode(t, func(_ *testing.T, w tree) {
		for _, name := range []string{"a.go", "deep/er/b.go", "notes.txt", "skipped/c.go"} {
			w.write(name, "1")
		}
		w.want("+a.go", "+deep/er/b.go")
		w.want()
		w.check(os.Rename(w.path("deep"), w.path("moved")))
		w.want("-deep/er/b.go", "+moved/er/b.go")
		w.write("moved/er/b.go", "22")
		w.check(os.Remove(w.path("a.go")))
		w.want("-a.go", "~moved/er/b.go")
	})
}

func TestARewriteThatKeepsSizeAndTimeIsAChange(t *testing.T) {
	inEachMode(t, func(_ *testing.T, w tree) {
		for round := range 50 {
			w.write("a.go", fmt.Sprint(round%2))
			w.check(os.Chtimes(w.path("a.go"), time.Time{}, time.Unix(1e9, 0)))
			w.want([]string{"+a.go", "~a.go"}[min(round, 1)])
		}
	})
}

func TestAFileChangesUnderAllItsNames(t *testing.T) {
	inEachMode(t, func(_ *testing.T, w tree) {
		w.write("real.txt", "1")
		w.write("../outside.txt", "1")
		w.check(errors.Join(os.Symlink("real.txt", w.path("soft.go")), os.Link(w.path("../outside.txt"), w.path("hard.go"))))
		w.want("+hard.go", "+soft.go")
		w.write("real.txt", "22")
		w.write("../outside.txt", "22")
		w.want("~hard.go", "~soft.go")
		w.check(os.Remove(w.path("real.txt")))
		w.want("-soft.go")
	})
}

func TestLinksOutOfTheTreeAreBlindSpots(t *testing.T) {
	inEachMode(t, func(t *testing.T, w tree) {
		w.write("../outside/a.go", "1")
		for name, target := range map[string]string{"out": "../outside", "out.go": "../outside/a.go", "loop": ".", "dangling.go": "nowhere"} {
			w.check(os.Symlink(target, w.path(name)))
		}
		w.want()
		spots := w.SkippedPaths()
		if len(spots) != 2 || spots[0].Path != w.path("out") || spots[0].Kind != OutsideLink || spots[1].Category != "go" {
			t.Errorf("the blind spots are %+v", spots)
		}
		w.check(errors.Join(os.Remove(w.path("out")), os.Remove(w.path("out.go"))))
		w.want()
		if spots := w.SkippedPaths(); len(spots) != 0 {
			t.Errorf("the blind spots are still %+v", spots)
		}
	})
}

func TestAReplacedRootIsReadAnew(t *testing.T) {
	inEachMode(t, func(t *testing.T, w tree) {
		w.write("a.go", "1")
		w.want("+a.go")
		w.check(os.Rename(w.roots[0], w.roots[0]+".old"))
		if err := w.Refresh(); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a missing root gave %v", err)
		}
		w.write(".git/HEAD", "")
		w.write("b.go", "1")
		w.want("-a.go", "+b.go")
		w.write("b.go", "22")
		w.want("~b.go")
	})
}

func TestTheLimitOnFilesHoldsUntilSomeAreRemoved(t *testing.T) {
	inEachMode(t, func(t *testing.T, w tree) {
		w.rules.MaxFiles = 1
		w.write("a.go", "1")
		w.write("b.go", "1")
		for range 2 {
			if err := w.Refresh(); !errors.Is(err, ErrTooManyFiles) {
				t.Errorf("two files gave %v", err)
			}
		}
		w.check(os.Remove(w.path("b.go")))
		w.check(w.Refresh())
		if files := w.Files("go"); !slices.Equal(files, []string{w.path("a.go")}) {
			t.Errorf("the files are %q", files)
		}
	})
}

// A reader that reads only what it is told has changed must end up with the disk.
func TestAnySequenceOfOperationsIsFollowed(t *testing.T) {
	t.Parallel()
	for _, mode := range modes {
		t.Run(mode.name, func(t *testing.T) {
			skipUnlessAvailable(t, mode.method)
			t.Parallel()
			followAnySequence(t, mode)
		})
	}
}

func followAnySequence(t *testing.T, mode mode) {
	names := rapid.SampledFrom([]string{
		"a.go", "b.go", "d", "d/a.go", "d/e", "d/e/a.go", "f", "f/a.go", "f/e", "a.go/b.go", "../away",
	})
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(parent, "")
		if err != nil {
			t.Fatal(err)
		}
		w := mode.newTree(t, dir)
		defer w.Close()
		known, writes := map[string]string{}, 0
		// An operation that the file system refuses is as good a step as any.
		t.Repeat(map[string]func(*rapid.T){
			"write": func(t *rapid.T) {
				path := w.path(names.Draw(t, "file"))
				writes++
				_ = os.MkdirAll(filepath.Dir(path), 0o750)
				_ = os.WriteFile(path, fmt.Appendf(nil, "%04d", writes), 0o600)
			},
			"remove": func(t *rapid.T) { _ = os.RemoveAll(w.path(names.Draw(t, "path"))) },
			"rename": func(t *rapid.T) { _ = os.Rename(w.path(names.Draw(t, "from")), w.path(names.Draw(t, "to"))) },
			"look at recent": func(*rapid.T) {
				w.settle()
				w.RefreshRecent()
			},
			"compare": func(t *rapid.T) {
				w.check(w.Refresh())
				for _, change := range w.cursor.Take() {
					content, _ := os.ReadFile(change.Path)
					known[change.Path] = string(content)
					if change.Kind == Deleted {
						delete(known, change.Path)
					}
				}
				if disk := w.onDisk(); !maps.Equal(known, disk) {
					t.Fatalf("the reader has %v, and the disk %v", known, disk)
				}
			},
		})
	})
}

func (w tree) onDisk() map[string]string {
	disk := map[string]string{}
	w.check(filepath.WalkDir(w.roots[0], func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(path, ".go") {
			var content []byte
			content, err = os.ReadFile(path)
			disk[path] = string(content)
		}
		return err
	}))
	return disk
}
