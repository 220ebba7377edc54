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

// events takes what the reporter of one invocation sends.
type events struct {
	run *testRun
	invocation
	// stop ends the runner.
	stop func()
	// inside counts, for each file that was taken up, the runs of it that have not ended.
	inside map[string]int
	// running maps the tests that have started and not ended to their files.
	running   map[string]string
	unhandled []reporter.Event
	problems  []lang.Problem
	ended     bool
}

func (e *events) take(event reporter.Event) {
	if event.Path != "" {
		event.Path = filepath.Clean(event.Path)
	}
	switch event.Kind {
	case "entered":
		e.inside[event.Path]++
		e.run.ran[event.Path] = true
	case "left":
		e.inside[event.Path], e.run.ran[event.Path] = max(e.inside[event.Path]-1, 0), true
	case "started":
		e.running[event.Test] = event.Path
		e.run.monitor.Started(event.Test)
	case "finished":
		delete(e.running, event.Test)
		if problem, found := e.compileError(event); found {
			e.fail(problem)
			return
		}
		event.Frames = framesOf(event.Trace)
		e.run.monitor.Finished(event.TestResult)
	case "problem":
		e.fail(lang.Problem{Path: event.Path, At: text.Position{Line: event.Line, Column: event.Column}, Message: event.Message})
	case "unhandled":
		e.unhandled = append(e.unhandled, event)
	case "ended":
		e.ended = true
	}
}

// fail reports a compile error once, though each file that imports its source fails with it.
func (e *events) fail(problem lang.Problem) {
	if !slices.Contains(e.problems, problem) {
		e.problems, e.run.broken = append(e.problems, problem), true
		e.run.monitor.Found(problem)
		e.stop()
	}
}

// transformErrors match what Babel, ts-jest, esbuild and Oxc say of a source that they cannot compile.
var transformErrors = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^(?:\s*SyntaxError: )?(?P<path>.+?\.[cm]?[jt]sx?): (?P<message>.+) \((?P<line>\d+):(?P<column>\d+)\)`),
	regexp.MustCompile(`(?m)^(?:\w*Error: )?(?P<path>.+?):(?P<line>\d+):(?P<column>\d+)(?: - error TS\d+|: ERROR): (?P<message>.+)`),
	regexp.MustCompile(`\[PARSE_ERROR\] (?:Error: )?(?P<message>.+)\s+╭─\[ ?(?P<path>.+?):(?P<line>\d+):(?P<column>\d+)`),
}

func (e *events) compileError(event reporter.Event) (lang.Problem, bool) {
	for _, pattern := range transformErrors {
		found := pattern.FindStringSubmatch(event.Message)
		if found == nil || event.Outcome != lang.Errored {
			continue
		}
		part := func(name string) string { return found[pattern.SubexpIndex(name)] }
		if path := text.Absolute(e.dir, part("path")); text.Exists(path) {
			return lang.Problem{Path: path, At: text.ParsePosition(part("line"), part("column")), Message: part("message")}, true
		}
	}
	return lang.Problem{}, false
}

var stackLine = regexp.MustCompile(`(?m)^\s+at (?:async )?(?:([^/\\\n]*?) \((.+):(\d+):\d+\)|(.+):(\d+):\d+)$`)

// framesOf reads a stack as V8 writes it.
func framesOf(trace string) (frames []lang.Frame) {
	for _, found := range stackLine.FindAllStringSubmatch(trace, lang.MaxFrames) {
		path := found[2] + found[4]
		if local, isURL := text.PathOf(path); isURL {
			path = local
		}
		frames = append(frames, lang.Frame{
			Function: cmp.Or(found[1], "<anonymous>"), Path: filepath.FromSlash(path), Line: text.ParsePosition(found[3]+found[5], "").Line,
			Library: nodejs.IsInstalled(path),
		})
	}
	return frames
}

// conclude accounts for what the runner left unfinished, given how its process ended.
func (e *events) conclude(ctx context.Context, exit error) error {
	monitor := e.run.monitor
	// A file stands for its tests if it hangs while it loads, or before its runner has told of a test's start.
	for path, count := range e.inside {
		if name := filepath.ToSlash(
			text.Relative(e.run.root, path),
		); count > 0 &&
			!slices.Contains(slices.Collect(maps.Values(e.running)), path) {
			e.running[name] = path
			monitor.Started(name)
		}
	}
	failure, failed := errors.AsType[*proc.ExitError](exit)
	if ctx.Err() != nil || exit != nil && !failed {
		return exit
	}
	if failed && len(e.inside) == 0 {
		return fault.New(fault.InvalidArgument, "%s did not start: %s", e.name, nodejs.WithoutStack(cmp.Or(failure.Tail, failure.Error()))).
			WithHint("Fix its configuration or arguments, and check that the project's own test command starts.")
	}
	for _, test := range slices.Sorted(maps.Keys(e.running)) {
		result := lang.TestResult{Test: test, Outcome: lang.Errored, Message: "the test did not finish: its process ended"}
		if failed && !e.ended {
			result.Trace, result.Frames = failure.Tail, framesOf(failure.Tail)
		} else if len(e.unhandled) > 0 {
			result.Trace, e.unhandled = e.unhandled[0].Trace, e.unhandled[1:]
		}
		monitor.Finished(result)
	}
	for _, event := range e.unhandled {
		name := filepath.ToSlash(text.Relative(e.run.root, cmp.Or(event.Path, e.dir)))
		monitor.Finished(
			lang.TestResult{
				Test:    name,
				Outcome: lang.Errored,
				Message: "unhandled: " + event.Message,
				Trace:   event.Trace,
				Frames:  framesOf(event.Trace),
			},
		)
	}
	for _, path := range e.files {
		if !e.run.ran[path] && !e.ended {
			monitor.Missed(lang.Gap{Path: path, Reason: "the process of " + e.name + " ended before it reached the file"})
		} else if !e.run.ran[path] && !e.run.All {
			monitor.Missed(lang.Gap{Path: path, Reason: "the settings of " + e.name + " exclude the file"})
		}
	}
	if !e.ended && len(e.running) == 0 {
		return cmp.Or(exit, errors.New("the process of "+e.name+" ended before the run finished"))
	}
	return nil
}
