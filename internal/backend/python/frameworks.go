package python

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/python/testrun"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// A unittestSuite is a project's tests as unittest and Django would find them.
type unittestSuite struct {
	// framework is the one that runs the project's tests. The rest is of use only if that is not pytest.
	framework    string
	manageScript string
	tests        []lang.Test
	files        []string
	gaps         []lang.Gap
	// packageGaps are for the tests of __init__.py files.
	packageGaps []lang.Gap
}

// unittestSuite chooses the framework. pytest has the tests if the project sets it up, and else if it is installed and
// finds some, unless the project is Django's.
func (e *engine) unittestSuite() (s unittestSuite) {
	rootDirs := testrun.NewRootDirs(e.Options.Root)
	var isConfigured, pytestCollects bool
	var scripts []string
	for _, path := range e.rootSources() {
		pytestCollects = pytestCollects || rootDirs.IsTest(path)
		isConfigured = isConfigured || filepath.Base(path) == "conftest.py" || rootDirs.Of(path).Settings != nil
		if filepath.Base(path) == "manage.py" {
			scripts = append(scripts, path)
		}
	}
	hasPytest := newModules(e.Engine).inLibraries("pytest")
	if hasPytest && isConfigured {
		return unittestSuite{framework: testrun.Pytest}
	}
	for _, path := range e.rootSources() {
		if testrun.IsUnittestFile(path) || rootDirs.IsTest(path) {
			e.addCases(&s, path)
		}
	}
	at := slices.IndexFunc(scripts, func(script string) bool { return e.isDjangoScript(script, s.files) })
	switch {
	case s.files == nil, isConfigured && s.gaps != nil:
		s.framework = testrun.Pytest
	case at >= 0:
		s.framework = testrun.Django
		s.manageScript = scripts[at]
	case hasPytest && pytestCollects:
		s.framework = testrun.Pytest
	default:
		s.framework = testrun.Unittest
	}
	if s.framework != testrun.Pytest {
		e.addUnlisted(&s)
	}
	return s
}

var declaresTests = regexp.MustCompile(`(?m)^(?:def load_tests\b|class \w+\(.*TestCase)`)

// addUnlisted adds what discovery would load, though its source shows no test: it may inherit or generate them.
func (e *engine) addUnlisted(s *unittestSuite) {
	hasTests := map[string]bool{}
	for _, path := range s.files {
		hasTests[filepath.Dir(path)] = true
	}
	for _, path := range e.rootSources() {
		dir := filepath.Dir(path)
		if filepath.Base(path) == "__init__.py" {
			if code, err := e.ReadMasked(path); err == nil && declaresTests.MatchString(code.Masked) {
				reason := "unittest loads tests from a package's own file only in discovery; use the project's own test command"
				s.packageGaps = append(s.packageGaps, lang.Gap{Path: path, Reason: reason, Local: true})
			}
			continue
		}
		isKnown := slices.Contains(s.files, path) || slices.ContainsFunc(s.gaps, func(gap lang.Gap) bool { return gap.Path == path })
		isReached := hasTests[dir] || dir == e.Options.Root || text.Exists(filepath.Join(dir, "__init__.py"))
		isInside := s.manageScript == "" || text.Within(filepath.Dir(s.manageScript), path)
		if testrun.IsUnittestFile(path) && !isKnown && isReached && isInside {
			s.tests = append(s.tests, e.fileGroup(path))
			s.files = append(s.files, path)
		}
	}
}

// gapsOf returns what a run leaves out. Django discovers by itself in a run of everything.
func (s unittestSuite) gapsOf(chosen lang.Selection) []lang.Gap {
	if chosen.All && s.framework == testrun.Django {
		return s.gaps
	}
	if chosen.All {
		return slices.Concat(s.gaps, s.packageGaps)
	}
	files := slices.Clone(chosen.Files)
	for _, test := range chosen.Tests {
		if !strings.Contains(test.ID+test.Case, "::") {
			files = append(files, test.Path)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.packageGaps), func(gap lang.Gap) bool {
		return !slices.ContainsFunc(files, func(path string) bool { return text.Within(filepath.Dir(gap.Path), path) })
	})
}

// addCases lists a file's subclasses of TestCase. Its other tests are a gap.
func (e *engine) addCases(s *unittestSuite, path string) {
	code, err := e.ReadMasked(path)
	if err != nil {
		s.gaps = append(s.gaps, lang.Gap{Path: path, Reason: fault.From(err).Message, Local: true})
		return
	}
	file := e.fileGroup(path)
	blocks := blocksOf(code)
	markCases(blocks, blocks)
	isCase := func(b *block) bool { return b.mayBeCase && testrun.IsUnittestFile(path) }
	cases := slices.DeleteFunc(slices.Clone(blocks), func(b *block) bool { return !isCase(b) })
	if inside := testsIn(file, cases, nil, true); inside != nil {
		s.tests = append(append(s.tests, file), inside...)
		s.files = append(s.files, path)
	}
	// A class that is no TestCase may be mixed into one.
	isForPytest := func(b *block) bool { return !isCase(b) && (!b.isClass || len(cases) == 0) }
	if testsIn(file, slices.DeleteFunc(slices.Clone(blocks), func(b *block) bool { return !isForPytest(b) }), nil, false) != nil {
		reason := "it has tests that only pytest runs; install pytest, and give it a section in pyproject.toml"
		s.gaps = append(s.gaps, lang.Gap{Path: path, Reason: reason, Local: true, Unrunnable: true})
	}
}

// isDjangoScript reports whether a manage.py is Django's, and has all the tests below it.
func (e *engine) isDjangoScript(script string, testFiles []string) bool {
	code, err := e.ReadMasked(script)
	return err == nil && strings.Contains(code.Masked, "execute_from_command_line") &&
		!slices.ContainsFunc(testFiles, func(path string) bool { return !text.Within(filepath.Dir(script), path) })
}
