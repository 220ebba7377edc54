// Package run runs a project's tests and its build, in any language. A run outlasts the
// call that starts it, and later calls collect its results.
package run

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"sextant/internal/debug"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/progress"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

const (
	// DefaultLimit is how long a run may take, not counting the time for which it is suspended.
	DefaultLimit = 30 * time.Minute
	// suspensionLimit is how long a debuggee may wait for the next call.
	suspensionLimit = 15 * time.Minute
	// consoleLimit is for both streams together.
	consoleLimit = 4 << 20
)

// Status is the state of a run.
type Status string

// The statuses.
const (
	Running     Status = "running"
	Suspended   Status = "suspended"
	Passed      Status = "passed"
	Failed      Status = "failed"
	BuildFailed Status = "buildFailed"
	Terminated  Status = "terminated"
	TimedOut    Status = "timedOut"
)

// BuildMode is the mode of a run that only builds.
const BuildMode lang.Mode = "build"

// A stopError is the reason why a run was stopped early.
type stopError struct {
	status Status
	reason string
}

func (e stopError) Error() string { return e.reason }

// Run is one run of tests, of a build or of a program. It is safe for concurrent use.
type Run struct {
	ID, Name       string
	Mode           lang.Mode
	Project        *workspace.Project
	Started        time.Time
	IsProgram      bool
	isAttached     bool
	stdout, stderr *text.Clip
	limit          time.Duration
	done           chan struct{}
	// A stop can be requested before the job starts, so it has its own context.
	stopping context.Context
	stop     context.CancelCauseFunc

	mu sync.Mutex // Guards the fields below.
	// changed is closed and replaced at each change.
	changed chan struct{}
	tally
	// status is empty until the end, and failure is set if nothing could run.
	status   Status
	reason   string
	failure  error
	activity string
	// launched is when a program started, and exitCode is set once it has ended by itself.
	launched time.Time
	exitCode *int
	// languages are the languages that the run has claimed.
	languages []*lang.Language
	changes   *workspace.ChangeSet
	session   *debug.Session
	clock     clock
}

// A step is one language's part of a run.
type step struct {
	language *lang.Language
	job      lang.Job
	// cases are the selected tests that are discovered only at run time.
	cases []lang.Test
}

// A planner chooses the steps behind the barrier.
type planner func(context.Context, *workspace.View, *Run) ([]step, []lang.Gap, error)

func newRun(project *workspace.Project, name string, mode lang.Mode, limit time.Duration) *Run {
	r := &Run{
		ID:      "r" + strings.ToLower(rand.Text()[:6]),
		Name:    text.Cut(name, 200),
		Mode:    mode,
		Project: project,
		Started: time.Now(),
		limit:   limit,
		stdout:  text.NewClip(consoleLimit / 2),
		stderr:  text.NewClip(consoleLimit / 2),
		done:    make(chan struct{}),
		changed: make(chan struct{}),
	}
	r.stopping, r.stop = context.WithCancelCause(context.Background())
	return r
}

// start begins a run, and waits until it ends or the call's deadline nears.
func start(ctx context.Context, r *Run, plan planner) (Report, error) {
	runs := runsOf(r.Project)
	runs.add(r)
	r.Project.Background(func(projectCtx context.Context) error {
		defer context.AfterFunc(projectCtx, func() { r.stop(stopError{Terminated, context.Cause(projectCtx).Error()}) })()
		ctx := progress.With(r.stopping, func(message string) { r.update(func() { r.activity = message }) })
		err := r.execute(ctx, plan)
		r.followed().CountOutput(projectCtx)
		return err
	}, r.finish)
	report, err := r.await(ctx, 0, true)
	if errors.Is(ctx.Err(), context.Canceled) {
		r.stop(stopError{Terminated, "the call that started it was cancelled"})
	} else if err != nil {
		runs.remove(r)
	}
	return report, err
}

func (r *Run) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	close(r.changed)
	r.changed = make(chan struct{})
}

func (r *Run) execute(ctx context.Context, plan planner) error {
	steps, err := r.prepare(ctx, plan)
	if err != nil {
		return err
	}
	r.update(func() { r.activity = "" })
	r.resetTimer()
	var cases []lang.Test
	for _, s := range steps {
		if err := r.runStep(ctx, s); err != nil || ctx.Err() != nil || r.buildFailed() {
			return err
		}
		cases = append(cases, s.cases...)
	}
	if steps == nil {
		r.update(func() { r.reason = "no test is affected" })
	}
	if r.Mode == BuildMode || r.IsProgram || steps == nil {
		return nil
	}
	return r.checkMatches(cases)
}

func (r *Run) prepare(ctx context.Context, plan planner) (steps []step, err error) {
	var gaps []lang.Gap
	var languages []*lang.Language
	changingGaps, err := r.Project.Read(ctx, func(view *workspace.View) (err error) {
		steps, gaps, err = plan(ctx, view, r)
		if err != nil {
			return err
		}
		languages = nil
		for _, s := range steps {
			languages = append(languages, s.language)
		}
		r.follow(view.TrackChanges(languages...))
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.update(func() { r.gaps = slices.Concat(gaps, changingGaps) })
	return steps, runsOf(r.Project).claim(r, languages)
}

func (r *Run) follow(changes *workspace.ChangeSet) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.changes != nil {
		r.changes.Close()
	}
	r.changes = changes
}

// followed returns the changes since the run began, or nil before it has.
func (r *Run) followed() *workspace.ChangeSet {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.changes
}

// runStep runs one step. It fails only if the run has no results at all.
func (r *Run) runStep(ctx context.Context, s step) error {
	scratch, err := os.MkdirTemp("", "sextant-run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // The OS eventually clears what is left.
	if r.Mode == lang.DebugMode {
		debug.Forget(r.Project, s.language)
	}
	err = s.job(ctx, monitor{r, s.language, text.Canonical(scratch)})
	if ctx.Err() != nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	known, isFault := errors.AsType[*fault.Error](err)
	exit, exited := errors.AsType[*proc.ExitError](err)
	switch {
	case r.IsProgram && exited:
		r.exitCode = &exit.Code
	case r.IsProgram && (err != nil || r.isAttached || r.hasErrors()):
		return err
	case r.IsProgram:
		r.exitCode = new(int)
	case isFault && r.total() == 0 && len(r.running) == 0:
		return err
	case isFault && len(r.running) == 0:
		r.gaps = append(r.gaps, lang.Gap{Path: r.Project.Root, Reason: s.language.Title + " is not covered: " + known.Error()})
	case r.hasErrors():
	case r.Mode == BuildMode && err != nil:
		r.problems = append(r.problems, lang.Problem{Path: r.Project.Root, Message: err.Error()})
	case err != nil && len(r.running) == 0:
		runner := s.language.TestRunner
		if named, ok := errors.AsType[*lang.RunnerError](err); ok {
			runner = named.Runner
		}
		r.add(r.Project.Root, lang.TestResult{Test: runner, Outcome: lang.Errored, Message: err.Error()})
	case err != nil:
		r.abandon(r.Project.Root, "the test did not finish: "+err.Error())
	default:
		r.abandon(r.Project.Root, "the test did not finish: its process ended")
	}
	return nil
}

func (r *Run) buildFailed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.hasErrors()
}

func (r *Run) finish(err error) {
	cut, wasCut := errors.AsType[stopError](context.Cause(r.stopping))
	r.update(func() {
		r.clock.halt()
		r.activity = ""
		switch {
		case wasCut && cut.status == TimedOut:
			r.abandon(r.Project.Root, "the test was still running when "+cut.reason)
			fallthrough
		case wasCut:
			r.status = cut.status
			r.reason = cut.reason
		case err != nil:
			r.status = Failed
			r.failure = err
		case r.hasErrors():
			r.status = BuildFailed
		case r.counts[lang.Failed]+r.counts[lang.Errored] > 0, r.exitCode != nil && *r.exitCode != 0:
			r.status = Failed
		default:
			r.status = Passed
		}
		r.running = nil
	})
	r.stop(nil)
	close(r.done)
}

// Terminate ends the run, and returns when its processes are dead. It reports whether it was in progress.
func (r *Run) Terminate() bool {
	ended := r.Ended()
	r.stop(stopError{Terminated, "terminate was called"})
	<-r.done
	return !ended
}

// Ended reports whether the run is over.
func (r *Run) Ended() bool {
	status := r.Status()
	return status != Running && status != Suspended
}

// Status returns the run's state without blocking.
func (r *Run) Status() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.statusNow()
}

func (r *Run) statusNow() Status {
	switch {
	case r.status != "":
		return r.status
	case r.session != nil && r.session.Suspended():
		return Suspended
	default:
		return Running
	}
}

// Session returns the debuggee, or nil.
func (r *Run) Session() *debug.Session {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.session
}

// Console returns the head and the tail of what the run has printed.
func (r *Run) Console() (stdout, stderr string) { return r.stdout.String(), r.stderr.String() }

// resetTimer resets the timer for the run's current state.
func (r *Run) resetTimer() {
	defer r.Project.NoteProgress()
	r.update(func() {
		r.clock.halt()
		switch r.statusNow() {
		case Suspended:
			reason := fmt.Sprintf("it was left suspended for %.0f minutes", suspensionLimit.Minutes())
			r.clock.timer = time.AfterFunc(suspensionLimit, func() { r.stop(stopError{Terminated, reason}) })
		case Running:
			reason := fmt.Sprintf("the run reached its limit of %.0f s", r.limit.Seconds())
			r.clock.since = time.Now()
			r.clock.timer = time.AfterFunc(r.limit-r.clock.used, func() { r.stop(stopError{TimedOut, reason}) })
		}
	})
}

// A clock measures the time for which a run has been running.
type clock struct {
	used time.Duration
	// since is zero while the clock is stopped.
	since time.Time
	timer *time.Timer
}

func (c *clock) elapsed() time.Duration {
	if c.since.IsZero() {
		return c.used
	}
	return c.used + time.Since(c.since)
}

func (c *clock) halt() {
	c.used = c.elapsed()
	c.since = time.Time{}
	if c.timer != nil {
		c.timer.Stop()
	}
}
