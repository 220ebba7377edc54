package testrun

import (
	"slices"
	"strings"
	"testing"

	"sextant/internal/lang"
	"sextant/internal/lang/langtest"
	"sextant/internal/proc"
)

func FuzzBuildLogsAndTraces(f *testing.F) {
	f.Add("[ERROR] /a/A.java:[3,4] cannot find symbol\n[ERROR]   symbol: x\n[ERROR] Failed to execute goal")
	f.Add("/a/A.java:3: warning: old\n* What went wrong:\nno task\n* Try:")
	f.Add("java.lang.AssertionError: no\n\tat a.A.run(A.java:3)\n" +
		"Caused by: E\n\tat java.base/B.x(Native Method)\n\t... 99999999999999999999 more")
	f.Fuzz(func(t *testing.T, output string) {
		var seen langtest.Recorder
		run := &testRun{monitor: &seen}
		log := &buildLog{run: run, file: "/a/pom.xml"}
		for line := range strings.SplitSeq(output, "\n") {
			log.parseLine(line)
		}
		err := log.finish(&proc.ExitError{})
		isError := func(problem lang.Problem) bool { return problem.Severity == lang.Error }
		if err == nil && !slices.ContainsFunc(seen.Problems, isError) {
			t.Error("a build failed with no error")
		}
		result := run.parseTrace(lang.TestResult{Trace: output}, &SourceSet{})
		if result.Trace != output {
			t.Errorf("the trace became %q", result.Trace)
		}
	})
}
