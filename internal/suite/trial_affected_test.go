package suite

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"sextant/internal/syntax"
	"sextant/internal/testfiles"
	"sextant/internal/text"
)

const mutations = 20

// An outcome is how a run of tests ended.
type outcome struct {
	RunID, Status                         string
	TotalTests, TestCount, Failed, Errors int
}

// runTestsToTheEnd runs Java's without the build, which would take a minute each time.
func (f *fixture) runTestsToTheEnd(given arguments) (ended outcome) {
	f.t.Helper()
	given["runner"] = "direct"
	f.check(json.Unmarshal([]byte(f.call("run_tests", given).text), &ended))
	for ended.Status == "running" {
		f.check(json.Unmarshal([]byte(f.call("get_test_results", arguments{"runId": ended.RunID}).text), &ended))
	}
	return ended
}

// A mutation is an == in the code of a Go or Java source that is no test.
type mutation struct {
	path   string
	offset int
}

func (f *fixture) mutationsToTry() (all []mutation) {
	grammars := map[string]*syntax.Grammar{".go": syntax.Go, ".java": syntax.Java}
	tests := testfiles.New(text.Folders{f.root})
	for path := range strings.SplitSeq(f.run("git", "ls-files", "-z"), "\x00") {
		grammar := grammars[filepath.Ext(path)]
		if grammar == nil || tests.IsTest(f.path(path)) {
			continue
		}
		code := grammar.Mask(f.read(path))
		for offset := range len(code) {
			if strings.HasPrefix(code[offset:], "==") {
				all = append(all, mutation{path, offset})
			}
		}
	}
	return all
}

// TestTrialOfAffectedTests is a part of `make trial`. It negates comparisons, and runs the affected tests and all of them.
func TestTrialOfAffectedTests(t *testing.T) {
	f := onRepository(t)
	all := f.mutationsToTry()
	if len(all) < mutations {
		t.Skipf("the repository has %d comparisons in Go or Java", len(all))
	}
	seeded(t).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	clean := f.runTestsToTheEnd(arguments{})
	if clean.Status != "passed" {
		t.Fatalf("the tests do not pass before any edit: %s", f.call("get_test_results", nil).text)
	}
	t.Logf("before any edit: %+v", clean)
	listed := f.runTestsToTheEnd(arguments{"dryRun": true}).TestCount
	var chosenShare, ranShare float64
	caught := 0
	for _, m := range all[:mutations] {
		original := f.read(m.path)
		f.write(m.path, original[:m.offset]+"!"+original[m.offset+1:])
		chosen := f.runTestsToTheEnd(arguments{"affected": true, "dryRun": true}).TestCount
		affected := f.runTestsToTheEnd(arguments{"affected": true, "timeoutSeconds": 180})
		full := f.runTestsToTheEnd(arguments{"timeoutSeconds": 180})
		f.write(m.path, original)
		chosenShare += float64(chosen) / float64(listed) / mutations
		ranShare += float64(affected.TotalTests) / float64(max(full.TotalTests, 1)) / mutations
		if full.Status != "passed" {
			caught++
		}
		t.Logf("%s:%d: chose %d of %d; affected %+v; all %+v",
			m.path, 1+strings.Count(original[:m.offset], "\n"), chosen, listed, affected, full)
		if affected.Status != full.Status || affected.Failed+affected.Errors < full.Failed+full.Errors {
			t.Error("a failing test was missed")
		}
	}
	t.Logf("RESULT %.0f%% of the listed tests chosen, %.0f%% of the results; %d of %d mutations fail a test",
		100*chosenShare, 100*ranShare, caught, mutations)
}
