package testrun

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// Project is what a job needs to know of a Rust project.
type Project struct {
	// Suites are those that the request's selection touches.
	Suites  []Suite
	Sources []string
	// Module returns the name of the module that a file is, such as shop::cart.
	Module func(path string) string
}

// A Workspace is how cargo runs in one of the project's workspaces.
type Workspace struct {
	// Cargo is the command without arguments. Its Dir is the workspace's root.
	Cargo proc.Spec
	// Compile runs a cargo command that only builds, and reports its errors and warnings.
	Compile func(ctx context.Context, monitor lang.Monitor, spec proc.Spec) (built bool, err error)
}

// A Suite is one test binary: a target, or the examples in a library's documentation.
type Suite struct {
	Workspace             Workspace
	PackageID, PackageDir string
	// RootFile is the target's crate root, and Features are those that it requires.
	RootFile string
	Features []string
	// CustomHarness is set if the target's binary knows none of libtest's flags.
	CustomHarness bool
	// Flags name the suite to cargo.
	Flags []string
	// Files are those of its sources that are selected whole.
	Files []string
}

func (s Suite) isDoc() bool { return s.Flags[0] == "--doc" }

// A testRun is one job of cargo test.
type testRun struct {
	namer
	lang.TestRequest
	monitor lang.Monitor
}

// TestJob plans a run of cargo test for each suite.
func (p Project) TestJob(request lang.TestRequest) (lang.Job, error) {
	if request.Mode != lang.RunMode {
		return nil, fault.New(fault.Unsupported, "Sextant has no %s mode for Rust", request.Mode).
			WithHint("Omit `mode`.")
	}
	request.Template = withArgs(request.Template, request.Args)
	r := &testRun{namer: p.namer(), TestRequest: request}
	return func(ctx context.Context, monitor lang.Monitor) error {
		r.monitor = monitor
		suites := r.runnable(p.Suites)
		for _, s := range suites {
			flags := []string{"test", "--no-run"}
			if s.isDoc() {
				flags = []string{"build"}
				s.Flags = []string{"--lib"}
			}
			built, err := s.Workspace.Compile(ctx, monitor, r.command(s, flags))
			if !built {
				return err
			}
		}
		for _, s := range suites {
			if err := r.run(ctx, s); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// withArgs gives cargo what comes before --, and the test binaries the rest, as cargo test does.
func withArgs(template lang.Template, args []string) lang.Template {
	end := slices.Index(append(slices.Clip(args), "--"), "--")
	template.RuntimeArgs = slices.Concat(template.RuntimeArgs, args[:end])
	template.Args = slices.Concat(template.Args, args[min(end+1, len(args)):])
	return template
}

// runnable leaves out, as gaps, the suites that require features, unless the launch configuration may turn those on.
func (r *testRun) runnable(suites []Suite) (kept []Suite) {
	for _, s := range suites {
		if len(s.Features) == 0 || len(r.Template.RuntimeArgs) > 0 {
			kept = append(kept, s)
		} else if !s.isDoc() {
			reason := "its tests need the features " + strings.Join(s.Features, ", ")
			r.monitor.AddGaps(lang.Gap{Path: s.RootFile, Reason: reason})
		}
	}
	return kept
}

func (r *testRun) command(s Suite, flags []string) proc.Spec {
	cargo := s.Workspace.Cargo
	// A failure gets its stack, and errors that would capture one stay as they are.
	env := slices.Concat([]string{"RUST_BACKTRACE=1", "RUST_LIB_BACKTRACE=0"}, cargo.Env, r.Template.Env)
	return proc.Spec{
		Path: cargo.Path,
		Args: slices.Concat(flags, []string{"--package", s.PackageID}, s.Flags, r.Template.RuntimeArgs),
		Dir:  cargo.Dir,
		Env:  env,
	}
}

// run lists a suite's tests first, since its binary names a test only when that has ended.
func (r *testRun) run(ctx context.Context, s Suite) error {
	spec := r.command(s, []string{"test"})
	spec.Args = append(spec.Args, "--")
	report := &report{run: r, suite: s, pending: map[string]string{}}
	if !s.isDoc() && !s.CustomHarness {
		names, all, err := r.listSelected(ctx, s, spec)
		if err != nil || names == nil {
			return err
		}
		for _, name := range names {
			report.pending[name], _ = r.locate(s.RootFile, name)
			r.monitor.Started(report.pending[name])
		}
		if !all {
			spec.Args = slices.Concat(spec.Args, []string{"--exact"}, names)
		}
	} else if s.isDoc() && !r.All {
		for _, file := range s.Files {
			spec.Args = append(spec.Args, text.Relative(spec.Dir, file))
		}
	}
	spec.Args = append(spec.Args, r.Template.Args...)
	lines, flush := proc.EachLine(report.parseLine)
	err := proc.Stream(ctx, spec, io.MultiWriter(lines, r.monitor.Stdout()), r.monitor.Stderr())
	flush()
	if _, ok := errors.AsType[*proc.ExitError](err); err != nil && !ok {
		return err
	}
	report.finish(err)
	return nil
}

// listSelected returns the names by which a suite's binary knows the selected tests, and whether it has no others.
func (r *testRun) listSelected(ctx context.Context, s Suite, spec proc.Spec) (names []string, all bool, err error) {
	spec.Args = slices.Concat(spec.Args, []string{"--list", "--format=terse"}, r.Template.Args)
	output, err := proc.Output(ctx, spec)
	all = true
	for line := range strings.Lines(string(output)) {
		name, isTest := strings.CutSuffix(strings.TrimSpace(line), ": test")
		if !isTest {
			continue
		}
		if r.isSelected(s, name) {
			names = append(names, name)
		} else {
			all = false
		}
	}
	return names, all, err
}

func (r *testRun) isSelected(s Suite, name string) bool {
	id, path := r.locate(s.RootFile, name)
	holds := func(test lang.Test) bool { return strings.HasPrefix(id+"::", test.ID+test.Case+"::") }
	return r.All || slices.Contains(s.Files, path) || slices.ContainsFunc(r.Tests, holds)
}
