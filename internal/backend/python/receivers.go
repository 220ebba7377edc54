package python

import (
	"context"
	"slices"

	"sextant/internal/backend/generic"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
)

// hasUncheckedReceiver is the ServerSpec's HasUncheckedReceiver.
func (e *engine) hasUncheckedReceiver(ctx context.Context, _ *generic.Engine, use generic.Use) (bool, error) {
	if use.Syntax.KindAt(use.Offset) != syntax.Code {
		return false, nil
	}
	r := e.newResolver(ctx)
	receiver, isAttribute := r.siteOfUse(use).receiver()
	return isAttribute && r.isTypedByDefault(receiver), r.err
}

// isTypedByDefault reports whether a name is a parameter that has a default and no annotation, or is assigned one.
// The engine gives it the default's type, and lets callers pass any other.
func (r *resolver) isTypedByDefault(e expression) bool {
	r.steps++
	name, ok := e.last()
	if !ok || r.steps > maxSteps || name.word() == "self" || name.word() == "cls" {
		return false
	}
	declared, _ := r.sitesOf(r.ask(lsp.Definition, name))
	return slices.ContainsFunc(declared, func(at site) bool {
		declaration := at.lineAt(at.offset)
		index := parameterIndex(at)
		if index >= 0 {
			declaration = at.scope().arguments[index].expression
		}
		target, value, hasValue := declaration.cut("=")
		switch {
		case !hasValue || target.end != at.end() || r.isLibrary(at.source):
			return false
		case index >= 0:
			return true
		default:
			first, _, _ := value.cut(" ") // As in `client or Client()`.
			return r.isTypedByDefault(first)
		}
	})
}
