package suite

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/txtar"

	"sextant/internal/fault"
	"sextant/internal/text"
)

// A runFixture describes the project in testdata/<language>/lab.txt, in which a comment such as @first marks a line.
//
// It has a function price(cart, count, items, grumpy, slow) that calls discount, which takes off 7 where
// it should take off 5. The cart has an owner, Ana, and three items; showing grumpy throws, and showing
// slow takes a minute. The test "prices" fails for a count of 3, and "sizes" passes. The tests "waits",
// "exits", "panics", "loops" and "floods" do that: the first until the file $LAB_SIGNAL exists, and the
// last with $LAB_MEGABYTES of output, after which it fails. A name may begin with "test", in any case.
type runFixture struct {
	// overlays are archives beside lab.txt, whose files replace or join its own.
	overlays []string
	// size is the expression for the number of the cart's items, by a call where the debugger can make one.
	size string
	// branches is set if coverage has them.
	branches bool
	// own is the project's own command for the test "sizes", against which the benchmark measures. It may be nil.
	own []string
	// output is the folder that the build writes, if the build runs the tests.
	output string
	// prepare installs what the project needs. It may be nil.
	prepare func(*fixture)
}

// A runHarness is a lab that is being served.
type runHarness struct {
	*fixture
	*runFixture
	marks map[string]item
	tests []string
}

type runAnswer struct {
	answer
	RunID, Status, Message, Reason, Value, Stdout, Stderr string

	TotalTests, Passed, Failed, Errors, ID int

	Active, Suspended bool
	Terminated        any
	Location          item
	Frames            []item
	Failures          []failure
	Test              struct{ Trace, Output, Status string }
	TestResults       *runAnswer
	Variables         []shown
	Threads           []struct{ ID int }
	Runs              []struct{ RunID, Mode, Status string }
	Breakpoints       []struct {
		Line, HitCount int
		Verified       bool
	}
	Summary struct{ LineCoverage, BranchCoverage, MethodCoverage *float64 }
	Methods []struct {
		Name           string
		UncoveredLines []int
	}
	Lines []struct {
		Line             int
		Status, Branches string
	}
}

type failure struct {
	Test, Message, Path, Trace string
	Line                       int
}

type shown struct {
	Name, Value      string
	Length           *int
	Fields, Elements []shown
}

func (s *testLanguage) bench(t testing.TB) *runHarness {
	b := &runHarness{fixture: newFixture(t, filepath.Join("My Projects", "café lab")), runFixture: s.runFixture, marks: map[string]item{}}
	for _, name := range append([]string{"lab.txt"}, b.overlays...) {
		archive, err := txtar.ParseFile(filepath.Join("testdata", s.name, name))
		b.check(err)
		b.extract(archive)
		for _, file := range archive.Files {
			for i, line := range strings.Split(string(file.Data), "\n") {
				if at := strings.LastIndex(line, " @"); at >= 0 {
					b.marks[line[at+2:]] = item{Path: file.Name, Line: i + 1}
				}
			}
		}
	}
	megabytes := 16
	if os.Getenv("SEXTANT_TEST_LONG") != "" {
		megabytes = 1000
	}
	b.write(
		".vscode/launch.json",
		fmt.Sprintf(
			`{"configurations": [{"name": "lab", "env": {"LAB_SIGNAL": "${workspaceFolder}/../signal", "LAB_MEGABYTES": "%d"}}]}`,
			megabytes,
		),
	)
	if b.prepare != nil {
		b.prepare(b.fixture)
	}
	return b
}

func (b *runHarness) decode(a answer) (r runAnswer) {
	b.t.Helper()
	b.check(json.Unmarshal([]byte(a.text), &r))
	r.answer = a
	return r
}

func (b *runHarness) do(tool string, given arguments) runAnswer {
	b.t.Helper()
	return b.decode(b.call(tool, given))
}

// test returns the id of one of the lab's tests.
func (b *runHarness) test(name string) string {
	b.t.Helper()
	if b.tests == nil {
		b.tests = b.column(b.call("list_tests", nil), "tests", "test")
	}
	at := slices.IndexFunc(b.tests, func(id string) bool { return strings.HasSuffix(strings.ToLower(id), name) })
	if at < 0 {
		b.t.Fatalf("no test ends in %s: %q", name, b.tests)
	}
	return b.tests[at]
}

func (b *runHarness) want(a runAnswer, holds bool, what string) {
	b.t.Helper()
	if !holds {
		b.t.Errorf(
			"want %s; got %s\nwith the console %s",
			what,
			text.Cut(a.text, 6000),
			text.Cut(b.callAs(b.client, "get_console_output", arguments{"tailLines": 30}).text, 4000),
		)
	}
}

// oneFailure returns the failure of a run that must have just that one.
func (b *runHarness) oneFailure(a runAnswer, status, test string) failure {
	b.t.Helper()
	b.want(
		a,
		a.Status == status && a.Failed+a.Errors == 1 && len(a.Failures) == 1 && a.Failures[0].Test == b.test(test),
		"one failure, of "+test,
	)
	if len(a.Failures) == 0 {
		b.t.FailNow()
	}
	return a.Failures[0]
}

func (b *runHarness) isAt(path string, line int, mark string) bool {
	return path == b.marks[mark].Path && line == b.marks[mark].Line
}

// listening calls a tool as a client that asks for progress, and returns once it has heard all that were expected.
func (b *runHarness) listening(tool string, given arguments, expected ...string) runAnswer {
	b.t.Helper()
	var unheard sync.WaitGroup
	heard := map[string]func(){}
	for _, message := range expected {
		unheard.Add(1)
		heard[message] = sync.OnceFunc(unheard.Done)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "suite", Version: "1"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
			if note := heard[request.Params.Message]; note != nil {
				note()
			}
		},
	})
	session, err := client.Connect(
		b.t.Context(), &mcp.StreamableClientTransport{Endpoint: b.url, HTTPClient: &http.Client{Transport: &bearer{}}}, nil,
	)
	b.check(err)
	defer session.Close() //nolint:errcheck // The server outlives it.
	params := &mcp.CallToolParams{Name: tool, Arguments: given}
	params.SetProgressToken("lab")
	result, err := session.CallTool(b.t.Context(), params)
	b.check(err)
	a, all := b.decode(answer{text: result.Content[0].(*mcp.TextContent).Text}), make(chan struct{})
	go func() {
		unheard.Wait()
		close(all)
	}()
	select {
	case <-all:
	case <-time.After(time.Minute):
		b.t.Fatalf("not all of %q were announced, with %s", expected, a.text)
	}
	return a
}

func TestRunningAndDebugging(t *testing.T) { inEachLanguage(t, runAndDebug) }

func runAndDebug(t *testing.T, s *testLanguage) {
	b := s.bench(t)
	before := b.tree()
	for _, part := range []func(*runHarness){(*runHarness).outlastACall, (*runHarness).surviveTrouble, (*runHarness).failDebugAndMend} {
		part(b)
	}
	b.check(os.Remove(b.path("../signal")))
	b.replace(b.marks["inside"].Path, "- 5", "- 7")
	if b.output != "" {
		b.check(os.RemoveAll(b.path(b.output)))
	}
	b.expectTree(before, "in the runs")
}

// outlastACall comes first, so that its call ends while the engine starts or the build runs.
func (b *runHarness) outlastACall() {
	b.limitCalls(time.Second)
	started := b.do("run_tests", arguments{
		"tests": b.marks["waits"].Path + ":" + strconv.Itoa(b.marks["waits"].Line), "config": "lab",
	})
	b.want(started, started.Status == "running" && started.RunID != "", "a run that goes on")
	for a := started; !strings.Contains(a.text, `"activity": "running `); a = b.do("get_test_results", nil) {
		b.want(a, a.Status == "running", "it to wait")
		if b.t.Failed() {
			b.t.FailNow()
		}
	}
	b.limitCalls(patience)
	b.wantFault(fault.Busy, "run_tests", arguments{"tests": b.test("sizes")})
	if status := b.workspace.Status()[0]; status.Runs != 1 {
		b.t.Errorf("the project's status is %+v", status)
	}
	b.wantOnlyLoopback()
	b.write("../signal", "")
	a := b.do("get_test_results", arguments{"runId": started.RunID})
	b.want(a, a.Status == "passed" && a.TotalTests == 1 && a.Complete, "one pass")
}

func (b *runHarness) surviveTrouble() {
	run := func(test string, limit int) runAnswer {
		return b.do("run_tests", arguments{"tests": b.test(test), "config": "lab", "timeoutSeconds": limit})
	}
	a := run("exits", 600)
	b.want(a, strings.Contains(strings.ToLower(b.oneFailure(a, "failed", "exits").Message), "process"), "a word of its process")

	a = run("panics", 600)
	f := b.oneFailure(a, "failed", "panics")
	b.want(
		a,
		strings.Contains(f.Message, "out of tea") && b.isAt(f.Path, f.Line, "panic") && strings.Count(f.Trace, "\n") < 5,
		"its message, its line and a short trace",
	)
	a = b.do("get_test_results", arguments{"test": f.Test})
	b.want(a, len(a.Test.Trace) > len(f.Trace), "the whole trace")

	// The limit must not be reached before the test has begun.
	a = run("loops", 2)
	reachedLoop := func() bool { return a.TotalTests > 0 && strings.Contains(strings.ToLower(a.text), "loops") }
	for limit := 4; a.Status == "timedOut" && !reachedLoop() && limit < 200; limit *= 2 {
		a = run("loops", limit)
	}
	b.want(a, strings.Contains(b.oneFailure(a, "timedOut", "loops").Message, "still running"), "the test that was cut short")

	a = run("floods", 600)
	b.oneFailure(a, "failed", "floods")
	b.want(a, len(a.text) < 24_000, "a short result")
	a = b.do("get_console_output", arguments{"tailLines": 1_000_000})
	b.want(a, len(a.Stdout)+len(a.Stderr) < 4<<20+200 && a.Terminated == true, "a bounded console")

	b.wantFault(fault.NotFound, "run_tests", arguments{"tests": b.test("sizes") + "; touch $(pwd)/made"})
}

func (b *runHarness) failDebugAndMend() {
	both := []string{b.test("prices"), b.test("sizes")}
	a := b.listening("run_tests", arguments{"tests": both}, "failed: "+both[0], "passed: "+both[1])
	f := b.oneFailure(a, "failed", "prices")
	b.want(
		a,
		a.Passed == 1 && b.isAt(f.Path, f.Line, "assert") && strings.Contains(f.Message, "23") && strings.Contains(f.Message, "25"),
		"the assertion's line and values",
	)

	b.debug()

	source := b.marks["inside"].Path
	b.replace(source, "- 7", "- 7 7")
	a = b.do("run_tests", arguments{"tests": both})
	b.want(
		a,
		a.Status == "buildFailed" && a.Passed == 0 &&
			slices.ContainsFunc(a.Problems, func(p item) bool { return b.isAt(p.Path, p.Line, "inside") }),
		"the syntax error",
	)

	b.replace(source, "- 7 7", "- 5")
	a = b.do("run_tests", arguments{"tests": both, "mode": "coverage"})
	b.want(a, a.Status == "passed" && a.Passed == 2 && a.Complete, "two passes")
	b.wantCoverage(source)
}

func (b *runHarness) wantCoverage(source string) {
	a := b.do("get_coverage", arguments{"path": source})
	got := map[int]string{}
	for _, line := range a.Lines {
		got[line.Line] = strings.TrimSpace(line.Status + " " + line.Branches)
	}
	want := map[string]string{
		"first":     "COVERED",
		"second":    "COVERED",
		"call":      "COVERED",
		"guard":     "COVERED",
		"uncovered": "NOT_COVERED",
		"last":      "COVERED",
		"inside":    "COVERED",
	}
	if b.branches {
		want["second"], want["guard"] = "COVERED 2/2", "PARTLY_COVERED 1/2"
	}
	for mark, status := range want {
		b.want(a, got[b.marks[mark].Line] == status, status+" at "+mark)
	}
	b.want(
		a,
		a.Summary.LineCoverage != nil && *a.Summary.LineCoverage < 100 && a.Summary.MethodCoverage != nil &&
			(a.Summary.BranchCoverage != nil) == b.branches,
		"the summary",
	)
	for _, method := range a.Methods {
		if name := strings.ToLower(method.Name); strings.Contains(name, "price") {
			a = b.do("get_coverage", arguments{"symbol": method.Name})
		}
	}
	b.want(
		a,
		len(a.Methods) == 1 && slices.Equal(a.Methods[0].UncoveredLines, []int{b.marks["uncovered"].Line}),
		"price alone, with its uncovered line",
	)
	a = b.do("get_coverage", nil)
	b.want(a, slices.ContainsFunc(a.Files, func(file item) bool { return file.Path == source }), "a row for the file")
}
