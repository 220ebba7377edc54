package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/run"
	"sextant/internal/text"
	"sextant/tools"
)

// RunState describes a test run, a build or a debuggee.
type RunState struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Project string `json:"project"`
	// Kind is Tests, Coverage, Debug or Build.
	Kind    string    `json:"kind"`
	Status  string    `json:"status"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	// Outcome is a few words, such as "3 failed" or "paused at main.go:12".
	Outcome string `json:"outcome"`
	Failed  bool   `json:"failed,omitempty"`
	// Progress says what it is doing, or why it ended as it did.
	Progress string `json:"progress,omitempty"`
}

// Active reports whether it is running or paused.
func (r RunState) Active() bool { return r.Status == string(run.Running) || r.Paused() }

// Paused reports whether it waits at a breakpoint.
func (r RunState) Paused() bool { return r.Status == string(run.Suspended) }

// Title is its kind and what it runs.
func (r RunState) Title() string {
	if strings.EqualFold(r.Name, r.Kind) {
		return r.Kind
	}
	return strings.TrimSuffix(r.Kind+": "+r.Name, ": ")
}

// ActiveRuns are those that have not ended.
func (s State) ActiveRuns() []RunState {
	return slices.DeleteFunc(slices.Clone(s.Runs), func(r RunState) bool { return !r.Active() })
}

var runKinds = map[lang.Mode]string{lang.CoverageMode: "Coverage", lang.DebugMode: "Debug", run.BuildMode: "Build"}

func describeRun(r *run.Run) RunState {
	now := r.Snapshot()
	passed, failed := now.Counts[lang.Passed], now.Counts[lang.Failed]+now.Counts[lang.Errored]
	state := RunState{
		ID: r.ID, Name: r.Name, Project: r.Project.Name(), Kind: cmp.Or(runKinds[r.Mode], "Tests"), Status: string(now.Status),
		Started: r.Started, Seconds: now.Elapsed.Round(100 * time.Millisecond).Seconds(),
	}
	skipped := now.Counts[lang.Ignored]
	state.Outcome, state.Failed = tools.DescribeRun(state.Status, passed, failed, skipped, now.PausedAt.Path, now.PausedAt.Line)
	if r.IsProgram && r.Mode == lang.RunMode {
		state.Kind = "Program"
	}
	if now.ExitCode != nil {
		state.Outcome, state.Failed = tools.DescribeExit(*now.ExitCode)
	}
	var progress []string
	if state.Active() && passed+failed > 0 {
		progress = append(progress, fmt.Sprintf("%d passed and %d failed so far", passed, failed))
	}
	if len(now.Running) > 0 {
		progress = append(progress, "in "+text.Cut(strings.Join(now.Running, ", "), 200))
	} else if said := cmp.Or(now.Reason, now.Activity); said != "" {
		progress = append(progress, said)
	}
	state.Progress = strings.Join(progress, " · ")
	return state
}

// runs lists those in progress first, and then the latest.
func (c *Controller) runs() (all []RunState) {
	for _, project := range c.workspace.Projects() {
		for _, r := range run.All(project) {
			all = append(all, describeRun(r))
		}
	}
	slices.SortFunc(all, func(a, b RunState) int {
		return cmp.Or(TrueFirst(a.Active(), b.Active()), b.Started.Compare(a.Started))
	})
	return all
}

// TrueFirst orders what is true before what is not.
func TrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (c *Controller) findRun(id string) (*run.Run, error) {
	r, err := run.Find(c.workspace, id)
	if err != nil {
		return nil, fault.New(fault.NotFound, "no run has the id %q", id).WithHint("`sextant runs` lists them.")
	}
	return r, nil
}

// StopRun ends a run, and returns when its processes are dead.
func (c *Controller) StopRun(id string) error {
	r, err := c.findRun(id)
	if err == nil {
		r.Stop()
	}
	return err
}

// maxListedFailures keeps a run in which everything fails readable.
const maxListedFailures = 50

// RunOutput returns a run's failures and errors, and then what it has printed so far.
func (c *Controller) RunOutput(id string) (string, error) {
	r, err := c.findRun(id)
	if err != nil {
		return "", err
	}
	now := r.Snapshot()
	place := func(path string, line int) string {
		return fmt.Sprintf("%s:%d", text.Relative(r.Project.Root, path), line)
	}
	var parts []string
	if frame := now.PausedAt; frame.Path != "" {
		paused := "Paused in " + frame.Function + " at " + place(frame.Path, frame.Line)
		if document, err := text.ReadFile(frame.Path, ""); err == nil {
			paused += "\n    " + document.Excerpt(text.Position{Line: frame.Line, Column: 1})
		}
		parts = append(parts, paused)
	}
	for _, problem := range now.Problems[:min(len(now.Problems), maxListedFailures)] {
		parts = append(parts, place(problem.Path, problem.At.Line)+": "+problem.Message)
	}
	for _, failure := range now.Failures[:min(len(now.Failures), maxListedFailures)] {
		words := "FAILED " + failure.Test
		if failure.Detail != nil && failure.Path != "" {
			words += " at " + place(failure.Path, failure.Line)
		}
		if failure.Detail != nil {
			words += "\n    " + strings.ReplaceAll(failure.Message, "\n", "\n    ")
		}
		parts = append(parts, words)
	}
	stdout, stderr := r.Console()
	parts = append(parts, strings.TrimSpace(stdout), strings.TrimSpace(stderr))
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n"), nil
}

// Runs returns the instance's runs.
func (r Remote) Runs(ctx context.Context) (runs []RunState, err error) {
	err = r.ask(ctx, opRuns, "", &runs)
	return runs, err
}

// StopRun is [Controller.StopRun].
func (r Remote) StopRun(ctx context.Context, id string) error { return r.ask(ctx, opStopRun, id, nil) }

// Quit asks the instance to end. It does not wait for that.
func (r Remote) Quit(ctx context.Context) error { return r.ask(ctx, opQuit, "", nil) }

// QuitRequested delivers a value when a command asks the instance to end.
func (c *Controller) QuitRequested() <-chan struct{} { return c.quit }
