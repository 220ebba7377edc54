package workspace

import (
	"context"
	"sync"

	"sextant/internal/fault"
)

// A overlayLock keeps queries away from an engine while it has an edit's overlays.
//
// An edit's check interrupts the queries in flight, which run again afterwards, so that a slow one holds
// up neither the check nor the calls behind it. A query is interrupted only once: from then on it is
// protected, and checks wait for it.
type overlayLock struct {
	access sync.RWMutex
	// broken is set when a trial could not bring the engine back to the disk. It changes only while seats is locked.
	broken bool

	mu sync.Mutex // Guards the fields below.
	// interruptible has the queries that a trial may cancel.
	interruptible map[*runningQuery]bool
	protected     int
	// unprotected is closed while protected is 0.
	unprotected chan struct{}
	// claimed is set from a trial's claim to its end.
	claimed bool
}

type runningQuery struct {
	cancel context.CancelFunc
}

func newOverlayLock() *overlayLock {
	g := &overlayLock{interruptible: map[*runningQuery]bool{}, unprotected: make(chan struct{})}
	close(g.unprotected)
	return g
}

// withRead runs a query.
func (g *overlayLock) withRead(ctx context.Context, query func(context.Context) error) error {
	interrupted, err := g.runInterruptible(ctx, query)
	if !interrupted {
		return err
	}
	defer g.unprotect()
	g.access.RLock()
	defer g.access.RUnlock()
	if g.broken {
		return errRestarting()
	}
	return query(ctx)
}

// runInterruptible leaves an interrupted query counted as protected.
func (g *overlayLock) runInterruptible(ctx context.Context, query func(context.Context) error) (interrupted bool, err error) {
	g.access.RLock()
	defer g.access.RUnlock()
	if g.broken {
		return false, errRestarting()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	entry := &runningQuery{cancel}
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
func (g *overlayLock) interruptAll() {
	for query := range g.interruptible {
		if g.protected == 0 {
			g.unprotected = make(chan struct{})
		}
		g.protected++
		query.cancel()
	}
	clear(g.interruptible)
}

func (g *overlayLock) unprotect() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.protected--
	if g.protected == 0 {
		close(g.unprotected)
	}
}

// free returns a channel that is closed once no protected query runs.
func (g *overlayLock) free() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.unprotected
}

// claim interrupts the queries for a trial, unless a protected one runs. Call alone next.
// Only the engine's own goroutine calls it.
func (g *overlayLock) claim() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.protected > 0 {
		return false
	}
	g.claimed = true
	g.interruptAll()
	return true
}

// withWrite runs the trial for which the gate was claimed.
func (g *overlayLock) withWrite(trial func() error) error {
	g.access.Lock()
	defer g.access.Unlock()
	g.mu.Lock()
	g.claimed = false
	g.mu.Unlock()
	g.broken = true // It stays so if the trial panics.
	err := trial()
	g.broken = err != nil
	return err
}
