//go:build unix

package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"sextant/internal/backend/builtin"
	"sextant/internal/fault"
	"sextant/internal/lang"
)

// A tap lets a test act at chosen moments in the life of a real engine.
type tap struct {
	starts atomic.Int32
	// Each hook runs once, before the next start, or call of that method.
	start, references, problems, lint hook
}

type hook struct{ next atomic.Pointer[func()] }

func (h *hook) set(action func()) { h.next.Store(&action) }

func (h *hook) run() {
	if action := h.next.Swap(nil); action != nil {
		(*action)()
	}
}

// hold makes the hook block until release is called, or the test ends.
func (h *hook) hold(t *testing.T) (release func()) {
	held, release := context.WithCancel(t.Context())
	h.set(func() { <-held.Done() })
	return release
}

type tappedEngine struct {
	lang.Engine
	tap *tap
}

func (e tappedEngine) References(ctx context.Context, symbol lang.Symbol, libraries bool) ([]lang.Reference, []lang.Gap, error) {
	e.tap.references.run()
	return e.Engine.References(ctx, symbol, libraries)
}

func (e tappedEngine) Problems(ctx context.Context, lint bool) (lang.Problems, error) {
	e.tap.problems.run()
	if lint {
		e.tap.lint.run()
	}
	return e.Engine.Problems(ctx, lint)
}

func (s *testLanguage) tapped(t *testing.T) (*fixture, *tap) {
	all, tapped := builtin.Languages(), new(tap)
	language := all[slices.IndexFunc(all, s.isServedBy)]
	start := language.Start
	language.Start = func(ctx context.Context, launch lang.StartOptions) (lang.Engine, error) {
		tapped.starts.Add(1)
		tapped.start.run()
		engine, err := start(ctx, launch)
		return tappedEngine{engine, tapped}, err
	}
	return s.sample(t, "shop", language), tapped
}

// signal may be used from any goroutine.
func (f *fixture) signal(signal syscall.Signal) {
	if pid := f.workspace.Status()[0].Engines[0].PID; pid == 0 {
		f.t.Error("no engine runs")
	} else if err := syscall.Kill(pid, signal); err != nil {
		f.t.Error(err)
	}
}

// impatiently runs calls that the test keeps from being answered.
func (f *fixture) impatiently(calls func()) {
	f.limitCalls(4 * time.Second)
	defer f.limitCalls(patience)
	calls()
}

func TestAnEngineKilledDuringACallFailsItAndServesTheNext(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f, tap := s.tapped(t)
		if s.addMemberUse != nil {
			s.addMemberUse(f)
		}
		tap.references.set(func() { f.signal(syscall.SIGKILL) })
		f.wantFault(fault.EngineFailed, "find_references", arguments{"symbol": cmp.Or(s.member, s.symbol)})
		s.wantUses(f, s.uses)
		tap.problems.set(func() { f.signal(syscall.SIGKILL) })
		f.replace(s.declaration, s.valid, s.broken)
		f.wantFault(fault.EngineFailed, "get_problems", nil)
		f.wantErrors(s.caller)
	})
}

func TestAnEngineThatIsStillStartingGivesNotReadyAndGoesOn(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f, tap := s.tapped(t)
		release := tap.start.hold(t)
		f.impatiently(func() { f.wantFault(fault.NotReady, "find_references", arguments{"symbol": s.symbol}) })
		if a := f.call("list_projects", nil); !strings.Contains(a.text, `"state":"starting"`) {
			t.Errorf("the project is listed as %s", a.text)
		}
		release()
		s.wantUses(f, s.uses)
		if starts := tap.starts.Load(); starts != 1 {
			t.Errorf("the engine started %d times", starts)
		}
	})
}

func TestLateDiagnosticsAreWaitedForAndNeverReplacedByOldOnes(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f := s.sample(t, "shop")
		f.wantErrors()
		f.signal(syscall.SIGSTOP)
		f.replace(s.declaration, s.valid, s.broken)
		f.impatiently(func() { f.wantFault(fault.NotReady, "get_problems", nil) })
		f.signal(syscall.SIGCONT)
		f.wantErrors(s.caller)
	})
}

func TestASlowVetDoesNotWithholdTheCompilersErrors(t *testing.T) {
	f, tap := goSubject.tapped(t)
	f.replace(goSubject.declaration, goSubject.valid, goSubject.broken)
	f.wantErrors(goSubject.caller)
	defer tap.lint.hold(t)()
	f.impatiently(func() {
		// On a very busy machine even the errors can miss the limit, and are collected later.
		a := f.callAs(f.client, "get_problems", arguments{"severity": "all"})
		for tries := 0; a.Error != nil && tries < 10; tries++ {
			a = f.callAs(f.client, "get_problems", arguments{"severity": "all"})
		}
		if a.Total != goSubject.uses || a.Complete || !strings.Contains(a.text, "go vet is still running") {
			t.Errorf("want the errors, and a gap for go vet; got %s", a.text)
		}
	})
}

func TestAnAnswerIsMadeAnewWhenAFileChangesUnderIt(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f, tap := s.tapped(t)
		added := 0
		addCaller := func() {
			added++
			path, content := s.newCaller(added)
			err := errors.Join(os.MkdirAll(filepath.Dir(f.path(path)), 0o750), os.WriteFile(f.path(path), []byte(content), 0o600))
			if err != nil {
				t.Error(err)
			}
		}
		tap.references.set(addCaller)
		s.wantUses(f, s.uses+1)

		var restless func()
		restless = func() {
			addCaller()
			tap.problems.set(restless)
		}
		tap.problems.set(restless)
		if a := f.call("get_problems", nil); a.UpToDate || a.Complete {
			t.Errorf("files that never hold still gave %s", a.text)
		}
	})
}

func TestEightAgentsShareOneEngine(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, s *testLanguage) {
		f, tap := s.tapped(t)
		var agents sync.WaitGroup
		for range 8 {
			client := f.connect(f.root)
			agents.Go(func() {
				if a := f.callAs(client, "find_references", arguments{"symbol": s.symbol}); a.Total != s.uses || !a.Complete {
					t.Errorf("the references are %s", a.text)
				}
				if a := f.callAs(client, "get_problems", nil); a.Total != 0 || !a.UpToDate {
					t.Errorf("the problems are %s", a.text)
				}
			})
		}
		agents.Wait()
		if starts := tap.starts.Load(); starts != 1 {
			t.Errorf("the engine started %d times", starts)
		}
	})
}

func TestToolsAreListedWhileAHugeProjectIsBeingScanned(t *testing.T) {
	language := builtin.Languages()[0]
	var scanning hook
	reached, release := make(chan struct{}), make(chan struct{})
	scanning.set(func() {
		close(reached)
		<-release
	})
	language.IsOutputDir = func(string) bool {
		scanning.run()
		return false
	}
	f := newFixture(t, "huge", language)
	for n := range rounds(20_000) {
		if n%1000 == 0 {
			f.check(os.Mkdir(f.path(fmt.Sprint("p", n/1000)), 0o750))
		}
		f.check(os.WriteFile(f.path(fmt.Sprintf("p%d/f%d%s", n/1000, n, language.Extensions[0])), nil, 0o600))
	}
	listed := make(chan answer)
	go func() { listed <- f.callAs(f.client, "list_projects", nil) }()
	<-reached
	if list, err := f.connect(f.root).ListTools(t.Context(), nil); err != nil || len(list.Tools) == 0 {
		t.Errorf("the tools are %v, %v", list, err)
	}
	if status := f.workspace.Status(); !status[0].Open {
		t.Errorf("the status is %+v", status)
	}
	close(release)
	if a := <-listed; !strings.Contains(a.text, fmt.Sprintf(`"languages":[%q]`, language.Name)) {
		t.Errorf("the project is listed as %s", a.text)
	}
}
