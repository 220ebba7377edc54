package typescript

import (
	"strings"

	"sextant/internal/text"
)

// The functions here recognize what passes a name from one CommonJS module to another.

// reexportAt returns the offset of the call if `module.exports = require("m")` starts at an offset, or else -1.
func reexportAt(masked string, start int) int {
	if pathAt(masked, start) != "module.exports" {
		return -1
	}
	a, ok := assignmentAt(masked, start+len("module."))
	if !ok || !isRequireCall(masked, a.value) || pastBracket(masked, a.value+len("require")) != expressionEnd(masked, a.value) {
		return -1
	}
	return a.value
}

// exportedVariable returns the offset of the variable that the CommonJS export at an offset passes on under the same
// name, or -1.
func exportedVariable(masked string, name int) int {
	if a, ok := assignmentAt(masked, name); ok && a.isExport() {
		return sameNameIn(masked, a.value, a.name)
	}
	k, ok := keyAt(masked, name)
	if !ok || !isExportedKey(masked, k) {
		return -1
	}
	if k.isShorthand {
		return name
	}
	if value := keyValue(masked, name); value >= 0 {
		return sameNameIn(masked, value, nameAt(masked, name))
	}
	return -1
}

// initializer returns the offset of the value of the variable that is declared at an offset, or -1.
func initializer(masked string, name int) int {
	before := codeBefore(masked, name)
	after := codeAfter(masked, name)
	if !startsWithEquals(after) || !endsWithVariableKeyword(before) && !endsWithAny(before, ",") {
		return -1
	}
	return skipSpace(masked, len(masked)-len(after)+1)
}

func isRequireCall(masked string, offset int) bool {
	return offset >= 0 && strings.HasPrefix(masked[offset:], "require(")
}

// isRequired reports whether the variable that is declared at an offset comes from a call of require.
func isRequired(masked string, name int) bool {
	return isRequireCall(masked, initializer(masked, name))
}

// requiredMember returns, for the variable in `const x = require('m').f`, the offset of f. Otherwise it returns -1.
func requiredMember(masked string, name int) int {
	if !isRequired(masked, name) {
		return -1
	}
	call := initializer(masked, name)
	dot := skipSpace(masked, pastBracket(masked, call+len("require")))
	if !strings.HasPrefix(masked[dot:], ".") || dot+1+len(nameAt(masked, dot+1)) != expressionEnd(masked, call) {
		return -1
	}
	return dot + 1
}

// requiredAs returns the offset of the export's name in the require that declares the variable used at an offset, or -1.
func requiredAs(masked string, use int) int {
	if _, isSelected := receiverOf(masked, use); isSelected || !strings.Contains(masked, "require(") {
		return -1
	}
	for _, variable := range text.WordOffsets(masked, nameAt(masked, use)) {
		export := variable
		if before := codeBefore(masked, variable); strings.HasSuffix(before, ":") {
			before = codeBefore(masked, len(before)-1)
			export = len(before) - len(lastName(before))
		}
		if k, ok := keyAt(masked, export); ok && export != use && isRequirePattern(masked, k) {
			return export
		}
		if member := requiredMember(masked, variable); member >= 0 {
			return member
		}
	}
	return -1
}

// isRequirePattern reports whether a key is in the pattern of `const { … } = require("m")`.
func isRequirePattern(masked string, k key) bool {
	after := masked[skipSpace(masked, pastBracket(masked, k.open)):]
	return k.kind == objectPattern && startsWithEquals(after) && isRequireCall(after, skipSpace(after, 1))
}
