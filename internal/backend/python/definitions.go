package python

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// ty defines a name by the bindings that may reach it, which differ from place to place. A search needs the same
// declaration wherever it asks, and that must be the one that the outline lists.

// normalize returns the declarations that a name stands for, given the server's definitions of it.
func (r *resolver) normalize(at site, found lsp.Locations) lsp.Locations {
	if parameterIndex(at) >= 0 {
		// ty goes on to a fixture, by rules that are not quite pytest's.
		return lsp.Locations{r.counterpart(at).location()}
	}
	var declared lsp.Locations
	// locals has the functions whose variable of this name is already among them.
	var locals []*scope
	for _, location := range found {
		binding, isName := r.bindingAt(location)
		switch {
		case binding.source == nil:
		case len(found) > 1 && isForOtherSystem(binding.path):
			continue
		case !isName:
			location.Range = lsp.Range{}
		case binding.isImportedModule() && !binding.is(at):
			// A package that imports from its submodule also binds that module's name.
			declared = append(declared, r.ask(lsp.Definition, binding)...)
			continue
		case binding.isTypeFactory() && !binding.is(at):
			return r.ask(lsp.Declaration, at)
		case binding.isLocal() && includes(locals, binding.scope()):
			continue
		case binding.isLocal():
			locals = append(locals, binding.scope())
			location = r.counterpart(binding).location()
		default:
			location = r.counterpart(binding.declaration()).location()
		}
		if !slices.Contains(declared, location) {
			declared = append(declared, location)
		}
	}
	if len(declared) == 0 {
		return at.globalDeclaredInFunction()
	}
	return declared
}

// bindingAt returns the name at a location, which for an attribute also covers its receiver. isName is false for a module.
func (r *resolver) bindingAt(location lsp.Location) (binding site, isName bool) {
	path, _ := text.PathOf(location.URI)
	s := r.read(path)
	if s == nil {
		return site{}, false
	}
	start, end := s.ByteOffset(location.Range.Start.In(s.Document)), s.ByteOffset(location.Range.End.In(s.Document))
	written := s.Text[start:max(start, end)]
	if name := dottedName.FindString(written); name == written {
		return site{s, start + len(name) - len(lastName(name))}, name != ""
	}
	if start == 0 {
		return site{s, 0}, false
	}
	return site{s, end - len(strings.TrimLeft(written, `"'`))}, true
}

// isForOtherSystem tells the module that os.path is not.
func isForOtherSystem(path string) bool {
	other := "ntpath"
	if runtime.GOOS == "windows" {
		other = "posixpath"
	}
	return filepath.Base(stemOf(path)) == other && isStandardLibrary(path)
}

// isImportedModule reports whether a name is part of the module in `from module import name`.
func (s site) isImportedModule() bool {
	return slices.ContainsFunc(s.imports(), func(i statement) bool { return i.from.Start <= s.offset && s.offset < i.from.End })
}

// isTypeFactory tells the functions, such as TypedDict, that classes inherit from. Their stubs declare them as types.
func (s site) isTypeFactory() bool {
	return filepath.Base(s.path) == "typing.py" && isStandardLibrary(s.path) && (s.word() == "TypedDict" || s.word() == "NamedTuple")
}

// isLocal reports whether a binding is that of a function's variable or parameter.
func (s site) isLocal() bool {
	_, isAttribute := s.receiver()
	return !isAttribute && s.defines() == nil && s.scope().isFunction()
}

// declaration returns the binding of the same name in the same class or module that the outline lists: the last
// definition, or else the first assignment.
func (s site) declaration() site {
	holder := s.owner()
	if defined := s.defines(); defined != nil {
		holder = defined.parent
	} else if holder == nil {
		holder = s.scope()
	}
	isStatement := s.defines() != nil || s.owner() != nil || s.lineAt(s.offset).start == s.offset
	if !isStatement || s.owner() != nil && s.isInComprehension() {
		return s // It may be the variable of a comprehension or a lambda.
	}
	name := s.word()
	for _, inner := range slices.Backward(holder.inner) {
		if inner.name == name {
			return inner.site
		}
	}
	if !holder.isClass {
		return s
	}
	if first, isAssigned := holder.declared(name); isAssigned {
		return first
	}
	if _, isAttribute := s.receiver(); isAttribute || s.scan.KindAt(s.offset) == syntax.String {
		for _, method := range holder.inner {
			assigned := method.assignedAttributes()
			if at := slices.IndexFunc(assigned, func(attribute site) bool { return attribute.word() == name }); at >= 0 {
				return assigned[at]
			}
		}
	}
	return s
}

// isInComprehension reports whether a binding is a plain name inside brackets.
func (s site) isInComprehension() bool {
	_, isAttribute := s.receiver()
	return !isAttribute && s.defines() == nil && s.scan.KindAt(s.offset) == syntax.Code && s.bracketAround(s.offset) >= 0
}

// globalDeclaredInFunction finds a module's variable that only functions assign, which ty does not.
func (s site) globalDeclaredInFunction() lsp.Locations {
	_, isAttribute := s.receiver()
	_, isKeyword := s.keywordOf()
	if isAttribute || isKeyword || s.scan.KindAt(s.offset) != syntax.Code || !strings.Contains(s.Masked, "global ") {
		return nil
	}
	for _, span := range s.lines {
		if line := s.expression(span.Start, span.End); strings.HasPrefix(line.code(), "global ") && line.hasWord(s.word()) {
			return lsp.Locations{site{s.source, line.start + text.WordOffsets(line.code(), s.word())[0]}.location()}
		}
	}
	return nil
}
