//go:build unix

package suite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"sextant/internal/backend/builtin"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/watch"
)

// An interfering engine has another program write each time it is about to sync, so no attempt at an answer finds the disk still.
type interferingEngine struct {
	lang.Engine
	lang.Refactorer
	lang.OverlayEngine
	interfere func()
}

func (e *interferingEngine) Sync(ctx context.Context, changes []watch.Change) (bool, error) {
	e.interfere()
	return e.Engine.Sync(ctx, changes)
}

// busy serves the sample with all languages. Once write is set, it runs before each sync of the subject's engine.
func (s *testLanguage) busy(t *testing.T) (f *fixture, write *atomic.Pointer[func(n int)]) {
	languages := builtin.Languages()
	write = new(atomic.Pointer[func(int)])
	var writes atomic.Int32
	for i, language := range languages {
		if !s.isServedBy(language) {
			continue
		}
		languages[i].Start = func(ctx context.Context, launch lang.StartOptions) (lang.Engine, error) {
			engine, err := language.Start(ctx, launch)
			if err != nil {
				return nil, err
			}
			return &interferingEngine{engine, engine.(lang.Refactorer), engine.(lang.OverlayEngine), func() {
				if act := write.Load(); act != nil {
					(*act)(int(writes.Add(1)))
				}
			}}, nil
		}
	}
	return s.sample(t, "shop", languages...), write
}

// add appends to a file, and may be used from any goroutine.
func (f *fixture) add(name, content string) {
	file, err := os.OpenFile(f.path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.WriteString(content)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		f.t.Error(err)
	}
}

func (s *testLanguage) comment(n int) string {
	if s.name == "python" {
		return fmt.Sprintln("# note", n)
	}
	return fmt.Sprintln("// note", n)
}

func TestChangesThatCannotAffectAnAnswerDoNotInvalidateIt(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f, write := s.busy(t)
		var notes atomic.Int32
		write.Store(new(func(n int) {
			f.add(s.caller, s.comment(n))
			notes.Add(1)
		}))
		if a := f.call("find_references", arguments{"symbol": s.symbol}); a.Total != s.uses || !a.Complete {
			t.Errorf("the references are %s", a.text)
		}
		if a := f.call("get_outline", arguments{"path": s.declaration}); !a.Complete {
			t.Errorf("the outline is %s", a.text)
		}
		if a := s.wantRenamed(f, f.root); !a.Complete || len(a.NewProblems) > 0 {
			t.Errorf("the rename gave %s", a.text)
		}
		write.Store(nil)
		f.wantErrors()
		if kept := strings.Count(f.read(s.caller), " note "); kept != int(notes.Load()) {
			t.Errorf("%d of %d appended lines are left", kept, notes.Load())
		}
	})
}

func TestAUseThatAppearsDuringARenameIsRenamedOrTheRenameIsRefused(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f, write := s.busy(t)
		f.wantErrors()
		given, _ := s.renaming()
		var syncs atomic.Int32
		write.Store(new(func(int) { syncs.Add(1) }))
		undisturbed := f.call("rename", given)
		write.Store(nil)
		f.call("undo", arguments{"undoId": undisturbed.UndoID})
		for moment := 1; moment <= int(syncs.Load()); moment++ {
			path, content := s.newCaller(moment)
			f.check(os.MkdirAll(filepath.Dir(f.path(path)), 0o750))
			var seen atomic.Int32
			write.Store(new(func(int) {
				if int(seen.Add(1)) == moment {
					f.add(path, content)
				}
			}))
			a := f.call("rename", given)
			write.Store(nil)
			f.wantErrors()
			f.call("undo", arguments{"undoId": a.UndoID})
		}

		before := f.read(s.declaration)
		write.Store(new(func(n int) {
			path, content := s.newCaller(100 + n)
			if os.MkdirAll(filepath.Dir(f.path(path)), 0o750) == nil {
				f.add(path, content)
			}
		}))
		f.wantFault(fault.Conflict, "rename", given)
		if f.read(s.declaration) != before {
			t.Error("the refused rename was written")
		}
	})
}

func TestIgnoredBuildOutputStartsNoEngineAndInvalidatesNothing(t *testing.T) {
	t.Parallel()
	for _, s := range []*testLanguage{goSubject, typescriptSubject} {
		f, write := s.busy(t)
		f.write(".gitignore", "/dist\n")
		f.write("dist/bundle.js", "")
		given, _ := s.renaming()
		name := strings.TrimSuffix(given["newName"].(string), "Anew")
		write.Store(new(func(n int) { f.add("dist/bundle.js", fmt.Sprintf("function %s() { return %d }", name, n)) }))
		if a := f.call("get_problems", nil); !a.Complete || !a.UpToDate {
			t.Errorf("the problems in %s are %s", s.name, a.text)
		}
		s.wantRenamed(f, f.root)
		if engines := f.workspace.Status()[0].Engines; len(engines) != 1 {
			t.Errorf("the engines are %+v", engines)
		}
	}
}

func TestANamedPipeAmongTheSourcesIsNamedAndLeavesNothingStuck(t *testing.T) {
	t.Parallel()
	f := goSubject.sample(t, "shop")
	pipe := f.path("store/x.go")
	f.check(syscall.Mkfifo(pipe, 0o600))
	// The go command blocks on it in some runs, and passes over it in others.
	a := f.callAs(f.client, "get_problems", nil)
	if a.Complete || !strings.Contains(a.text, "store/x.go") || !strings.Contains(a.text, "named pipe") {
		t.Errorf("the problems are %s", a.text)
	}
	f.check(os.Remove(pipe))
	goSubject.wantUses(f, goSubject.uses)
}

// The callers are many, so that the edit is still being written when the first has been replaced.
func TestAUseThatAppearsWhileARenameIsWrittenIsNeverPassedOverInSilence(t *testing.T) {
	t.Parallel()
	s := goSubject
	f := s.sample(t, "shop")
	for n := range 100 {
		f.write(s.newCaller(n))
	}
	given, _ := s.renaming()
	answered := make(chan answer, 1)
	go func() { answered <- f.callAs(f.client, "rename", given) }()
	for !strings.Contains(f.read(s.caller), "Anew") && len(answered) == 0 {
		runtime.Gosched()
	}
	late, content := s.newCaller(100)
	f.write(late, content)
	inTime := !strings.Contains(f.read(s.declaration), "Anew") // That file is replaced last.
	if a := <-answered; a.Error != nil || inTime && !strings.Contains(f.read(late), "Anew") {
		t.Errorf("the rename gave %s, and left\n%s", a.text, f.read(late))
	}
}
