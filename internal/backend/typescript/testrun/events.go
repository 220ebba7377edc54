package testrun

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/run/reporter"
	"sextant/internal/text"
)

// An eventHandler receives the events of one invocation from our reporter plugin.
type eventHandler struct {
	run *testRun
	invocation
	// stop ends the runner.
	stop func()
	// openFiles counts, for each file that the runner has started, the runs of it that have not ended.
	openFiles map[string]int
	// running maps the tests that have started and not ended to their files.
	running   map[string]string
	unhandled []reporter.Event
	problems  []lang.Problem
	ended     bool
	// anyFailed is set once a result explains a failing exit.
	anyFailed bool
}

func (e *eventHandler) handle(event reporter.Event) {
	if event.Path != "" {
		event.Path = filepath.Clean(event.Path)
	}
	switch event.Kind {
	case "entered":
		e.openFiles[event.Path]++
		e.run.ran[event.Path] = true
	case "left":
		e.openFiles[event.Path] = max(e.openFiles[event.Path]-1, 0)
		e.run.ran[event.Path] = true
	case "started":
		e.running[event.Test] = event.Path
		e.run.monitor.Started(event.Test)
	case "finished":
		delete(e.running, event.Test)
		e.anyFailed = e.anyFailed || event.Outcome == lang.Failed || event.Outcome == lang.Errored
		if problem, ok := e.compileError(event); ok {
			e.fail(problem)
			return
		}
		event.Frames = framesOf(event.Trace)
		e.run.monitor.Finished(event.TestResult)
	case "problem":
		at := text.Position{Line: event.Line, Column: event.Column}
		e.fail(lang.Problem{Path: event.Path, At: at, Message: event.Message})
	case "gap":
		event.ReportTo(e.run.monitor)
	case "unhandled":
		e.unhandled = append(e.unhandled, event)
	case "ended":
		e.ended = true
	}
}

// fail reports a compile error once, though each file that imports its source fails with it.
func (e *eventHandler) fail(problem lang.Problem) {
	if !slices.Contains(e.problems, problem) {
		e.problems = append(e.problems, problem)
		e.run.buildFailed = true
		e.run.monitor.AddProblems(problem)
		e.stop()
	}
}

// transformErrors match what Babel, ts-jest, esbuild, Oxc and Node.js say of a source that they cannot compile.
var transformErrors = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^(?:\s*SyntaxError: )?(?P<path>.+?\.[cm]?[jt]sx?): (?P<message>.+) \((?P<line>\d+):(?P<column>\d+)\)`),
	regexp.MustCompile(`(?m)^(?:\w*Error: )?(?P<path>.+?):(?P<line>\d+):(?P<column>\d+)(?: - error TS\d+|: ERROR): (?P<message>.+)`),
	regexp.MustCompile(`\[PARSE_ERROR\] (?:Error: )?(?P<message>.+)\s+╭─\[ ?(?P<path>.+?):(?P<line>\d+):(?P<column>\d+)`),
	regexp.MustCompile(`(?m)^(?: *Exception during run: )?(?P<path>.+):(?P<line>\d+)(?P<column>)\n.*\n.*\n+SyntaxError.*?: (?P<message>.+)`),
}

func (e *eventHandler) compileError(event reporter.Event) (lang.Problem, bool) {
	for _, pattern := range transformErrors {
		found := pattern.FindStringSubmatch(event.Message)
		if found == nil || event.Outcome != lang.Errored {
			continue
		}
		part := func(name string) string { return found[pattern.SubexpIndex(name)] }
		path, isURI := text.PathOf(part("path"))
		if !isURI {
			path = text.Absolute(e.dir, part("path"))
		}
		if text.Exists(path) {
			at := text.ParsePosition(part("line"), part("column"))
			return lang.Problem{Path: path, At: at, Message: part("message")}, true
		}
	}
	return lang.Problem{}, false
}

var stackLine = regexp.MustCompile(`(?m)^\s+at (?:async )?(?:([^/\\\n]*?) \((.+):(\d+):\d+\)|(.+):(\d+):\d+)$`)

// framesOf reads a stack as V8 writes it.
func framesOf(trace string) (frames []lang.Frame) {
	for _, found := range stackLine.FindAllStringSubmatch(trace, lang.MaxFrames) {
		path := found[2] + found[4]
		if local, ok := text.PathOf(path); ok {
			path = local
		}
		frames = append(frames, lang.Frame{
			Function: cmp.Or(found[1], "<anonymous>"),
			Path:     filepath.FromSlash(path),
			Line:     text.ParsePosition(found[3]+found[5], "").Line,
			Library:  nodejs.IsInstalled(path),
		})
	}
	return frames
}

// finish accounts for what the runner left unfinished, given how its process ended.
func (e *eventHandler) finish(ctx context.Context, exit error) error {
	monitor := e.run.monitor
	// A file stands for its tests if it hangs while it loads, or before its runner has reported a test's start.
	for path, count := range e.openFiles {
		if count > 0 && !slices.Contains(slices.Collect(maps.Values(e.running)), path) {
			name := filepath.ToSlash(text.Relative(e.run.root, path))
			e.running[name] = path
			monitor.Started(name)
		}
	}
	failure, failed := errors.AsType[*proc.ExitError](exit)
	if ctx.Err() != nil || exit != nil && !failed {
		return exit
	}
	if failed && len(e.openFiles) == 0 {
		// Mocha loads all its files before it has a reporter.
		loading := lang.TestResult{Outcome: lang.Errored, Message: e.run.placeSyntaxError(ctx, failure.Tail)}
		if problem, ok := e.compileError(reporter.Event{TestResult: loading}); ok {
			e.fail(problem)
			return nil
		}
		cause := nodejs.WithoutStack(cmp.Or(failure.Tail, failure.Error()))
		return fault.New(fault.InvalidArgument, "%s did not start: %s", e.name, cause).
			WithHint("Fix its configuration or arguments, and check that the project's own test command starts.")
	}
	if failed && e.ended && !e.anyFailed && e.name == mocha {
		late := lang.TestResult{Message: "Mocha failed after its last test: " + nodejs.WithoutStack(failure.Tail), Trace: failure.Tail}
		e.unhandled = append(e.unhandled, reporter.Event{TestResult: late})
	}
	for _, test := range slices.Sorted(maps.Keys(e.running)) {
		result := lang.TestResult{Test: test, Outcome: lang.Errored, Message: "the test did not finish: its process ended"}
		if failed && !e.ended {
			result.Trace = failure.Tail
			result.Frames = framesOf(failure.Tail)
		} else if len(e.unhandled) > 0 {
			result.Trace = e.unhandled[0].Trace
			e.unhandled = e.unhandled[1:]
		}
		monitor.Finished(result)
	}
	for _, event := range e.unhandled {
		name := filepath.ToSlash(text.Relative(e.run.root, cmp.Or(event.Path, e.dir)))
		monitor.Finished(lang.TestResult{
			Test:    name,
			Outcome: lang.Errored,
			Message: "unhandled: " + event.Message,
			Trace:   event.Trace,
			Frames:  framesOf(event.Trace),
		})
	}
	for _, path := range e.files {
		switch {
		case e.run.ran[path]:
		case !e.ended:
			monitor.AddGaps(lang.Gap{Path: path, Reason: "the process of " + e.name + " ended before it reached the file"})
		case !e.run.All:
			monitor.AddGaps(lang.Gap{Path: path, Reason: "the settings of " + e.name + " exclude the file"})
		case e.name == mocha || e.name == nodeTest:
			// The listing does not read their settings, so it has the file's tests.
			monitor.AddGaps(lang.Gap{Path: path, Reason: "the run of " + e.name + " left the file out; name it in `tests` to run it"})
		}
	}
	if !e.ended && len(e.running) == 0 {
		return cmp.Or(exit, errors.New("the process of "+e.name+" ended before the run finished"))
	}
	return nil
}
