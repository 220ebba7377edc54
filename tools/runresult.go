package tools

import (
	"math"

	"sextant/internal/code"
	"sextant/internal/lang"
	"sextant/internal/run"
	"sextant/internal/text"
)

// Failures are reported in full up to the first size, and then without traces up to the second.
const (
	wholeFailureBytes = 10_000
	failureBytes      = 18_000
	briefMessage      = 120
	maxRunProblems    = 30
	// These bound each stream of a program.
	programLines = 40
	programBytes = 3000
)

// runResult is the state of a test run or a build.
type runResult struct {
	Root string `json:"root"`
	runState
	*stop
	// These are for a dry run.
	Tests     []chosenRow `json:"tests,omitzero"`
	TestFiles []fileCount `json:"testFiles,omitempty"`
	TestCount *int        `json:"testCount,omitempty"`
	completeness
}

type runState struct {
	RunID  string `json:"runId"`
	Status string `json:"status"`
	// Message says why it was cut short, and Activity what it is doing.
	Message  string `json:"message,omitempty"`
	Activity string `json:"activity,omitempty"`
	*counts
	ElapsedSeconds  float64       `json:"elapsedSeconds"`
	Failures        []failureRow  `json:"failures,omitzero"`
	OmittedFailures int           `json:"omittedFailures,omitempty"`
	Problems        *[]problemRow `json:"problems,omitempty"`
	ProblemCount    int           `json:"problemCount,omitempty"`
	Test            *testDetail   `json:"test,omitempty"`
	// These are for a program. The streams have its last lines.
	ExitCode *int   `json:"exitCode,omitempty"`
	Stdout   string `json:"stdout,omitempty"`
	Stderr   string `json:"stderr,omitempty"`
}

type counts struct {
	TotalTests int `json:"totalTests"`
	Passed     int `json:"passed"`
	Failed     int `json:"failed"`
	Errors     int `json:"errors"`
	Ignored    int `json:"ignored"`
}

type failureRow struct {
	Test    string `json:"test"`
	Message string `json:"message"`
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	Trace   string `json:"trace,omitempty"`
}

type testDetail struct {
	failureRow
	Status string `json:"status"`
	Output string `json:"output"`
}

func failureRowOf(root string, result run.Result) failureRow {
	if result.Detail == nil {
		return failureRow{Test: result.Test}
	}
	return failureRow{result.Test, result.Message, text.Relative(root, result.Path), result.Line, result.Short}
}

func testDetailOf(root string, result run.Result) *testDetail {
	detail := &testDetail{failureRow: failureRowOf(root, result), Status: string(result.Outcome)}
	if result.Detail != nil {
		detail.Trace = result.Trace
		detail.Output = result.Output
	}
	return detail
}

var runHints = map[run.Status]string{
	run.Running:   "The run is still in progress. Call get_test_results to wait for it, or terminate to stop it.",
	run.Suspended: "Continue with evaluate_expression and step, or stop with terminate.",
}

func runResultOf(report run.Report, err error) (runResult, error) {
	if err != nil {
		return runResult{}, err
	}
	root := report.Run.Project.Root
	covered := code.Completeness{Gaps: report.Gaps, Hint: runHints[report.Status]}
	return runResult{
		Root: root, runState: runStateOf(report), stop: stopOf(root, report.Stop), completeness: completenessOf(root, covered),
	}, nil
}

func runStateOf(report run.Report) runState {
	root := report.Run.Project.Root
	isBuild := report.Run.Mode == run.BuildMode
	state := runState{
		RunID: report.Run.ID, Status: string(report.Status), Message: report.Reason, Activity: report.Activity,
		ElapsedSeconds: math.Round(report.Elapsed.Seconds()*100) / 100,
	}
	if isBuild || report.Status == run.BuildFailed {
		state.Problems = new([]problemRow)
		*state.Problems, state.ProblemCount = firstRows(report.Problems, maxRunProblems, func(p lang.Problem) problemRow {
			return problemRowOf(root, p)
		})
	}
	if report.Run.IsProgram {
		stdout, stderr := report.Run.Console()
		state.ExitCode = report.ExitCode
		state.Stdout = lastLines(stdout, programLines, programBytes)
		state.Stderr = lastLines(stderr, programLines, programBytes)
	}
	if isBuild || report.Run.IsProgram {
		return state
	}
	c := counts{
		Passed:  report.Counts[lang.Passed],
		Failed:  report.Counts[lang.Failed],
		Errors:  report.Counts[lang.Errored],
		Ignored: report.Counts[lang.Ignored],
	}
	c.TotalTests = c.Passed + c.Failed + c.Errors + c.Ignored
	state.counts = &c
	state.Failures = []failureRow{}
	size := 0
	for i, failure := range report.Failures {
		row := failureRowOf(root, failure)
		if size > wholeFailureBytes {
			row.Message = text.Cut(row.Message, briefMessage)
			row.Trace = ""
		}
		encoded, _ := encode(row) // It holds only strings and numbers.
		size += len(encoded)
		if size > failureBytes && i > 0 {
			state.OmittedFailures = len(report.Failures) - i
			break
		}
		state.Failures = append(state.Failures, row)
	}
	return state
}
