package workspace

import (
	"context"
	"sync"

	"sextant/internal/fault"
)

// A gate keeps questions away from an engine while it believes in drafts.
type gate struct {
	seats sync.RWMutex
	// The fields below change only while seats is locked.
	// broken is set when a trial could not bring the engine back to the disk.
	broken bool
	// open ends when a trial wants the engine.
	open      context.Context
	interrupt context.CancelFunc
}

func newGate() *gate {
	g := &gate{}
	g.open, g.interrupt = context.WithCancel(context.Background())
	return g
}

// share runs a question. One that a trial interrupts is asked again afterwards, so that
// a slow question holds up neither the trial nor the calls that wait behind it.
func (g *gate) share(ctx context.Context, question func(context.Context) error) (err error) {
	for answered := false; !answered; {
		func() {
			g.seats.RLock()
			defer g.seats.RUnlock()
			if g.broken {
				answered, err = true, fault.New(fault.NotReady, "the engine is restarting").WithHint("Call again.")
				return
			}
			attempt, cancel := context.WithCancel(ctx)
			defer cancel()
			stop := context.AfterFunc(g.open, cancel)
			err = question(attempt)
			answered = stop() || ctx.Err() != nil
		}()
	}
	return err
}

// alone runs a trial. Only the engine's own goroutine calls it.
func (g *gate) alone(trial func() error) error {
	g.interrupt()
	g.seats.Lock()
	defer g.seats.Unlock()
	g.open, g.interrupt = context.WithCancel(context.Background())
	g.broken = true // It stays so if the trial panics.
	err := trial()
	g.broken = err != nil
	return err
}
