package server

import (
	"context"
	"sync"
	"time"

	"sextant/internal/fault"
	"sextant/internal/progress"
)

const (
	maxCalls = 64
	// maxQueueWait is how long a call waits for a slot before it is refused.
	maxQueueWait = 5 * time.Second
)

// A callLimiter limits and counts the calls in flight.
type callLimiter struct {
	taken    chan struct{}
	onChange func(calls int)

	mu    sync.Mutex // guards calls, and keeps its reports in order
	calls int
}

func newCallLimiter(onChange func(calls int)) *callLimiter {
	return &callLimiter{taken: make(chan struct{}, maxCalls), onChange: onChange}
}

// take waits for a slot, but leaves at least half of the call's time for its work.
func (l *callLimiter) take(ctx context.Context, callTimeout time.Duration) error {
	select {
	case l.taken <- struct{}{}:
	default:
		progress.Report(ctx, "Waiting for one of %d other calls to finish", maxCalls)
		select {
		case l.taken <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(callTimeout/2, maxQueueWait)):
			return fault.New(fault.Busy, "%d calls are in flight, which is the limit", maxCalls).
				WithHint("Call again shortly, with fewer calls at a time.")
		}
	}
	l.count(+1)
	return nil
}

func (l *callLimiter) release() {
	l.count(-1)
	<-l.taken
}

func (l *callLimiter) count(change int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls += change
	l.onChange(l.calls)
}
