package golang

import (
	"context"
	"go/ast"
	"go/doc"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/golang/testrun"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

var _ lang.Tester = (*engine)(nil)

var testName = regexp.MustCompile(`^(Test|Fuzz|Example)($|\P{Ll})`)

// testID names a test after its folder, also in an external test package, since go test tells them apart no further.
func (ix *index) testID(dir, name string) string { return ix.qualifiers()[dir] + "." + name }

func (e *engine) Tests(context.Context) (tests []lang.Test, gaps []lang.Gap, err error) {
	ix := e.index.Load()
	for _, f := range ix.Sorted {
		if !isTest(f.path) || f.aside {
			continue
		}
		if f.excludedReason != "" {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: f.excludedReason, Local: true})
			continue
		} else if f.readErr != "" {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: f.readErr, Local: true})
		}
		for _, symbol := range f.declarations {
			if symbol.Kind != lang.Function || !testName.MatchString(symbol.Name) || strings.Contains(symbol.Signature, "testing.M)") ||
				strings.HasPrefix(symbol.Name, "Example") && !slices.Contains(f.examples, symbol.Name) {
				continue
			}
			named := e.named(ix, symbol, f.packageName)
			tests = append(tests, lang.Test{
				ID:      ix.testID(filepath.Dir(f.path), symbol.Name),
				Aliases: append(named.Aliases, named.ID, e.layout.importPath(filepath.Dir(f.path))+"."+symbol.Name),
				Path:    f.path,
				Line:    symbol.At.Line,
				Handle:  symbol.Name,
			})
		}
	}
	return tests, append(gaps, e.LoadGaps()...), nil
}

// checkedExamples returns the examples that go test runs: those that state their output.
func checkedExamples(tree *ast.File) (names []string) {
	for _, example := range doc.Examples(tree) {
		if example.Output != "" || example.EmptyOutput {
			names = append(names, "Example"+example.Name)
		}
	}
	return names
}

func (e *engine) TestJob(ctx context.Context, request lang.TestRequest) (lang.Job, error) {
	invocations, err := e.invocations(ctx, request.Selection, request.All && request.Mode != lang.DebugMode)
	if err != nil {
		return nil, err
	}
	return e.testProject().TestJob(request, invocations), nil
}

func (e *engine) BuildJob(_ context.Context, clean bool) (lang.Job, error) {
	var builds []testrun.Build
	for _, b := range e.layout.builds {
		builds = append(builds, e.testBuild(b))
	}
	return testrun.BuildJob(builds, clean), nil
}

// testProject names tests by the index as it is now, when the job is planned.
func (e *engine) testProject() testrun.Project {
	ix := e.index.Load()
	return testrun.Project{
		Engines:    e.engines,
		Delve:      delveFor(e.toolchain.settings.release),
		DirOf:      e.layout.dirOf,
		ImportPath: e.layout.importPath,
		IsLibrary:  e.layout.isLibrary,
		PackageID:  func(dir string) string { return ix.qualifiers()[dir] },
		TestID:     ix.testID,
		FindSource: ix.sourceNamed,
		ParseFile: func(path string) (*ast.File, *text.Document, error) {
			parsed, err := e.parseFile(path)
			if err != nil {
				return nil, nil, err
			}
			return parsed.tree, parsed.document, nil
		},
	}
}

func (e *engine) testBuild(b *build) testrun.Build {
	return testrun.Build{
		File:           b.file,
		Patterns:       b.patterns(),
		ImportPatterns: b.importPatterns(),
		Command:        func(args ...string) proc.Spec { return e.toolchain.command(b, args...) },
	}
}

// sourceNamed finds the file that the testing package names without its folder. It may be a helper's, in another package.
func (ix *index) sourceNamed(dir, name string) string {
	if ix.files[filepath.Join(dir, name)] != nil {
		return filepath.Join(dir, name)
	}
	var found []string
	for _, f := range ix.Sorted {
		if filepath.Base(f.path) == name && slices.Contains(f.imports, "testing") && !isTest(f.path) {
			found = append(found, f.path)
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	return name
}

// invocations puts all the packages that run whole together. With all, it leaves finding them to the go command.
func (e *engine) invocations(ctx context.Context, chosen lang.Selection, all bool) ([]testrun.Invocation, error) {
	tests, _, err := e.Tests(ctx)
	if err != nil {
		return nil, err
	}
	names := map[string][]string{}
	partly := map[string]bool{}
	flawed := map[string]bool{}
	for _, f := range e.index.Load().Sorted {
		if isTest(f.path) && f.excludedReason == "" && (chosen.All || slices.Contains(chosen.Files, f.path)) {
			dir := filepath.Dir(f.path)
			names[dir], flawed[dir] = nil, flawed[dir] || f.readErr != ""
		}
	}
	for _, test := range tests {
		dir := filepath.Dir(test.Path)
		if chosen.All || slices.Contains(chosen.Files, test.Path) {
			names[dir] = append(names[dir], runPattern(test.Handle))
		} else {
			partly[dir] = true
		}
	}
	for _, test := range chosen.Tests {
		names[filepath.Dir(test.Path)] = append(names[filepath.Dir(test.Path)], runPattern(test.Handle+test.Case))
	}
	var list []testrun.Invocation
	for _, b := range e.layout.builds {
		whole := testrun.Invocation{Build: e.testBuild(b)}
		for _, dir := range slices.Sorted(maps.Keys(names)) {
			if e.layout.moduleOf(dir).build != b {
				continue
			}
			if !partly[dir] || flawed[dir] {
				whole.Dirs = append(whole.Dirs, dir)
			} else if names[dir] != nil {
				list = append(list, testrun.Invocation{Build: whole.Build, Dirs: []string{dir}, Pattern: strings.Join(names[dir], "|")})
			}
		}
		if whole.Dirs != nil && all {
			whole.Dirs = b.patterns()
		}
		if whole.Dirs != nil {
			list = append(list, whole)
		}
	}
	return list, nil
}

// runPattern matches one test or subtest, and nothing else. The testing package writes a blank as an underscore.
func runPattern(name string) string {
	parts := strings.Split(strings.ReplaceAll(name, " ", "_"), "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	return strings.Join(parts, "/")
}
