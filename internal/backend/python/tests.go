package python

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sextant/internal/backend/generic"
	"sextant/internal/backend/python/testrun"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/testfiles"
)

var _ lang.Tester = (*engine)(nil)

func (e *engine) TestJob(_ context.Context, request lang.TestRequest) (lang.Job, error) {
	suite := e.unittestSuite()
	project := e.testProject()
	project.Framework = suite.framework
	if suite.framework == testrun.Pytest {
		return project.TestJob(request)
	}
	project.TestFiles = suite.files
	project.ManageScript = suite.manageScript
	job, err := project.TestJob(request)
	return func(ctx context.Context, monitor lang.Monitor) error {
		monitor.AddGaps(suite.gapsOf(request.Selection)...)
		return job(ctx, monitor)
	}, err
}

func (e *engine) BuildJob(context.Context, bool) (lang.Job, error) { return e.testProject().BuildJob() }

func (e *engine) testProject() testrun.Project {
	return testrun.Project{
		Root:        e.Options.Root,
		DataDir:     e.Options.DataDir,
		Engines:     e.Options.Programs,
		Interpreter: e.environment.interpreter,
		ToolsDir:    e.environment.tools(),
		Sources:     e.rootSources(),
		LibraryRoot: libraryRoot,
	}
}

func (e *engine) pytestVerdicts(*generic.Engine) func(path string) testfiles.Verdict {
	var mu sync.Mutex
	rootDirs := testrun.NewRootDirs(e.Options.Root)
	return func(path string) testfiles.Verdict {
		mu.Lock()
		defer mu.Unlock()
		return rootDirs.Verdict(path)
	}
}

func (e *engine) fileID(path string) string { return testrun.FileID(e.Options.Root, path) }

func (e *engine) fileGroup(path string) lang.Test {
	return lang.Test{ID: e.fileID(path), Aliases: e.qualifiers(e.Options.Root, path)[:2], Path: path, Line: 1, Group: true}
}

// Tests reads the sources, since a runner's own listing would run the project's code.
func (e *engine) Tests(ctx context.Context) (tests []lang.Test, gaps []lang.Gap, err error) {
	if suite := e.unittestSuite(); suite.framework != testrun.Pytest {
		return suite.tests, slices.Concat(suite.gaps, suite.packageGaps, e.testsElsewhere()), ctx.Err()
	}
	rootDirs := testrun.NewRootDirs(e.Options.Root)
	for _, path := range e.rootSources() {
		if !rootDirs.IsTest(path) && !testrun.IsUnittestFile(path) {
			continue
		}
		code, err := e.ReadMasked(path)
		if err != nil {
			gaps = append(gaps, lang.Gap{Path: path, Reason: fault.From(err).Message, Local: true})
			continue
		}
		file := e.fileGroup(path)
		blocks := blocksOf(code)
		markCases(blocks, blocks)
		inside := testsIn(file, blocks, rootDirs.Of(path).Settings, false)
		switch {
		case !rootDirs.IsTest(path):
			if slices.ContainsFunc(inside, func(test lang.Test) bool { return test.Group }) {
				reason := "it has test classes, but pytest does not collect it; add its name to pytest's `python_files`"
				gaps = append(gaps, lang.Gap{Path: path, Reason: reason, Local: true})
			}
		// Outside testpaths, pytest runs a file only when it is named.
		case inside != nil || rootDirs.Verdict(path) == testfiles.Collected:
			tests = append(append(tests, file), inside...)
		}
	}
	return tests, append(gaps, e.testsElsewhere()...), ctx.Err()
}

// A block is a class or a function.
type block struct {
	name, bases        string
	line, indent       int
	isClass, isFixture bool
	// mayBeCase is set for a class that inherits from a TestCase, or from a class of another file.
	mayBeCase bool
	inner     []*block
}

var (
	blockHead = regexp.MustCompile(`^(?:async\s+)?(def|class)\s+(` + word + `)(?:\[[^\]]*\])?\s*(?:\(([^)]*))?`)
	fixture   = regexp.MustCompile(`^@[\w.]*\bfixture\b`)
)

func blocksOf(code generic.MaskedDocument) []*block {
	open, isFixture := []*block{{indent: -1}}, false
	code.Masked = strings.NewReplacer("\\\n", "  ", "\\\r\n", "   ").Replace(code.Masked) // Join continued lines.
	var end int
	for start := 0; start < len(code.Masked); start = end + 1 {
		end = code.Until(start, "\n")
		line := strings.TrimLeft(code.Masked[start:end], " \t")
		indent := end - start - len(line)
		if strings.TrimSpace(line) == "" {
			continue
		}
		for open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		if head := blockHead.FindStringSubmatch(line); head != nil {
			next := &block{
				name:      head[2],
				bases:     head[3],
				line:      code.AtByte(start).Line,
				indent:    indent,
				isClass:   head[1] == "class",
				isFixture: isFixture,
			}
			// A later one of the same name replaces the earlier.
			around := open[len(open)-1]
			around.inner = append(slices.DeleteFunc(around.inner, func(b *block) bool { return b.name == next.name }), next)
			open = append(open, next)
		}
		isFixture = strings.HasPrefix(line, "@") && (isFixture || fixture.MatchString(line))
	}
	return open[0].inner
}

// markCases sets mayBeCase. A base that the file declares is followed.
func markCases(blocks, topLevel []*block) {
	for _, b := range blocks {
		for base := range strings.SplitSeq(b.bases, ",") {
			base = strings.TrimSpace(base)
			declared := slices.IndexFunc(topLevel, func(other *block) bool { return other.name == base && other.line < b.line })
			if declared >= 0 {
				b.mayBeCase = b.mayBeCase || topLevel[declared].mayBeCase
			} else if b.isClass && base != "" && !plainBase.MatchString(base) {
				b.mayBeCase = true
			}
		}
		markCases(b.inner, topLevel)
	}
}

var plainBase = regexp.MustCompile(`^(?:\w+\.)?(?:object|ABC|Protocol|Generic|Exception|dict|list)\b|=`)

// testsIn takes a class of any name for one of unittest's if it may be a TestCase and has tests.
func testsIn(group lang.Test, blocks []*block, s testrun.Settings, isUnittest bool) (tests []lang.Test) {
	for _, b := range blocks {
		test := lang.Test{ID: group.ID + "::" + b.name, Path: group.Path, Line: b.line, Group: b.isClass}
		for _, alias := range group.Aliases {
			test.Aliases = append(test.Aliases, alias+"."+b.name)
		}
		if !b.isClass {
			if !b.isFixture &&
				(isUnittest && strings.HasPrefix(b.name, "test") || !isUnittest && s.MatchesName("python_functions", "test", b.name)) {
				tests = append(tests, test)
			}
			continue
		}
		named := s.MatchesName("python_classes", "Test", b.name)
		derived := !slices.Contains([]string{"", "object"}, strings.TrimSpace(b.bases))
		isCase := strings.Contains(b.bases, "TestCase")
		inner := testsIn(test, b.inner, s, isCase || !named)
		if isCase || named && (derived || inner != nil) || b.mayBeCase && inner != nil {
			tests = append(append(tests, test), inner...)
		}
	}
	return tests
}
