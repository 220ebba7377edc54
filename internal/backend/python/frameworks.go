package python

import (
	"context"
	"path/filepath"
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
	return s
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

// ProgramJob implements lang.Launcher. A module may be a library's, such as flask.
func (e *engine) ProgramJob(_ context.Context, request lang.ProgramRequest) (lang.Job, error) {
	if filepath.Ext(request.Path) == ".py" {
		return e.testProject().ProgramJob(request.Path, "", request)
	}
	modules := newModules(e.Engine)
	module := strings.ReplaceAll(strings.Trim(request.Name, "./"), "/", ".")
	top, _, _ := strings.Cut(module, ".")
	stem, importDir := modules.find(filepath.Join(e.Options.Root, "__main__.py"), module)
	if dottedWords.FindString(module) != module || module == "" || stem == "" && !modules.inLibraries(top) {
		return nil, fault.New(fault.NotFound, "%q is neither a Python script of the project nor a module that it can import", request.Name).
			WithHint("Pass a path such as tools/load.py, or a module such as shop.cli.")
	}
	project := e.testProject()
	project.ImportDir = importDir
	return project.ProgramJob("", module, request)
}

// AttachJob implements lang.Attacher.
func (e *engine) AttachJob(_ context.Context, address string) (lang.Job, error) {
	return testrun.AttachJob(address), nil
}
