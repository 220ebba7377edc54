package suite

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// defaultCompilers check a project and its tests without running them, by the file that marks its kind.
var defaultCompilers = [][2]string{
	{"go.mod", "go vet ./..."},
	{"Cargo.toml", "cargo check --offline --quiet --all-targets --message-format=short"},
	{"pom.xml", "mvn --offline --quiet --batch-mode test-compile"},
	{"tsconfig.json", "node_modules/.bin/tsc --noEmit --pretty false"},
	{".venv/bin/mypy", ".venv/bin/mypy"},
	{"CMakeLists.txt", "cmake --build build"},
}

const breakingEdits = 10

// extraParameters is how each language writes one more parameter.
var extraParameters = map[string]string{
	".go": "zz int", ".java": "int zz", ".py": "zz: int", ".ts": "zz: number", ".tsx": "zz: number", ".rs": "zz: i32",
	".kt": "zz: Int",
}

// A breakage changes a file in a way that is likely to break a symbol's users. It returns a path of "" if it does
// not apply, and nil content to delete the file.
type breakage struct {
	name  string
	apply func(r trial, symbol listedSymbol, uses []item) (path string, content *string)
}

var breakages = []breakage{
	{"rename the declaration", func(r trial, symbol listedSymbol, _ []item) (string, *string) {
		return r.editLine(symbol.Path, symbol.Line, `\b`+regexp.QuoteMeta(symbol.Name)+`\b`, symbol.Name+"Zz")
	}},
	{"add a parameter", func(r trial, symbol listedSymbol, _ []item) (string, *string) {
		parameter := extraParameters[filepath.Ext(symbol.Path)]
		if parameter == "" {
			return "", nil
		}
		start := `\b(` + regexp.QuoteMeta(symbol.Name) + `\((?:(?:self|cls), )?)`
		if path, content := r.editLine(symbol.Path, symbol.Line, start+`\)`, "${1}"+parameter+")"); path != "" {
			return path, content
		}
		return r.editLine(symbol.Path, symbol.Line, start, "${1}"+parameter+", ")
	}},
	{"misspell a use", func(r trial, symbol listedSymbol, uses []item) (string, *string) {
		use := uses[len(uses)-1]
		// The size stays the same, as in the edits that a checker's cache is likeliest to miss.
		return r.editLine(use.Path, use.Line, `\b`+regexp.QuoteMeta(symbol.Name)+`\b`, symbol.Name[:len(symbol.Name)-2]+"Zz")
	}},
	{"break the syntax", func(r trial, symbol listedSymbol, _ []item) (string, *string) {
		return r.editLine(symbol.Path, symbol.Line, `\b`+regexp.QuoteMeta(symbol.Name)+`\b`, symbol.Name+" )")
	}},
	{"delete the file", func(_ trial, symbol listedSymbol, _ []item) (string, *string) { return symbol.Path, nil }},
}

// editLine replaces the first match of a pattern in a line.
func (r trial) editLine(path string, line int, pattern, replacement string) (string, *string) {
	lines := strings.SplitAfter(r.read(path), "\n")
	old := lines[line-1]
	compiled := regexp.MustCompile(pattern)
	match := compiled.FindStringSubmatchIndex(old)
	if match == nil {
		return "", nil
	}
	lines[line-1] = old[:match[0]] + string(compiled.ExpandString(nil, replacement, old, match)) + old[match[1]:]
	return path, new(strings.Join(lines, ""))
}

// reportedPlace matches a path with a line, as compilers print them: a.go:1, A.java:[1 and a.ts(1.
var reportedPlace = regexp.MustCompile(`([^\s:"']+\.\w+)(?::\[?|\()\d+`)

// filesWithErrors returns the paths that a compiler's output blames, as it wrote them.
func filesWithErrors(output string) []string {
	var paths []string
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		isDetail := strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
		place := reportedPlace.FindStringSubmatch(line)
		if place != nil && !isDetail && !strings.Contains(lower, "warning") && !strings.Contains(lower, "note:") {
			paths = append(paths, filepath.Clean(place[1]))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// isSameFile allows for a compiler that prints absolute paths, or runs in a package's folder.
func isSameFile(a, b string) bool {
	return strings.HasSuffix("/"+a, "/"+b) || strings.HasSuffix("/"+b, "/"+a)
}

// A comparison is what get_problems and the compiler said of one state.
type comparison struct {
	isBroken bool
	// falseErrors are errors where the compiler passes. missed are files that it blames and we do not.
	// beyond are errors in other files than it blames, which is right if it stopped early.
	falseErrors, missed, beyond []string
	output                      string
	gaps                        []json.RawMessage
}

func (r trial) compare() comparison {
	a := r.call("get_problems", arguments{"maxResults": 2000})
	var ours struct {
		Problems []struct {
			Path, Message string
			Line          int
		}
		Gaps []json.RawMessage
	}
	r.check(json.Unmarshal([]byte(a.text), &ours))
	ok, output := r.passes()
	c := comparison{isBroken: !ok, output: tail(output), gaps: ours.Gaps}
	var blamed []string
	if !ok {
		blamed = filesWithErrors(output)
	}
	for _, problem := range ours.Problems {
		described := fmt.Sprintf("%s:%d: %.200s", problem.Path, problem.Line, problem.Message)
		if ok {
			c.falseErrors = append(c.falseErrors, described)
		} else if !slices.ContainsFunc(blamed, func(path string) bool { return isSameFile(path, problem.Path) }) {
			c.beyond = append(c.beyond, described)
		}
	}
	for _, path := range blamed {
		// An answer that is cut to one page names only some of the files.
		if !a.Truncated && !slices.ContainsFunc(a.Problems, func(problem item) bool { return isSameFile(path, problem.Path) }) {
			c.missed = append(c.missed, path)
		}
	}
	if !ok && len(ours.Problems) == 0 && c.missed == nil {
		c.missed = []string{"(the check fails, and names no file)"}
	}
	return c
}

func (r trial) report(what string, c comparison) {
	r.t.Helper()
	first := func(list []string) string { return strings.Join(list[:min(len(list), 5)], "\n") }
	r.t.Logf("%s: broken %v, %d false, %d missed, %d beyond", what, c.isBroken, len(c.falseErrors), len(c.missed), len(c.beyond))
	if c.beyond != nil {
		r.t.Logf("beyond:\n%s", first(c.beyond))
	}
	if c.falseErrors != nil {
		r.t.Errorf("false errors:\n%s", first(c.falseErrors))
	}
	if c.missed != nil {
		r.t.Errorf("missed:\n%s\ngaps: %s\nthe check said:\n%s", first(c.missed), c.gaps[:min(len(c.gaps), 3)], c.output)
	}
}

// usesElsewhere returns the references to a symbol in other files than its own.
func (r trial) usesElsewhere(symbol listedSymbol) []item {
	uses := r.callAs(r.client, "find_references", symbol.target()).Matches
	return slices.DeleteFunc(uses, func(use item) bool { return use.Path == symbol.Path })
}

// compareAfter changes or deletes a file, compares, and restores the file.
func (r trial) compareAfter(path string, content *string) comparison {
	defer r.run("git", "checkout", "--", path)
	if content == nil {
		r.check(os.Remove(r.path(path)))
	} else {
		r.write(path, *content)
	}
	return r.compare()
}

// breakAtRandom makes each kind of breakage in turn, until enough of them have failed the check.
func (r trial) breakAtRandom(random *rand.Rand) (broken, withFalse, withMissed int) {
	tracked := strings.Split(r.run("git", "ls-files", "-z"), "\x00")
	tries := 0
	for _, symbol := range r.symbols(random) {
		if broken == breakingEdits || tries == 3*breakingEdits {
			break
		}
		if len(symbol.Name) < 4 || strings.HasPrefix(strings.ToLower(symbol.Name), "test") {
			continue
		}
		uses := r.usesElsewhere(symbol)
		if len(uses) == 0 {
			continue
		}
		kind := breakages[tries%len(breakages)]
		path, content := kind.apply(r, symbol, uses)
		if path == "" || !slices.Contains(tracked, path) {
			continue
		}
		tries++
		c := r.compareAfter(path, content)
		r.report(fmt.Sprintf("%s, %s in %s", kind.name, symbol.Symbol, path), c)
		if c.isBroken {
			broken++
		}
		withFalse += min(len(c.falseErrors), 1)
		withMissed += min(len(c.missed), 1)
	}
	return broken, withFalse, withMissed
}

// TestTrialOfProblems is a part of `make trial`.
func TestTrialOfProblems(t *testing.T) {
	// A project with no compiler is judged by its tests.
	given := [][2]string{{".", os.Getenv("SEXTANT_TRIAL_CHECK")}}
	r := newTrial(t, "SEXTANT_TRIAL_COMPILE", slices.Concat(defaultCompilers, given, defaultChecks))
	var clean struct {
		Checkers, Gaps json.RawMessage
		ErrorCount     int
	}
	r.check(json.Unmarshal([]byte(r.call("get_problems", arguments{}).text), &clean))
	t.Logf("checkers: %s\ngaps: %s", clean.Checkers, clean.Gaps)
	if clean.ErrorCount > 0 {
		r.report("the clean checkout", r.compare())
	}
	broken, withFalse, withMissed := r.breakAtRandom(seeded(t))
	if restored := r.call("get_problems", arguments{}); restored.Total != clean.ErrorCount {
		t.Errorf("the restored checkout has %d errors, and the clean one had %d", restored.Total, clean.ErrorCount)
	}
	t.Logf("RESULT %d errors on the clean checkout; %d breaking edits; %d edits with false errors, %d with missed ones",
		clean.ErrorCount, broken, withFalse, withMissed)
}
