package testrun

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strconv"

	"sextant/internal/backend/lldb"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// A debugRun runs a folder's tests one after another, each under a debugger of its own.
type debugRun struct {
	folder Folder
	report *report
	env    []string
	// adapter is the path of lldb-dap.
	adapter string
	// failedFixtures are those whose set-up has not passed.
	failedFixtures []string
}

// debug takes the arguments with which ctest would run the tests.
func (r *debugRun) debug(ctx context.Context, args []string) error {
	output, err := proc.Output(ctx, r.folder.ctest(r.env, append(args, "--show-only=json-v1")...))
	if err != nil {
		return err
	}
	tests, err := parseDefinitions(output)
	if err != nil {
		return err
	}
	if err := r.checkDebugInfo(tests); err != nil {
		return err
	}
	for _, test := range inOrder(tests) {
		if err := r.run(ctx, test); err != nil {
			return err
		}
		if r.report.last != lang.Passed && r.report.last != lang.Ignored {
			r.failedFixtures = append(r.failedFixtures, test.list("FIXTURES_SETUP")...)
		}
	}
	return nil
}

// checkDebugInfo fails if the project's programs were built so that no breakpoint could be hit.
func (r *debugRun) checkDebugInfo(tests []definition) error {
	var stripped string
	for _, test := range tests {
		if hasDebugInfo(test.program()) {
			return nil
		}
		if text.Within(r.folder.Dir, text.Canonical(test.program())) && isNative(test.program()) {
			stripped = test.program()
		}
	}
	if stripped == "" {
		return nil
	}
	return r.folder.noDebugInfo(stripped)
}

func (f Folder) noDebugInfo(program string) error {
	return fault.New(fault.Unsupported, "%s has no debug information, so no breakpoint would be hit", text.Relative(f.Source, program)).
		WithHint("Run `cmake -DCMAKE_BUILD_TYPE=Debug .` in %s, and call again.", f.Dir)
}

func (r *debugRun) run(ctx context.Context, test definition) error {
	number := r.report.numberOf(test.Name)
	switch {
	case slices.ContainsFunc(test.list("FIXTURES_REQUIRED"), func(name string) bool { return slices.Contains(r.failedFixtures, name) }):
		r.report.finish(number, notRun)
		return nil
	case !test.canStart():
		return r.runInCTest(ctx, number)
	case !hasDebugInfo(test.program()):
		if test.list("FIXTURES_SETUP") == nil && test.list("FIXTURES_CLEANUP") == nil {
			reason := "the test " + strconv.Quote(test.Name) + " ran without the debugger: its command " +
				filepath.Base(test.program()) + " is not a program with debug information"
			r.report.monitor.AddGaps(lang.Gap{Path: r.folder.lists(), Reason: reason})
		}
		return r.runInCTest(ctx, number)
	}
	r.report.start(number)
	verdict := newVerdict(test, r.report.running[number])
	monitor := r.report.monitor
	launch := lldb.Launch{
		Adapter: r.adapterFor(test), Program: test.program(), Args: test.Command[1:],
		Stdout: io.MultiWriter(verdict, monitor.Stdout()), Stderr: io.MultiWriter(verdict, monitor.Stderr()),
	}
	err := launch.Run(ctx, monitor)
	exit, failed := errors.AsType[*proc.ExitError](err)
	if err != nil && !failed {
		return err
	}
	status, err := verdict.status(exit)
	if err != nil {
		monitor.AddGaps(lang.Gap{Path: r.folder.lists(), Reason: "the result of " + strconv.Quote(test.Name) + " may be wrong: " + err.Error()})
	}
	r.report.finish(number, status)
	return nil
}

// runInCTest runs one test without its fixtures, which have their own turns.
func (r *debugRun) runInCTest(ctx context.Context, number string) error {
	return r.report.read(ctx, r.folder.ctest(r.env, "--verbose", "--tests-information", number+","+number, "--fixture-exclude-any", ".*"))
}

// adapterFor starts the debugger in a test's environment. CMake applies the modifications, as it does for ctest.
func (r *debugRun) adapterFor(test definition) proc.Spec {
	spec := proc.Spec{Path: r.adapter, Dir: r.folder.Dir, Env: slices.Concat(r.env, test.list("ENVIRONMENT"))}
	spec.Dir = cmp.Or(test.text("WORKING_DIRECTORY"), spec.Dir)
	if modifications := test.list("ENVIRONMENT_MODIFICATION"); modifications != nil {
		spec.Path, _ = proc.LookPath("cmake", r.env) // It has just built the test.
		spec.Args = []string{"-E", "env"}
		for _, modification := range modifications {
			spec.Args = append(spec.Args, "--modify", modification)
		}
		spec.Args = append(spec.Args, r.adapter)
	}
	return spec
}
