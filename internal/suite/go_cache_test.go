package suite

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sextant/internal/backend/golang"
	"sextant/internal/lang"
)

// goSampleWithStarts also returns how often an engine has been started.
func goSampleWithStarts(t *testing.T) (*fixture, *atomic.Int32) {
	t.Parallel()
	starts := new(atomic.Int32)
	language := golang.Language()
	language.Start = func(ctx context.Context, launch lang.StartOptions) (lang.Engine, error) {
		starts.Add(1)
		return golang.Language().Start(ctx, launch)
	}
	return goSubject.sample(t, "shop", language), starts
}

// wantErrorsQuietly is wantErrors for a call that must change nothing.
func (f *fixture) wantErrorsQuietly(files ...string) {
	f.t.Helper()
	f.leavesAlone("get_problems", func() { f.wantErrors(files...) })
}

func wantStarts(t *testing.T, starts *atomic.Int32, want int32) {
	t.Helper()
	if got := starts.Load(); got != want {
		t.Errorf("gopls was started %d times; want %d", got, want)
	}
}

func TestGoTextUnderAnOldTimeOutlastsDraftsFixesAndSearches(t *testing.T) {
	f, starts := goSampleWithStarts(t)
	s := goSubject
	s.addMemberUse(f)
	f.age(s.declaration)
	f.wantErrors()
	f.sneak(s.declaration, s.valid, s.broken)
	f.wantErrorsQuietly(s.caller)

	f.call("rename", arguments{"symbol": s.member, "newName": "Cost", "dryRun": true})
	f.wantErrorsQuietly(s.caller)
	f.call("apply_fix", arguments{"path": s.declaration, "line": 1})
	for range 2 {
		f.call("find_references", arguments{"symbol": s.member})
	}
	f.write(s.caller, f.read(s.caller)+"\n") // Otherwise the problems come from Sextant's cache.
	f.wantErrorsQuietly(s.caller)

	f.sneak(s.declaration, "{ return i.Name }", "{ unused := 1; return i.Name }")
	a := f.call("apply_fix", arguments{"path": s.declaration, "line": 16})
	if !strings.Contains(a.text, "Remove variable unused") {
		t.Errorf("the fixes are %s", a.text)
	}
	f.sneak(s.declaration, "unused := 1; ", "")
	f.check(os.Rename(f.path(s.declaration), f.path("store/moved.go")))
	f.wantErrorsQuietly(s.caller)
	f.replace("store/moved.go", s.broken, s.valid)
	f.wantErrorsQuietly()
	wantStarts(t, starts, 1)
}

func TestGoImportsThatChangeUnderAnOldTimeAreSeen(t *testing.T) {
	f, starts := goSampleWithStarts(t)
	f.write("note/note.go", "package note\n\nimport \"fmt\"\n\nvar Print = fmt.Print\n")
	f.age("note/note.go")
	wantClean := func() {
		t.Helper()
		a := f.call("get_problems", arguments{"severity": "all"})
		if a.Total != 0 || !a.Complete {
			t.Errorf("the problems are %s", a.text)
		}
	}
	wantClean()
	f.sneak("note/note.go", "\"fmt\"\n\nvar Print = fmt", "\"log\"\n\nvar Print = log")
	f.leavesAlone("get_problems", wantClean)
	f.sneak("note/note.go", "\"log\"\n\nvar Print = log.Print", "\"net\"\n\nvar Print = net.IPv4 ")
	f.leavesAlone("get_problems", wantClean)
	wantStarts(t, starts, 2)
	f.workspace.StopEngines()
	wantClean()
}

func TestGoSavesUnderOneRecentTimeRestartNothing(t *testing.T) {
	f, starts := goSampleWithStarts(t)
	s := goSubject
	// Latin-1 rules out an overlay. A time in the future stays recent however slow the test is.
	f.write(s.declaration, f.read(s.declaration)+"\nconst Name = \"caf\xe9\"\n")
	f.check(os.Chtimes(f.path(s.declaration), time.Time{}, time.Now().Add(24*time.Hour)))
	f.wantErrors(s.declaration)
	for range rounds(3) {
		f.sneak(s.declaration, "Name = ", "Nome = ")
		f.wantErrorsQuietly(s.declaration)
		f.sneak(s.declaration, "Nome = ", "Name = ")
		f.wantErrorsQuietly(s.declaration)
	}
	wantStarts(t, starts, 1)
}

func TestGoFilesOfEveryKindAreSeenUnderAnOldTime(t *testing.T) {
	const (
		library = "package lib\n\nconst Size = 100\n"
		user    = "package user\n\nimport \"example.com/%s\"\n\nvar Size int = lib.Size\n"
	)
	cases := map[string]struct {
		// setUp gives the file in which Size is declared.
		setUp    func(f *fixture) string
		from, to string
		starts   int32
	}{
		"cgo": {func(f *fixture) string {
			f.write("lib/lib.go", strings.Replace(library, "\n\n", "\n\nimport \"C\"\n\n", 1))
			return "lib/lib.go"
		}, "100", "1.5", 1},
		"linked folder": {func(f *fixture) string {
			f.write("real/lib.go", library)
			f.check(os.Symlink("real", f.path("lib")))
			return "real/lib.go"
		}, "100", "1.5", 1},
		"build constraint": {func(f *fixture) string {
			f.write("lib/lib.go", "//go:build !never\n\n"+library)
			f.write("lib/other.go", "package lib\n")
			f.age("lib/other.go")
			return "lib/lib.go"
		}, "!never", " never", 2},
		"module outside": {func(f *fixture) string {
			f.write("../lib/go.mod", "module example.com/lib\n\ngo 1.21\n")
			f.write("../lib/lib.go", library)
			f.write("go.mod", f.read("go.mod")+"require example.com/lib v0.0.0\nreplace example.com/lib => ../lib\n")
			f.write("user/user.go", fmt.Sprintf(user, "lib"))
			return "../lib/lib.go"
		}, "100", "1.5", 2},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			f, starts := goSampleWithStarts(t)
			f.write("user/user.go", fmt.Sprintf(user, "shop/lib"))
			path := c.setUp(f)
			f.age(path)
			f.wantErrors()
			f.sneak(path, c.from, c.to)
			f.leavesAlone("get_problems", func() {
				a := f.call("get_problems", nil)
				if a.Total != 1 || a.Problems[0].Path != "user/user.go" {
					t.Errorf("the problems are %s", a.text)
				}
			})
			wantStarts(t, starts, c.starts)
			f.sneak(path, c.to, c.from)
			f.wantErrorsQuietly()
		})
	}
}
