package typescript

import (
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// An outliner corrects the server's outline of one file.
type outliner struct {
	code    generic.MaskedDocument
	symbols []lsp.DocumentSymbol
}

// correctSymbols lists anonymous default exports, and what JavaScript declares by assignment, at their names.
func correctSymbols(path string, code generic.MaskedDocument, given []lsp.DocumentSymbol) []lsp.DocumentSymbol {
	o := &outliner{code, given}
	for _, keyword := range text.WordOffsets(code.Masked, "default") {
		start := len(strings.TrimSuffix(codeBefore(code.Masked, keyword), "export"))
		if d, ok := defaultExportAt(code.Masked, start); ok && code.Opening(start) < 0 {
			o.addDefault(d)
		}
	}
	if isJavaScript(path) {
		o.correctExportedKeys()
		for _, a := range declaringAssignments(code.Masked) {
			o.addAssignment(a)
		}
	}
	return o.symbols
}

// declaringAssignments leaves out those in a function that only change a member that is declared elsewhere.
func declaringAssignments(masked string) []assignment {
	var top, nested []assignment
	for equals := range len(masked) {
		if masked[equals] != '=' {
			continue
		}
		before := codeBefore(masked, equals)
		a, ok := assignmentAt(masked, len(before)-len(lastName(before)))
		switch {
		case !ok || !a.declares(masked):
		case syntax.Enclosing(masked, a.start) < 0:
			top = append(top, a)
		default:
			nested = append(nested, a)
		}
	}
	for _, a := range nested {
		isSame := func(other assignment) bool {
			return other.name == a.name && (other.owner == a.owner || other.isExport() && a.isExport())
		}
		if !slices.ContainsFunc(top, isSame) {
			top = append(top, a)
		}
	}
	return top
}

func (o *outliner) addDefault(d defaultExport) {
	end := statementEnd(o.code.Masked, d.value)
	for _, given := range o.symbols {
		if offsetOf(o.code, given.Range.Start) == d.start {
			end = offsetOf(o.code, given.Range.End) // A function or a class ends at its brace.
		}
	}
	symbol := o.declaration(d.start, d.keyword, d.value, end)
	symbol.Children = o.takeMembers(d.start, d.value, end)
	o.symbols = append(o.symbols, symbol)
}

func (o *outliner) addAssignment(a assignment) {
	masked := o.code.Masked
	symbol := o.declaration(a.start, a.offset, a.value, a.end(masked))
	if !endsWithEquals(codeBefore(masked, a.start)) { // Otherwise an earlier target has the members.
		symbol.Children = o.takeMembers(a.start, a.value, a.end(masked))
	}
	if a.isExport() || a.replacesExports() {
		o.symbols = append(o.symbols, symbol)
		return
	}
	switch symbol.Kind {
	case lsp.SymbolFunction:
		symbol.Kind = lsp.SymbolMethod
	case lsp.SymbolVariable:
		symbol.Kind = lsp.SymbolField
	default:
	}
	holder := slices.IndexFunc(o.symbols, func(other lsp.DocumentSymbol) bool {
		return other.Name == a.holder() && !isRequired(masked, offsetOf(o.code, other.SelectionRange.Start))
	})
	if holder < 0 {
		o.symbols = append(o.symbols, symbol)
	} else {
		o.symbols[holder].Children = append(o.symbols[holder].Children, symbol)
	}
}

func (o *outliner) declaration(start, name, value, end int) lsp.DocumentSymbol {
	symbol := lsp.DocumentSymbol{Name: nameAt(o.code.Masked, name), Kind: lsp.SymbolVariable}
	symbol.Range = rangeOf(o.code, start, end)
	symbol.SelectionRange = rangeOf(o.code, name, name+len(symbol.Name))
	if isFunction(o.code.Masked, value) {
		symbol.Kind = lsp.SymbolFunction
	} else if isClass(o.code.Masked, value) {
		symbol.Kind = lsp.SymbolClass
	}
	return symbol
}

// takeMembers removes the server's symbols for a statement, and returns those that are inside its value.
func (o *outliner) takeMembers(start, value, end int) []lsp.DocumentSymbol {
	statement := rangeOf(o.code, start, end)
	inner := rangeOf(o.code, value, end)
	var members []lsp.DocumentSymbol
	var filter func(symbols []lsp.DocumentSymbol) []lsp.DocumentSymbol
	filter = func(symbols []lsp.DocumentSymbol) (kept []lsp.DocumentSymbol) {
		for _, symbol := range symbols {
			switch at := symbol.Range.Start; {
			case isBefore(at, statement.Start) || !isBefore(at, statement.End):
				symbol.Children = filter(symbol.Children)
				kept = append(kept, symbol)
			case isBefore(inner.Start, at):
				members = append(members, symbol)
			default: // It is the target, or the value itself.
				kept = append(kept, filter(symbol.Children)...)
			}
		}
		return kept
	}
	o.symbols = filter(o.symbols)
	return members
}

func isBefore(a, b lsp.Position) bool {
	return a.Line < b.Line || a.Line == b.Line && a.Character < b.Character
}

// correctExportedKeys lists the keys of `module.exports = { … }` as the module's own, without those that pass a variable on.
func (o *outliner) correctExportedKeys() {
	masked := o.code.Masked
	var kept []lsp.DocumentSymbol
	for _, symbol := range o.symbols {
		name := offsetOf(o.code, symbol.SelectionRange.Start)
		if k, ok := keyAt(masked, name); ok && isExportedKey(masked, k) {
			if exportedVariable(masked, name) >= 0 {
				continue
			}
			isMethod := symbol.Kind == lsp.SymbolMethod
			symbol.Kind = lsp.SymbolVariable
			if value := keyValue(masked, name); isMethod || value >= 0 && isFunction(masked, value) {
				symbol.Kind = lsp.SymbolFunction
			}
		}
		kept = append(kept, symbol)
	}
	o.symbols = kept
}

// keyValue returns the offset of what follows the colon after a key, or -1.
func keyValue(masked string, name int) int {
	after := codeAfter(masked, name)
	if !strings.HasPrefix(after, ":") {
		return -1
	}
	return skipSpace(masked, len(masked)-len(after)+1)
}
