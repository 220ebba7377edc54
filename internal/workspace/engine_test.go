package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A faulty engine does nothing but fail on request. The feature suite has the real ones.
type faulty struct {
	lang.Engine
	rig  *rig
	disk *text.Disk
	done chan struct{}
}

func (e *faulty) Sync(ctx context.Context, changes []watch.Change) (bool, error) {
	if len(changes) > 0 && e.rig.onSync != nil {
		return false, e.rig.onSync(ctx)
	}
	if len(changes) > 0 && e.rig.syncErr != nil {
		return false, e.rig.syncErr
	}
	return len(changes) > 0, nil
}
func (e *faulty) LoadGaps() []lang.Gap  { return nil }
func (e *faulty) Done() <-chan struct{} { return e.done }
func (e *faulty) Err() error            { return nil }
func (e *faulty) Close()                { e.rig.running.Add(-1) }

// A rig is one project with a faulty engine.
type rig struct {
	*Workspace
	t                 *testing.T
	root              string
	startErr, syncErr error
	// These, if set, run in each start and in each sync that has changes.
	onStart, onSync func(context.Context) error
	starts, running atomic.Int32
	dataDir         string
}

func newRig(t *testing.T, root, cache string) *rig {
	r := &rig{t: t, root: root}
	r.Workspace = newWorkspace(t, cache, Config{Projects: []string{root}}, lang.Language{
		Name: "fake", EngineName: "faulty", Extensions: []string{".fake"},
		Modules: func(string, []string) []lang.Module { return nil },
		Start: func(ctx context.Context, launch lang.StartOptions) (lang.Engine, error) {
			r.starts.Add(1)
			if r.onStart != nil {
				if err := r.onStart(ctx); err != nil {
					return nil, err
				}
			}
			r.dataDir = launch.DataDir
			if r.startErr != nil {
				return nil, r.startErr
			}
			r.running.Add(1)
			return &faulty{rig: r, disk: launch.Disk, done: make(chan struct{})}, nil
		},
	})
	return r
}

// withRig runs a test on a clock that jumps ahead whenever all goroutines wait.
func withRig(t *testing.T, test func(*testing.T, *rig)) {
	home := scratchHome(t, "project/a.fake", "")
	synctest.Test(t, func(t *testing.T) { test(t, newRig(t, filepath.Join(home, "project"), filepath.Join(home, "cache"))) })
}

type question = func(context.Context, lang.Engine) (string, error)

func quick(context.Context, lang.Engine) (string, error) { return "quick", nil }

func (r *rig) through(
	ctx context.Context,
	how func(context.Context, *Snapshot, Key, question) (string, error),
	q question,
) (answer string, err error) {
	_, err = r.Projects()[0].Read(ctx, func(view *View) error {
		snapshot, err := view.Open(ctx, view.Languages()[0])
		if err == nil {
			answer, err = how(ctx, snapshot, KeyOf("key"), q)
		}
		return err
	})
	return answer, err
}

func (r *rig) ask(ctx context.Context, q question) (string, error) { return r.through(ctx, Query, q) }

func (r *rig) wantAnswer() {
	r.t.Helper()
	if answer, err := r.ask(r.t.Context(), quick); answer != "quick" || err != nil {
		r.t.Fatalf("got %q, %v", answer, err)
	}
}

func (r *rig) edit() {
	write(r.t, filepath.Join(r.root, "b.fake"), strings.Repeat("x", int(r.starts.Load())))
}

func TestAnEngineThatCannotStartIsRetriedWithBackoff(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.startErr = errors.New("no luck")
		var err error
		for range 20 {
			_, err = r.ask(t.Context(), quick)
			if !fault.Is(err, fault.EngineFailed) ||
				!strings.Contains(err.Error(), "faulty: no luck") {
				t.Fatalf("got %v", err)
			}
		}
		if starts := r.starts.Load(); starts != 5 || !strings.Contains(err.Error(), "The engine will be restarted in 8s") {
			t.Errorf("it started %d times, and says %v", starts, err)
		}
		if engine := r.Status()[0].Engines[0]; engine.State != Failed || !strings.Contains(engine.Error, "no luck") {
			t.Errorf("its status is %+v", engine)
		}
		r.startErr = nil
		<-time.After(maxBackoff)
		r.wantAnswer()
	})
}

func TestAMissingEngineIsLookedForAtEveryCall(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.startErr = fault.New(fault.EngineMissing, "not installed")
		for range 10 {
			if _, err := r.ask(t.Context(), quick); !fault.Is(err, fault.EngineMissing) || r.Status()[0].Engines[0].State != Missing {
				t.Fatalf("got %v", err)
			}
		}
		r.startErr = nil
		r.wantAnswer()
	})
}

func TestARestartThatAChangeDemandsIsInvisibleToTheCall(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.syncErr = lang.ErrRestart
		r.wantAnswer()
		r.edit()
		r.wantAnswer()
		if starts, running := r.starts.Load(), r.running.Load(); starts != 2 || running != 1 {
			t.Errorf("%d started and %d run", starts, running)
		}
	})
}

func TestAPanicInAnEngineFailsThatCallOnly(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		_, err := r.ask(t.Context(), func(context.Context, lang.Engine) (string, error) { panic("a bug") })
		if !fault.Is(err, fault.EngineFailed) || !strings.Contains(err.Error(), "a bug") {
			t.Errorf("got %v", err)
		}
		r.wantAnswer()
	})
}

func TestWorkThatOutlastsItsCallGoesOnAndIsCollected(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := r.ask(ctx, func(ctx context.Context, _ lang.Engine) (string, error) {
			<-time.After(time.Minute)
			return "slow", ctx.Err()
		})
		if !fault.Is(err, fault.NotReady) {
			t.Errorf("the first call gave %v", err)
		}
		if answer, err := r.ask(t.Context(), quick); answer != "slow" || err != nil {
			t.Errorf("the second call gave %q, %v", answer, err)
		}
		r.wantAnswer()
	})
}

func TestTheEngineStopsWorkingWhenTheLastCallerCancels(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		var working atomic.Int32
		var callers sync.WaitGroup
		var cancels []func()
		for range 2 {
			ctx, cancel := context.WithCancel(t.Context())
			cancels = append(cancels, cancel)
			callers.Go(func() {
				_, err := r.ask(ctx, func(ctx context.Context, _ lang.Engine) (string, error) {
					working.Add(1)
					defer working.Add(-1)
					<-ctx.Done()
					return "", ctx.Err()
				})
				if !errors.Is(err, context.Canceled) {
					t.Errorf("got %v", err)
				}
			})
		}
		for _, cancel := range cancels {
			synctest.Wait()
			if working.Load() != 1 {
				t.Errorf("%d searches run for callers that wait", working.Load())
			}
			cancel()
		}
		callers.Wait()
		synctest.Wait()
		if working.Load() != 0 {
			t.Error("the search goes on for nobody")
		}
	})
}

func TestAnAnswerIsRecalledOnlyWhileTheDiskIsTheSame(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		recall := func(fresh, want string) {
			t.Helper()
			got, err := r.through(t.Context(), CachedQuery, func(context.Context, lang.Engine) (string, error) { return fresh, nil })
			if got != want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
		}
		recall("first", "first")
		recall("second", "first")
		r.edit()
		recall("third", "third")
	})
}

func TestWithdrawingTrustEndsTheEngine(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.wantAnswer()
		r.Configure(Config{})
		synctest.Wait()
		if r.running.Load() != 0 || len(r.Projects()) != 0 {
			t.Errorf("%d engines run for %v", r.running.Load(), r.Status())
		}
	})
}

func TestInstancesShareNoIndexFolderAndReuseAFreeOne(t *testing.T) {
	withRig(t, func(t *testing.T, first *rig) {
		second, third := newRig(t, first.root, first.options.CacheDir), newRig(t, first.root, first.options.CacheDir)
		first.wantAnswer()
		second.wantAnswer()
		first.Close()
		third.wantAnswer()
		if second.dataDir == first.dataDir || third.dataDir != first.dataDir {
			t.Errorf("the folders are %s, %s and %s", first.dataDir, second.dataDir, third.dataDir)
		}
	})
}

func TestNothingIsCalledMissingWhileFilesKeepChanging(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		content := ""
		_, err := r.ask(t.Context(), func(context.Context, lang.Engine) (string, error) {
			content += "more"
			return "", cmp.Or(
				os.WriteFile(filepath.Join(r.Projects()[0].Root, "a.fake"), []byte(content), 0o600),
				error(fault.New(fault.NotFound, "it is gone")),
			)
		})
		if !fault.Is(err, fault.Busy) || !strings.Contains(err.Error(), "a.fake kept changing") ||
			!strings.Contains(err.Error(), "it is gone") {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnswersOfDifferentTypesNeverShareAKey(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		got, err := r.through(t.Context(), func(ctx context.Context, s *Snapshot, key Key, q question) (string, error) {
			if _, err := CachedQuery(ctx, s, key, func(context.Context, lang.Engine) (int, error) { return 1, nil }); err != nil {
				return "", err
			}
			return CachedQuery(ctx, s, key, q)
		}, quick)
		if got != "quick" || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
		if KeyOf("a", "b c", "d") == KeyOf("a", "b", "c d") {
			t.Error("two lists of arguments have one key")
		}
	})
}
