package python

import (
	"context"
	"slices"
	"strings"
	"sync"

	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// The engine binds a keyword to a parameter only in a direct call. Through **kwargs or a callback, any keyword of that
// name that is bound to nothing may arrive.

// forwardedKeywords returns the possible uses of a parameter among the keywords and the keys of dictionaries.
func (e *engine) forwardedKeywords(ctx context.Context, r *resolver, parameter site) ([]lang.Gap, error) {
	function := parameter.scope()
	if !takesKeyword(function, parameterIndex(parameter)) {
		return nil, nil
	}
	isOpen := sync.OnceValues(func() (bool, error) { return e.takesForwardedKeywords(ctx, r, function) })
	var gaps []lang.Gap
	for _, at := range r.occurrencesOf(parameter.word()) {
		c, isKeyword := at.keywordOf()
		if isKeyword && !r.mayForward(c, at, function) || !isKeyword && !isDictionaryKey(at) {
			continue
		}
		mayArrive := isKeyword && c.name() == function.name // The receiver's type is not known.
		if !mayArrive {
			var err error
			if mayArrive, err = isOpen(); err != nil {
				return nil, err
			}
		}
		if mayArrive {
			reason := "it may reach " + function.name + " through **kwargs or a callback"
			gaps = append(gaps, lang.PossibleUse(at.path, at.AtByte(at.offset), reason))
		}
	}
	return gaps, r.err
}

// takesKeyword is false for a parameter that is only positional.
func takesKeyword(function *scope, index int) bool {
	isMarker := func(a argument) bool { return a.code() == "/" }
	return index >= 0 && !slices.ContainsFunc(function.arguments[index:], isMarker)
}

func (r *resolver) occurrencesOf(word string) []site {
	var all []site
	for _, path := range r.engine.SourcesContaining(word) {
		if s := r.read(path); s != nil {
			for _, offset := range text.WordOffsets(s.Text, word) {
				all = append(all, site{s, offset})
			}
		}
	}
	return all
}

// mayForward reports whether a keyword ends in the **kwargs of something that can pass it on to a function.
func (r *resolver) mayForward(c call, keyword site, function *scope) bool {
	if declared, _ := r.definitions(keyword); len(declared) > 0 {
		return false
	}
	name, ok := c.callee.last()
	if !ok || slices.Contains(keywordCarriers, c.name()) {
		return true
	}
	callees, _ := r.definitions(name)
	isLibrary := len(callees) > 0 && r.isLibrary(callees[0].source)
	return !isLibrary || slices.ContainsFunc(c.arguments, func(a argument) bool {
		return a.hasWord(function.name) || function.parent.isClass && a.hasWord(function.parent.name)
	})
}

// isDictionaryKey accepts the name in {"name": …}, options["name"] and options.setdefault("name", …).
func isDictionaryKey(at site) bool {
	if at.scan.KindAt(at.offset) != syntax.String {
		return false
	}
	l, ok := literalAt(at)
	if !ok || l.content != at.word() {
		return false
	}
	after := strings.TrimLeft(at.Masked[l.whole.end:], whitespace)
	open := at.bracketAround(l.whole.start)
	return open >= 0 && at.Text[open] == '{' && strings.HasPrefix(after, ":") ||
		strings.HasPrefix(after, "] =") || l.inCall && l.call.name() == "setdefault"
}

// takesForwardedKeywords reports whether some call of a function unpacks a dictionary, or the function is used as a value.
func (e *engine) takesForwardedKeywords(ctx context.Context, r *resolver, function *scope) (bool, error) {
	symbols, err := e.Engine.SymbolsAt(ctx, function.path, function.AtByte(function.offset))
	if err != nil || len(symbols) == 0 {
		return false, err
	}
	uses, _, err := e.Engine.References(ctx, symbols[0], false)
	return slices.ContainsFunc(uses, func(use lang.Reference) bool {
		s := r.read(use.Path)
		if s == nil || use.Declares {
			return false
		}
		at := site{s, s.ByteOffset(use.At)}
		if s.scan.KindAt(at.offset) != syntax.Code || s.scan.InImport(at.offset) || at.defines() != nil {
			return false
		}
		c, isCall := s.callAt(min(at.end(), len(s.Text)-1))
		return !isCall || slices.ContainsFunc(c.arguments, func(a argument) bool { return strings.HasPrefix(a.code(), "**") })
	}), err
}
