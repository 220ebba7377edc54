package run

import (
	"cmp"
	"maps"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// These limits bound a run's memory. Tests beyond them are still counted.
const (
	maxResults = 200_000
	maxMessage = 2000
	// maxDetail is for one test's trace, and for its output.
	maxDetail = 32 << 10
	// maxDetails limits the total for the failed tests, and separately for the rest.
	maxDetails = 4 << 20
)

// Result is the result of one test.
type Result struct {
	Test    string
	Outcome lang.Outcome
	// Detail is nil if there is none, or there was no room.
	*Detail
}

// Detail is what is kept of a test beyond its outcome.
type Detail struct {
	Message string
	// Path and Line are the innermost place in the project, if it failed at one.
	Path string
	Line int
	// Short is the trace with the frames of frameworks folded away.
	Short, Trace, Output string
}

// A tally is what the jobs of a run have reported.
type tally struct {
	counts  map[lang.Outcome]int
	results []Result
	// failures leaves out the tests that failed only because one inside them did.
	failures []Result
	// running counts, for each test, the starts that have not finished.
	running map[string]int
	// detailBytes is the size of the stored details, keyed by whether the test failed.
	detailBytes map[bool]int
	problems    []lang.Problem
	gaps        []lang.Gap
	covered     map[string]lang.FileCoverage
}

func (t *tally) total() (total int) {
	for _, count := range t.counts {
		total += count
	}
	return total
}

func (t *tally) hasErrors() bool {
	return slices.ContainsFunc(t.problems, func(p lang.Problem) bool { return p.Severity == lang.Error })
}

func (t *tally) begin(test string) {
	if t.running == nil {
		t.running = map[string]int{}
	}
	t.running[test]++
}

func (t *tally) add(root string, given lang.TestResult) {
	if t.counts == nil {
		t.counts = map[lang.Outcome]int{}
		t.detailBytes = map[bool]int{}
	}
	if t.running[given.Test] > 1 {
		t.running[given.Test]--
	} else {
		delete(t.running, given.Test)
	}
	t.counts[given.Outcome]++
	failed := given.Outcome == lang.Failed || given.Outcome == lang.Errored
	result := Result{Test: text.Cut(given.Test, maxMessage), Outcome: given.Outcome}
	hasDetail := given.Message != "" || given.Trace != "" || given.Output != "" || given.Frames != nil
	if hasDetail && t.detailBytes[failed] < maxDetails {
		result.Detail = &Detail{
			Message: text.Clipped(given.Message, maxMessage),
			Trace:   text.Clipped(given.Trace, maxDetail),
			Output:  text.Clipped(given.Output, maxDetail),
		}
		result.Path, result.Line, result.Short = fold(root, given.Frames)
		t.detailBytes[failed] += len(result.Message) + len(result.Short) + len(result.Trace) + len(result.Output)
	}
	if len(t.results) < maxResults {
		t.results = append(t.results, result)
	}
	if failed && !given.FailedViaChild && len(t.failures) < maxResults {
		t.failures = append(t.failures, result)
	}
}

// abandon fails the tests that are still running. One that contains another of them counts only as its parent.
func (t *tally) abandon(root, reason string) {
	tests := slices.Sorted(maps.Keys(t.running))
	for i, test := range tests {
		contains := i+1 < len(tests) && isInside(test, tests[i+1])
		t.add(root, lang.TestResult{Test: test, Outcome: lang.Errored, Message: reason, FailedViaChild: contains})
	}
	t.running = nil
}

// cover merges the coverage of a file. Only the counts of a line's branches are known, so it keeps the larger.
func (t *tally) cover(file lang.FileCoverage) {
	if t.covered == nil {
		t.covered = map[string]lang.FileCoverage{}
	}
	file.Lines = maps.Clone(file.Lines)
	for number, earlier := range t.covered[file.Path].Lines {
		line, again := file.Lines[number]
		if file.Lines == nil {
			file.Lines = map[int]lang.LineCoverage{}
		}
		file.Lines[number] = lang.LineCoverage{
			Hit: earlier.Hit || line.Hit, Missed: earlier.Missed && (line.Missed || !again),
			Branches: cmp.Or(line.Branches, earlier.Branches), Taken: max(line.Taken, earlier.Taken),
		}
	}
	t.covered[file.Path] = file
}
