package workspace

import (
	"context"
	"sync"

	"sextant/internal/fault"
)

// A gate keeps queries away from an engine while it has an edit's overlays.
//
// An edit's check interrupts the queries in flight, which run again afterwards, so that a slow one holds
// up neither the check nor the calls behind it. A query is interrupted only once: from then on it is
// protected, and checks wait for it.
type gate struct {
	seats sync.RWMutex
	// broken is set when a trial could not bring the engine back to the disk. It changes only while seats is locked.
	broken bool

	mu sync.Mutex // Guards the fields below.
	// interruptible has the queries that a trial may cancel.
	interruptible map[*gatedQuery]bool
	protected     int
	// unprotected is closed while protected is 0.
	unprotected chan struct{}
	// claimed is set from a trial's claim to its end.
	claimed bool
}

type gatedQuery struct {
	cancel context.CancelFunc
}

func newGate() *gate {
	g := &gate{interruptible: map[*gatedQuery]bool{}, unprotected: make(chan struct{})}
	close(g.unprotected)
	return g
}

// share runs a query.
func (g *gate) share(ctx context.Context, query func(context.Context) error) error {
	interrupted, err := g.runInterruptible(ctx, query)
	if !interrupted {
		return err
	}
	defer g.unprotect()
	g.seats.RLock()
	defer g.seats.RUnlock()
	if g.broken {
		return errRestarting()
	}
	return query(ctx)
}

// runInterruptible leaves an interrupted query counted as protected.
func (g *gate) runInterruptible(ctx context.Context, query func(context.Context) error) (interrupted bool, err error) {
	g.seats.RLock()
	defer g.seats.RUnlock()
	if g.broken {
		return false, errRestarting()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	entry := &gatedQuery{cancel}
	g.mu.Lock()
	g.interruptible[entry] = true
	if g.claimed {
		g.interruptAll()
	}
	g.mu.Unlock()
	err = query(ctx)
	g.mu.Lock()
	defer g.mu.Unlock()
	interrupted = !g.interruptible[entry]
	delete(g.interruptible, entry)
	return interrupted, err
}

func errRestarting() error {
	return fault.New(fault.NotReady, "the engine is restarting").WithHint("Call again.")
}

// interruptAll needs mu held.
func (g *gate) interruptAll() {
	for query := range g.interruptible {
		if g.protected == 0 {
			g.unprotected = make(chan struct{})
		}
		g.protected++
		query.cancel()
	}
	clear(g.interruptible)
}

func (g *gate) unprotect() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.protected--
	if g.protected == 0 {
		close(g.unprotected)
	}
}

// free returns a channel that is closed once no protected query runs.
func (g *gate) free() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.unprotected
}

// claim interrupts the queries for a trial, unless a protected one runs. Call alone next.
// Only the engine's own goroutine calls it.
func (g *gate) claim() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.protected > 0 {
		return false
	}
	g.claimed = true
	g.interruptAll()
	return true
}

// alone runs the trial for which the gate was claimed.
func (g *gate) alone(trial func() error) error {
	g.seats.Lock()
	defer g.seats.Unlock()
	g.mu.Lock()
	g.claimed = false
	g.mu.Unlock()
	g.broken = true // It stays so if the trial panics.
	err := trial()
	g.broken = err != nil
	return err
}
