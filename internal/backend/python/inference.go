package python

import (
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/syntax"
	"sextant/internal/text"
)

// The functions here carry a type on from where the engine loses it: at a fixture, a Django manager or a relation.
// They return no classes where they are not sure.

// maxSteps ends the inference of what is defined through itself.
const maxSteps = 40

var (
	// transparentTypes have the members of their first argument.
	transparentTypes = []string{"Optional", "Annotated", "Final", "ClassVar", "Required", "NotRequired", "ReadOnly"}
	generatorTypes   = []string{"Generator", "Iterator", "Iterable", "AsyncGenerator", "AsyncIterator", "AsyncIterable"}
)

// classesOf returns the classes of an expression's value. It does not tell a class from its instances.
func (r *resolver) classesOf(e expression) []*scope {
	r.steps++
	if strings.HasPrefix(e.code(), "await ") {
		e = e.from(len("await "))
	}
	if r.steps > maxSteps || !e.isPrimary() {
		return nil
	}
	if name, ok := e.last(); ok {
		return r.classesOfName(name)
	}
	if called, ok := e.call(); ok {
		return r.classesOfCall(called)
	}
	if _, items, ok := e.applied(")"); ok && len(items) == 1 && strings.HasSuffix(e.upTo(e.end-1).code(), items[0].code()) {
		return r.classesOf(items[0].value)
	}
	return nil
}

// probedClassesOf is classesOf for the rare occurrences that are worth an overlay.
func (r *resolver) probedClassesOf(e expression) []*scope {
	classes := r.classesOf(e)
	if _, endsInName := e.last(); classes == nil && !endsInName && !e.isEmpty() {
		return r.classesAt(r.probeType(e))
	}
	return classes
}

func (r *resolver) classesOfName(name site) []*scope {
	if class := name.scope().class(); class != nil && (name.word() == "self" || name.word() == "cls") {
		return []*scope{class}
	}
	classes := r.classesAt(r.ask(typeDefinition, name))
	if classes != nil && !isDjangoField(classes[0].path) {
		return classes
	}
	declared, _ := r.definitions(name)
	if len(declared) == 0 {
		return nil
	}
	if fixture, ok := fixtureAt(declared[0]); ok {
		return r.resultOf(fixture.function)
	}
	if function := declared[0].defines(); function != nil {
		if _, isProperty := function.decorator("property", "cached_property"); isProperty {
			return r.resultOf(function)
		}
		return nil
	}
	return r.classesOfVariable(declared)
}

// classesOfVariable returns the classes of all that is assigned to a variable.
func (r *resolver) classesOfVariable(assignments []site) []*scope {
	var values []expression
	for _, target := range assignments {
		line := target.lineAt(target.offset)
		if line.start+len(line.assigned()) != target.end() {
			return nil
		}
		left, value, _ := line.cut("=")
		if _, annotation, isAnnotated := left.cut(":"); isAnnotated {
			return r.classesOfAnnotation(annotation, false)
		}
		classes := r.classesAt(r.ask(typeDefinition, target))
		if classes != nil && !isDjangoField(classes[0].path) && len(assignments) == 1 {
			return classes
		}
		values = append(values, value)
	}
	return classesOfAll(values, r.classesOf)
}

func classesOfAll(values []expression, classesOf func(expression) []*scope) []*scope {
	var all []*scope
	for _, value := range values {
		if value.code() == "None" {
			continue
		}
		classes := classesOf(value)
		if classes == nil {
			return nil
		}
		all = append(all, classes...)
	}
	return all
}

func (r *resolver) classesOfCall(c call) []*scope {
	if slices.Contains(djangoRelations, c.name()) {
		return r.relatedModel(c)
	}
	if slices.Contains(djangoFetchers, c.name()) {
		if models := r.queriedModel(c); models != nil {
			return models
		}
	}
	if classes := r.classesNamed(c.callee); classes != nil {
		return classes
	}
	function := r.functionNamed(c.callee)
	if function == nil {
		return nil
	}
	if _, isFixture := fixtureOf(function); isFixture {
		// What is called is the fixture's value: a factory.
		results := function.results()
		if len(results) != 1 {
			return nil
		}
		function = r.functionNamed(results[0])
	}
	if function == nil || function.decorators != nil && !function.keepsResult() {
		return nil
	}
	return r.resultOf(function)
}

// functionNamed returns the one function that a dotted name stands for, or nil. It has several if it is overloaded.
func (r *resolver) functionNamed(e expression) *scope {
	name, ok := e.last()
	if !ok {
		return nil
	}
	declared, _ := r.definitions(name)
	if len(declared) != 1 {
		return nil
	}
	if function := declared[0].defines(); function != nil && function.isFunction() {
		return function
	}
	return nil
}

// keepsResult reports whether a function's only decorator leaves what it returns as it is.
func (s *scope) keepsResult() bool {
	_, isKnown := s.decorator("staticmethod", "classmethod", "override", "abstractmethod", "cache", "lru_cache")
	return isKnown && len(s.decorators) == 1
}

// resultOf returns the classes of what a function returns, or of what a fixture yields.
func (r *resolver) resultOf(function *scope) []*scope {
	_, isFixture := fixtureOf(function)
	yields := function.operands("yield") != nil
	switch {
	case !function.returns.isEmpty():
		return r.classesOfAnnotation(function.returns, isFixture && yields)
	case yields && !isFixture:
		return nil
	case isFixture:
		return classesOfAll(function.results(), r.probedClassesOf)
	default:
		return classesOfAll(function.results(), r.classesOf)
	}
}

// results returns what a function yields, or else what it returns.
func (s *scope) results() []expression {
	if yielded := s.operands("yield"); yielded != nil {
		return yielded
	}
	return s.operands("return")
}

// operands returns what follows each occurrence of a keyword in a function's own body.
func (s *scope) operands(keyword string) []expression {
	var all []expression
	for _, line := range s.body {
		for _, index := range text.WordOffsets(line.code(), keyword) {
			all = append(all, line.from(index+len(keyword)))
		}
	}
	return all
}

// classesOfAnnotation returns the classes that a type names, or with yielded those of a generator's items.
func (r *resolver) classesOfAnnotation(annotation expression, yielded bool) []*scope {
	// The text is not masked, since any part of a type may be in quotation marks.
	written := annotation.source.Text[:annotation.end]
	var all []*scope
	for start := annotation.start; start < len(written); start++ {
		start = len(written) - len(strings.TrimLeft(written[start:], whitespace+`"'`))
		end := syntax.Until(written, start, "|,")
		name := dottedName.FindString(written[start:end])
		last := lastName(name)
		inner := expression{annotation.source, min(start+len(name)+1, end), end}
		var classes []*scope
		switch {
		case name == "":
		case yielded && slices.Contains(generatorTypes, last), !yielded && slices.Contains(transparentTypes, last):
			classes = r.classesOfAnnotation(inner, false)
		case last == "Self" && annotation.source.scopeAt(start).class() != nil:
			classes = []*scope{annotation.source.scopeAt(start).class()}
		case !yielded && name != "None":
			classes = r.classesAt(r.ask(typeDefinition, site{annotation.source, start + len(name) - len(last)}))
		}
		if classes == nil && name != "None" {
			return nil
		}
		all = append(all, classes...)
		if !strings.HasPrefix(written[end:], "|") {
			break
		}
		start = end
	}
	return all
}

// isDjangoField reports whether a file declares Django's fields, which the engine takes for the values that they hold.
func isDjangoField(path string) bool {
	path = filepath.ToSlash(path)
	return strings.Contains(path, "/django/db/models/fields/") || strings.Contains(path, "/django-stubs/db/models/fields/")
}
