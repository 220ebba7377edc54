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
	// longestQueue is how long a call waits for a slot before it is refused.
	longestQueue = 5 * time.Second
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
func (s *callLimiter) take(ctx context.Context, callTimeout time.Duration) error {
	select {
	case s.taken <- struct{}{}:
	default:
		progress.Report(ctx, "Waiting for one of %d other calls to finish", maxCalls)
		select {
		case s.taken <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(callTimeout/2, longestQueue)):
			return fault.New(fault.Busy, "%d calls are in flight, which is the limit", maxCalls).
				WithHint("Call again shortly, with fewer calls at a time.")
		}
	}
	s.count(+1)
	return nil
}

func (s *callLimiter) release() {
	s.count(-1)
	<-s.taken
}

func (s *callLimiter) count(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls += change
	s.onChange(s.calls)
}
