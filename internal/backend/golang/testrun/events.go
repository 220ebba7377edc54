package testrun

import (
	"cmp"
	"encoding/json"
	"io"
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

// testEvents reads the output of go test -json.
type testEvents struct {
	run            *testRun
	log            *buildLog
	onBuildFailure func()
	packages       map[string]*testedPackage
	// ended is set once a package has, and failed once one has failed.
	ended, failed bool
}

type testedPackage struct {
	dir string
	// open has the output of each test that has not ended, and under "" that of none.
	open map[string]*text.Clip
	// subtestFailed marks the tests of which a subtest has failed.
	subtestFailed map[string]bool
	// pending are the failures whose panic may still follow, with their output.
	pending []string
	failed  bool
}

// framing matches the lines with which the testing package itself marks a test's start and end.
var framing = regexp.MustCompile(
	`^\s*(=== (RUN|PAUSE|CONT|NAME|ATTR)|--- (PASS|FAIL|SKIP)):? |^(PASS|FAIL|ok)(\s|$)|^coverage: |^exit status \d+\n`,
)

func (t *testEvents) parseLine(line string) {
	var event struct{ Action, Package, Test, Output, FailedBuild string }
	if json.Unmarshal([]byte(line), &event) != nil {
		// Before Go 1.24, a failed build is reported in plain text.
		event.Action = "output"
		event.Output = line + "\n"
	}
	isBuildFailure := strings.HasSuffix(event.Output, " [build failed]\n") ||
		strings.HasSuffix(event.Output, " [setup failed]\n")
	switch {
	case event.Action == "build-output":
		_, _ = io.WriteString(t.run.monitor.Stderr(), event.Output)
		t.log.parseLine(strings.TrimSuffix(event.Output, "\n"))
	case event.Action == "build-fail", event.Test == "" && isBuildFailure:
		t.run.buildFailed = true
		t.onBuildFailure()
	case t.run.buildFailed:
	case event.Action == "output":
		_, _ = io.WriteString(t.run.monitor.Stdout(), event.Output)
		p := t.packageFor(event.Package)
		if !framing.MatchString(event.Output[:min(len(event.Output), 200)]) {
			_, _ = io.WriteString(cmp.Or(p.open[event.Test], p.open[""]), event.Output)
		}
	case event.Test != "":
		t.testEvent(t.packageFor(event.Package), event.Action, event.Test)
	case event.Action == "pass" || event.Action == "fail" || event.Action == "skip":
		t.endPackage(event.Package, event.Action == "fail")
	}
}

func (t *testEvents) packageFor(importPath string) *testedPackage {
	if t.packages == nil {
		t.packages = map[string]*testedPackage{}
	}
	if t.packages[importPath] == nil {
		t.packages[importPath] = &testedPackage{
			dir:           t.run.project.DirOf(importPath),
			open:          map[string]*text.Clip{"": text.NewClip(maxTestOutput)},
			subtestFailed: map[string]bool{},
		}
	}
	return t.packages[importPath]
}

func (t *testEvents) testEvent(p *testedPackage, action, test string) {
	// A panic in a subtest is printed once its parents have failed too, as theirs.
	if action != "fail" {
		t.flushFailures(p)
	}
	switch action {
	case "run":
		p.open[test] = text.NewClip(maxTestOutput)
		t.run.monitor.Started(t.run.project.TestID(p.dir, test))
	case "pass":
		t.finish(p, test, lang.Passed, "")
	case "skip":
		t.finish(p, test, lang.Ignored, "")
	case "fail":
		for outer := test; strings.Contains(outer, "/"); {
			outer = outer[:strings.LastIndexByte(outer, '/')]
			p.subtestFailed[outer] = true
		}
		p.pending = append(p.pending, test)
		p.failed = true
		if !strings.Contains(test, "/") {
			t.flushFailures(p)
		}
	}
}

// flushFailures reports the pending failures.
func (t *testEvents) flushFailures(p *testedPackage) {
	p.movePanicToSubtest()
	for _, test := range p.pending {
		t.finish(p, test, lang.Failed, "")
	}
	p.pending = nil
}

// movePanicToSubtest moves a panic from the output of the last pending failure to that of the subtest that caused it.
func (p *testedPackage) movePanicToSubtest() {
	if len(p.pending) < 2 {
		return
	}
	outermost := p.pending[len(p.pending)-1]
	if p.open[outermost] == nil {
		return
	}
	_, crash := splitCrash(p.open[outermost].String())
	if crash == "" {
		return
	}
	innermost := slices.IndexFunc(p.pending, func(test string) bool {
		return !p.subtestFailed[test] && strings.HasPrefix(test, outermost+"/") && p.isLastFailure(test)
	})
	if innermost >= 0 && p.open[p.pending[innermost]] != nil {
		_, _ = io.WriteString(p.open[p.pending[innermost]], crash)
		p.open[outermost] = text.NewClip(maxTestOutput)
	}
}

// isLastFailure reports whether only a test's parents have failed after it.
func (p *testedPackage) isLastFailure(test string) bool {
	later := p.pending[slices.Index(p.pending, test)+1:]
	return !slices.ContainsFunc(later, func(other string) bool { return !strings.HasPrefix(test, other+"/") })
}

func (t *testEvents) finish(p *testedPackage, test string, outcome lang.Outcome, reason string) {
	result := lang.TestResult{Test: t.run.project.TestID(p.dir, test), Outcome: outcome}
	output := p.open[test]
	if output != nil {
		result.Output = output.String()
	}
	delete(p.open, test)
	if outcome != lang.Passed {
		t.parseFailure(p, test, &result)
	}
	result.FailedViaChild = p.subtestFailed[test] && result.Frames == nil
	if reason != "" && result.Trace == "" {
		result.Message = strings.TrimSpace(reason + "\n" + result.Message)
	}
	if test == "" {
		result.Test = t.run.project.PackageID(p.dir)
	}
	t.run.monitor.Finished(result)
}

// endPackage fails the tests that were running when its process ended, or the package itself if no test is to blame.
func (t *testEvents) endPackage(importPath string, failed bool) {
	p := t.packageFor(importPath)
	t.flushFailures(p)
	open := slices.Sorted(maps.Keys(p.open))[1:]
	for i, test := range open {
		p.subtestFailed[test] = i+1 < len(open) && strings.HasPrefix(open[i+1], test+"/")
		_, _ = io.WriteString(p.open[test], p.open[""].String())
		t.finish(p, test, lang.Errored, "the process ended while the test was running")
	}
	if failed && !p.failed && len(open) == 0 {
		t.finish(p, "", lang.Errored, "the package failed outside its tests")
	}
	t.ended = true
	t.failed = t.failed || failed
	delete(t.packages, importPath)
}

var (
	crashStart = regexp.MustCompile(`(?m)^(panic: |fatal error: |runtime: goroutine stack exceeds)`)
	stackFrame = regexp.MustCompile(`(?m)^(?:created by )?(\S.*?)(?:\([^()]*\)| in goroutine \d+)?\n\t(.+\.go):(\d+)`)
	logLine    = regexp.MustCompile(`(?m)^ +(\S.*?\.go):(\d+): ?`)
	recovered  = regexp.MustCompile(` \[recovered(, repanicked)?\]`)
)

func splitCrash(output string) (before, crash string) {
	at := crashStart.FindStringIndex(output)
	if at != nil {
		return output[:at[0]], output[at[0]:]
	}
	return output, ""
}

// parseFailure reads the message and the location of a failure from a test's output.
func (t *testEvents) parseFailure(p *testedPackage, test string, result *lang.TestResult) {
	logged, crash := splitCrash(result.Output)
	if crash != "" {
		message, stacks, _ := strings.Cut(crash, "\ngoroutine ")
		message, _, _ = strings.Cut(message, "\n\tpanic: ")
		result.Message = recovered.ReplaceAllString(strings.TrimSpace(message), "")
		result.Trace = crash
		result.Output = logged
		first, _, _ := strings.Cut(stacks, "\n\n")
		for _, parts := range stackFrame.FindAllStringSubmatch(first, -1) {
			line, _ := strconv.Atoi(parts[3]) // They are digits.
			result.Frames = append(result.Frames, lang.Frame{
				Function: parts[1][strings.LastIndexByte(parts[1], '/')+1:],
				Path:     parts[2],
				Line:     line,
				Library:  t.run.project.IsLibrary(parts[2]),
			})
		}
		return
	}
	// The output does not distinguish t.Error from t.Log. The last line is the one that ended a test that was cut
	// short.
	places := logLine.FindAllStringSubmatchIndex(logged, -1)
	if places == nil {
		result.Message = strings.TrimSpace(logged)
		return
	}
	last := places[len(places)-1]
	line, _ := strconv.Atoi(logged[last[4]:last[5]]) // They are digits.
	path := t.run.project.FindSource(p.dir, logged[last[2]:last[3]])
	result.Frames = []lang.Frame{{Function: test, Path: path, Line: line}}
	result.Message = logged[places[0][0]:]
	if len(places) == 1 {
		result.Message = logged[last[1]:]
	}
	result.Message = strings.ReplaceAll(result.Message, "\n        ", "\n")
	result.Message = strings.TrimSpace(strings.ReplaceAll(result.Message, "\n    ", "\n"))
}
