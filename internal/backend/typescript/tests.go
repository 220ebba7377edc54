package typescript

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/backend/typescript/testrun"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/testfiles"
	"sextant/internal/text"
)

const (
	// separator stands between the file, the groups and the title in a test's id.
	separator = " > "
	// anySeparator matches it in a full name, which some runners join with a blank.
	anySeparator = `(?: > | )`
	anyText      = `[\s\S]*`
)

var (
	testFileName  = regexp.MustCompile(`[./](test|spec)\.[cm]?[jt]sx?$`)
	usesRunner    = regexp.MustCompile(`["'](vitest|@jest/globals|node:test)["']|import\.meta\.vitest`)
	otherRunner   = regexp.MustCompile(`(?:from\s*|require\()["'](bun:test|@playwright/test|ava|tap|tape|uvu|qunit)["']`)
	topLevelSuite = regexp.MustCompile(`(?m)^(?:describe|suite|it)\(`)
	// extended matches a test function that Vitest's test.extend makes, with its name as the group.
	extended = regexp.MustCompile(`\b(?:const|let|var)\s+([\w$]+)\s*=\s*[\w$]+\s*\.\s*extend\b`)
	modifier = regexp.MustCompile(`^\s*\.\s*(only|skip|todo|concurrent|sequential|shuffle|fails|failing|each|for|skipIf|runIf)\b`)
	// placeholder matches what a row of a table fills in, and interpolation what a template does.
	placeholder   = regexp.MustCompile(`%[sdifjoOpc#$%]|\$\{[^}]*\}+|\$[\w#][\w.]*`)
	interpolation = regexp.MustCompile(`\$\{(?s:.*)\}`)
	escape        = regexp.MustCompile(`\\(?:u[[:xdigit:]]{4}|x[[:xdigit:]]{2}|(?s:.))`)
)

var _ lang.Tester = (*engine)(nil)

func (e *engine) TestJob(ctx context.Context, request lang.TestRequest) (lang.Job, error) {
	return e.testProject().TestJob(ctx, request)
}

func (e *engine) testProject() testrun.Project {
	return testrun.Project{Root: e.Options.Root, Engines: e.Options.Programs, Tests: e.Tests,
		NamePattern: patternOf, TitlePattern: titlePatternOf}
}

// Tests reads the sources, as a runner lists tests only by running their files. Each file is a group.
func (e *engine) Tests(context.Context) (tests []lang.Test, gaps []lang.Gap, err error) {
	runners := testrun.NewRunners(e.Options.Root)
	configured := testfiles.New(e.Options.Folders())
	for _, path := range e.Sources() {
		code, err := e.ReadMasked(path)
		if err != nil {
			continue // It has gone since the barrier, which notices that.
		}
		name := filepath.ToSlash(text.Relative(e.Options.Root, path))
		// Mocha and Jasmine take tests from any folder that their settings name.
		hasSuite := topLevelSuite.MatchString(code.Masked) && (runners.IsMocha(path) || !runners.CanRun(path))
		if !e.IsTest(path) && !hasSuite && findInCode(usesRunner, code) == nil {
			continue
		}
		file := lang.Test{ID: name, Path: path, Line: 1, Group: true}
		inside := testsIn(code, file)
		if inside == nil && !testFileName.MatchString("/"+name) {
			continue
		}
		if other := findInCode(otherRunner, code); other != nil {
			gaps = append(gaps, unrunnable(path, "its tests are for "+other[1]))
		} else if !runners.CanRun(path) {
			gaps = append(gaps,
				unrunnable(path, "its package uses "+cmp.Or(runners.OtherFramework(path), "no test runner that Sextant knows")))
		} else if mayRun(configured.Verdict(path), code) {
			tests = append(append(tests, file), inside...)
		}
	}
	return tests, gaps, nil
}

func unrunnable(path, reason string) lang.Gap {
	return lang.Gap{Path: path, Reason: reason + ", and Sextant runs only " + testrun.Supported, Local: true, Unrunnable: true}
}

// mayRun reports whether the runner's configuration lets it collect a file. Tests among the sources have a setting of their own.
func mayRun(verdict testfiles.Verdict, code generic.MaskedDocument) bool {
	return verdict == testfiles.Undecided || verdict == testfiles.Collected || strings.Contains(code.Masked, "import.meta.vitest")
}

// findInCode returns the groups of the first match that does not start in a comment.
func findInCode(pattern *regexp.Regexp, code generic.MaskedDocument) []string {
	for _, match := range pattern.FindAllStringIndex(code.Text, -1) {
		if code.Masked[match[0]] != ' ' {
			return pattern.FindStringSubmatch(code.Text[match[0]:match[1]])
		}
	}
	return nil
}

// testsIn finds the calls that declare tests. A test's Handle is the pattern of its full name.
func testsIn(code generic.MaskedDocument, file lang.Test) (tests []lang.Test) {
	type scope struct {
		lang.Test
		end int
	}
	around := []scope{{file, len(code.Masked) + 1}}
	for _, found := range testCallsIn(code).FindAllStringSubmatchIndex(code.Masked, -1) {
		for around[len(around)-1].end <= found[2] {
			around = around[:len(around)-1]
		}
		outer := around[len(around)-1]
		callee := code.Masked[found[2]:found[3]]
		start, tabled := argumentsOf(code, found[3])
		if start < 0 || !outer.Group {
			continue
		}
		title, pattern := titleOf(code, start, tabled)
		if pattern == "" {
			continue
		}
		test := lang.Test{
			ID: outer.ID + separator + title, Path: file.Path, Line: code.AtByte(found[2]).Line,
			Group: callee == "suite" || callee == "context" || strings.HasSuffix(callee, "describe"), Handle: joined(outer.Handle, pattern),
		}
		tests = append(tests, test)
		around = append(around, scope{test, code.Until(start, "")})
	}
	return tests
}

// testCallsIn returns the pattern of the functions that declare tests in a file, with the name as its group.
func testCallsIn(code generic.MaskedDocument) *regexp.Regexp {
	names := `[fx]?(?:describe|it)|x?test|suite|context|specify`
	for _, found := range extended.FindAllStringSubmatch(code.Masked, -1) {
		names += "|" + regexp.QuoteMeta(found[1])
	}
	return regexp.MustCompile(`(?:^|[^\w$.])(` + names + `)\b`)
}

func joined(outer, inner string) string {
	if outer == "" {
		return inner
	}
	return outer + anySeparator + inner
}

// argumentsOf passes over modifiers such as .skip and .each(rows), and returns the offset inside the call's bracket, or -1.
func argumentsOf(code generic.MaskedDocument, at int) (start int, tabled bool) {
	masked := code.Masked
	for {
		found := modifier.FindStringSubmatch(masked[at:min(at+lang.MaxSignature, len(masked))])
		if found == nil {
			break
		}
		at += len(found[0])
		isTable := found[1] == "each" || found[1] == "for"
		tabled = tabled || isTable
		if !isTable && !strings.HasSuffix(found[1], "If") {
			continue
		}
		if strings.HasPrefix(masked[at:], "<") {
			at += strings.Index(masked[at:], ">(") + 1
		}
		if strings.HasPrefix(masked[at:], "(") {
			at = min(code.Until(at+1, "")+1, len(masked))
		} else {
			at = len(masked) - len(strings.TrimLeft(masked[at:], `" `))
		}
	}
	if strings.HasPrefix(masked[at:], "<") {
		at += slices.Index(syntax.Depths(masked[at:min(at+lang.MaxSignature, len(masked))]), 0) + 1
	}
	if !strings.HasPrefix(masked[at:], "(") {
		return -1, false
	}
	return at + 1, tabled
}

// titleOf returns a call's first argument as a title, and the pattern of what that becomes when it runs, or "" if it is none.
func titleOf(code generic.MaskedDocument, start int, tabled bool) (title, pattern string) {
	end := code.Until(start, ",")
	argument := strings.TrimSpace(code.Masked[start:end])
	start += strings.Index(code.Masked[start:end], argument)
	written := code.Text[start : start+len(argument)]
	if len(argument) < 2 || strings.Trim(argument, `"`) != "" {
		if !strings.HasPrefix(code.Masked[end:], ",") {
			return "", ""
		}
		return strings.Join(strings.Fields(written), " "), anyText
	}
	title = escape.ReplaceAllStringFunc(written[1:len(written)-1], func(escaped string) string {
		if r, _, _, err := strconv.UnquoteChar(escaped, 0); err == nil {
			return string(r)
		}
		return escaped[1:]
	})
	fixed := []string{title}
	if tabled {
		fixed = placeholder.Split(title, -1)
	} else if written[0] == '`' {
		fixed = interpolation.Split(title, -1)
	}
	for i, part := range fixed {
		fixed[i] = literally(part)
	}
	return title, "(?:" + strings.Join(fixed, anyText) + ")"
}

// literally returns the pattern of some titles, which means the same in JavaScript.
func literally(titles string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(titles), separator, anySeparator)
}

// patternOf matches the full names of what a selected test stands for. It is "" for a whole file.
func patternOf(test lang.Test) string {
	pattern := test.Handle
	if rest, nested := strings.CutPrefix(test.Case, separator); nested {
		pattern = joined(pattern, literally(rest))
	} else {
		pattern += literally(test.Case)
	}
	if pattern != "" && test.Group {
		pattern += "(?:" + anySeparator + anyText + ")?"
	}
	return pattern
}

// titlePatternOf matches a test's own title, without those of its groups.
func titlePatternOf(test lang.Test) string {
	if strings.HasSuffix(test.Handle, anyText) {
		return anyText
	}
	if at := strings.LastIndex(test.Handle, anySeparator+"(?:"); at >= 0 {
		return test.Handle[at+len(anySeparator):]
	}
	return test.Handle
}
