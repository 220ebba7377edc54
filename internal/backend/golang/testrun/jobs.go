package testrun

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"io"
	"os"
	"path/filepath"
	"slices"

	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// Project is what a test job needs to know of a Go project.
type Project struct {
	Engines *engines.Manager
	Delve   engines.Program
	// DirOf and ImportPath convert between a package's import path and its folder.
	DirOf      func(importPath string) string
	ImportPath func(dir string) string
	IsLibrary  func(path string) bool
	// PackageID and TestID return the ids of the package in a folder, and of one of its tests.
	PackageID func(dir string) string
	TestID    func(dir, name string) string
	// FindSource returns the file that a test in a folder logs by its base name, or that name if it is unknown.
	FindSource func(dir, name string) string
	ParseFile  func(path string) (*ast.File, *text.Document, error)
}

// A Build is a module or a workspace, in which the go command runs.
type Build struct {
	// File is its go.mod or go.work.
	File string
	// Patterns match the packages of its modules by folder, and ImportPatterns by import path, with commas between.
	Patterns       []string
	ImportPatterns string
	// Command returns a run of the go command in the build.
	Command func(args ...string) proc.Spec
}

// An Invocation is one run of go test.
type Invocation struct {
	Build Build
	// Dirs are the packages to test, and Pattern matches their tests, or is "" for all.
	Dirs    []string
	Pattern string
}

// A testRun is one job of go test.
type testRun struct {
	project Project
	lang.TestRequest
	monitor lang.Monitor
	// buildFailed is set once the build has failed.
	buildFailed bool
}

// TestJob returns a job that runs the invocations in order, until one fails to build.
func (p Project) TestJob(request lang.TestRequest, invocations []Invocation) lang.Job {
	request.Template = withArgs(request.Template, request.Args)
	return func(ctx context.Context, monitor lang.Monitor) error {
		r := &testRun{project: p, TestRequest: request, monitor: monitor}
		covered := blockCoverage{}
		run := r.test
		if request.Mode == lang.DebugMode {
			run = r.debug
		}
		for n, i := range invocations {
			profile := filepath.Join(monitor.Scratch(), fmt.Sprint("cover", n))
			if err := run(ctx, i, profile); err != nil || r.buildFailed {
				return err
			}
			if request.Mode == lang.CoverageMode {
				if err := covered.read(profile); err != nil {
					monitor.AddGaps(lang.Gap{Path: i.Build.File, Reason: "its coverage cannot be read: " + err.Error()})
				}
			}
		}
		monitor.Covered(r.lineCoverage(covered)...)
		return nil
	}
}

// command returns a run of the go command with the template's flags and environment.
func (r *testRun) command(b Build, flags []string, rest ...string) proc.Spec {
	spec := b.Command(slices.Concat(flags, r.Template.RuntimeArgs, rest)...)
	spec.Env = append(spec.Env, r.Template.Env...)
	return spec
}

func (r *testRun) test(ctx context.Context, i Invocation, profile string) error {
	// The run has a time limit of its own, and a result from go's cache would hide a flaky test.
	flags := []string{"test", "-json", "-count=1", "-timeout=0"}
	if i.Pattern != "" {
		flags = append(flags, "-run="+i.Pattern)
	}
	if r.Mode == lang.CoverageMode {
		// By itself a test counts only for its own package.
		flags = append(flags, "-coverprofile="+profile, "-coverpkg="+i.Build.ImportPatterns)
	}
	spec := r.command(i.Build, flags, i.Dirs...)
	if len(r.Template.Args) > 0 {
		spec.Args = slices.Concat(spec.Args, []string{"-args"}, r.Template.Args)
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	log := &buildLog{dir: spec.Dir, monitor: r.monitor}
	events := &testEvents{run: r, log: log, onBuildFailure: stop}
	stdout, flushOut := proc.EachLine(events.parseLine)
	stderr, flushErr := proc.EachLine(log.parseLine)
	err := proc.Stream(running, spec, stdout, io.MultiWriter(stderr, r.monitor.Stderr()))
	flushOut()
	flushErr()
	_, failed := errors.AsType[*proc.ExitError](err)
	if ctx.Err() == nil && (r.buildFailed || failed && !events.ended) {
		r.buildFailed = true
		log.reportFailure(i.Build.File, err)
		return nil
	}
	if failed && events.failed {
		return nil
	}
	return err
}

// BuildJob returns a job that compiles each build, and keeps none of its output.
func BuildJob(builds []Build, clean bool) lang.Job {
	return func(ctx context.Context, monitor lang.Monitor) error {
		for _, b := range builds {
			args := []string{"build", "-o", os.DevNull}
			if clean {
				args = append(args, "-a") // Cleaning would empty the cache of all the user's projects.
			}
			if _, err := compile(ctx, monitor, b, b.Command(append(args, b.Patterns...)...)); err != nil {
				return err
			}
		}
		return nil
	}
}

// compile runs a go command that only builds, and reports its errors.
func compile(ctx context.Context, monitor lang.Monitor, b Build, spec proc.Spec) (built bool, err error) {
	log := &buildLog{dir: spec.Dir, monitor: monitor}
	stderr, flush := proc.EachLine(log.parseLine)
	err = proc.Stream(ctx, spec, monitor.Stdout(), io.MultiWriter(stderr, monitor.Stderr()))
	flush()
	if _, ok := errors.AsType[*proc.ExitError](err); ok {
		log.reportFailure(b.File, err)
		return false, nil
	}
	return err == nil, err
}
