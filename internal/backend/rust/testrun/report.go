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

// A report reads what a program of tests prints. Only its text form is stable, and that explains the failures at its end.
type report struct {
	run   *testRun
	suite Suite
	// pending has the id of each test that has not ended, by name.
	pending map[string]string
	failed  []string
	details map[string]*text.Clip
	// current takes the lines of one failure.
	current *text.Clip
	// explaining is set once all tests have ended.
	explaining bool
	ended      int
}

func (r *report) line(line string) {
	switch {
	case line == "failures:" || strings.HasPrefix(line, "test result: "):
		r.explaining, r.current = line == "failures:", nil
	case r.explaining && strings.HasPrefix(line, "---- ") && detailStart.MatchString(line):
		r.current = text.NewClip(maxTestOutput)
		if r.details == nil {
			r.details = map[string]*text.Clip{}
		}
		r.details[detailStart.FindStringSubmatch(line)[1]] = r.current
	case r.current != nil:
		fmt.Fprintln(r.current, line)
	case strings.Contains(line, " ... ") && outcomeLine.MatchString(line):
		switch parts := outcomeLine.FindStringSubmatch(line); parts[2] {
		case "FAILED":
			r.failed = append(r.failed, parts[1])
		case "ok":
			r.finish(parts[1], lang.TestResult{Outcome: lang.Passed})
		default:
			r.finish(parts[1], lang.TestResult{Outcome: lang.Ignored, Message: parts[3]})
		}
	}
}

func (r *report) finish(name string, result lang.TestResult) {
	result.Test = r.pending[name]
	if result.Test == "" {
		result.Test = name
	}
	delete(r.pending, name)
	r.ended++
	r.run.monitor.Finished(result)
}

// conclude takes how the program ended.
func (r *report) conclude(exit error) {
	for _, name := range r.failed {
		result := lang.TestResult{Outcome: lang.Failed}
		if detail := r.details[name]; detail != nil {
			r.explain(name, detail.String(), &result)
		}
		r.finish(name, result)
	}
	unfinished := slices.Sorted(maps.Keys(r.pending))
	for _, name := range unfinished {
		r.finish(name, lang.TestResult{Outcome: lang.Errored, Message: fmt.Sprint("the process ended before the test did: ", exit)})
	}
	name := r.run.module(r.suite.RootFile)
	switch {
	case exit != nil && len(r.failed)+len(unfinished) == 0:
		r.finish(name, lang.TestResult{Outcome: lang.Errored, Message: exit.Error()})
	case r.ended == 0 && !r.suite.isDoc():
		r.finish(name, lang.TestResult{Outcome: lang.Passed}) // It has a harness of its own.
	}
}

func (r *report) explain(name, detail string, result *lang.TestResult) {
	base := r.suite.Workspace.Cargo.Dir
	frame := func(function, dir, path, line string) lang.Frame {
		number, _ := strconv.Atoi(line) // They are digits.
		return lang.Frame{Function: function, Path: text.Absolute(dir, path), Line: number}
	}
	result.Message = strings.TrimSpace(detail)
	if parts := docTest.FindStringSubmatch(name); parts != nil {
		result.Frames, result.Trace = []lang.Frame{frame("", base, parts[1], parts[2])}, detail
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
