package rust

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"

	"sextant/internal/backend/rust/testrun"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

var _ lang.Tester = (*engine)(nil)

var testAttribute = regexp.MustCompile(`#\[(\w+::)*(test|rstest|test_case)\b`)

func (e *engine) Tests(ctx context.Context) (tests []lang.Test, gaps []lang.Gap, err error) {
	for _, path := range e.Sources() {
		document, err := text.ReadFile(path, "")
		if err != nil || e.packageOf(path) == nil || !testAttribute.MatchString(document.Text) {
			continue
		}
		outline, more, err := e.Outline(ctx, path)
		if err != nil {
			return nil, nil, err
		}
		gaps = append(gaps, more...)
		for _, symbol := range outline {
			if symbol.Kind == lang.Function && symbol.ID != "" &&
				testAttribute.MatchString(syntax.Rust.Mask(document.Slice(text.Range{Start: symbol.Extent.Start, End: symbol.At}))) {
				tests = append(tests, lang.Test{ID: symbol.ID, Path: path, Line: symbol.At.Line})
			}
		}
	}
	return tests, append(gaps, e.Engine.LoadGaps()...), nil
}

func (e *engine) loaded() []workspace {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.workspaces
}

// Affected goes by packages, the units that cargo knows the dependencies of.
func (e *engine) Affected(_ context.Context, changes lang.Changes) (chosen lang.Selection, err error) {
	var starts []string
	for _, path := range changes.Paths {
		p := e.packageOf(path)
		if p == nil {
			return lang.Selection{All: true}, nil
		}
		starts = append(starts, p.dir())
	}
	users := map[string][]string{}
	for _, w := range e.loaded() {
		for _, p := range w.Packages {
			for _, dependency := range p.Dependencies {
				users[dependency.Path] = append(users[dependency.Path], p.dir())
			}
		}
	}
	reached := lang.Dependents(starts, func(dir string) []string { return users[dir] })
	for _, path := range e.Sources() {
		if p := e.packageOf(path); p != nil && reached[p.dir()] {
			chosen.Files = append(chosen.Files, path)
		}
	}
	return chosen, nil
}

// mayHold reports whether a file can be part of a target, by cargo's layout.
func (c *crate) mayHold(t target, path string) bool {
	return path == t.Path || text.Within(filepath.Dir(t.Path), path) && !c.hasRoot(path)
}

func (e *engine) TestJob(_ context.Context, request lang.TestRequest) (lang.Job, error) {
	project := testrun.Project{
		Suites:  e.suites(request.Selection),
		Sources: e.Sources(),
		Module:  func(path string) string { return e.module(e.Options.Root, path) },
	}
	if request.Mode == lang.CoverageMode {
		project.WithoutTests = withoutTests(slices.DeleteFunc(slices.Clone(project.Sources), e.IsTest))
	}
	return project.TestJob(request), nil
}

// runsIn returns how cargo runs in the workspace with an index.
func (e *engine) runsIn(index int, w workspace) testrun.Workspace {
	return testrun.Workspace{
		Cargo:    proc.Spec{Path: e.toolchain.cargo, Dir: w.Root, Env: e.toolchain.variables(index)},
		Sysroot:  e.toolchain.sysroot,
		Engines:  e.Options.Programs,
		Packages: e.packagesBuiltBy(w),
		Compile: func(ctx context.Context, monitor lang.Monitor, spec proc.Spec) (testrun.Build, error) {
			return e.compile(ctx, monitor, w, spec)
		},
	}
}

// packagesBuiltBy names a workspace's packages, and those of the project's other workspaces that they depend on.
func (e *engine) packagesBuiltBy(w workspace) (names []string) {
	byDir := map[string]crate{}
	for _, other := range e.loaded() {
		for _, p := range other.Packages {
			byDir[p.dir()] = p
		}
	}
	var members []string
	for _, p := range w.Packages {
		members = append(members, p.dir())
	}
	reached := lang.Dependents(members, func(dir string) (dirs []string) {
		for _, dependency := range byDir[dir].Dependencies {
			dirs = append(dirs, dependency.Path)
		}
		return dirs
	})
	for dir, p := range byDir {
		if reached[dir] {
			names = append(names, p.Name)
		}
	}
	slices.Sort(names)
	return names
}

// suites returns those that a selection touches.
func (e *engine) suites(chosen lang.Selection) (suites []testrun.Suite) {
	for index, w := range e.loaded() {
		workspace := e.runsIn(index, w)
		for i := range w.Packages {
			p := &w.Packages[i]
			for _, t := range p.Targets {
				outside := func(path string) bool { return e.packageOf(path) != p || !p.mayHold(t, path) }
				s := testrun.Suite{
					Workspace:  workspace,
					PackageID:  p.ID,
					PackageDir: p.dir(),
					RootFile:   t.Path,
					Features:   t.Features,
					Flags:      []string{"--lib"},
					Files:      slices.DeleteFunc(slices.Clone(chosen.Files), outside),
				}
				if slices.Contains([]string{"bin", "test", "example", "bench"}, t.Kind[0]) {
					s.Flags = []string{"--" + t.Kind[0] + "=" + t.Name}
				}
				whole := chosen.All || len(s.Files) > 0
				if t.Test && (whole || slices.ContainsFunc(chosen.Tests, func(test lang.Test) bool { return !outside(test.Path) })) {
					s.CustomHarness = p.hasOwnHarness(t)
					suites = append(suites, s)
				}
				s.Flags = []string{"--doc"}
				if t.Doctest && whole {
					suites = append(suites, s)
				}
			}
		}
	}
	return suites
}
