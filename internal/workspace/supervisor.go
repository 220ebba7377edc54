package workspace

import (
	"context"
	"errors"
	"slices"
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
	// A call waits for a backoff up to this long; past it, it gets the last error.
	maxBackoffWait = 4 * time.Second
)

// An engineSupervisor manages one language's engine in one project. It starts a worker when a call needs one, and backs
// off when workers fail.
type engineSupervisor struct {
	project  *Project
	language *lang.Language
	tracker  *watch.Tracker
	// These set the stall limit: the language's files, the stalls so far, and a pipe that has a source's name.
	sources, stalls atomic.Int64
	specialFile     atomic.Pointer[watch.SkippedPath]
	saved           savedState

	mu sync.Mutex // Guards the fields below.
	// worker is nil when no engine runs or starts.
	worker  *engineWorker
	retired bool
	// failures counts the workers that failed since a query was last answered.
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
	// report is the language server's latest progress report.
	report string
	// activity is the start, the sync or the edit's check that calls wait behind, or nil.
	activity         *activity
	version          string
	err              error
	process          *proc.Process
	helpers          []*proc.Process
	engine           lang.Engine
	counted          bool
	errors, warnings int
}

// addHelper forgets those that have ended. Copies of the state keep their list.
func (s *engineState) addHelper(process *proc.Process) {
	s.helpers = append(slices.DeleteFunc(slices.Clone(s.helpers), hasEnded), process)
}

func hasEnded(process *proc.Process) bool {
	select {
	case <-process.Done():
		return true
	default:
		return false
	}
}

// memory returns the resident size in bytes of the engine's processes.
func (s *engineState) memory() (bytes int64) {
	if s.process != nil {
		bytes = s.process.Memory()
	}
	for _, helper := range s.helpers {
		bytes += helper.Memory()
	}
	return bytes
}

func newSupervisor(project *Project, language *lang.Language, tracker *watch.Tracker) *engineSupervisor {
	return &engineSupervisor{
		project:  project,
		language: language,
		tracker:  tracker,
		state:    engineState{name: Stopped},
		changed:  make(chan struct{}),
	}
}

func (s *engineSupervisor) update(change func(*engineState)) {
	s.updateQuietly(change)
	s.project.workspace.options.OnChange()
}

// updateQuietly is update for what the status does not show.
func (s *engineSupervisor) updateQuietly(change func(*engineState)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.state)
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *engineSupervisor) noteReport(report string) {
	s.updateQuietly(func(state *engineState) { state.report = report })
}

func (s *engineSupervisor) currentState() (engineState, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state, s.changed
}

func (s *engineSupervisor) running() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.worker != nil
}

func (s *engineSupervisor) live() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.worker != nil && s.worker.ctx.Err() == nil
}

// snapshot returns the engine once it has synced every change that the tracker knows.
func (s *engineSupervisor) snapshot(ctx context.Context) (*Snapshot, error) {
	run, err := s.ensureWorker(ctx)
	if err != nil {
		return nil, err
	}
	return s.snapshotOf(ctx, run)
}

func (s *engineSupervisor) snapshotOf(ctx context.Context, run *engineWorker) (*Snapshot, error) {
	reply := make(chan *Snapshot, 1)
	requests := run.requests
	for {
		state, changed := s.currentState()
		if state.progress != "" {
			progress.Report(ctx, "%s: %s", s.language.EngineName, state.progress)
		}
		select {
		case requests <- reply:
			requests = nil
		case snapshot := <-reply:
			return snapshot, nil
		case <-run.done:
			return nil, run.err
		case <-changed:
		case <-ctx.Done():
			return nil, s.notReady(ctx, nil)
		}
	}
}

func (s *engineSupervisor) ensureWorker(ctx context.Context) (*engineWorker, error) {
	for {
		s.mu.Lock()
		wait := time.Until(s.retryAt)
		lastErr := s.state.err
		engine := s.state.engine
		if s.worker == nil && !s.retired && wait <= 0 {
			s.project.record(Active, triggerOf(ctx), s.language.EngineName+" starts")
			s.worker = startWorker(s)
		}
		run, retired := s.worker, s.retired
		if run != nil && triggerOf(ctx) != ByConnection {
			run.wanted = true
		}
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
			return nil, failure.WithHint("The engine will be restarted in %s. %s", wait.Round(time.Second), failure.Hint)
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

// ended records how a worker ended: err is nil when it was asked to stop.
func (s *engineSupervisor) ended(err error) {
	s.update(func(state *engineState) {
		s.worker = nil
		*state = engineState{name: Stopped, version: state.version, err: err}
		switch {
		case err == nil:
			s.failures, s.retryAt = 0, time.Time{}
		case fault.Is(err, fault.EngineMissing):
			state.name = Missing // Looking again is cheap, and the user may fix it at any time.
		default:
			state.name = Failed
			s.failures++
			if s.failures > 1 {
				s.retryAt = time.Now().Add(min(time.Second<<min(s.failures-2, 8), maxBackoff))
			}
		}
	})
	if err != nil {
		s.project.workspace.options.Log.Warn("engine failed", "project", s.project.Root, "language", s.language.Name, "error", err)
		s.project.record("engine_failed", ByEngine, text.Cut(fault.From(err).Message, 300))
	}
	s.project.workspace.scheduleEviction(evictionDelay)
}

func (s *engineSupervisor) answered() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures = 0
}

// cancel tells the worker to stop, and returns it. There may be none.
func (s *engineSupervisor) cancel() *engineWorker {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures = 0
	s.retryAt = time.Time{}
	if s.worker != nil {
		s.worker.cancel(nil)
	}
	return s.worker
}

// stop ends the worker, if there is one, and returns when its processes are dead.
func (s *engineSupervisor) stop() {
	if run := s.cancel(); run != nil {
		<-run.done
	}
}

// retire stops the supervisor for good.
func (s *engineSupervisor) retire() {
	s.mu.Lock()
	s.retired = true
	s.mu.Unlock()
	s.stop()
}

// engineFault gives a code to an error from an engine that has none yet.
func (s *engineSupervisor) engineFault(err error) error {
	var known *fault.Error
	if err == nil || errors.As(err, &known) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fault.New(fault.EngineFailed, "%s: %v", s.language.EngineName, err).
		WithHint("Call again. If it keeps failing, have the user restart the project in Sextant's window or run `sextant doctor`.")
}
