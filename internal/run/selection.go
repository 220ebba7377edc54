package run

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

const (
	maxCandidates = 20
	separators    = "./\\#:$> \t"
)

// segments splits a test's name. All separators are equivalent.
func segments(name string) []string {
	return strings.FieldsFunc(strings.TrimSuffix(name, "()"), func(r rune) bool { return strings.ContainsRune(separators, r) })
}

func endsWith(full, tail []string) bool {
	return len(tail) > 0 && len(tail) <= len(full) && slices.Equal(full[len(full)-len(tail):], tail)
}

// stripSeparators removes separators and whitespace, which vary between runners.
func stripSeparators(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || strings.ContainsRune(separators, r) {
			return -1
		}
		return r
	}, name)
}

// isInside reports whether one test's id is nested under another's.
func isInside(outer, inner string) bool {
	rest, found := strings.CutPrefix(inner, outer)
	return found && caseStart.MatchString(rest) && caseStart.FindStringIndex(rest)[0] == 0
}

var (
	caseStart = regexp.MustCompile(`/|\[| > |::|#|\.|\$`)
	atLine    = regexp.MustCompile(`^(.+\.\w+):(\d+)(?::\d+)?$`)
)

// A testList is the tests of one language.
type testList struct {
	project *workspace.Project
	tests   []lang.Test
	// gaps name the files whose tests are not all known.
	gaps []lang.Gap
}

// choose returns the tests that a caller's name selects, and whether the name is an exact id or path.
func (c testList) choose(pattern string) (chosen lang.Selection, exact bool) {
	tests := c.where(func(test lang.Test) bool { return test.ID == pattern })
	if tests != nil {
		return lang.Selection{Tests: tests}, true
	}
	chosen = c.byPath(pattern)
	if !chosen.IsEmpty() {
		return chosen, true
	}
	wanted := segments(pattern)
	matched := c.where(func(test lang.Test) bool {
		return hasName(test, func(name []string) bool {
			for ; len(name) > 0 && !endsWith(name, wanted); name = name[:len(name)-1] { //nolint:revive // The condition does the work.
			}
			return len(name) > 0
		})
	})
	if matched == nil {
		return lang.Selection{Tests: c.byCase(pattern)}, false
	}
	// A name that matches only a qualifier of the tests in a file names a package or a module.
	named := map[string]bool{}
	for _, test := range matched {
		named[test.Path] = named[test.Path] || hasName(test, func(name []string) bool { return endsWith(name, wanted) })
	}
	all := countByFile(c.tests)
	some := countByFile(matched)
	for _, test := range matched {
		if named[test.Path] || some[test.Path] < all[test.Path] {
			chosen.Tests = append(chosen.Tests, test)
		} else {
			chosen.Files = append(chosen.Files, test.Path)
		}
	}
	return chosen, false
}

func countByFile(tests []lang.Test) map[string]int {
	counts := map[string]int{}
	for _, test := range tests {
		counts[test.Path]++
	}
	return counts
}

func hasName(test lang.Test, fits func(segments []string) bool) bool {
	return fits(segments(test.ID)) || slices.ContainsFunc(test.Aliases, func(alias string) bool { return fits(segments(alias)) })
}

func (c testList) where(keep func(lang.Test) bool) (tests []lang.Test) {
	for _, test := range c.tests {
		if keep(test) {
			tests = append(tests, test)
		}
	}
	return tests
}

// byPath parses a name as a file, a folder, or a file and the line of a test.
func (c testList) byPath(pattern string) (chosen lang.Selection) {
	line := 0
	parts := atLine.FindStringSubmatch(pattern)
	if parts != nil {
		pattern = parts[1]
		line, _ = strconv.Atoi(parts[2]) // A number too large is the last line.
	}
	path := text.Canonical(c.project.Absolute(strings.TrimSuffix(pattern, "...")))
	if _, err := os.Stat(path); err != nil || !c.project.Contains(path) {
		return chosen
	}
	for _, test := range c.where(func(test lang.Test) bool { return text.Within(path, test.Path) }) {
		switch {
		case path == c.project.Root:
			return lang.Selection{All: true}
		case line == 0:
			chosen.Files = append(chosen.Files, test.Path)
		case test.Line <= line && (chosen.Tests == nil || test.Line >= chosen.Tests[0].Line):
			chosen.Tests = []lang.Test{test}
		}
	}
	// Running a file with a syntax error reports that error.
	for _, gap := range c.gaps {
		if gap.Reason == lang.SyntaxErrors && text.Within(path, gap.Path) {
			chosen.Files = append(chosen.Files, gap.Path)
		}
	}
	return chosen
}

// byCase parses a name as a case inside a listed test or group, choosing the innermost match.
func (c testList) byCase(pattern string) []lang.Test {
	for _, cut := range slices.Backward(caseStart.FindAllStringIndex(pattern, -1)) {
		head := pattern[:cut[0]]
		if strings.TrimRight(head, separators) != head {
			continue
		}
		tests := c.where(func(test lang.Test) bool { return test.ID == head })
		wanted := segments(head)
		if tests == nil {
			tests = c.where(func(test lang.Test) bool {
				return hasName(test, func(name []string) bool { return endsWith(name, wanted) })
			})
		}
		for i := range tests {
			tests[i].Case = pattern[cut[0]:]
		}
		if tests != nil {
			return tests
		}
	}
	return nil
}

// deduplicated returns a selection without duplicates.
func deduplicated(s lang.Selection) lang.Selection {
	if s.All {
		return lang.Selection{All: true}
	}
	slices.Sort(s.Files)
	tidy := lang.Selection{Files: slices.Compact(s.Files)}
	slices.SortStableFunc(s.Tests, func(a, b lang.Test) int { return len(a.ID+a.Case) - len(b.ID+b.Case) })
	for _, test := range s.Tests {
		covers := func(other lang.Test) bool {
			same := other.ID+other.Case == test.ID+test.Case && other.Handle == test.Handle
			mayContain := other.Path == test.Path && other.Case == "" && (other.Group || other.ID == test.ID)
			return same || mayContain && isInside(other.ID, test.ID+test.Case)
		}
		_, whole := slices.BinarySearch(tidy.Files, test.Path)
		if !whole && !slices.ContainsFunc(tidy.Tests, covers) {
			tidy.Tests = append(tidy.Tests, test)
		}
	}
	slices.SortStableFunc(tidy.Tests, compareTests)
	return tidy
}

func compareTests(a, b lang.Test) int {
	if a.Path != b.Path {
		return strings.Compare(a.Path, b.Path)
	}
	return a.Line - b.Line
}

func noTest(pattern string, known []string) *fault.Error {
	return fault.New(fault.NotFound, "no test matches %q", pattern).
		WithHint("Call list_tests to see the available tests. You can also pass a class, package, file or folder.").
		WithCandidates(nearest(pattern, known))
}

// nearest returns the ids whose endings are most similar to a name.
func nearest(pattern string, ids []string) []string {
	const most = 5
	wanted := segments(strings.ToLower(text.Cut(pattern, 200)))
	joined := strings.Join(wanted, ".")
	distances := map[string]int{}
	for _, id := range ids {
		name := segments(strings.ToLower(id))
		distance := levenshtein.ComputeDistance(joined, strings.Join(name[max(len(name)-len(wanted), 0):], "."))
		if distance <= 1+len(joined)/4 {
			distances[id] = distance
		}
	}
	near := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { _, isNear := distances[id]; return !isNear })
	slices.Sort(near)
	near = slices.Compact(near)
	slices.SortStableFunc(near, func(a, b string) int { return distances[a] - distances[b] })
	return near[:min(len(near), most)]
}
