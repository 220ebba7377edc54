package testrun

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// maxTestOutput is what is kept of one test's output.
const maxTestOutput = 64 << 10

var (
	outcomeLine = regexp.MustCompile(`test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)(?:, (.*))?$`)
	detailStart = regexp.MustCompile(`^---- (.+) stdout ----$`)
	panicStart  = regexp.MustCompile(`(?m)^thread '.*' (?:\(\d+\) )?panicked at (.+):(\d+):\d+:\n`)
	stackFrame  = regexp.MustCompile(`(?m)^ +\d+: (.*)\n +at (.+):(\d+):\d+$`)
	docTest     = regexp.MustCompile(`^(.+?) - .*\(line (\d+)\)$`)
)

// A report parses the output of a test binary. Only its text form is stable, and that gives the details of failures
// at its end.
type report struct {
	run   *testRun
	suite Suite
	// pending has the id of each test that has not ended, by name.
	pending map[string]string
	failed  []string
	details map[string]*text.Clip
	// current receives the lines of one failure.
	current *text.Clip
	// inFailures is set once all tests have ended.
	inFailures bool
	ended      int
}

func (r *report) parseLine(line string) {
	switch {
	case line == "failures:" || strings.HasPrefix(line, "test result: "):
		r.inFailures = line == "failures:"
		r.current = nil
	case r.inFailures && strings.HasPrefix(line, "---- ") && detailStart.MatchString(line):
		r.current = text.NewClip(maxTestOutput)
		if r.details == nil {
			r.details = map[string]*text.Clip{}
		}
		r.details[detailStart.FindStringSubmatch(line)[1]] = r.current
	case r.current != nil:
		fmt.Fprintln(r.current, line)
	case strings.Contains(line, " ... ") && outcomeLine.MatchString(line):
		parts := outcomeLine.FindStringSubmatch(line)
		switch parts[2] {
		case "FAILED":
			r.failed = append(r.failed, parts[1])
		case "ok":
			r.finishTest(parts[1], lang.TestResult{Outcome: lang.Passed})
		default:
			r.finishTest(parts[1], lang.TestResult{Outcome: lang.Ignored, Message: parts[3]})
		}
	}
}

func (r *report) finishTest(name string, result lang.TestResult) {
	result.Test = r.pending[name]
	if result.Test == "" {
		result.Test = name
	}
	delete(r.pending, name)
	r.ended++
	r.run.monitor.Finished(result)
}

// finish reports the failed and the unfinished tests, given how the binary exited.
func (r *report) finish(exit error) {
	for _, name := range r.failed {
		result := lang.TestResult{Outcome: lang.Failed}
		detail := r.details[name]
		if detail != nil {
			r.parseFailure(name, detail.String(), &result)
		}
		r.finishTest(name, result)
	}
	unfinished := slices.Sorted(maps.Keys(r.pending))
	for _, name := range unfinished {
		message := fmt.Sprint("the process ended before the test did: ", exit)
		r.finishTest(name, lang.TestResult{Outcome: lang.Errored, Message: message})
	}
	name := r.run.module(r.suite.RootFile)
	switch {
	case exit != nil && len(r.failed)+len(unfinished) == 0:
		r.finishTest(name, lang.TestResult{Outcome: lang.Errored, Message: exit.Error()})
	case r.ended == 0 && !r.suite.isDoc():
		r.finishTest(name, lang.TestResult{Outcome: lang.Passed}) // It has a harness of its own.
	}
}

func (r *report) parseFailure(name, detail string, result *lang.TestResult) {
	base := r.suite.Workspace.Cargo.Dir
	frame := func(function, dir, path, line string) lang.Frame {
		number, _ := strconv.Atoi(line) // They are digits.
		return lang.Frame{Function: function, Path: text.Absolute(dir, path), Line: number}
	}
	result.Message = strings.TrimSpace(detail)
	location := docTest.FindStringSubmatch(name)
	if location != nil {
		result.Frames = []lang.Frame{frame("", base, location[1], location[2])}
		result.Trace = detail
		result.Message, _, _ = strings.Cut(result.Message, "\nstack backtrace:")
		return
	}
	panics := panicStart.FindAllStringSubmatchIndex(detail, -1)
	if panics == nil {
		return
	}
	at := panics[len(panics)-1]
	result.Output, result.Trace = detail[:at[0]], detail[at[0]:]
	result.Message, _, _ = strings.Cut(detail[at[1]:], "\nstack backtrace:")
	result.Message = strings.TrimSpace(result.Message)
	// A stack's paths are relative to where the program runs, and the panic's own to the workspace.
	for _, parts := range stackFrame.FindAllStringSubmatch(result.Trace, -1) {
		// The harness wraps each test in a closure.
		if len(result.Frames) == 0 || result.Frames[len(result.Frames)-1].Function+"::{{closure}}" != parts[1] {
			result.Frames = append(result.Frames, frame(parts[1], r.suite.PackageDir, parts[2], parts[3]))
		}
	}
	if result.Frames == nil {
		result.Frames = []lang.Frame{frame(name, base, detail[at[2]:at[3]], detail[at[4]:at[5]])}
	}
}
