package testrun

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"sextant/internal/lang"
	"sextant/internal/lang/langtest"
)

func FuzzReport(f *testing.F) {
	f.Add("test a ... ok\ntest b ... FAILED\nfailures:\n---- b stdout ----\nthread 'b' panicked at src/lib.rs:3:4:\nno\n" +
		"stack backtrace:\n   0: b\n      at ./src/lib.rs:3:4\nfailures:\ntest result: FAILED")
	f.Add("test a ... ignored, slow\ntest src/lib.rs - b (line 3) ... FAILED\n" +
		"failures:\n---- src/lib.rs - b (line 3) stdout ----\nno")
	f.Fuzz(func(t *testing.T, output string) {
		var seen langtest.Recorder
		run := &testRun{
			monitor: &seen,
			namer:   namer{module: func(string) string { return "shop" }},
		}
		r := &report{
			run:     run,
			suite:   Suite{Flags: []string{"--lib"}},
			pending: map[string]string{"a": "shop::a", "b": "shop::b"},
		}
		for line := range strings.SplitSeq(output, "\n") {
			r.parseLine(line)
		}
		r.finish(errors.New("exit status 101"))
		for _, test := range []string{"shop::a", "shop::b"} {
			if !slices.ContainsFunc(seen.Results, func(result lang.TestResult) bool { return result.Test == test }) {
				t.Errorf("%s has no result", test)
			}
		}
		isFailure := func(result lang.TestResult) bool {
			return result.Outcome == lang.Failed || result.Outcome == lang.Errored
		}
		if !slices.ContainsFunc(seen.Results, isFailure) {
			t.Error("the program failed, and no test did")
		}
	})
}
