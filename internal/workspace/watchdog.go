package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"sextant/internal/fault"
	"sextant/internal/progress"
	"sextant/internal/safe"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// These make up how long an engine may work without progress. See engineSupervisor.stallLimit.
const (
	baseStallLimit    = 90 * time.Second
	stallLimitPerFile = 30 * time.Millisecond
	// pipeStallLimit applies while a source's name is a pipe's or a device's, which blocks whatever reads it.
	pipeStallLimit = 15 * time.Second
	// maxStallDoublings bounds the limit's growth for an engine that may only be slow.
	maxStallDoublings = 3
	// abandonAfter is how long cancelled work may take to return. Work in a blocked system call never does.
	abandonAfter = 10 * time.Second
)

// What an engine can be doing, as messages say it.
const (
	starting  = "starting"
	syncing   = "syncing the project's changes"
	answering = "answering a query"
	checking  = "checking an edit"
)

// An activity is a start, a sync or a query that is in progress.
type activity struct {
	doing   string
	started time.Time
	// steps counts the requests and commands that have ended for it.
	steps atomic.Int64
}

func newActivity(doing string) *activity { return &activity{doing: doing, started: time.Now()} }

func since(start time.Time) time.Duration { return time.Since(start).Round(time.Second) }

// A stallError is the cause with which a worker is cancelled when its engine makes no progress.
type stallError struct{ reason *fault.Error }

func (e stallError) Error() string { return e.reason.Error() }

// stallLimit grows with the project, and doubles with each stall, so that an engine that is merely slow gets through.
func (s *engineSupervisor) stallLimit(a *activity) time.Duration {
	limit := baseStallLimit + time.Duration(s.sources.Load())*stallLimitPerFile
	if a.doing == starting {
		limit *= 2
	}
	if s.specialFile.Load() != nil {
		limit = pipeStallLimit
	}
	return limit << min(s.stalls.Load(), maxStallDoublings)
}

// noteSize records what stallLimit needs from the tracker, whose lock a scan may hold for long.
func (s *engineSupervisor) noteSize(view *View) {
	s.sources.Store(int64(view.counts[s.language.Name]))
	var special *watch.SkippedPath
	for _, spot := range view.tracker.SkippedPaths() {
		if spot.Kind == watch.Special && slices.Contains(categoriesOf(s.language), spot.Category) {
			special = &spot
		}
	}
	s.specialFile.Store(special)
}

// watchProgress runs an engine's work, and stops the worker if that makes no progress for the stall limit.
//
// Progress is a reply or a command's output for this very work, or a report of the engine's that is new to it. Use of
// the processor is not, and neither are the engine's replies to other calls.
func watchProgress[T any](ctx context.Context, worker *engineWorker, a *activity, work func(context.Context) (T, error)) (T, error) {
	supervisor := worker.supervisor
	advanced := make(chan struct{}, 1)
	ctx = progress.WithSteps(ctx, func(report string) {
		if report != "" {
			supervisor.noteReport(report)
			return
		}
		a.steps.Add(1)
		select {
		case advanced <- struct{}{}:
		default:
		}
	})
	var value, none T
	done := safe.Start(func() (err error) {
		value, err = work(ctx)
		return err
	})
	limit := supervisor.stallLimit(a)
	timer := time.NewTimer(limit)
	defer timer.Stop()
	seen := map[string]bool{}
	for {
		state, changed := supervisor.currentState()
		if report := state.progress + "\n" + state.report; !seen[report] {
			seen[report] = true
			timer.Reset(limit)
		}
		select {
		case err := <-done:
			return value, err
		case <-changed:
		case <-advanced:
			timer.Reset(limit)
		case <-timer.C:
			worker.cancel(stallError{supervisor.stalled(a, limit)})
		case <-worker.ctx.Done():
			select {
			case err := <-done:
				return value, err
			case <-time.After(abandonAfter):
				return none, worker.ctx.Err()
			}
		}
	}
}

// stalled returns the error that says why the engine is stopped.
func (s *engineSupervisor) stalled(a *activity, limit time.Duration) *fault.Error {
	state, _ := s.currentState()
	reason := fault.New(fault.EngineFailed, "%s made no progress for %s while %s%s, and was stopped",
		s.language.EngineName, limit.Round(time.Second), a.doing, state.describe(a))
	if special := s.specialFile.Load(); special != nil {
		name := text.Relative(s.project.Root, special.Path)
		reason.Message += fmt.Sprintf(". It is probably blocked reading %s: %s", name, special.Reason)
		return reason.WithHint("Remove or rename %s, and call again.", name)
	}
	return reason.WithHint("Call again: the engine restarts automatically, with a longer timeout.")
}

// describe says in parentheses how far an activity has come.
func (e engineState) describe(a *activity) string {
	facts := []string{fmt.Sprint(since(a.started), " elapsed")}
	if steps := a.steps.Load(); steps > 0 {
		facts = append(facts, fmt.Sprint("steps done: ", steps))
	}
	if report := cmp.Or(e.progress, e.report); report != "" {
		facts = append(facts, "last report: "+report)
	}
	return " (" + strings.Join(facts, "; ") + ")"
}

// notReady is the error for a call that gave up on an activity, or with nil on the one that holds up the engine.
func (s *engineSupervisor) notReady(ctx context.Context, a *activity) error {
	state, _ := s.currentState()
	a = cmp.Or(a, state.activity)
	if a == nil {
		return notReady(ctx, "%s is restarting", s.language.EngineName)
	}
	err := notReady(ctx, "%s is still %s%s", s.language.EngineName, a.doing, state.describe(a))
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		failure.Hint += fmt.Sprintf(" The engine is restarted if it makes no progress for %s.", s.stallLimit(a).Round(time.Second))
	}
	return err
}
