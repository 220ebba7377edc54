package golang

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/proc"
)

// A testRun is one job of go test.
type testRun struct {
	engine *engine
	// index is the project as it was when the job was planned.
	index *index
	lang.TestRequest
	monitor lang.Monitor
	// broken is set once the build has failed.
	broken bool
}

func (e *engine) TestJob(ctx context.Context, request lang.TestRequest) (lang.Job, error) {
	invocations, err := e.invocations(ctx, request.Selection, request.All && request.Mode != lang.DebugMode)
	ix := e.index.Load()
	return func(ctx context.Context, monitor lang.Monitor) error {
		r := &testRun{engine: e, index: ix, TestRequest: request, monitor: monitor}
		take, covered := r.test, blocks{}
		if request.Mode == lang.DebugMode {
			take = r.debug
		}
		for n, i := range invocations {
			profile := filepath.Join(monitor.Scratch(), fmt.Sprint("cover", n))
			if err := take(ctx, i, profile); err != nil || r.broken {
				return err
			}
			if request.Mode == lang.CoverageMode {
				if err := covered.read(profile); err != nil {
					monitor.Missed(lang.Gap{Path: i.build.file, Reason: "its coverage cannot be read: " + err.Error()})
				}
			}
		}
		monitor.Covered(r.lines(covered)...)
		return nil
	}, err
}

// command returns a run of the go command with the template's flags and environment.
func (r *testRun) command(b *build, flags []string, rest ...string) proc.Spec {
	spec := r.engine.toolchain.command(b, slices.Concat(flags, r.Template.RuntimeArgs, rest)...)
	spec.Env = append(spec.Env, r.Template.Env...)
	return spec
}

func (r *testRun) test(ctx context.Context, i invocation, profile string) error {
	// The run has a time limit of its own, and a result from go's cache would hide a flaky test.
	flags := []string{"test", "-json", "-count=1", "-timeout=0"}
	if i.pattern != "" {
		flags = append(flags, "-run="+i.pattern)
	}
	if r.Mode == lang.CoverageMode {
		// By itself a test counts only for its own package.
		flags = append(flags, "-coverprofile="+profile, "-coverpkg="+i.build.importPatterns())
	}
	spec := r.command(i.build, flags, i.dirs...)
	if len(r.Template.Args) > 0 {
		spec.Args = slices.Concat(spec.Args, []string{"-args"}, r.Template.Args)
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	findings := &findings{dir: spec.Dir, monitor: r.monitor}
	events := &testEvents{run: r, findings: findings, onBuildFailure: stop}
	stdout, flushOut := proc.EachLine(events.line)
	stderr, flushErr := proc.EachLine(findings.line)
	err := proc.Stream(running, spec, stdout, io.MultiWriter(stderr, r.monitor.Stderr()))
	flushOut()
	flushErr()
	if _, failed := errors.AsType[*proc.ExitError](err); ctx.Err() == nil && (r.broken || failed && !events.ended) {
		r.broken = true
		findings.conclude(i.build.file, err)
		return nil
	} else if failed && events.failed {
		return nil
	}
	return err
}

func (e *engine) BuildJob(_ context.Context, clean bool) (lang.Job, error) {
	return func(ctx context.Context, monitor lang.Monitor) error {
		for _, b := range e.layout.builds {
			args := []string{"build", "-o", os.DevNull}
			if clean {
				args = append(args, "-a") // Cleaning would empty the cache of all the user's projects.
			}
			if _, err := compile(ctx, monitor, b, e.toolchain.command(b, append(args, b.patterns()...)...)); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// compile runs a go command that only builds, and reports its errors.
func compile(ctx context.Context, monitor lang.Monitor, b *build, spec proc.Spec) (built bool, err error) {
	findings := &findings{dir: spec.Dir, monitor: monitor}
	stderr, flush := proc.EachLine(findings.line)
	err = proc.Stream(ctx, spec, monitor.Stdout(), io.MultiWriter(stderr, monitor.Stderr()))
	flush()
	if _, failed := errors.AsType[*proc.ExitError](err); failed {
		findings.conclude(b.file, err)
		return false, nil
	}
	return err == nil, err
}
