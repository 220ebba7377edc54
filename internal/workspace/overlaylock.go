package workspace

import (
	"context"
	"sync"

	"sextant/internal/fault"
)

// An overlayLock keeps queries away from an engine while it has an edit's overlays.
//
// An edit's check interrupts the queries in flight, which run again afterwards, so that a slow one holds up neither the
// check nor the calls behind it. A query is interrupted only once: from then on it is protected, and checks wait for
// it.
type overlayLock struct {
	access sync.RWMutex
	// broken is set when an overlay request could not restore the engine to the disk's state. It changes only while
	// access is locked.
	broken bool

	mu sync.Mutex // Guards the fields below.
	// interruptible has the queries that an overlay request may cancel.
	interruptible map[*runningQuery]bool
	protected     int
	// unprotected is closed while protected is 0.
	unprotected chan struct{}
	// claimed is set from claim until the overlay request ends.
	claimed bool
}

type runningQuery struct {
	cancel context.CancelFunc
}

func newOverlayLock() *overlayLock {
	l := &overlayLock{interruptible: map[*runningQuery]bool{}, unprotected: make(chan struct{})}
	close(l.unprotected)
	return l
}

// withRead runs a query.
func (l *overlayLock) withRead(ctx context.Context, query func(context.Context) error) error {
	interrupted, err := l.runInterruptible(ctx, query)
	if !interrupted {
		return err
	}
	defer l.unprotect()
	l.access.RLock()
	defer l.access.RUnlock()
	if l.broken {
		return errRestarting()
	}
	return query(ctx)
}

// runInterruptible leaves an interrupted query counted as protected.
func (l *overlayLock) runInterruptible(ctx context.Context, query func(context.Context) error) (interrupted bool, err error) {
	l.access.RLock()
	defer l.access.RUnlock()
	if l.broken {
		return false, errRestarting()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	entry := &runningQuery{cancel}
	l.mu.Lock()
	l.interruptible[entry] = true
	if l.claimed {
		l.interruptAll()
	}
	l.mu.Unlock()
	err = query(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	interrupted = !l.interruptible[entry]
	delete(l.interruptible, entry)
	return interrupted, err
}

func errRestarting() error {
	return fault.New(fault.NotReady, "the engine is restarting").WithHint("Call again.")
}

// interruptAll needs mu held.
func (l *overlayLock) interruptAll() {
	for query := range l.interruptible {
		if l.protected == 0 {
			l.unprotected = make(chan struct{})
		}
		l.protected++
		query.cancel()
	}
	clear(l.interruptible)
}

func (l *overlayLock) unprotect() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.protected--
	if l.protected == 0 {
		close(l.unprotected)
	}
}

// free returns a channel that is closed once no protected query runs.
func (l *overlayLock) free() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.unprotected
}

// claim interrupts the queries for an overlay request, unless a protected one runs. Call withWrite next. Only the
// engine's worker calls it.
func (l *overlayLock) claim() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.protected > 0 {
		return false
	}
	l.claimed = true
	l.interruptAll()
	return true
}

// withWrite runs the overlay request for which the lock was claimed.
func (l *overlayLock) withWrite(request func() error) error {
	l.access.Lock()
	defer l.access.Unlock()
	l.mu.Lock()
	l.claimed = false
	l.mu.Unlock()
	l.broken = true // It stays so if the request panics.
	err := request()
	l.broken = err != nil
	return err
}
