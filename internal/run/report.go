package run

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sextant/internal/debug"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/progress"
	"sextant/internal/text"
)

// reportTime is the most time that a wait reserves before the call's deadline, to build the report.
const reportTime = 2 * time.Second

const changedSinceTheRun = "the file has changed since the run began"

// Report is a run at one moment.
type Report struct {
	Run    *Run
	Status Status
	// Reason says why it was cut short, and Activity what it is doing.
	Reason, Activity string
	Counts           map[lang.Outcome]int
	Elapsed          time.Duration
	Failures         []Result
	Problems         []lang.Problem
	Gaps             []lang.Gap
	// Stop is set while it is suspended.
	Stop *debug.State
	// ExitCode is set for a program that has ended by itself.
	ExitCode *int
}

// Wait returns the report once the run has ended or is suspended, or else when the call's time is nearly up.
func (r *Run) Wait(ctx context.Context) (Report, error) { return r.await(ctx, r.announced(), false) }

func (r *Run) announced() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.results)
}

// Step resumes the debuggee, and then waits like Wait, for at most timeout unless that is 0.
func (r *Run) Step(
	ctx context.Context,
	session *debug.Session,
	thread int,
	step lang.Step,
	timeout time.Duration,
) (Report, error) {
	from := r.announced()
	if err := session.Step(ctx, thread, step); err != nil {
		return Report{}, err
	}
	if timeout > 0 {
		waiting, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		r.settle(waiting, &from, false)
		if ctx.Err() == nil && r.Status() == Running {
			return r.Report(ctx)
		}
	}
	return r.await(ctx, from, false)
}

// await takes isLaunch from the call that starts the run, which does not wait long for a program.
func (r *Run) await(ctx context.Context, from int, isLaunch bool) (Report, error) {
	waiting := ctx
	if deadline, limited := ctx.Deadline(); limited {
		var cancel context.CancelFunc
		waiting, cancel = context.WithDeadline(ctx, deadline.Add(-min(reportTime, time.Until(deadline)/5)))
		defer cancel()
	}
	r.settle(waiting, &from, isLaunch)
	return r.Report(ctx)
}

// settle waits for the run, and reports each test that finishes as progress, starting at the given index.
func (r *Run) settle(ctx context.Context, from *int, isLaunch bool) {
	for reported := ""; ; {
		r.mu.Lock()
		status := r.statusNow()
		changed := r.changed
		activity := r.activity
		results := r.results[*from:]
		launched := r.launched
		r.mu.Unlock()
		for _, result := range results {
			progress.Announce(ctx, "%s: %s", result.Outcome, result.Test)
		}
		*from += len(results)
		if activity != reported && activity != "" {
			reported = activity
			progress.Report(ctx, "%s", activity)
		}
		if status != Running {
			return
		}
		var waited <-chan time.Time
		if isLaunch && !launched.IsZero() {
			if r.isAttached {
				return
			}
			waited = time.After(time.Until(launched.Add(programWait)))
		}
		select {
		case <-changed:
		case <-waited:
			return
		case <-ctx.Done():
			return
		}
	}
}

// Report describes the run as it is. It fails for one in which nothing could run.
func (r *Run) Report(ctx context.Context) (Report, error) {
	r.mu.Lock()
	report := Report{
		Run: r, Status: r.statusNow(), Reason: r.reason, Activity: r.activity, Counts: maps.Clone(r.counts), Elapsed: r.clock.elapsed(),
		Failures: slices.Clip(r.failures), Problems: slices.Clone(r.problems), Gaps: slices.Clone(r.gaps), ExitCode: r.exitCode,
	}
	tests := slices.Sorted(maps.Keys(r.running))
	if len(tests) > 0 && report.Status == Running {
		report.Activity = text.Cut("running "+strings.Join(tests, ", "), 300)
	}
	failure := r.failure
	session := r.session
	r.mu.Unlock()
	if failure != nil {
		return Report{}, failure
	}
	slices.SortStableFunc(report.Problems, func(a, b lang.Problem) int { return int(a.Severity - b.Severity) })
	if report.Status == Suspended {
		r.followed().CountOutput(ctx)
		state, err := session.State(ctx, 0, 0)
		if err != nil {
			state.Gaps = []lang.Gap{
				{
					Path:   r.Project.Root,
					Reason: "the debug state could not be read; call get_debug_state to retry: " + fault.From(err).Message,
				},
			}
		} else {
			report.Stop = &state
		}
		report.Gaps = append(report.Gaps, state.Gaps...)
	}
	report.Gaps = append(report.Gaps, r.Outdated(ctx)...)
	return report, nil
}

// Outdated returns a gap for each file that has changed since the run began.
// Build output is taken for the run's own until the run ends or is first suspended.
func (r *Run) Outdated(ctx context.Context) (gaps []lang.Gap) {
	changes := r.followed()
	if changes == nil {
		return nil
	}
	changed, known := changes.Changed(ctx)
	for _, path := range changed {
		gaps = append(gaps, lang.Gap{Path: path, Reason: changedSinceTheRun, Local: true})
	}
	if !known {
		gaps = append(gaps, lang.Gap{
			Path:   r.Project.Root,
			Reason: "it is not known whether files have changed since the run began",
		})
	}
	return gaps
}

// Result returns the result of the one test that a name matches.
func (r *Run) Result(name string) (Result, error) {
	r.mu.Lock()
	results := slices.Concat(r.failures, r.results)
	r.mu.Unlock()
	at := slices.IndexFunc(results, func(result Result) bool { return result.Test == name })
	if at >= 0 {
		return results[at], nil
	}
	var all, fitting []string
	var found Result
	for _, result := range results {
		all = append(all, result.Test)
		if endsWith(segments(result.Test), segments(name)) && !slices.Contains(fitting, result.Test) && len(fitting) < maxCandidates {
			fitting = append(fitting, result.Test)
			found = result
		}
	}
	switch len(fitting) {
	case 0:
		return found, fault.New(fault.NotFound, "the run %s has no finished test named %q", r.ID, name).
			WithHint("Pass the `test` of a failure.").
			WithCandidates(nearest(name, all))
	case 1:
		return found, nil
	default:
		return found, fault.New(fault.Ambiguous, "%q matches several tests in the run", name).
			WithHint("Pass one of the candidates.").
			WithCandidates(fitting)
	}
}

// checkMatches keeps a run from passing just because no test ran.
func (r *Run) checkMatches(cases []lang.Test) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.failures) > 0 {
		return nil // A failure can keep a test from being reached.
	}
	var ran []string
	for _, result := range r.results {
		ran = append(ran, result.Test)
	}
	for _, test := range cases {
		wanted := stripSeparators(test.ID + test.Case)
		if len(ran) < maxResults && !slices.ContainsFunc(ran, func(id string) bool { return strings.HasPrefix(stripSeparators(id), wanted) }) {
			return noTest(test.ID+test.Case, ran)
		}
	}
	if ran == nil {
		_, stderr := r.Console()
		return fault.New(fault.NotFound, "the run found no test%s",
			text.Cut(strings.TrimRight(fmt.Sprint(": ", strings.TrimSpace(stderr)), ": "), 500)).
			WithHint("Call list_tests to see the tests in the sources. The build or the `config` may exclude them.")
	}
	return nil
}
