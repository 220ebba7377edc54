package rust

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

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
	return tests, append(gaps, e.Engine.ImportFailures()...), nil
}

func (e *engine) loaded() []workspace {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.workspaces
}

// Affected goes by packages, the units that cargo knows the dependencies of.
func (e *engine) Affected(_ context.Context, changed []string) (chosen lang.Selection, err error) {
	var starts []string
	for _, path := range changed {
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

// A suite is one program of tests: a target, or the examples in a library's documentation.
type suite struct {
	workspace int
	crate     *crate
	target    target
	// flags name it to cargo.
	flags []string
	// files are those of its sources that are selected whole.
	files []string
}

func (s suite) isDoc() bool { return s.flags[0] == "--doc" }

// mayHold reports whether a file can be part of a target, by cargo's layout.
func (c *crate) mayHold(t target, path string) bool {
	return path == t.Path || text.Within(filepath.Dir(t.Path), path) && !c.hasRoot(path)
}

// suites returns those that a selection touches.
func (e *engine) suites(chosen lang.Selection) (suites []suite) {
	for index, w := range e.loaded() {
		for i := range w.Packages {
			p := &w.Packages[i]
			for _, t := range p.Targets {
				outside := func(path string) bool { return e.packageOf(path) != p || !p.mayHold(t, path) }
				s := suite{index, p, t, []string{"--lib"}, slices.DeleteFunc(slices.Clone(chosen.Files), outside)}
				if slices.Contains([]string{"bin", "test", "example", "bench"}, t.Kind[0]) {
					s.flags = []string{"--" + t.Kind[0] + "=" + t.Name}
				}
				whole := chosen.All || len(s.files) > 0
				if t.Test && (whole || slices.ContainsFunc(chosen.Tests, func(test lang.Test) bool { return !outside(test.Path) })) {
					suites = append(suites, s)
				}
				s.flags = []string{"--doc"}
				if t.Doctest && whole {
					suites = append(suites, s)
				}
			}
		}
	}
	return suites
}

// A namer gives the tests of a run their ids.
type namer struct {
	root string
	// modules maps the name of each source's module to the source.
	modules map[string]string
	module  func(root, path string) string
}

func (e *engine) namer() namer {
	n := namer{root: e.Options.Root, modules: map[string]string{}, module: e.module}
	for _, path := range e.Sources() {
		n.modules[e.module(n.root, path)] = path
	}
	return n
}

// place returns the id and the file of a test that its program calls by a name. The modules
// that a root such as tests/api.rs declares lie beside it, and are named after its folder.
func (n namer) place(t target, name string) (id, path string) {
	own := n.module(n.root, t.Path)
	for _, scope := range []string{own, n.module(n.root, filepath.Join(filepath.Dir(t.Path), "mod.rs")), strings.TrimSuffix(own, "::main")} {
		for inner := name; strings.Contains(inner, "::"); {
			inner = inner[:strings.LastIndex(inner, "::")]
			if file := n.modules[scope+"::"+inner]; file != "" {
				return scope + "::" + name, file
			}
		}
	}
	return own + "::" + name, t.Path
}
