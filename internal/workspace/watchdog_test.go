package workspace

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/progress"
)

// spin says the same of itself for ever, as an engine in a loop does.
func spin(ctx context.Context) error {
	for {
		progress.Report(ctx, "busy")
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

// askPatiently repeats a call for up to an hour, as not_ready advises. It also returns the last not_ready.
func (r *rig) askPatiently(q question) (answer string, notReady, err error) {
	for range 72 {
		ctx, cancel := context.WithTimeout(r.t.Context(), 50*time.Second)
		answer, err = r.ask(ctx, q)
		cancel()
		if !fault.Is(err, fault.NotReady) {
			break
		}
		notReady = err
	}
	return answer, notReady, err
}

func wantError(t *testing.T, err error, code fault.Code, mentions ...string) {
	t.Helper()
	for _, mention := range mentions {
		if !fault.Is(err, code) || !strings.Contains(err.Error(), mention) {
			t.Errorf("got %v; want %s with %q", err, code, mention)
		}
	}
}

func TestAnEngineThatSpinsIsRestartedAndTheCallSaysWhy(t *testing.T) {
	for doing, breakIt := range map[string]func(*rig) question{
		"starting": func(r *rig) question {
			r.onStart = spin
			return quick
		},
		"syncing the project's changes": func(r *rig) question {
			r.wantAnswer()
			r.onSync = spin
			r.edit()
			return quick
		},
		"answering a query": func(*rig) question {
			return func(ctx context.Context, _ lang.Engine) (string, error) { return "", spin(ctx) }
		},
	} {
		withRig(t, func(t *testing.T, r *rig) {
			_, notReady, err := r.askPatiently(breakIt(r))
			wantError(t, notReady, fault.NotReady, "is still "+doing, "s elapsed", "last report: busy")
			wantError(t, err, fault.EngineFailed, "faulty made no progress for", "while "+doing)
			r.onStart, r.onSync = nil, nil
			r.wantAnswer()
			if r.starts.Load() != 2 || r.running.Load() != 1 {
				t.Errorf("%d engines started, and %d run", r.starts.Load(), r.running.Load())
			}
		})
	}
}

func TestWorkThatIgnoresItsCancellationEndsTheEngineAllTheSame(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		blocked := make(chan struct{})
		defer close(blocked)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := r.ask(ctx, func(context.Context, lang.Engine) (string, error) {
			<-blocked
			return "", nil
		})
		wantError(t, err, fault.NotReady, "1s elapsed")
		<-time.After(time.Hour)
		synctest.Wait()
		project := r.Projects()[0]
		project.mu.Lock()
		busy := project.busy()
		project.mu.Unlock()
		if busy || r.running.Load() != 0 {
			t.Errorf("the project is busy: %v, and %d engines run", busy, r.running.Load())
		}
		if notices := project.TakeNotices(); len(notices) != 1 || !strings.Contains(notices[0], "made no progress") {
			t.Errorf("the next answer would say %q", notices)
		}
	})
}

func TestSlowWorkIsLeftAloneWhileItMakesProgress(t *testing.T) {
	for _, advance := range []func(ctx context.Context, n int){
		func(ctx context.Context, _ int) { progress.Step(ctx) },
		func(ctx context.Context, n int) { progress.Report(ctx, "module %d", n) },
		func(ctx context.Context, n int) { progress.Relay(ctx, strings.Repeat(".", n+1)) },
	} {
		withRig(t, func(t *testing.T, r *rig) {
			answer, _, err := r.askPatiently(func(ctx context.Context, _ lang.Engine) (string, error) {
				for n := range 20 {
					<-time.After(time.Minute)
					advance(ctx, n)
				}
				return "slow", ctx.Err()
			})
			if answer != "slow" || err != nil || r.starts.Load() != 1 {
				t.Errorf("got %q, %v, and %d starts", answer, err, r.starts.Load())
			}
		})
	}
}

func TestAnEngineThatIsOnlySlowGetsMoreTimeAfterAStall(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		slow := func(ctx context.Context, _ lang.Engine) (string, error) {
			select {
			case <-ctx.Done():
			case <-time.After(baseStallLimit * 3 / 2):
			}
			return "slow", ctx.Err()
		}
		_, _, err := r.askPatiently(slow)
		wantError(t, err, fault.EngineFailed, "with a longer timeout")
		if answer, _, err := r.askPatiently(slow); answer != "slow" || err != nil {
			t.Errorf("the second try gave %q, %v", answer, err)
		}
	})
}

func TestAnEngineThatAlwaysAsksForARestartFailsTheCall(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.wantAnswer()
		r.syncErr = lang.ErrRestart
		r.onStart = func(context.Context) error {
			r.edit()
			_, err := r.Projects()[0].refresh(ByCall)
			return err
		}
		r.edit()
		_, err := r.ask(t.Context(), quick)
		wantError(t, err, fault.EngineFailed, "had to restart 5 times")
	})
}
