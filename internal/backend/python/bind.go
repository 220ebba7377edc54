package python

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
)

// bind is the ServerSpec's Bind.
func (e *engine) bind(ctx context.Context, _ *generic.Engine, use generic.Use, found lsp.Locations) (lsp.Locations, error) {
	if use.Syntax.KindAt(use.Offset) == syntax.Comment {
		return found, nil
	}
	r := e.newResolver(ctx)
	at := r.siteOfUse(use)
	at.offset = len(strings.TrimRightFunc(at.Text[:at.offset], isNameRune))
	if at.word() == "" || r.isLibrary(at.source) {
		return found, nil
	}
	bound := r.bind(at, found)
	return bound, r.err
}

// bind returns what a name refers to, given what pyright has found.
func (r *resolver) bind(at site, found lsp.Locations) lsp.Locations {
	if bound := r.rebind(at, found); len(bound) > 0 {
		return bound
	}
	return found
}

func (r *resolver) rebind(at site, found lsp.Locations) lsp.Locations {
	if at.scan.KindAt(at.offset) == syntax.String {
		return r.bindString(at, found)
	}
	if parameter, ok := parameterOf(at, found); ok {
		if !r.requestsFixture(parameter) {
			return nil
		}
		return r.bindFixture(parameter)
	}
	if len(found) > 0 && !isDjangoField(found[0].URI) {
		return nil
	}
	if c, ok := at.keywordOf(); ok && len(found) == 0 {
		return r.bindKeyword(c, at.word())
	}
	if receiver, ok := at.receiver(); ok && (r.usesDjango() || r.engine.IsTest(at.path) || strings.Contains(at.Masked, "fixture")) {
		return r.locationsOf(r.members(r.classesOf(receiver), at.word())...)
	}
	return nil
}

func (r *resolver) bindFixture(request site) lsp.Locations {
	if fixture, ok := r.findFixture(request); ok {
		return lsp.Locations{fixture.location()}
	}
	return nil
}

func (r *resolver) bindString(at site, found lsp.Locations) lsp.Locations {
	if isFixtureString(at) {
		return r.bindFixture(at)
	}
	if parameter, ok := parametrizedBy(at); ok {
		return lsp.Locations{parameter.location()}
	}
	l, ok := literalAt(at)
	if !ok || len(found) > 0 && !l.namesOwnMember() {
		return nil
	}
	return r.bindLiteral(l)
}

// mayLink is the ServerSpec's MayLink.
func (e *engine) mayLink(
	ctx context.Context, _ *generic.Engine, symbol lang.Symbol, use generic.Use, meant []lang.Symbol,
) (string, error) {
	kind := use.Syntax.KindAt(use.Offset)
	isLocal := symbol.ID == "" && !symbol.Kind.IsMember()
	if kind == syntax.Comment || isLocal && kind != syntax.String {
		return "", nil
	}
	r := e.newResolver(ctx)
	declared, ok := r.siteOfSymbol(symbol)
	if !ok {
		return "", nil
	}
	if isLocal {
		return parametrizeLink(declared, r.siteOfUse(use)), nil
	}
	reason := r.link(symbol, declared, r.siteOfUse(use), meant)
	return reason, r.err
}

func (r *resolver) link(symbol lang.Symbol, declared, at site, meant []lang.Symbol) string {
	if fixture, ok := fixtureAt(declared); ok {
		if reason := r.fixtureLink(fixture, at); reason != "" || fixture.isRenamed() {
			return reason
		}
	} else if symbol.Kind.HoldsValue() && strings.Contains(symbol.Signature, "fixture(") {
		if parameter, ok := parameterOf(at, r.ask(lsp.Definition, at)); ok && r.requestsFixture(parameter) {
			return "it may request the fixture that is assigned to " + symbol.Name
		}
	}
	owner := declared.owner()
	if len(meant) > 0 {
		return r.boundLink(owner, at, meant)
	}
	if at.scan.KindAt(at.offset) == syntax.String {
		if l, ok := literalAt(at); ok {
			return r.literalLink(l, symbol, owner)
		}
		return ""
	}
	c, isKeyword := at.keywordOf()
	switch {
	case !isKeyword:
		return ""
	case strings.HasSuffix(c.callee.code(), "patch.multiple"):
		return "patch.multiple looks the keyword up at run time"
	case owner != nil && symbol.Kind.HoldsValue():
		return r.keywordLink(c, at.word(), owner)
	default:
		return ""
	}
}

// boundLink says why a name that refers to something else may still reach a member of owner, or a global if that is nil.
func (r *resolver) boundLink(owner *scope, at site, meant []lang.Symbol) string {
	_, isAttribute := at.receiver()
	for _, other := range meant {
		if isAttribute && slices.Contains([]string{"__getattr__", "__getattribute__"}, other.Name) {
			return "it is looked up by " + other.Name + " at run time"
		}
		if owner == nil || other.Name != at.word() || !other.Kind.IsMember() && !other.Kind.HoldsValue() {
			continue
		}
		if isAttribute && isDjangoField(other.Path) {
			return "pyright takes it for an attribute of a Django field, and not of the value that the field holds"
		}
		if reason := r.memberLink(owner, other); reason != "" {
			return reason
		}
	}
	return ""
}

// memberLink says why a member of another class may stand for the one of the same name in owner.
func (r *resolver) memberLink(owner *scope, member lang.Symbol) string {
	declared, ok := r.siteOfSymbol(member)
	if !ok || declared.owner() == nil {
		return ""
	}
	class := declared.owner()
	switch {
	case r.satisfies(owner, class):
		return owner.name + " matches the protocol " + class.name + " by its shape"
	case !member.Library && r.satisfies(class, owner):
		return class.name + " matches the protocol " + owner.name + " by its shape"
	case !member.Library && member.Kind.HoldsValue() && mirrors(class, owner):
		return class.name + " is made from the model " + owner.name + ", whose fields it matches by name"
	default:
		return ""
	}
}

// mirrors reports whether a form, a serializer or a factory names a model in its Meta.
func mirrors(class, model *scope) bool {
	return slices.ContainsFunc(class.inner, func(meta *scope) bool {
		declared, found := meta.declared("model")
		return meta.name == "Meta" && found && declared.lineAt(declared.offset).hasWord(model.name)
	})
}
