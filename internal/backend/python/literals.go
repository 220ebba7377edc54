package python

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lsp"
)

// The functions here bind the names that stand in strings.

var (
	// attributeFunctions take an object and the name of its attribute.
	attributeFunctions = strings.Fields("getattr hasattr setattr delattr __setattr__ __getattribute__ getattr_static spy")
	// fieldDecorators take the names of fields of their class.
	fieldDecorators = strings.Fields("field_validator field_serializer validator validates")
	keyMethods      = strings.Fields("get pop setdefault")

	importPath = regexp.MustCompile(`^` + word + `(?:[.:]` + word + `)+$`)
	membership = regexp.MustCompile(`^\s+(?:not\s+)?in\s+` + word + `(?:\.` + word + `)*`)
)

// A literal is a name in a plain string.
type literal struct {
	site
	whole   expression
	content string
	// call is the one that has the string in its arguments, if inCall is set.
	call   call
	inCall bool
}

func literalAt(at site) (literal, bool) {
	l := literal{site: at, whole: at.stringAround(at.offset)}
	content, _, ok := l.whole.literal()
	if !ok || strings.Contains(content, " ") {
		return l, false
	}
	l.content = content
	l.call, l.inCall = at.callAround(l.whole.start)
	return l, true
}

func (l literal) isExact() bool { return l.content == l.word() }

func (l literal) isIn(functions ...string) bool {
	return l.inCall && slices.Contains(functions, l.call.name())
}

// holder returns the object whose attribute the string names.
func (l literal) holder() (expression, bool) {
	isPatch := l.isIn("object") && strings.HasSuffix(l.call.callee.code(), "patch.object")
	if !isPatch && !l.isIn(attributeFunctions...) {
		return expression{}, false
	}
	isName := l.call.argument(1, "attribute") == l.whole || l.call.argument(1, "name") == l.whole
	return l.call.argument(0, "target"), isName
}

// isPatchTarget reports whether the string is the dotted name of what a test replaces.
func (l literal) isPatchTarget() bool {
	if !l.inCall || l.call.argument(0, "target") != l.whole || !importPath.MatchString(l.content) {
		return false
	}
	callee := "." + l.qualified(l.call.callee.code())
	return strings.HasSuffix(callee, ".patch") || strings.Contains(callee, ".patch.") || l.isIn("setattr", "delattr")
}

// mapping returns what the string is looked up in as a key.
func (l literal) mapping() (expression, bool) {
	if open := l.bracketAround(l.whole.start); open >= 0 && l.Text[open] == '[' {
		operand := l.primaryBefore(open)
		if items := l.argumentsAt(open); !operand.isEmpty() && len(items) == 1 && items[0].expression == l.whole {
			return operand, operand.lastWord() != "Literal"
		}
	}
	if l.isIn(keyMethods...) && l.call.argument(0, "") == l.whole {
		return l.call.receiver()
	}
	if test := membership.FindString(l.scan.MaskedLiterals[l.whole.end:]); test != "" {
		end := l.whole.end + len(test)
		return l.primaryBefore(end), strings.IndexAny(l.Text[end:], "([") != 0
	}
	return expression{}, false
}

// isDisplayKey reports whether the string is a key in braces.
func (l literal) isDisplayKey() bool {
	open := l.bracketAround(l.whole.start)
	return open >= 0 && l.Text[open] == '{' && strings.HasPrefix(strings.TrimLeft(l.Masked[l.whole.end:], whitespace), ":")
}

// listName returns the variable to which the string's statement assigns.
func (l literal) listName() string { return l.lineAt(l.offset).assigned() }

func (l literal) isExport() bool {
	return l.listName() == "__all__" || strings.HasPrefix(l.lineAt(l.offset).code(), "__all__.")
}

// namesOwnMember reports whether the string names a member of the class around it.
func (l literal) namesOwnMember() bool {
	isDecorator := l.isIn(fieldDecorators...) && strings.HasPrefix(l.lineAt(l.offset).code(), "@")
	if isDecorator {
		return !l.call.argument(-1, "mode").contains(l.offset)
	}
	return l.listName() == "__slots__" || l.listName() == "__match_args__"
}

// bindLiteral returns what a name in a string refers to, if that is certain.
func (r *resolver) bindLiteral(l literal) lsp.Locations {
	name := l.word()
	if l.isPatchTarget() {
		_, start, _ := l.whole.literal()
		return r.resolveImportPath(l.path, strings.Split(l.Text[start.offset:l.end()], "."))
	}
	if !l.isExact() {
		return nil
	}
	if holder, ok := l.holder(); ok {
		return r.attributeOf(holder, name)
	}
	if mapping, ok := l.mapping(); ok && len(r.engine.SourcesContaining("enum")) > 0 {
		if classes := r.classesNamed(mapping); slices.ContainsFunc(classes, r.isEnum) {
			return r.locationsOf(r.members(classes, name)...)
		}
	}
	if mapping, ok := l.mapping(); ok && r.mayBeKey(name) {
		classes := slices.DeleteFunc(r.probedClassesOf(mapping), func(class *scope) bool { return !r.isTypedDict(class) })
		return r.locationsOf(r.members(classes, name)...)
	}
	if l.isDisplayKey() && r.mayBeKey(name) {
		return r.locationsOf(r.members(r.typedDictsOfDisplay(l.source, l.bracketAround(l.whole.start)), name)...)
	}
	if class := l.scope().class(); class != nil && l.namesOwnMember() {
		return r.locationsOf(r.members([]*scope{class}, name)...)
	}
	if l.isExport() {
		return r.global(l.source, name)
	}
	fixture, isFixture := fixtureOf(l.scope())
	if isFixture && l.offset < fixture.function.offset && l.inCall && l.call.argument(-1, "name") == l.whole {
		return lsp.Locations{fixture.location()}
	}
	return nil
}

// mayBeKey reports whether the project may have a TypedDict with some key. It spares most subscripts a request.
func (r *resolver) mayBeKey(name string) bool {
	if len(r.engine.SourcesContaining("TypedDict")) == 0 {
		return false
	}
	known, found := r.keys.Load(name)
	if found {
		return known.(bool)
	}
	isKey := slices.ContainsFunc(r.engine.SourcesContaining(name), func(path string) bool {
		s := r.read(path)
		return s != nil && r.declaresKey(s.top, name)
	})
	if r.err == nil {
		r.keys.Store(name, isKey)
	}
	return isKey
}

func (r *resolver) declaresKey(holder *scope, name string) bool {
	if _, declares := holder.declared(name); declares && holder.isClass && r.isTypedDict(holder) {
		return true
	}
	return slices.ContainsFunc(holder.inner, func(inner *scope) bool { return r.declaresKey(inner, name) })
}

// attributeOf returns an attribute of a module, a class or an instance.
func (r *resolver) attributeOf(holder expression, name string) lsp.Locations {
	if last, ok := holder.last(); ok && holder.isPrimary() {
		if _, modules := r.definitions(last); modules != nil {
			return r.global(modules[0], name)
		}
	}
	return r.locationsOf(r.members(r.probedClassesOf(holder), name)...)
}

// resolveImportPath returns what a dotted name means that begins with a module of the project. It is nil for a module.
func (r *resolver) resolveImportPath(importer string, names []string) lsp.Locations {
	for length := len(names); length > 0; length-- {
		stem, _ := r.modules().find(importer, strings.Join(names[:length], "."))
		if stem == "" {
			continue
		}
		module := cmp.Or(r.read(filepath.Join(stem, "__init__.py")), r.read(stem+".py"))
		if module == nil {
			continue
		}
		if length == len(names) {
			return nil
		}
		found := r.global(module, names[length])
		for _, name := range names[length+1:] {
			found = r.attributeAt(found, name)
		}
		return found
	}
	return nil
}

// attributeAt returns an attribute of the module, class or variable that is declared at some locations.
func (r *resolver) attributeAt(locations lsp.Locations, name string) lsp.Locations {
	sites, modules := r.sitesOf(locations)
	switch {
	case modules != nil:
		return r.global(modules[0], name)
	case sites != nil:
		return r.locationsOf(r.members(r.classesAt(r.ask(typeDefinition, sites[0])), name)...)
	default:
		return nil
	}
}
