package watch

import (
	"errors"
	"sync"
)

// sharedWork lets concurrent callers share a run of some work, but never a run that began before they called.
type sharedWork struct {
	// running is held during a run.
	running sync.Mutex

	mu sync.Mutex // Guards next.
	// next is the run that has callers and has not begun, or nil.
	next *sharedRun
}

type sharedRun struct {
	done chan struct{}
	err  error
}

var errPanicked = errors.New("the search for changes ended in an internal error")

// do returns the outcome of the next run to begin.
func (s *sharedWork) do(work func() error) error {
	s.mu.Lock()
	if run := s.next; run != nil {
		s.mu.Unlock()
		<-run.done
		return run.err
	}
	run := &sharedRun{done: make(chan struct{}), err: errPanicked}
	s.next = run
	s.mu.Unlock()
	defer close(run.done)

	s.running.Lock()
	defer s.running.Unlock()
	s.mu.Lock()
	s.next = nil
	s.mu.Unlock()
	run.err = work()
	return run.err
}
