package python

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/lang"
)

// A member or a parameter may be declared several times: in a stub and its module, in overloads, or in one class for
// each platform. Its callers cannot tell them apart, so they are one symbol.

// counterpart returns the declaration that stands for all of those: the module's, in the last definition of each
// class and function around it.
func (r *resolver) counterpart(declared site) site {
	holder := declared.owner()
	if defined := declared.defines(); defined != nil {
		holder = defined.parent
	} else if holder == nil {
		holder = declared.scope()
	}
	isParameter := parameterIndex(declared) >= 0
	if declared.isLocal() && !isParameter || declared.isInComprehension() && !isParameter {
		return declared
	}
	for _, s := range []*source{r.moduleOfStub(declared.source), declared.source} {
		other := holder.in(s)
		if other == nil || other == holder {
			continue
		}
		if found, ok := other.declarationOf(declared.word(), isParameter); ok {
			return found
		}
	}
	return declared
}

// moduleOfStub returns the source that one of the project's stubs describes, or nil.
func (r *resolver) moduleOfStub(s *source) *source {
	if filepath.Ext(s.path) != ".pyi" || r.isLibrary(s) {
		return nil
	}
	return r.read(strings.TrimSuffix(s.path, "i"))
}

// in returns the last scope of a source that has the same qualified name, or nil.
func (s *scope) in(other *source) *scope {
	if other == nil {
		return nil
	}
	if s.parent == nil {
		return other.top
	}
	around := s.parent.in(other)
	if around == nil || s.name == "_" {
		return nil
	}
	for _, inner := range slices.Backward(around.inner) {
		if inner.name == s.name && inner.isClass == s.isClass {
			return inner
		}
	}
	return nil
}

// declarationOf returns a function's parameter, or else a scope's own name as the outline lists it.
func (s *scope) declarationOf(name string, isParameter bool) (site, bool) {
	if isParameter {
		at := slices.IndexFunc(s.arguments, func(a argument) bool { return leadingWord.FindString(a.code()) == name })
		if at < 0 {
			return site{}, false
		}
		return site{s.source, s.arguments[at].start}, true
	}
	declared, found := s.declared(name)
	if s.isClass {
		declared, found = s.ownMember(name)
	}
	if !found {
		return site{}, false
	}
	return declared.declaration(), true
}

// inModule returns, for a symbol that a stub declares, that of the stub's module if it has one.
func (e *engine) inModule(ctx context.Context, symbol lang.Symbol) (lang.Symbol, error) {
	r := e.newResolver(ctx)
	declared, ok := r.siteOfSymbol(symbol)
	if !ok || r.moduleOfStub(declared.source) == nil {
		return symbol, nil
	}
	other := r.counterpart(declared)
	symbols, err := e.Engine.SymbolsAt(ctx, other.path, other.AtByte(other.offset))
	if len(symbols) != 1 {
		return symbol, err
	}
	return symbols[0], nil
}

// withStubsMethod adds a method's declaration in its module's stub, which a search takes for an override.
func (r *resolver) withStubsMethod(references []lang.Reference, declared site) []lang.Reference {
	method := declared.defines()
	if method == nil || filepath.Ext(declared.path) != ".py" {
		return references
	}
	twin := method.in(r.read(declared.path + "i"))
	if twin == nil {
		return references
	}
	at := twin.AtByte(twin.offset)
	if slices.ContainsFunc(references, func(known lang.Reference) bool { return known.Path == twin.path && known.At == at }) {
		return references
	}
	return append(references, lang.Reference{
		Path: twin.path, At: at, Access: lang.Declaration, Declares: true, Text: twin.Excerpt(at), Test: r.engine.IsTest(twin.path),
	})
}

// alternativeLink says why a binding may stand in for a global: the file binds the same name to that global too, as
// when an import has a fallback.
func (r *resolver) alternativeLink(declared, at site) string {
	const reason = "the file binds this name in several ways, and its uses get whichever runs"
	holder := at.scope()
	if defined := at.defines(); defined != nil {
		holder = defined.parent
	}
	isBinding := at.defines() != nil
	var others []site
	for _, statement := range at.imports() {
		for _, i := range statement.items {
			local := site{at.source, i.End - len(i.local())}
			if i.local() != at.word() || statement.from.Text == "" && i.alias == "" || local.scope() != holder {
				continue
			}
			if local.is(at) {
				isBinding = true
			} else {
				others = append(others, local)
			}
		}
	}
	if !isBinding {
		return ""
	}
	if own, found := holder.declared(at.word()); found && own.declaration().is(declared) {
		return reason
	}
	for _, other := range others {
		if meant, _ := r.definitions(other); slices.ContainsFunc(meant, declared.is) {
			return reason
		}
	}
	return ""
}
