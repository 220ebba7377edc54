package testrun

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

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
	// WithoutTests takes the tests out of a file's coverage, and reports whether the file is one to measure.
	WithoutTests func(lang.FileCoverage) (lang.FileCoverage, bool)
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
	// tools is zero in run mode.
	tools tools
}

// TestJob plans a run of cargo test for each suite.
func (p Project) TestJob(request lang.TestRequest) lang.Job {
	request.Template = withArgs(request.Template, request.Args)
	r := &testRun{namer: p.namer(), TestRequest: request}
	return func(ctx context.Context, monitor lang.Monitor) (err error) {
		r.monitor = monitor
		suites := r.runnable(p.Suites)
		if len(suites) == 0 {
			return nil
		}
		if r.tools, err = suites[0].Workspace.toolsFor(ctx, r.Mode); err != nil {
			return err
		}
		builds := make([]Build, len(suites))
		for i, s := range suites {
			if builds[i], err = r.compile(ctx, s); !builds[i].Succeeded {
				return err
			}
		}
		for i, s := range suites {
			if err := r.run(ctx, s, builds[i]); err != nil {
				return err
			}
		}
		if r.Mode == lang.CoverageMode {
			return r.readCoverage(ctx, builds, p.WithoutTests)
		}
		return nil
	}
}

func (r *testRun) compile(ctx context.Context, s Suite) (Build, error) {
	flags := []string{"test", "--no-run"}
	if s.isDoc() {
		flags = []string{"build"}
		s.Flags = []string{"--lib"}
	}
	return s.Workspace.Compile(ctx, r.monitor, r.command(s, flags))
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
	if r.Mode == lang.CoverageMode {
		env = append(env, r.coverageVariables("unused")...)
	}
	return proc.Spec{
		Path: cargo.Path,
		Args: slices.Concat(flags, s.Workspace.profileFlags(r.Mode), []string{"--package", s.PackageID}, s.Flags, r.Template.RuntimeArgs),
		Dir:  cargo.Dir,
		Env:  env,
	}
}

// run lists a suite's tests first, since its binary names a test only when that has ended.
func (r *testRun) run(ctx context.Context, s Suite, build Build) error {
	spec := r.command(s, []string{"test"})
	var args []string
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
		// The debugger does not get a filter that is among cargo's arguments.
		if !all || r.Mode == lang.DebugMode {
			args = append([]string{"--exact"}, names...)
		}
	} else if s.isDoc() && !r.All {
		for _, file := range s.Files {
			args = append(args, text.Relative(spec.Dir, file))
		}
	}
	args = append(args, r.Template.Args...)
	lines, flush := proc.EachLine(report.parseLine)
	err := r.execute(ctx, s, build, spec, args, io.MultiWriter(lines, r.monitor.Stdout()))
	flush()
	if _, ok := errors.AsType[*proc.ExitError](err); err != nil && !ok {
		return err
	}
	if r.Mode == lang.CoverageMode && !s.isDoc() && len(report.pending) > len(report.failed) {
		r.monitor.AddGaps(lang.Gap{Path: s.RootFile, Reason: "its process ended early, so what its tests covered may be missing"})
	}
	report.finish(err)
	if s.isDoc() && report.ended > 0 && r.Mode != lang.RunMode {
		r.monitor.AddGaps(lang.Gap{Path: s.RootFile, Reason: "the examples in its documentation ran without " + missedByDocTests[r.Mode]})
	}
	return nil
}

// missedByDocTests is what a mode cannot give to the programs that rustdoc builds and then deletes.
var missedByDocTests = map[lang.Mode]string{lang.DebugMode: "the debugger", lang.CoverageMode: "coverage"}

// execute runs a suite's binary with some arguments, through a cargo test command.
func (r *testRun) execute(ctx context.Context, s Suite, build Build, cargo proc.Spec, args []string, stdout io.Writer) error {
	switch {
	case s.isDoc():
	case r.Mode == lang.DebugMode:
		// One test's breakpoint must not interrupt a step in another.
		cargo.Env = append([]string{"RUST_TEST_THREADS=1"}, cargo.Env...)
		return r.tools.debug(ctx, r.monitor, cargo, build.executableOf(s.RootFile), args, stdout)
	case r.Mode == lang.CoverageMode:
		cargo.Env = append(cargo.Env, r.coverageVariables(profilesName)...)
	}
	cargo.Args = slices.Concat(cargo.Args, []string{"--"}, args)
	return proc.Stream(ctx, cargo, stdout, r.monitor.Stderr())
}

// listSelected returns the names by which a suite's binary knows the selected tests, and whether it has no others.
func (r *testRun) listSelected(ctx context.Context, s Suite, spec proc.Spec) (names []string, all bool, err error) {
	spec.Args = slices.Concat(spec.Args, []string{"--", "--list", "--format=terse"}, r.Template.Args)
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
