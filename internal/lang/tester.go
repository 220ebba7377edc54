package lang

import (
	"context"
	"io"

	"sextant/internal/text"
)

// Tester is how an engine plans runs of its project's tests and of its build. What
// it cannot do fails as unsupported.
type Tester interface {
	// Tests lists the tests and their groups, each group just before what is in it. The gaps are
	// where more might be; a file whose gap is SyntaxErrors can be selected, and fails the build.
	Tests(ctx context.Context) ([]Test, []Gap, error)
	// Affected selects the tests that can reach changes to sources of the language, erring towards more.
	Affected(ctx context.Context, changes Changes) (Selection, error)
	// TestJob plans a run. The selection is not empty.
	TestJob(ctx context.Context, request TestRequest) (Job, error)
	// BuildJob plans a run of the project's own build.
	BuildJob(ctx context.Context, clean bool) (Job, error)
}

// Changes are the files that differ from a commit.
type Changes struct {
	// Paths are sorted.
	Paths []string
	// Old has the commit's content of the sources among them. It is nil for one that is new.
	Old text.Overlay
	// Commit is empty before the first one.
	Commit string
}

// Job is work that continues after the query that planned it, until it is done or ctx ends.
//
// It returns nil whether the tests pass or fail, and also after reporting compile errors. A fault says why
// nothing could run. Any other error says why the run was aborted, and fails the tests that were still running.
type Job func(ctx context.Context, monitor Monitor) error

// Test is a test, or a group of tests such as a class.
type Test struct {
	// ID is the test's name in results. Its parts go from the outermost group to the test itself.
	ID string
	// Aliases are other full names for the test.
	Aliases []string
	Path    string
	Line    int
	Group   bool
	// Case is set only in a selection. It is what follows ID in the name of something
	// that is not listed: a subtest, one set of parameters, an inherited method.
	Case string
	// Handle is opaque data for the engine that set it.
	Handle string
}

// Selection is what is to run: everything, or some whole files and some more tests.
// A whole file or group includes the tests that only running it would find.
type Selection struct {
	All   bool
	Files []string
	Tests []Test
	// Reasons says why each test is affected, by ID. It is nil if the engine went by whole files.
	Reasons map[string]string
}

// IsEmpty reports whether it selects nothing.
func (s Selection) IsEmpty() bool { return !s.All && len(s.Files) == 0 && len(s.Tests) == 0 }

// Mode is how tests are run.
type Mode string

// The modes.
const (
	RunMode      Mode = "run"
	CoverageMode Mode = "coverage"
	DebugMode    Mode = "debug"
)

// TestRequest is a request to run tests.
type TestRequest struct {
	Selection
	Mode     Mode
	Template Template
	// Args are the caller's own, for the language's test command. A launch configuration's are in the template.
	Args []string
	// Runner is DirectRunner, BuildRunner or "". It matters only where a language has both.
	Runner string
}

// The ways to run tests: from what the engine has compiled, or through the project's build.
const (
	DirectRunner = "direct"
	BuildRunner  = "build"
)

// RunnerError is the failure of a job that names its test runner, for a language that has several.
type RunnerError struct {
	Runner string
	Err    error
}

func (e *RunnerError) Error() string { return e.Err.Error() }
func (e *RunnerError) Unwrap() error { return e.Err }

// Template is what a launch configuration adds to a run.
type Template struct {
	// Args go to the test runner, and RuntimeArgs to what runs or builds it: the JVM, Node, the go command.
	Args, RuntimeArgs []string
	// Env has entries of the form NAME=value.
	Env []string
	// Dir is the working folder, or "" for the usual one.
	Dir string
}

// Monitor receives a job's progress. It is safe for concurrent use, and limits what it stores.
type Monitor interface {
	// Scratch is a private folder outside the project, which is removed after the job.
	Scratch() string
	// Stdout and Stderr are the run's console.
	Stdout() io.Writer
	Stderr() io.Writer
	// Launched says that a program is built, and is about to start.
	Launched()
	Started(test string)
	Finished(result TestResult)
	// AddProblems records the build's problems. An error among them makes the run a failed build.
	AddProblems(problems ...Problem)
	// Covered records the coverage of project files. Repeated reports for a file are merged.
	Covered(files ...FileCoverage)
	// AddGaps records a gap in the run.
	AddGaps(gaps ...Gap)
	// Debug gives a debugger its breakpoints, lets it run, and returns when its debuggee
	// has ended or ctx does. A job may have several, one after another.
	Debug(ctx context.Context, debugger Debugger) error
}

// Outcome is how a test ended.
type Outcome string

// The outcomes. Errored is for an unexpected error, if the runner distinguishes that from a failed assertion.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Errored Outcome = "error"
	Ignored Outcome = "ignored"
)

// TestResult is the result of one test, counted as the project's own test command counts it.
type TestResult struct {
	// Test is a listed ID, or one followed by a Case.
	Test    string  `json:"test"`
	Outcome Outcome `json:"outcome"`
	// Message says why it did not pass.
	Message string `json:"message"`
	// Frames is the stack of the failure, innermost first, and Trace is the runner's full text for it.
	Frames []Frame `json:"frames"`
	Trace  string  `json:"trace"`
	// Output is what it printed.
	Output string `json:"output"`
	// FailedViaChild is set if it failed only because a test inside it did.
	FailedViaChild bool `json:"derived"`
}

// Frame is one call on a stack.
type Frame struct {
	Function string `json:"function"`
	// Path is absolute, or else a bare file name or empty where the source is not known.
	Path string `json:"path"`
	Line int    `json:"line"`
	// Library is set for a frame that is not the project's own, though its path may be inside the project.
	Library bool `json:"library"`
	// Handle is opaque data for the debugger that set it, valid until the debuggee resumes.
	Handle int `json:"-"`
}

// FileCoverage is the coverage of one file.
type FileCoverage struct {
	Path string
	// Lines maps the number of each executable line to its coverage.
	Lines map[int]LineCoverage
}

// LineCoverage is the coverage of one line.
type LineCoverage struct {
	// Hit is set if some of its code ran, and Missed if some did not.
	Hit, Missed bool
	// Branches counts the line's branches, and Taken those that ran.
	Branches, Taken int
}

// Dependents returns the starts and everything that transitively depends on them. users returns direct dependents.
func Dependents[T comparable](starts []T, users func(T) []T) map[T]bool {
	reached := map[T]bool{}
	for queue := append([]T{}, starts...); len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if !reached[next] {
			reached[next] = true
			queue = append(queue, users(next)...)
		}
	}
	return reached
}
