package python

import (
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// correctOutline gives ty's outline one entry for each name of a scope, and adds the attributes that methods assign.
func correctOutline(path string, code generic.MaskedDocument, given []lsp.DocumentSymbol) []lsp.DocumentSymbol {
	return parseSource(path, code.Document, syntax.Python.Scan(code.Text)).correct(given)
}

func (s *source) correct(given []lsp.DocumentSymbol) []lsp.DocumentSymbol {
	var symbols []lsp.DocumentSymbol
	index := map[string]int{}
	for _, symbol := range given {
		symbol.Children = s.correct(symbol.Children)
		defined := site{s, s.ByteOffset(symbol.SelectionRange.Start.In(s.Document))}.defines()
		if defined != nil && defined.isClass {
			symbol.Children = append(symbol.Children, defined.attributesBesides(symbol.Children)...)
		}
		earlier, isRepeated := index[symbol.Name]
		switch {
		case !isRepeated:
			index[symbol.Name] = len(symbols)
			symbols = append(symbols, symbol)
		case defined != nil:
			// The last definition is the one that runs, as after overloads.
			symbols[earlier] = symbol
		}
	}
	return symbols
}

// attributesBesides returns the first assignment to each attribute that a class's methods set, and its body does not.
func (s *scope) attributesBesides(declared []lsp.DocumentSymbol) []lsp.DocumentSymbol {
	var attributes []lsp.DocumentSymbol
	for _, method := range s.inner {
		for _, at := range method.assignedAttributes() {
			isNamed := func(other lsp.DocumentSymbol) bool { return other.Name == at.word() }
			if !slices.ContainsFunc(declared, isNamed) && !slices.ContainsFunc(attributes, isNamed) {
				attributes = append(attributes,
					lsp.DocumentSymbol{Name: at.word(), Kind: lsp.SymbolField, Range: at.span(), SelectionRange: at.span()})
			}
		}
	}
	return attributes
}

// assignedAttributes returns the attributes of a method's first parameter that it assigns, in the order of the text.
func (s *scope) assignedAttributes() []site {
	if _, isStatic := s.decorator("staticmethod"); isStatic || s.isClass || len(s.arguments) == 0 {
		return nil
	}
	receiver := leadingWord.FindString(s.arguments[0].code())
	var all []site
	var visit func(*scope)
	visit = func(function *scope) {
		for _, line := range function.body {
			all = append(all, line.attributeTargets(receiver)...)
		}
		for _, inner := range function.inner {
			isShadowed := slices.ContainsFunc(inner.arguments, func(a argument) bool { return leadingWord.FindString(a.code()) == receiver })
			if inner.isFunction() && !isShadowed {
				visit(inner)
			}
		}
	}
	if receiver != "" {
		visit(s)
	}
	slices.SortFunc(all, func(a, b site) int { return a.offset - b.offset })
	return all
}

// attributeTargets returns the attributes of a variable that a logical line assigns or annotates.
func (e expression) attributeTargets(variable string) []site {
	code := e.code()
	var targets []site
	for _, index := range text.WordOffsets(code, variable) {
		before, after := code[:index], code[index+len(variable):]
		if !strings.HasPrefix(after, ".") || strings.HasSuffix(before, ".") {
			continue
		}
		attribute := site{e.source, e.start + index + len(variable) + 1}
		if attribute.word() != "" && isTarget(before, code[attribute.end()-e.start:]) {
			targets = append(targets, attribute)
		}
	}
	return targets
}

var (
	// targetLead matches what may stand before a target on its line: other targets, after a clause or a statement.
	targetLead = regexp.MustCompile(`(?:^|[;:]|[^=!<>]=|\bfor\b)[\s(\[*]*(?:[\pL\pN_.]+[\s)\]]*,[\s(\[*]*)*$`)
	// targetTail matches the remaining targets, and then the sign of an assignment or the keyword of a loop.
	targetTail = regexp.MustCompile(`^[\s)\]]*(?:,[\s(\[*]*[\pL\pN_.]*[\s)\]]*)*(=[^=]|\bin\b)`)
	loopLead   = regexp.MustCompile(`^(?:async\s+)?for\b`)
)

// isTarget reports whether an attribute is assigned, given the code before and after it on its logical line.
func isTarget(before, after string) bool {
	if before == "" && strings.HasPrefix(strings.TrimLeft(after, whitespace), ":") {
		return true
	}
	if strings.HasSuffix(before, " as ") {
		return true
	}
	tail := targetTail.FindStringSubmatch(after)
	if tail == nil || !targetLead.MatchString(before) {
		return false
	}
	if tail[1] == "in" {
		return loopLead.MatchString(before)
	}
	// In brackets, the sign is that of a keyword argument.
	whole := before + after[:len(tail[0])]
	return syntax.Enclosing(whole, len(whole)-len(tail[1])) < 0
}
