package workspace

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

func (e *faulty) SupportsOverlay([]watch.Change) bool { return true }

// believed is the question of what the engine takes a file to hold.
func (r *rig) believed(_ context.Context, engine lang.Engine) (string, error) {
	document, err := engine.(*faulty).disk.ReadFile(filepath.Join(r.root, "a.fake"), "")
	if err != nil {
		return "", err
	}
	return "[" + document.Text + "]", nil
}

func (r *rig) withOverlay(ctx context.Context, q question) (string, error) {
	return r.through(ctx, func(ctx context.Context, s *Snapshot, key Key, q question) (string, error) {
		return WithOverlay(ctx, s, KeyOf("overlay", key), text.Overlay{filepath.Join(r.root, "a.fake"): []byte("draft")}, q)
	}, q)
}

func (r *rig) wantTheDisk(q question) {
	if got, err := r.ask(r.t.Context(), q); got != "[]" || err != nil {
		r.t.Errorf("another call got %q, %v", got, err)
	}
}

func TestACallThatAnOverlayInterruptsRunsAgainWithoutIt(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		var reader sync.WaitGroup
		attempts := 0
		reader.Go(func() {
			r.wantTheDisk(func(ctx context.Context, engine lang.Engine) (string, error) {
				attempts++
				if attempts == 1 {
					<-ctx.Done()
					return "half an answer", nil
				}
				return r.believed(ctx, engine)
			})
		})
		synctest.Wait()
		if got, err := r.withOverlay(t.Context(), r.believed); got != "[draft]" || err != nil {
			t.Errorf("the overlay request got %q, %v", got, err)
		}
		reader.Wait()
	})
}

func TestAnOverlayIsRemovedHoweverItsRequestEnds(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := r.withOverlay(ctx, func(ctx context.Context, _ lang.Engine) (string, error) {
			cancel()
			<-ctx.Done()
			return "", ctx.Err()
		})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled overlay request gave %v", err)
		}
		r.wantTheDisk(r.believed)

		_, err = r.withOverlay(t.Context(), func(context.Context, lang.Engine) (string, error) { panic("a bug") })
		if !fault.Is(err, fault.EngineFailed) {
			t.Errorf("a panic gave %v", err)
		}
		r.wantTheDisk(r.believed)

		r.syncErr = lang.ErrRestart
		if _, err = r.withOverlay(t.Context(), r.believed); !errors.Is(err, ErrNeedsDisk) {
			t.Errorf("overlay that need a restart gave %v", err)
		}
		r.wantTheDisk(r.believed)
		if starts := r.starts.Load(); starts != 2 {
			t.Errorf("the engine started %d times", starts)
		}
	})
}

func TestOverlaysInterruptASlowQueryOnlyOnceAndHoldUpNoOtherCall(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		var calls sync.WaitGroup
		var attempts atomic.Int32
		calls.Go(func() {
			r.wantTheDisk(func(ctx context.Context, engine lang.Engine) (string, error) {
				attempts.Add(1)
				select {
				case <-ctx.Done():
					return "", ctx.Err()
				case <-time.After(16 * time.Second):
					return r.believed(ctx, engine)
				}
			})
		})
		calls.Go(func() {
			for range 10 {
				<-time.After(10 * time.Second)
				if got, err := r.withOverlay(t.Context(), r.believed); got != "[draft]" || err != nil {
					t.Errorf("the overlay request got %q, %v", got, err)
				}
			}
		})
		// By now the second overlay request waits for the slow query.
		<-time.After(21 * time.Second)
		asked := time.Now()
		got, err := r.through(t.Context(), func(ctx context.Context, s *Snapshot, _ Key, q question) (string, error) {
			return Query(ctx, s, KeyOf("another"), q)
		}, quick)
		if got != "quick" || err != nil || time.Since(asked) != 0 {
			t.Errorf("a quick call got %q, %v after %s", got, err, time.Since(asked))
		}
		calls.Wait()
		if attempts.Load() != 2 {
			t.Errorf("the slow query began %d times", attempts.Load())
		}
	})
}
