package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/progress"
)

var usual = Lifecycle{DormantAfter: 10 * time.Minute, CloseAfter: time.Hour}

// withThree is withRig with the projects a, b and c, which lie in a trusted folder.
func withThree(t *testing.T, rules Lifecycle, test func(*testing.T, *rig)) {
	withRig(t, func(t *testing.T, r *rig) {
		r.root = filepath.Join(filepath.Dir(r.root), "code")
		for _, name := range []string{"a", "b", "c"} {
			write(t, filepath.Join(r.root, name, ".git", "HEAD"), "")
			write(t, filepath.Join(r.root, name, "x.fake"), "")
		}
		r.measure = func(*Project) int64 { return 100 << 20 }
		r.Configure(Config{TrustedFolders: []string{r.root}, Lifecycle: rules})
		test(t, r)
	})
}

func (r *rig) project(name string) *Project {
	r.t.Helper()
	project, err := r.Resolve(r.t.Context(), Selector{Project: filepath.Join(r.root, name), Passive: true})
	r.check(err)
	return project
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// use calls on each project, a second apart.
func (r *rig) use(names ...string) {
	r.t.Helper()
	for _, name := range names {
		r.check(r.project(name).Wake(r.t.Context(), ByCall))
		<-time.After(time.Second)
	}
}

func (r *rig) wantAfter(wait time.Duration, want string) {
	r.t.Helper()
	<-time.After(wait)
	synctest.Wait()
	var states []string
	for _, status := range r.Status() {
		states = append(states, status.State)
	}
	if got := strings.Join(states, " "); got != want || int(r.running.Load()) != strings.Count(want, Active) {
		r.t.Fatalf("the projects are %q with %d engines; want %q", got, r.running.Load(), want)
	}
}

func (r *rig) wantEvents(want ...string) {
	r.t.Helper()
	var got []string
	for _, event := range slices.Backward(r.Events()[:len(want)]) {
		got = append(got, event.Kind+" by "+string(event.Trigger))
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("the latest events are %q; want %q", got, want)
	}
}

func TestAnIdleProjectSleepsThenClosesAndLeavesNoTimer(t *testing.T) {
	withThree(t, usual, func(t *testing.T, r *rig) {
		r.use("a")
		r.wantAfter(9*time.Minute, "active")
		r.use("a")
		r.wantAfter(9*time.Minute, "active")
		_, err := r.project("a").Modules(t.Context())
		r.check(err)
		r.wantAfter(time.Minute, "dormant")
		r.wantAfter(49*time.Minute, "dormant")
		r.wantAfter(time.Minute, "closed")
		_, err = r.project("a").Modules(t.Context())
		r.check(err)
		r.wantAfter(time.Minute, "closed")
		if !r.timer.due.IsZero() {
			t.Errorf("an eviction pass is due at %v", r.timer.due)
		}
		r.use("a")
		r.wantEvents("dormant by idle", "closed by idle", "opened by call", "active by call")
	})
}

func TestZeroMeansNeverAndANewLimitCountsThePastIdleTime(t *testing.T) {
	withThree(t, Lifecycle{CloseAfter: time.Hour}, func(_ *testing.T, r *rig) {
		r.use("a")
		r.wantAfter(24*time.Hour, "active")
		r.Configure(Config{TrustedFolders: []string{r.root}, Lifecycle: Lifecycle{DormantAfter: time.Hour}})
		r.wantAfter(evictionDelay, "dormant")
		r.wantAfter(24*time.Hour, "dormant")
	})
}

func TestTheMinimumKeepsTheLatestUsed(t *testing.T) {
	rules := usual
	rules.MinimumActive = 1
	withThree(t, rules, func(_ *testing.T, r *rig) {
		r.use("a", "c", "b")
		r.wantAfter(2*time.Hour, "closed active closed")
		r.use("a")
		r.wantAfter(time.Minute, "active closed closed")
	})
}

func TestOverTheBudgetTheLeastRecentlyUsedSleepsButNeverTheLast(t *testing.T) {
	withThree(t, Lifecycle{MemoryBudget: 250 << 20}, func(_ *testing.T, r *rig) {
		r.use("b", "a", "c")
		r.wantAfter(inUseFor, "active dormant active")
		r.wantEvents("dormant by memory")
		r.Configure(Config{TrustedFolders: []string{r.root}, Lifecycle: Lifecycle{MemoryBudget: 1}})
		r.wantAfter(time.Hour, "dormant dormant active")
	})
}

func TestPinsRunsAndCallsHoldAProjectAwake(t *testing.T) {
	rules := usual
	rules.MemoryBudget = 1
	withThree(t, rules, func(t *testing.T, r *rig) {
		r.use("a", "b", "c")
		r.check(r.project("a").Pin(true, ByAgent))
		running, end := context.WithCancel(t.Context())
		r.project("b").Background(func(context.Context) error { <-running.Done(); return nil }, func(error) {})
		release := r.project("c").KeepAlive()
		r.wantAfter(2*time.Hour, "active active active")
		for name, code := range map[string]fault.Code{"a": fault.Conflict, "b": fault.Busy, "c": fault.Busy} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			if err := r.project(name).Sleep(ctx, ByAgent); !fault.Is(err, code) {
				t.Errorf("putting %s to sleep gave %v", name, err)
			}
			cancel()
		}
		end()
		release()
		r.check(r.project("a").Pin(false, ByAgent))
		r.wantAfter(time.Minute, "closed active closed")
		r.wantAfter(10*time.Minute, "closed dormant closed")
	})
}

func TestARunNoLongerCountsWhenItsEndIsHeardEvenAfterAPanic(t *testing.T) {
	withThree(t, usual, func(t *testing.T, r *rig) {
		project, ended := r.project("a"), make(chan error)
		var during, after int
		project.Background(func(context.Context) error {
			during = project.Status().Runs
			panic("out of tea")
		}, func(err error) {
			after = project.Status().Runs
			ended <- err
		})
		if err := <-ended; during != 1 || after != 0 || !fault.Is(err, fault.Internal) || !strings.Contains(err.Error(), "out of tea") {
			t.Errorf("%d runs counted during it and %d after it, and it ended with %v", during, after, err)
		}
	})
}

func TestTheUsersPinIsNotAnAgentsToRemoveAndGivesNoTrust(t *testing.T) {
	withThree(t, usual, func(t *testing.T, r *rig) {
		a, b := filepath.Join(r.root, "a"), filepath.Join(r.root, "b")
		r.Configure(Config{Projects: []string{a}, Pinned: []string{a, b}, Lifecycle: usual})
		r.use("a")
		if err := r.project("a").Pin(false, ByAgent); !fault.Is(err, fault.Conflict) {
			t.Errorf("unpinning gave %v", err)
		}
		if _, err := r.Resolve(t.Context(), Selector{Project: b}); !fault.Is(err, fault.Untrusted) {
			t.Errorf("the pinned stranger gave %v", err)
		}
		r.wantAfter(2*time.Hour, "active")
	})
}

func TestCallsThatMeetTheFallingAsleepAreAnswered(t *testing.T) {
	withThree(t, Lifecycle{DormantAfter: time.Minute, CloseAfter: time.Minute}, func(t *testing.T, r *rig) {
		project := r.project("a")
		r.wantAnswer()
		first := r.dataDir
		for round := range 300 {
			// The call comes at the very instant of the pass that stops the engine, or of the one that closes the project.
			<-time.After(time.Minute + time.Duration(round%2)*evictionDelay)
			var others sync.WaitGroup
			if round%3 == 0 {
				others.Go(func() { r.check(project.Sleep(t.Context(), ByAgent)) })
			}
			r.wantAnswer()
			others.Wait()
			if r.dataDir != first {
				t.Fatalf("the index moved to %s", r.dataDir)
			}
		}
		if len(r.Events()) > MaxEvents || r.starts.Load() < 100 {
			t.Errorf("%d starts left %d events", r.starts.Load(), len(r.Events()))
		}
	})
}

func TestWorkThatOutlastsItsCallHoldsTheProjectAwake(t *testing.T) {
	withThree(t, usual, func(t *testing.T, r *rig) {
		r.use("a")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, _ = r.ask(ctx, func(ctx context.Context, _ lang.Engine) (string, error) {
			for range 60 {
				<-time.After(time.Minute)
				progress.Step(ctx)
			}
			return "", nil
		})
		r.wantAfter(65*time.Minute, "active")
		r.wantAfter(10*time.Minute, "dormant")
	})
}

func TestOnlyARestartDiscardsTheIndexAlsoOfAClosedProject(t *testing.T) {
	withThree(t, usual, func(t *testing.T, r *rig) {
		r.use("a")
		kept := filepath.Join(r.dataDir, "kept")
		write(t, kept, "")
		for _, discard := range []bool{false, true} {
			r.check(r.project("a").Shut(t.Context(), ByAgent))
			r.check(r.project("a").Reload(t.Context(), ByAgent, discard))
			if exists(kept) == discard {
				t.Errorf("with discard %v, the index is there: %v", discard, exists(kept))
			}
		}
	})
}

func TestTheIndexOfAFolderThatIsGoneIsDeletedUnlessItIsLocked(t *testing.T) {
	withThree(t, usual, func(t *testing.T, r *rig) {
		indexes := map[string]string{}
		for _, name := range []string{"a", "b", "c"} {
			r.use(name)
			indexes[name] = r.dataDir
		}
		other := newRig(t, filepath.Join(r.root, "b"), r.options.CacheDir)
		other.wantAnswer()
		r.check(os.RemoveAll(filepath.Join(r.root, "a")))
		r.check(os.RemoveAll(filepath.Join(r.root, "b")))
		r.Status()
		r.wantAfter(0, "active")
		if exists(indexes["a"]) || !exists(other.dataDir) || !exists(indexes["c"]) || len(other.Projects()) != 1 {
			t.Errorf("the events are %+v", r.Events())
		}
		other.Close()
		newRig(t, r.root, r.options.CacheDir).Close()
		if exists(filepath.Dir(other.dataDir)) || !exists(indexes["c"]) {
			t.Error("a new instance did not delete just the index that is free now")
		}
	})
}
