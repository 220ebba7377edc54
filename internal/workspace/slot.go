package workspace

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/progress"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// The states of an engine.
const (
	Stopped  = "stopped"
	Starting = "starting"
	Ready    = "ready"
	Failed   = "failed"
	Missing  = "missing"
)

const (
	maxBackoff = time.Minute
	// A call sits out a backoff up to this long; past it, it gets the last error.
	maxBackoffWait = 4 * time.Second
)

// A slot is the place of one language's engine in one project. It starts a run
// when a call needs one, and spaces out runs that fail.
type slot struct {
	project  *Project
	language *lang.Language
	tracker  *watch.Tracker
	// These set the stall limit: the language's files, the stalls so far, and a pipe that has a source's name.
	sources, stalls atomic.Int64
	specialFile     atomic.Pointer[watch.Blind]

	mu sync.Mutex // Guards the fields below.
	// run is nil when no engine runs or starts.
	run     *run
	retired bool
	// failures counts the runs that failed since a question was last answered.
	failures int
	retryAt  time.Time
	state    engineState
	// changed is closed, and replaced, whenever state changes.
	changed chan struct{}
}

// engineState is what can be said of an engine without asking it.
type engineState struct {
	name     string
	progress string
	// report is the language server's latest word on its own work.
	report string
	// activity is the start, the sync or the edit's check that calls wait behind, or nil.
	activity         *activity
	version          string
	err              error
	process          *proc.Process
	engine           lang.Engine
	counted          bool
	errors, warnings int
}

func newSlot(project *Project, language *lang.Language, tracker *watch.Tracker) *slot {
	return &slot{project: project, language: language, tracker: tracker, state: engineState{name: Stopped}, changed: make(chan struct{})}
}

func (s *slot) update(change func(*engineState)) {
	s.updateQuietly(change)
	s.project.workspace.options.OnChange()
}

// updateQuietly is update for what the status does not show.
func (s *slot) updateQuietly(change func(*engineState)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.state)
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *slot) noteReport(report string) {
	s.updateQuietly(func(state *engineState) { state.report = report })
}

func (s *slot) snapshot() (engineState, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state, s.changed
}

func (s *slot) running() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.run != nil
}

func (s *slot) live() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.run != nil && s.run.ctx.Err() == nil
}

// session returns the engine once it has taken in all that the tracker knows.
func (s *slot) session(ctx context.Context) (*Session, error) {
	run, err := s.ensureRun(ctx)
	if err != nil {
		return nil, err
	}
	reply := make(chan *Session, 1)
	requests := run.requests
	for {
		state, changed := s.snapshot()
		if state.progress != "" {
			progress.Report(ctx, "%s: %s", s.language.EngineName, state.progress)
		}
		select {
		case requests <- reply:
			requests = nil
		case session := <-reply:
			return session, nil
		case <-run.done:
			return nil, run.err
		case <-changed:
		case <-ctx.Done():
			return nil, s.notReady(ctx, nil)
		}
	}
}

func (s *slot) ensureRun(ctx context.Context) (*run, error) {
	for {
		s.mu.Lock()
		wait, lastErr, engine := time.Until(s.retryAt), s.state.err, s.state.engine
		if s.run == nil && !s.retired && wait <= 0 {
			s.project.record(Active, triggerOf(ctx), s.language.EngineName+" starts")
			s.run = startRun(s)
		}
		run, retired := s.run, s.retired
		s.mu.Unlock()
		var next <-chan time.Time
		var ended <-chan struct{}
		switch {
		case retired:
			return nil, s.project.errStopped()
		case run != nil && run.ctx.Err() == nil && (engine == nil || engine.Err() == nil):
			return run, nil
		case run != nil:
			ended = run.done // It is on its way out, through no fault of this call.
		case wait > maxBackoffWait:
			failure := *fault.From(lastErr)
			return nil, failure.WithHint("The next start is tried in %s. %s", wait.Round(time.Second), failure.Hint)
		default:
			next = time.After(wait)
		}
		select {
		case <-next:
		case <-ended:
		case <-ctx.Done():
			return nil, s.notReady(ctx, nil)
		}
	}
}

// ended records how a run ended: err is nil when it was asked to stop.
func (s *slot) ended(err error) {
	s.update(func(state *engineState) {
		s.run = nil
		*state = engineState{name: Stopped, version: state.version, err: err}
		switch {
		case err == nil:
			s.failures, s.retryAt = 0, time.Time{}
		case fault.Is(err, fault.EngineMissing):
			state.name = Missing // Looking again is cheap, and the user may mend it at any time.
		default:
			state.name = Failed
			if s.failures++; s.failures > 1 {
				s.retryAt = time.Now().Add(min(time.Second<<min(s.failures-2, 8), maxBackoff))
			}
		}
	})
	if err != nil {
		s.project.workspace.options.Log.Warn("engine failed", "project", s.project.Root, "language", s.language.Name, "error", err)
		s.project.record("engine_failed", ByEngine, text.Cut(fault.From(err).Message, 300))
	}
	s.project.workspace.reviewIn(reviewDelay)
}

func (s *slot) answered() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures = 0
}

// cancel tells the run to end, and returns it. There may be none.
func (s *slot) cancel() *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures = 0
	s.retryAt = time.Time{}
	if s.run != nil {
		s.run.cancel(nil)
	}
	return s.run
}

// stop ends the run, if there is one, and returns when its processes are dead.
func (s *slot) stop() {
	if run := s.cancel(); run != nil {
		<-run.done
	}
}

// retire stops the slot for good.
func (s *slot) retire() {
	s.mu.Lock()
	s.retired = true
	s.mu.Unlock()
	s.stop()
}

// engineFault gives a code to an error from an engine that has none yet.
func (s *slot) engineFault(err error) error {
	var known *fault.Error
	if err == nil || errors.As(err, &known) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fault.New(fault.EngineFailed, "%s: %v", s.language.EngineName, err).
		WithHint("Call again. If it keeps failing, have the user restart the project in Sextant's window or run `sextant doctor`.")
}
