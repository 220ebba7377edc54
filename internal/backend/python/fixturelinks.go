package python

import (
	"path/filepath"
	"strings"

	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// The functions here find the possible uses of a fixture.

// fixtureLink says why an occurrence that is not bound to a fixture may still get it when the tests run.
func (r *resolver) fixtureLink(fixture pytestFixture, at site) string {
	if other, ok := fixtureAt(at); ok {
		return r.overrideLink(fixture, other)
	}
	request := at
	if at.scan.KindAt(at.offset) == syntax.String {
		if !isFixtureString(at) {
			return fixtureStringLink(at)
		}
	} else {
		parameter, ok := parameterOf(at, r.ask(lsp.Definition, at))
		if !ok {
			return ""
		}
		step, isStep := parameter.scope().decorator("given", "when", "then", "step")
		if isStep && strings.HasPrefix(step.head(), "pytest_bdd") {
			return "a pytest-bdd step may request the fixture"
		}
		if !r.requestsFixture(parameter) {
			return ""
		}
		request = parameter
	}
	_, isBound := r.findFixture(request)
	if !isBound && !r.isPlaced(fixture.source) {
		return "the fixture is in no conftest.py above this file, and is visible here if its module is loaded as a plugin"
	}
	if r.mayServe(fixture, request, isBound) {
		return "which fixture of this name is used here depends on the test that runs"
	}
	return ""
}

// isPlaced reports whether the place of a file decides which tests see its fixtures.
func (r *resolver) isPlaced(s *source) bool {
	return filepath.Base(s.path) == conftest || r.isTestFile(s.path)
}

// mayServe reports whether a request is made on behalf of tests elsewhere, which may see a fixture.
func (r *resolver) mayServe(fixture pytestFixture, request site, isBound bool) bool {
	requester := request.scope()
	if requester.is(fixture.function.site) {
		return false
	}
	class := fixture.function.class()
	if own := requester.class(); own != nil && class != nil {
		isMixin := !isBound && !r.isTestClass(own)
		return isMixin || includes(r.ancestry(class)[1:], own) || class.parent.class() != nil && class.parent.class().is(own.site)
	}
	_, isFixture := fixtureOf(requester)
	switch {
	case !r.isPlaced(request.source):
		return true
	case filepath.Base(request.path) == conftest:
		isBelow := text.Within(filepath.Dir(request.path), fixture.path) && r.isPlaced(fixture.source)
		return isBelow && r.runsWith(requester, fixture, map[site]bool{})
	case request.path == fixture.path:
		return isFixture && class != nil && r.runsWith(requester, fixture, map[site]bool{})
	default:
		return !isBound && requester.class() != nil && !r.isTestClass(requester.class())
	}
}

// runsWith reports whether a test that sees a fixture may also run a function, which is another fixture.
func (r *resolver) runsWith(function *scope, fixture pytestFixture, visited map[site]bool) bool {
	requester, isFixture := fixtureOf(function)
	if !isFixture || visited[function.site] {
		return false
	}
	visited[function.site] = true
	if decorator, _ := fixtureDecorator(function); decorator.hasWord("autouse") {
		return true
	}
	for _, path := range r.engine.SourcesContaining(requester.word()) {
		s := r.read(path)
		if s == nil {
			continue
		}
		if path == fixture.path || filepath.Base(fixture.path) == conftest && text.Within(filepath.Dir(fixture.path), path) {
			if path != requester.path || len(text.WordOffsets(s.Text, requester.word())) > 1 {
				return true
			}
		}
		for _, offset := range text.WordOffsets(s.Masked, requester.word()) {
			request := site{s, offset}
			if parameterIndex(request) >= 0 && r.runsWith(request.scope(), fixture, visited) {
				return true
			}
		}
	}
	return false
}

func (r *resolver) isTestClass(class *scope) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.rootDirs.Of(class.path).Settings.MatchesName("python_classes", "Test", class.name)
}

// overrideLink says whether another fixture takes the place of one where a third requests it, which needs their names to match.
func (r *resolver) overrideLink(fixture, other pytestFixture) string {
	for _, path := range r.engine.SourcesContaining(fixture.word()) {
		s := r.read(path)
		if s == nil {
			continue
		}
		for _, offset := range text.WordOffsets(s.Masked, fixture.word()) {
			request := site{s, offset}
			if !r.requestsFixture(request) || !r.mayServe(other, request, true) {
				continue
			}
			if found, ok := r.findFixture(request); ok && found.is(fixture.site) {
				return "it overrides the fixture for " + request.scope().name + ", by having the same name"
			}
		}
	}
	return ""
}

// fixtureStringLink is for a string that is the name of a fixture, in a file that requests fixtures by computed names.
func fixtureStringLink(at site) string {
	content, _, _ := at.stringAround(at.offset).literal()
	if content != at.word() {
		return ""
	}
	if strings.Contains(at.Masked, "fixturenames") {
		return "the string may be compared with the names of a test's fixtures"
	}
	const request = "getfixturevalue"
	for _, offset := range text.WordOffsets(at.Masked, request) {
		if !strings.HasPrefix(at.Masked[offset+len(request):], `("`) {
			return "the string may be passed to getfixturevalue"
		}
	}
	return ""
}
