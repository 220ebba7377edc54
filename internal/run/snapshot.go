package run

import (
	"maps"
	"slices"
	"time"

	"sextant/internal/lang"
)

// Snapshot is a run at one moment, as far as that is known without asking its debugger or the disk.
type Snapshot struct {
	Status Status
	// Reason says why it was cut short, or why nothing could run.
	Reason string
	// Activity is what it is doing, and Running the tests that have begun and not finished.
	Activity string
	Running  []string
	Counts   map[lang.Outcome]int
	Elapsed  time.Duration
	Failures []Result
	Problems []lang.Problem
	// PausedAt is set while it is suspended, if the place is known.
	PausedAt lang.Frame
	// ExitCode is set for a program that has ended by itself.
	ExitCode *int
}

// Snapshot never blocks.
func (r *Run) Snapshot() Snapshot {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := Snapshot{
		Status: r.statusNow(), Reason: r.reason, Activity: r.activity, Running: slices.Sorted(maps.Keys(r.running)),
		Counts: maps.Clone(r.counts), Elapsed: r.clock.elapsed(), Failures: slices.Clip(r.failures), Problems: slices.Clip(r.problems),
		ExitCode: r.exitCode,
	}
	if r.failure != nil {
		s.Reason = r.failure.Error()
	}
	if s.Status == Suspended {
		s.PausedAt = r.session.Place()
	}
	return s
}

// Stop is Terminate for a person, whom the agent then hears of.
func (r *Run) Stop() {
	r.stop(stopError{Terminated, "the user stopped it"})
	<-r.done
}
