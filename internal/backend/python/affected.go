package python

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/python/testrun"
	"sextant/internal/lang"
	"sextant/internal/text"
)

var (
	// opaque matches code that can run any file.
	opaque = regexp.MustCompile(`\b(?:(?:import_module|__import__)\(\s*(?:[^"\s]|"+\s*[^",)\s])|` +
		`(?:subprocess|runpy|pkgutil|pexpect|pytester|testdir|entry_points|import_string|` +
		`spec_from_file_location|SourceFileLoader|create_subprocess_\w+)\b|os\.(?:system|popen|exec|spawn)|exec\()`)
	dottedWords = regexp.MustCompile(word + `(?:\.` + word + `)*`)
	// naming matches a string that may be the name of a module, of something in one, or of a file.
	naming = regexp.MustCompile(`["'](\.*` + word + `(?:[.:]` + word + `)*)["']|(` + word + `)\.py["']`)
)

// A graph says which sources can run which.
type graph struct {
	modules modules
	// byName has the sources by each name under which some folder would import them, and inside by those of their packages.
	byName, inside map[string][]string
	users          map[string][]string
	// opaque are the sources that can run any other.
	opaque []string
}

func (e *engine) graph(ctx context.Context) (*graph, error) {
	g := &graph{
		modules: newModules(e.Engine),
		byName:  map[string][]string{},
		inside:  map[string][]string{},
		users:   map[string][]string{},
	}
	sources := e.Sources()
	for _, path := range sources {
		// Settings and tests put any folder on the import path.
		top := filepath.Dir(e.Options.Folders().Of(path))
		for dir := filepath.Dir(stemOf(path)); text.Within(top, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if name := nameUnder(dir, stemOf(path)); !isPackage(dir) || !g.modules.inLibraries(strings.Split(name, ".")[0]) {
				g.byName[name] = append(g.byName[name], path)
				for _, outer := range prefixes(name) {
					g.inside[outer] = append(g.inside[outer], path)
				}
			}
		}
	}
	for _, path := range sources {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		g.read(path)
	}
	return g, nil
}

// prefixes returns a, a.b and a.b.c for the last.
func prefixes(name string) (all []string) {
	for at, r := range name + "." {
		if r == '.' {
			all = append(all, name[:at])
		}
	}
	return all
}

func (g *graph) use(user string, used ...string) {
	for _, path := range used {
		if users := g.users[path]; path != user && (users == nil || users[len(users)-1] != user) {
			g.users[path] = append(users, user)
		}
	}
}

func (g *graph) imports(user, name string) {
	if strings.HasPrefix(name, ".") {
		stem, _ := g.modules.find(user, name)
		g.use(user, stem+".py", filepath.Join(stem, "__init__.py"))
		return
	}
	for _, prefix := range prefixes(name) {
		g.use(user, g.byName[prefix]...)
	}
}

func (g *graph) read(path string) {
	code, err := g.modules.engine.ReadMasked(path)
	if err != nil || opaque.MatchString(code.Masked) {
		g.opaque = append(g.opaque, path)
	}
	if err != nil {
		return
	}
	for dir := filepath.Dir(path); text.Within(g.modules.root, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		g.use(path, filepath.Join(dir, "__init__.py"))
	}
	for _, s := range statements(code) {
		for _, i := range s.items {
			g.imports(path, joinName(s.from.Text, i.name.Text))
			g.imports(path, s.from.Text)
			if i.name.Text == "*" { // __all__ may name submodules.
				stem, _ := g.modules.find(path, s.from.Text)
				g.use(path, g.inside[filepath.Base(stem)]...)
			}
		}
	}
	for _, match := range naming.FindAllStringSubmatch(code.Text, -1) {
		name, _, _ := strings.Cut(match[1]+match[2], ":")
		g.imports(path, name)
		g.use(path, g.inside[name]...) // A framework that is given a package loads what it likes of it.
	}
}

var pluginEntries = regexp.MustCompile(`(?s)pytest11.{0,500}`)

// loadedBySettings returns the sources that pytest itself is told to load, as plugins or as a framework's settings.
func (g *graph) loadedBySettings(h testrun.RootDir) (paths []string) {
	var written []string
	for key, words := range h.Settings {
		if !slices.Contains([]string{"testpaths", "pythonpath", "norecursedirs", "markers", "filterwarnings"}, key) {
			written = append(
				written,
				slices.DeleteFunc(slices.Clone(words), func(word string) bool { return strings.HasPrefix(word, "--cov") })...)
		}
	}
	for _, marker := range markers {
		content, _ := os.ReadFile(filepath.Join(h.Path, marker)) // Most are not there.
		written = append(written, string(pluginEntries.Find(content)))
	}
	for _, name := range dottedWords.FindAllString(strings.Join(written, " "), -1) {
		paths = append(paths, g.byName[name]...)
	}
	return paths
}

// Affected follows imports, names in strings, and conftest.py files.
func (e *engine) Affected(ctx context.Context, changes lang.Changes) (chosen lang.Selection, err error) {
	changed := changes.Paths
	g, err := e.graph(ctx)
	if err != nil {
		return chosen, err
	}
	suite := e.unittestSuite()
	// Django's test client reaches views, middleware and models through the settings, with no import.
	if suite.framework == testrun.Django &&
		slices.ContainsFunc(changed, func(path string) bool { return !slices.Contains(suite.files, path) }) {
		return lang.Selection{All: true}, nil
	}
	rootDirs := testrun.NewRootDirs(e.Options.Root)
	loaded := map[string][]string{}
	runnable := map[string]bool{}
	for _, path := range e.rootSources() {
		h := rootDirs.Of(path)
		if h.Settings.HasOption("doctest") {
			return lang.Selection{All: true}, nil // Examples import in strings, and in files of any kind.
		}
		runnable[path] = h.Settings.Collects(path)
		if suite.framework != testrun.Pytest {
			runnable[path] = slices.Contains(suite.files, path)
		}
		if !runnable[path] {
			continue
		}
		if _, known := loaded[h.Path]; !known {
			loaded[h.Path] = g.loadedBySettings(h)
		}
		g.use(path, loaded[h.Path]...)
		for dir := filepath.Dir(path); text.Within(e.Options.Root, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			g.use(path, filepath.Join(dir, "conftest.py"))
		}
	}
	reach := func(starts ...string) (tests []string) {
		for path := range lang.Dependents(starts, func(path string) []string { return g.users[path] }) {
			if runnable[path] {
				tests = append(tests, path)
			}
		}
		return tests
	}
	// What no test is seen to reach may be loaded by a library, by a convention of its own.
	if slices.ContainsFunc(changed, func(path string) bool { return reach(path) == nil }) {
		return lang.Selection{All: len(loaded) > 0}, nil
	}
	if slices.ContainsFunc(changed, func(path string) bool { return !runnable[path] }) {
		changed = slices.Concat(changed, g.opaque)
	} else { // Only a test would go looking for another.
		changed = slices.Concat(changed, slices.DeleteFunc(g.opaque, func(path string) bool { return !e.IsTest(path) }))
	}
	for _, path := range slices.Sorted(slices.Values(reach(changed...))) {
		chosen.Tests = append(chosen.Tests, lang.Test{ID: e.fileID(path), Path: path, Line: 1, Group: true, Handle: testrun.IfCollected})
	}
	return chosen, nil
}
