package tools

import (
	"encoding/json"
	"testing"
)

func TestAnOutcomeIsTheResultsAndNotTheCalls(t *testing.T) {
	for result, want := range map[string]Outcome{
		`{"runId": "r1", "status": "failed", "failed": 2, "errors": 1}`:                     {Summary: "3 failed", Failed: true, RunID: "r1"},
		`{"runId": "r1", "status": "running"}`:                                              {Summary: "running", RunID: "r1"},
		`{"runId": "r1", "status": "suspended", "location": {"path": "a/b.go", "line": 9}}`: {Summary: "paused at b.go:9", RunID: "r1"},
		`{"files": [{}, {}], "diff": "x"}`:                                                  {Summary: "dry run, 2 files"},
		`{"files": [{}], "diff": "x", "undoId": "u"}`:                                       {Summary: "1 file changed", Wrote: true},
		`{"runId": "r1", "status": "passed", "ignored": 1}`:                                 {Summary: "none ran, 1 skipped", RunID: "r1"},
		`{"files": [{}], "undoId": "u", "newProblems": [{}]}`: {
			Summary: "1 file changed, 1 new problem", Wrote: true, Failed: true,
		},
		`{"changed": true, "files": [{}], "fileCount": 200}`: {Summary: "dry run, 200 files"},
		`{"errorCount": 0, "complete": false}`:               {Summary: "0 errors, gaps"},
	} {
		if got := outcomeOf(json.RawMessage(result)); got != want {
			t.Errorf("%s gives %+v", result, got)
		}
	}
}
