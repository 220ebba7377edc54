package python

import (
	"context"
	"strings"

	"sextant/internal/backend/generic"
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
	if at.word() == "" {
		return found, nil
	}
	found = r.normalize(at, found)
	if r.isLibrary(at.source) {
		return found, nil
	}
	bound := r.bind(at, found)
	return bound, r.err
}

// bind returns what a name refers to, given what the engine has found.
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
	if receiver, ok := at.receiver(); ok {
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
