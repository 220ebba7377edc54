package java

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/java/testrun"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

var (
	testAnnotations = []string{
		"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory", "CartesianTest", "RetryingTest",
	}
	testAnnotation   = annotationNamed(testAnnotations)
	nestedAnnotation = annotationNamed([]string{"Nested"})
	// testsInside matches the head of a class whose tests need not be in its own text.
	testsInside   = regexp.MustCompile(`@(\w+\.)*(RunWith|Suite|Test)\b|\b(extends|implements)\b`)
	testClassName = regexp.MustCompile(`^Test|(Tests?|TestCase|IT)$`)
	abstract      = regexp.MustCompile(`\babstract\b`)
)

func annotationNamed(names []string) *regexp.Regexp {
	return regexp.MustCompile(`@(\w+\.)*(` + strings.ReplaceAll(strings.Join(names, "|"), "$", `\$`) + `)\b`)
}

var _ lang.Tester = (*engine)(nil)

func (e *engine) TestJob(ctx context.Context, request lang.TestRequest) (lang.Job, error) {
	return e.testProject().TestJob(ctx, request)
}

func (e *engine) BuildJob(ctx context.Context, clean bool) (lang.Job, error) {
	return e.testProject().BuildJob(ctx, clean)
}

// testProject describes the current snapshot to package testrun.
func (e *engine) testProject() *testrun.Project {
	s := e.current.Load()
	sources := make([]testrun.Source, len(s.Sorted))
	for i, f := range s.Sorted {
		place := s.places[f.path]
		sources[i] = testrun.Source{
			Path: f.path, Package: f.packageName, IsTest: place.test, IsBuilt: place.excludedReason == "", DeclaresOneClass: f.isRegular,
		}
	}
	project := &testrun.Project{
		Root:       e.options.Root,
		Engine:     testEngine{mixed{e}},
		Kit:        e.kit,
		Importer:   e.importer,
		Units:      s.units,
		SourceSets: e.sourceSets(s),
		Sources:    sources,
		Gaps:       s.buildGaps, // A run that needs generated code has the build make it.
	}
	mixed{e}.addKotlin(project)
	return project
}

func (e *engine) sourceSets(s *snapshot) (sets []*testrun.SourceSet) {
	providesServices := func(path string) bool {
		f := s.Lookup(path)
		return f.isModuleInfo() && f.mentions("provides")
	}
	byProject := map[*project]*testrun.SourceSet{}
	for _, p := range s.projects {
		processed := s.processed[p.name]
		byProject[p] = &testrun.SourceSet{
			Name:             p.name,
			Unit:             p.unit,
			Files:            p.files,
			Level:            levelOf(p.unit),
			ClassesDir:       filepath.Join(e.mirror, p.name, "bin"),
			ProcessedDir:     filepath.Join(e.generated, p.name, "classes"),
			ProcessorsFailed: processed != nil && processed.failed,
			Loose:            p.loose,
			ProvidesServices: slices.ContainsFunc(p.files, providesServices),
			Dependencies: func() (dependencies []*testrun.SourceSet) {
				for _, other := range s.closure(p)[1:] {
					dependencies = append(dependencies, byProject[other])
				}
				return dependencies
			},
		}
		sets = append(sets, byProject[p])
	}
	return sets
}

// closure returns a unit and those on its class path when it runs.
func (s *snapshot) closure(p *project) []*project {
	projects := []*project{p}
	for _, entry := range p.unit.RuntimeClasspath() {
		if other := s.producer(entry); other != nil && !slices.Contains(projects, other) {
			projects = append(projects, other)
		}
	}
	return projects
}

// A testEngine is the engine as a testrun.Engine.
type testEngine struct{ mixed }

func (e testEngine) ClassAt(ctx context.Context, path string, line int) (string, error) {
	return e.classAt(ctx, path, line)
}

func (e testEngine) BuildProblems() []lang.Problem { return e.newReader().buildProblems() }

func (e testEngine) Debug(ctx context.Context, request lsp.Object, result any) error {
	var raw json.RawMessage
	if err := e.ask(ctx, "debug", lsp.Object{"debug": request}, &raw); err != nil {
		return err
	}
	var reply struct{ Refusal *refusal }
	if json.Unmarshal(raw, &reply) == nil && reply.Refusal != nil {
		return fault.New(reply.Refusal.Code, "%s", reply.Refusal.Message).WithHint("%s", reply.Refusal.Hint)
	}
	return json.Unmarshal(raw, result)
}

// A listing is the tests of one version of a file.
type listing struct {
	of *outline
	// marker is the pattern for the annotations of tests.
	marker string
	tests  []lang.Test
}

func (e *engine) Tests(ctx context.Context) (tests []lang.Test, gaps []lang.Gap, err error) {
	r := e.newReader()
	files := r.sources(func(f *file) bool {
		return r.places[f.path].excludedReason == "" && (r.places[f.path].test || f.mentions("junit") || f.mentions("testng"))
	})
	outlines, err := r.outlines(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	marker, err := r.testMarker(ctx, outlines)
	if err != nil {
		return nil, nil, err
	}
	for _, f := range files {
		o := outlines[f]
		if o == nil {
			continue
		}
		known := f.tests.Load()
		if known == nil || known.of != o || known.marker != marker.String() {
			document, err := text.ReadFile(filepath.Join(e.mirror, r.places[f.path].copies[0]), "")
			if err != nil {
				return nil, nil, err
			}
			known = &listing{o, marker.String(), testsIn(f, document, o.symbols, marker)}
			f.tests.Store(known)
		}
		tests = append(tests, known.tests...)
		if o.broken {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: lang.SyntaxErrors, Local: true})
		}
	}
	return tests, append(gaps, r.gaps...), nil
}

// testMarker matches the annotations of tests, with those that the project composes from them.
func (r *reader) testMarker(ctx context.Context, outlines map[*file]*outline) (*regexp.Regexp, error) {
	heads := map[string]string{}
	for f, o := range outlines {
		for _, symbol := range o.symbols {
			if symbol.Kind != lang.Annotation {
				continue
			}
			source, err := r.text(ctx, r.places[f.path].copies[0])
			if err != nil {
				return nil, err
			}
			heads[symbol.Name] += syntax.Java.Mask(source.Document.Slice(text.Range{Start: symbol.Extent.Start, End: symbol.At}))
		}
	}
	names := lang.Dependents(testAnnotations, func(name string) (composed []string) {
		used := annotationNamed([]string{name})
		for other, head := range heads {
			if used.MatchString(head) {
				composed = append(composed, other)
			}
		}
		return composed
	})
	return annotationNamed(slices.Sorted(maps.Keys(names))), nil
}

// testsIn lists the classes that can run, with their tests. A handle is the class's binary name, with #method for a test.
func testsIn(f *file, document *text.Document, symbols []lang.Symbol, marker *regexp.Regexp) (tests []lang.Test) {
	masked := syntax.Java.Mask(document.Text)
	var owners []lang.Test
	var heads []string
	for _, symbol := range symbols {
		if symbol.ID == "" || symbol.Depth > len(owners) {
			continue
		}
		owners, heads = owners[:symbol.Depth], heads[:symbol.Depth]
		start := document.ByteOffset(symbol.Extent.Start)
		name := document.ByteOffset(symbol.At)
		rest, _, _ := strings.Cut(masked[name:], "{")
		before := masked[min(start, name):name]
		id, _, _ := strings.Cut(symbol.ID, "(")
		test := lang.Test{ID: id, Path: f.path, Line: symbol.At.Line, Group: symbol.Kind.IsType(), Handle: id}
		switch {
		case test.Group:
			if symbol.Depth > 0 {
				test.Handle = owners[symbol.Depth-1].Handle + "$" + symbol.Name
			}
			owners = append(owners, test)
			heads = append(heads, before+rest)
			if symbol.Kind == lang.Interface || symbol.Kind == lang.Annotation {
				heads[symbol.Depth] += " abstract"
			}
			isRunAlone := symbol.Depth == 0 && (testClassName.MatchString(symbol.Name) || strings.Contains(before, "RunWith"))
			if !testsInside.MatchString(before+rest) || !isRunAlone && !nestedAnnotation.MatchString(before) {
				continue
			}
		case symbol.Kind != lang.Method || symbol.Depth == 0:
			continue
		case symbol.Name == "suite" && strings.Contains(before, "static") && f.mentions("junit"):
			test = owners[symbol.Depth-1] // JUnit 3 runs what it returns.
		case marker.MatchString(before) || isTestByCustom(f, heads[symbol.Depth-1], before, symbol):
			test.Handle = owners[symbol.Depth-1].Handle + "#" + symbol.Name
		default:
			continue
		}
		if abstract.MatchString(heads[len(heads)-1]) {
			continue
		}
		for _, entry := range append(slices.Clip(owners), test) {
			if !slices.ContainsFunc(tests, func(other lang.Test) bool { return other.ID == entry.ID }) {
				tests = append(tests, entry)
			}
		}
	}
	return tests
}

// isTestByCustom knows JUnit 3's names, and TestNG's annotation on a whole class.
func isTestByCustom(f *file, owner, before string, method lang.Symbol) bool {
	if !strings.Contains(before, "public") || strings.Contains(before, "static") {
		return false
	}
	if f.mentions("testng") {
		return testAnnotation.MatchString(owner) && !strings.Contains(before, "@")
	}
	return strings.HasPrefix(method.Name, "test") && strings.HasSuffix(method.ID, "()") && strings.Contains(owner, "extends") &&
		!f.mentions("Test")
}
