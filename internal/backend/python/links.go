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
	if owner == nil {
		if reason := r.alternativeLink(declared, at); reason != "" {
			return reason
		}
	}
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
	case strings.HasSuffix(c.callee.code(), "patch.multiple"), c.name() == "override_settings" && owner == nil:
		return c.callee.code() + " looks the keyword up at run time"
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
			return "the engine takes it for an attribute of a Django field, and not of the value that the field holds"
		}
		if other.Library && r.isOfDescriptor(at, other) {
			return "the engine takes it for an attribute of a descriptor, and not of the value that the descriptor gives"
		}
		if reason := r.memberLink(owner, other); reason != "" {
			return reason
		}
	}
	return ""
}

// isOfDescriptor reports whether the last name in a.b.c is bound to a member of a library's descriptor, as with an ORM's field.
func (r *resolver) isOfDescriptor(at site, member lang.Symbol) bool {
	receiver, isAttribute := at.receiver()
	if !isAttribute || !strings.Contains(receiver.code(), ".") || isStandardLibrary(member.Path) {
		return false
	}
	declared, ok := r.siteOfSymbol(member)
	if !ok || declared.owner() == nil {
		return false
	}
	_, hasGetter := declared.owner().declared("__get__")
	return hasGetter || strings.HasSuffix(declared.owner().name, "Field")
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
