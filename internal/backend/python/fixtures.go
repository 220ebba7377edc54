package python

import (
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// The functions here find which pytest fixture a name requests.

const conftest = "conftest.py"

// A pytestFixture is declared by its function's name, or by the string that gives it another.
type pytestFixture struct {
	site
	function *scope
}

func (f pytestFixture) isRenamed() bool { return f.offset != f.function.offset }

func fixtureDecorator(function *scope) (expression, bool) {
	for _, decorator := range function.decorators {
		if strings.HasSuffix(decorator.head(), "fixture") {
			return decorator, true
		}
	}
	return expression{}, false
}

func fixtureOf(function *scope) (pytestFixture, bool) {
	decorator, ok := fixtureDecorator(function)
	if !ok || !function.isFunction() {
		return pytestFixture{}, false
	}
	if c, isCall := decorator.call(); isCall {
		if name, at, ok := c.argument(-1, "name").literal(); ok && name != function.name {
			return pytestFixture{at, function}, true
		}
	}
	return pytestFixture{function.site, function}, true
}

// fixtureAt returns the fixture whose name is declared at a site.
func fixtureAt(at site) (pytestFixture, bool) {
	fixture, ok := fixtureOf(at.scope())
	return fixture, ok && fixture.offset == at.offset
}

// fixtureIn returns the last fixture of some name in the body of a module or a class.
func fixtureIn(holder *scope, name string) (pytestFixture, bool) {
	for _, function := range slices.Backward(holder.inner) {
		if fixture, ok := fixtureOf(function); ok && fixture.word() == name {
			return fixture, true
		}
	}
	return pytestFixture{}, false
}

// renamedFixtures adds the names that fixture(name=…) gives to an outline.
func renamedFixtures(code generic.MaskedDocument) []lsp.DocumentSymbol {
	if !strings.Contains(code.Masked, "fixture") {
		return nil
	}
	var symbols []lsp.DocumentSymbol
	for queue := parseSource("", code.Document, syntax.Python.Scan(code.Text)).top.inner; len(queue) > 0; queue = queue[1:] {
		if queue[0].isClass {
			queue = slices.Concat(queue, queue[0].inner)
		} else if fixture, ok := fixtureOf(queue[0]); ok && fixture.isRenamed() {
			span := fixture.span()
			symbols = append(symbols, lsp.DocumentSymbol{
				Name: fixture.word(), Kind: lsp.SymbolFunction, Range: span, SelectionRange: span,
			})
		}
	}
	return symbols
}

// isTestFile reports whether pytest collects a file.
func (r *resolver) isTestFile(path string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.rootDirs.IsTest(path)
}

// takesFixtures reports whether pytest fills a function's parameters.
func (r *resolver) takesFixtures(function *scope) bool {
	if !function.isFunction() {
		return false
	}
	if _, isFixture := fixtureOf(function); isFixture {
		return true
	}
	mayBeCollected := function.parent.isClass || function.parent == function.top && r.engine.IsTest(function.path)
	if !mayBeCollected || r.isLibrary(function.source) {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.rootDirs.Of(function.path).Settings.MatchesName("python_functions", "test", function.name)
}

// parameterIndex returns the index of the parameter that is declared at a site, or -1.
func parameterIndex(at site) int {
	function := at.scope()
	if !function.isFunction() {
		return -1
	}
	return slices.IndexFunc(function.arguments, func(parameter argument) bool { return parameter.start == at.offset })
}

// requestsFixture reports whether a site declares a parameter that pytest fills with a fixture.
func (r *resolver) requestsFixture(at site) bool {
	index := parameterIndex(at)
	function := at.scope()
	if index < 0 || !r.takesFixtures(function) {
		return false
	}
	_, _, hasDefault := function.arguments[index].cut("=")
	return !hasDefault && !isSupplied(function, index, at.word()) && !isParametrized(function, at.word())
}

// isSupplied reports whether a parameter is self, or gets its value from mock.patch or Hypothesis.
func isSupplied(function *scope, index int, name string) bool {
	supplied := 0
	if _, isStatic := function.decorator("staticmethod"); function.parent.isClass && !isStatic {
		supplied++
	}
	for _, decorator := range slices.Concat(function.decorators, function.parent.decorators) {
		c, isCall := decorator.call()
		switch callee := "." + decorator.head(); {
		case !isCall:
		case strings.HasSuffix(callee, ".patch") && c.argument(1, "new").isEmpty(),
			strings.HasSuffix(callee, ".patch.object") && c.argument(2, "new").isEmpty():
			supplied++
		case callee == ".hypothesis.given":
			isPositional := len(c.arguments) > 0 && c.arguments[0].keyword == ""
			if !c.argument(-1, name).isEmpty() || isPositional && index >= len(function.arguments)-len(c.arguments) {
				return true
			}
		}
	}
	return index < supplied
}

// isFixtureString reports whether a name in a string requests a fixture.
func isFixtureString(at site) bool {
	c, ok := at.callAround(at.offset)
	if !ok {
		return false
	}
	switch c.name() {
	case "usefixtures", "getfixturevalue", "lazy_fixture", "lf":
		content, _, _ := at.stringAround(at.offset).literal()
		return content == at.word()
	case "parametrize":
		isName := c.argument(0, "argnames").contains(at.offset) || c.argument(2, "indirect").contains(at.offset)
		return isName && isIndirect(c, at.word())
	default:
		return false
	}
}

// findFixture returns the nearest fixture that a request can see: in its classes, its module, or a conftest.py above.
// A fixture that requests its own name gets the one that it overrides.
func (r *resolver) findFixture(request site) (pytestFixture, bool) {
	name := request.word()
	requester := request.scope()
	var holders []*scope
	for class := requester.class(); class != nil; class = class.parent.class() {
		holders = append(holders, r.ancestry(class)...)
	}
	holders = append(holders, request.top)
	folders := r.engine.Options.Folders()
	for dir := filepath.Dir(request.path); folders.Contain(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if shared := r.read(filepath.Join(dir, conftest)); shared != nil {
			holders = append(holders, shared.top)
		}
	}
	for _, holder := range holders {
		fixture, found := fixtureIn(holder, name)
		if !found && !holder.isClass {
			fixture, found = r.importedFixture(holder.source, name)
		}
		if found && !fixture.function.is(requester.site) {
			return fixture, true
		}
	}
	return pytestFixture{}, false
}

func (r *resolver) importedFixture(module *source, name string) (pytestFixture, bool) {
	declared, _ := r.sitesOf(r.imported(module, name))
	for _, at := range declared {
		if fixture, ok := fixtureAt(at); ok {
			return fixture, true
		}
	}
	for _, other := range r.starImports(module) {
		if fixture, ok := fixtureIn(other.top, name); ok {
			return fixture, true
		}
	}
	return pytestFixture{}, false
}

// parameterOf returns the parameter among the definitions of a name, if it is in the same file.
func parameterOf(at site, found lsp.Locations) (site, bool) {
	for _, location := range found {
		if path, _ := text.PathOf(location.URI); path == at.path {
			declared := site{at.source, at.ByteOffset(location.Range.Start.In(at.Document))}
			if parameterIndex(declared) >= 0 {
				return declared, true
			}
		}
	}
	return site{}, false
}
