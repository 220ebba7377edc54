package python

import (
	"slices"
	"strings"

	"sextant/internal/lsp"
)

// is compares by place, since a source may have been parsed twice.
func (s site) is(other site) bool { return s.path == other.path && s.offset == other.offset }

// vagueClasses say nothing about which members a value has.
var vagueClasses = []string{"Any", "object", "type", "TypeVar", "NoneType", "_SpecialForm"}

// classesAt returns the classes that are declared at some locations.
func (r *resolver) classesAt(locations lsp.Locations) []*scope {
	sites, _ := r.sitesOf(locations)
	var classes []*scope
	for _, declared := range sites {
		class := declared.defines()
		if class != nil && class.isClass && (!slices.Contains(vagueClasses, class.name) || !r.isLibrary(class.source)) {
			classes = append(classes, class)
		}
	}
	return classes
}

// classesNamed returns the classes that a dotted name stands for, and none for an instance.
func (r *resolver) classesNamed(e expression) []*scope {
	name, ok := e.last()
	if !ok {
		return nil
	}
	if class := name.scope().class(); class != nil && slices.Contains([]string{"cls", "self.__class__"}, e.code()) {
		return []*scope{class}
	}
	return r.classesAt(r.ask(lsp.Definition, name))
}

// ancestry returns a class and its known ancestors, in the order in which members are looked up.
func (r *resolver) ancestry(class *scope) []*scope {
	var order, visiting []*scope
	var visit func(*scope)
	visit = func(next *scope) {
		if includes(visiting, next) {
			return
		}
		visiting = append(visiting, next)
		for _, base := range slices.Backward(next.arguments) {
			if name := dottedName.FindString(base.code()); base.keyword == "" && name != "" {
				last := site{next.source, base.start + len(name) - len(lastName(name))}
				for _, above := range r.classesAt(r.ask(typeDefinition, last)) {
					visit(above)
				}
			}
		}
		order = append(order, next)
	}
	visit(class)
	slices.Reverse(order)
	return order
}

func includes(scopes []*scope, wanted *scope) bool {
	return slices.ContainsFunc(scopes, func(s *scope) bool { return s.is(wanted.site) })
}

// areRelated reports whether one of two classes is, or inherits from, the other.
func (r *resolver) areRelated(a, b *scope) bool {
	return includes(r.ancestry(a), b) || includes(r.ancestry(b), a)
}

// hasBase reports whether a class's own header has a base whose qualified name a test accepts.
func (s *scope) hasBase(accepts func(qualified string) bool) bool {
	return slices.ContainsFunc(s.arguments, func(base argument) bool { return base.keyword == "" && accepts(base.head()) })
}

func (s *scope) isProtocol() bool {
	return s.hasBase(func(base string) bool { return lastName(base) == "Protocol" })
}

func (r *resolver) isTypedDict(class *scope) bool {
	return slices.ContainsFunc(r.ancestry(class), func(above *scope) bool {
		return above.hasBase(func(base string) bool { return lastName(base) == "TypedDict" })
	})
}

func (r *resolver) isEnum(class *scope) bool {
	return slices.ContainsFunc(r.ancestry(class), func(above *scope) bool { return above.name == "Enum" && r.isLibrary(above.source) })
}

// modelPackages have base classes whose constructors take each field as a keyword.
var modelPackages = []string{"django.db.", "django.contrib.", "sqlalchemy.", "pydantic.", "pydantic_settings.", "sqlmodel."}

// isModel reports whether a class is one of Django, SQLAlchemy or pydantic.
func (r *resolver) isModel(class *scope) bool {
	isModelBase := func(base string) bool {
		return strings.HasSuffix(base, "db.Model") ||
			slices.ContainsFunc(modelPackages, func(prefix string) bool { return strings.HasPrefix(base, prefix) })
	}
	return slices.ContainsFunc(r.ancestry(class), func(above *scope) bool {
		_, hasTable := above.declared("__tablename__")
		return hasTable || above.hasBase(isModelBase)
	})
}

// ownMember returns where a class declares a member, in its body or by assigning to it in a method.
func (s *scope) ownMember(name string) (site, bool) {
	if declared, found := s.declared(name); found {
		return declared, true
	}
	const self = "self."
	for _, method := range s.inner {
		for _, line := range method.body {
			if strings.HasPrefix(line.code(), self+name) && line.assigned() == self+name {
				return site{s.source, line.start + len(self)}, true
			}
		}
	}
	return site{}, false
}

// members returns the member of some name that each class has or inherits.
func (r *resolver) members(classes []*scope, name string) []site {
	var all []site
	for _, class := range classes {
		if declared, found := class.ownMember(name); found {
			all = append(all, declared)
			continue
		}
		for _, above := range r.ancestry(class) {
			if declared, found := above.ownMember(name); found {
				all = append(all, declared)
				break
			}
		}
	}
	return all
}

// satisfies reports whether a class has a member for each one that a protocol declares.
func (r *resolver) satisfies(class, protocol *scope) bool {
	if !protocol.isProtocol() {
		return false
	}
	var names []string
	for _, method := range protocol.inner {
		names = append(names, method.name)
	}
	for _, line := range protocol.body {
		names = append(names, line.assigned())
	}
	return !slices.ContainsFunc(names, func(name string) bool {
		isRequired := name != "" && !strings.HasPrefix(name, "__") // Those may be object's, or generated.
		return isRequired && r.members([]*scope{class}, name) == nil
	})
}

// global returns what a name means at the top level of a module, which may import it.
func (r *resolver) global(module *source, name string) lsp.Locations {
	if declared, found := module.top.declared(name); found {
		return r.locationsOf(declared)
	}
	if found := r.imported(module, name); found != nil {
		return found
	}
	for _, other := range r.starImports(module) {
		if declared, found := other.top.declared(name); found {
			return r.locationsOf(declared)
		}
	}
	return nil
}

// imported returns what a module imports by name.
func (r *resolver) imported(module *source, name string) lsp.Locations {
	for _, statement := range module.imports() {
		for _, item := range statement.items {
			if item.local() != name || module.scopeAt(item.Start) != module.top {
				continue
			}
			if item.alias != "" {
				return r.ask(lsp.Definition, site{module, item.End - len(item.alias)})
			}
			return r.ask(lsp.Definition, site{module, item.Start})
		}
	}
	return nil
}

// starImports returns the modules from which a module imports everything, directly or not.
func (r *resolver) starImports(module *source) []*source {
	all := []*source{module}
	for i := 0; i < len(all); i++ {
		for _, statement := range all[i].imports() {
			if statement.items[0].name.Text != "*" {
				continue
			}
			from := site{all[i], statement.from.End - len(lastName(statement.from.Text))}
			_, modules := r.sitesOf(r.ask(lsp.Definition, from))
			for _, next := range modules {
				if !slices.ContainsFunc(all, func(known *source) bool { return known.path == next.path }) {
					all = append(all, next)
				}
			}
		}
	}
	return all[1:]
}
