package testrun

import (
	"cmp"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/watch"
)

// surefireReports follows the files in which Surefire gives each class's results.
type surefireReports struct {
	run    *testRun
	sets   []*SourceSet
	stamps map[string]watch.Stamp
	// reported counts the results read from each file, as a later class may rewrite it with more.
	reported map[string]int
}

// each visits the reports that are new, until visit accepts them.
func (s *surefireReports) each(visit func(set *SourceSet, path string) bool) {
	for _, set := range s.sets {
		entries, _ := os.ReadDir(set.Unit.Running.Reports) // There is none before the first run.
		for _, entry := range entries {
			path := filepath.Join(set.Unit.Running.Reports, entry.Name())
			if !strings.HasPrefix(entry.Name(), "TEST-") {
				continue
			}
			stamp := watch.StampOf(path)
			if stamp != s.stamps[path] && visit(set, path) {
				s.stamps[path] = stamp
			}
		}
	}
}

// maxReport is the size of the largest report that is read with what its tests printed.
const maxReport = 32 << 20

// read reports whether the file was complete.
func (s *surefireReports) read(set *SourceSet, path string) bool {
	type detail struct {
		Message string `xml:"message,attr"`
		Trace   string `xml:",chardata"`
	}
	var suite struct {
		Cases []struct {
			Name    string  `xml:"name,attr"`
			Class   string  `xml:"classname,attr"`
			Failure *detail `xml:"failure"`
			Error   *detail `xml:"error"`
			Skipped *detail `xml:"skipped"`
			Out     string  `xml:"system-out"`
			Err     string  `xml:"system-err"`
		} `xml:"testcase"`
	}
	content, err := readReport(path)
	if err != nil || xml.Unmarshal(content, &suite) != nil {
		return false
	}
	seen := map[string]int{}
	for _, c := range suite.Cases {
		result := lang.TestResult{Test: idOf(c.Class, c.Name), Outcome: lang.Passed, Output: c.Out + c.Err}
		seen[result.Test]++
		if seen[result.Test] <= s.reported[path+result.Test] {
			continue
		}
		s.reported[path+result.Test]++
		switch {
		case c.Failure != nil:
			result.Outcome = lang.Failed
			result.Trace = cmp.Or(c.Failure.Trace, c.Failure.Message)
		case c.Error != nil:
			result.Outcome = lang.Errored
			result.Trace = cmp.Or(c.Error.Trace, c.Error.Message)
		case c.Skipped != nil:
			result.Outcome = lang.Ignored
			result.Message = c.Skipped.Message
		}
		s.run.monitor.Finished(s.run.parseTrace(result, set))
	}
	return true
}

// readReport leaves out what the tests printed where that would take too much memory.
func readReport(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || info.Size() <= maxReport {
		return os.ReadFile(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	var kept []byte
	inOutput := false
	lines, flush := proc.EachLine(func(line string) {
		trimmed := strings.TrimSpace(line)
		inOutput = inOutput || strings.HasPrefix(trimmed, "<system-out>") || strings.HasPrefix(trimmed, "<system-err>")
		if !inOutput {
			kept = append(append(kept, line...), '\n')
		}
		inOutput = inOutput && !strings.HasSuffix(trimmed, "</system-out>") && !strings.HasSuffix(trimmed, "</system-err>")
	})
	_, err = file.WriteTo(lines)
	flush()
	return kept, err
}
