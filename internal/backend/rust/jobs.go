package rust

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// A testRun is one job of cargo test.
type testRun struct {
	engine     *engine
	workspaces []workspace
	namer
	lang.TestRequest
	monitor lang.Monitor
}

func (e *engine) TestJob(_ context.Context, request lang.TestRequest) (lang.Job, error) {
	if request.Mode != lang.RunMode {
		return nil, fault.New(fault.Unsupported, "Sextant has no %s mode for Rust", request.Mode).WithHint("Omit `mode`.")
	}
	suites := e.suites(request.Selection)
	r := &testRun{engine: e, workspaces: e.loaded(), namer: e.namer(), TestRequest: request}
	return func(ctx context.Context, monitor lang.Monitor) error {
		r.monitor = monitor
		suites = slices.DeleteFunc(suites, func(s suite) bool {
			if len(s.target.Features) > 0 && !s.isDoc() && len(request.Template.RuntimeArgs) == 0 {
				monitor.Missed(lang.Gap{Path: s.target.Path, Reason: "its tests need the features " + strings.Join(s.target.Features, ", ")})
			}
			return len(s.target.Features) > 0 && len(request.Template.RuntimeArgs) == 0
		})
		for _, s := range suites {
			flags := []string{"test", "--no-run"}
			if s.isDoc() {
				flags, s.flags = []string{"build"}, []string{"--lib"}
			}
			if built, err := e.compile(ctx, monitor, r.workspaces[s.workspace], r.command(s, flags)); !built {
				return err
			}
		}
		for _, s := range suites {
			if err := r.take(ctx, s); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func (r *testRun) command(s suite, flags []string) proc.Spec {
	t := r.engine.toolchain
	// A failure gets its stack, and errors that would capture one stay as they are.
	env := slices.Concat([]string{"RUST_BACKTRACE=1", "RUST_LIB_BACKTRACE=0"}, t.variables(s.workspace), r.Template.Env)
	return proc.Spec{
		Path: t.cargo,
		Args: slices.Concat(flags, []string{"--package", s.crate.ID}, s.flags, r.Template.RuntimeArgs),
		Dir:  r.workspaces[s.workspace].Root,
		Env:  env,
	}
}

// take lists a suite first, since its program says of a test only when it has ended.
func (r *testRun) take(ctx context.Context, s suite) error {
	spec := r.command(s, []string{"test"})
	spec.Args = append(spec.Args, "--")
	report := &report{run: r, suite: s, pending: map[string]string{}}
	if !s.isDoc() && !s.crate.hasOwnHarness(s.target) {
		names, all, err := r.chosen(ctx, s, spec)
		if err != nil || names == nil {
			return err
		}
		for _, name := range names {
			report.pending[name], _ = r.place(s.target, name)
			r.monitor.Started(report.pending[name])
		}
		if !all {
			spec.Args = slices.Concat(spec.Args, []string{"--exact"}, names)
		}
	} else if s.isDoc() && !r.All {
		for _, file := range s.files {
			spec.Args = append(spec.Args, text.Relative(spec.Dir, file))
		}
	}
	spec.Args = append(spec.Args, r.Template.Args...)
	lines, flush := proc.EachLine(report.line)
	err := proc.Stream(ctx, spec, io.MultiWriter(lines, r.monitor.Stdout()), r.monitor.Stderr())
	flush()
	if _, failed := errors.AsType[*proc.ExitError](err); err != nil && !failed {
		return err
	}
	report.conclude(err)
	return nil
}

// chosen returns the names by which a suite's program knows the selected tests.
func (r *testRun) chosen(ctx context.Context, s suite, spec proc.Spec) (names []string, all bool, err error) {
	spec.Args = slices.Concat(spec.Args, []string{"--list", "--format=terse"}, r.Template.Args)
	output, err := proc.Output(ctx, spec)
	all = true
	for line := range strings.Lines(string(output)) {
		name, isTest := strings.CutSuffix(strings.TrimSpace(line), ": test")
		id, path := r.place(s.target, name)
		if isTest &&
			(r.All || slices.Contains(s.files, path) || slices.ContainsFunc(r.Tests, func(test lang.Test) bool { return strings.HasPrefix(id+"::", test.ID+test.Case+"::") })) {
			names = append(names, name)
		} else if isTest {
			all = false
		}
	}
	return names, all, err
}

func (e *engine) BuildJob(_ context.Context, clean bool) (lang.Job, error) {
	workspaces := e.loaded()
	return func(ctx context.Context, monitor lang.Monitor) error {
		monitor.Found(e.Setup.Broken...)
		for i, w := range workspaces {
			spec := proc.Spec{Path: e.toolchain.cargo, Dir: w.Root, Env: e.toolchain.variables(i)}
			var packages []string
			for _, p := range w.Packages {
				packages = append(packages, "--package", p.ID)
			}
			spec.Args = append([]string{"clean"}, packages...)
			if clean {
				if err := proc.Stream(ctx, spec, monitor.Stdout(), monitor.Stderr()); err != nil {
					return err
				}
			}
			spec.Args = append([]string{"build", "--all-targets", "--keep-going"}, packages...)
			if _, err := e.compile(ctx, monitor, w, spec); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// compile runs a cargo command that only builds, and reports its errors and warnings.
func (e *engine) compile(ctx context.Context, monitor lang.Monitor, w workspace, spec proc.Spec) (built bool, err error) {
	if err := e.invalidateEdited(); err != nil {
		return false, err
	}
	spec.Args = append(spec.Args, "--message-format=json")
	seen, explained := map[lang.Problem]bool{}, false
	var output strings.Builder
	err = proc.Stream(ctx, spec, &output, monitor.Stderr())
	for line := range strings.Lines(output.String()) {
		var m message
		_ = json.Unmarshal([]byte(line), &m) // A macro may print anything.
		if problem, located := e.problem(w, m); located && !seen[problem] {
			seen[problem], explained = true, explained || problem.Severity == lang.Error
			monitor.Found(problem)
		}
	}
	exit, failed := errors.AsType[*proc.ExitError](err)
	if failed && !explained {
		monitor.Found(manifestProblem(filepath.Join(w.Root, manifestName), cmp.Or(exit.Tail, exit.Error())))
	}
	if failed {
		return false, nil
	}
	return err == nil, err
}
