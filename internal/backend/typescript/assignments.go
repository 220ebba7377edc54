package typescript

import (
	"slices"
	"strings"

	"sextant/internal/syntax"
	"sextant/internal/text"
)

// An assignment gives a value to a member of a named object. JavaScript declares exports and methods that way.
type assignment struct {
	// owner is the object as it is written, such as module.exports or Cart.prototype.
	owner, name string
	// start is the offset of the owner, and offset that of the name.
	start, offset int
	// value is the offset of the value, past the other targets of a chain such as a = b = value.
	value     int
	isChained bool
}

// assignmentAt returns the assignment to the member whose name is at an offset.
func assignmentAt(masked string, offset int) (assignment, bool) {
	after := codeAfter(masked, offset)
	if !strings.HasSuffix(masked[:offset], ".") || !startsWithEquals(after) {
		return assignment{}, false
	}
	a := assignment{owner: lastPath(masked[:offset-1]), name: nameAt(masked, offset), offset: offset}
	a.start = offset - 1 - len(a.owner)
	a.isChained = endsWithEquals(codeBefore(masked, a.start))
	a.value = skipSpace(masked, len(masked)-len(after)+1)
	for {
		target := pathAt(masked, a.value)
		equals := skipSpace(masked, a.value+len(target))
		if target == "" || !startsWithEquals(masked[equals:]) {
			break
		}
		a.isChained = true
		a.value = skipSpace(masked, equals+1)
	}
	return a, a.name != "" && nameAt(a.owner, 0) != ""
}

// assignmentsOf returns the assignments that take the value at an offset, the nearest first.
func assignmentsOf(masked string, value int) []assignment {
	var all []assignment
	for before := codeBefore(masked, value); endsWithEquals(before); {
		before = codeBefore(masked, len(before)-1)
		if a, ok := assignmentAt(masked, len(before)-len(lastName(before))); ok {
			all = append(all, a)
		}
		before = codeBefore(masked, len(before)-len(lastPath(before)))
	}
	return all
}

// assignmentsTo returns those of a file to the members with a name.
func assignmentsTo(masked, name string) []assignment {
	var all []assignment
	for _, offset := range text.WordOffsets(masked, name) {
		if a, ok := assignmentAt(masked, offset); ok {
			all = append(all, a)
		}
	}
	return all
}

func isExportsObject(path string) bool { return path == "exports" || path == "module.exports" }

func (a assignment) isExport() bool { return isExportsObject(a.owner) }

// replacesExports reports whether the target is module.exports itself.
func (a assignment) replacesExports() bool { return a.owner == "module" && a.name == "exports" }

func (a assignment) isOnPrototype() bool { return strings.HasSuffix(a.owner, ".prototype") }

// holder returns the name of the function or the object that gets the member.
func (a assignment) holder() string { return strings.TrimSuffix(a.owner, ".prototype") }

// passesOn reports whether the assignment exports something under its own name, and so declares nothing.
func (a assignment) passesOn(masked string) bool {
	return a.isExport() && sameNameIn(masked, a.value, a.name) >= 0
}

// sameNameIn returns the offset of f if the value at an offset is f, a.b.f or require("m").f. Otherwise it returns -1.
func sameNameIn(masked string, value int, f string) int {
	if isRequireCall(masked, value) {
		value = pastBracket(masked, value+len("require"))
	}
	path := pathAt(masked, value)
	if lastName(path) != f || value+len(path) != expressionEnd(masked, value) {
		return -1
	}
	return value + len(path) - len(f)
}

// declares tells a declaration from an assignment that only changes some object.
func (a assignment) declares(masked string) bool {
	switch {
	case a.isExport():
		return !a.passesOn(masked)
	case a.replacesExports():
		return isAnonymous(masked, a.value)
	case a.isOnPrototype():
		return a.name != "constructor" && a.name != "__proto__"
	default:
		isPlain := a.owner != "this" && !strings.Contains(a.owner, ".")
		return isPlain && isFunction(masked, a.value) && syntax.Enclosing(masked, a.start) < 0
	}
}

// end returns the end of the assignment, with its semicolon.
func (a assignment) end(masked string) int { return statementEnd(masked, a.value) }

func statementEnd(masked string, value int) int {
	end := expressionEnd(masked, value)
	if strings.HasPrefix(masked[end:], ";") {
		end++
	}
	return end
}

// standsAlone reports whether the assignment is a whole statement, which nothing around it needs.
func (a assignment) standsAlone(masked string) bool {
	before := codeBefore(masked, a.start)
	if a.isChained || startsWithAny(masked[skipSpace(masked, expressionEnd(masked, a.value)):], ",)]") {
		return false
	}
	keyword := lastName(before)
	if strings.HasSuffix(before, ")") {
		keyword = lastName(codeBefore(masked, max(syntax.Enclosing(masked, len(before)-1), 0)))
	}
	isBody := slices.Contains([]string{"if", "else", "for", "while", "do", "return"}, keyword)
	return !isBody && !endsWithAny(before, "(,?:&|>")
}

// alsoAssignsMember reports whether the variable at an offset shares its value, as in `var f = exports.g = value`.
func alsoAssignsMember(masked string, name int) bool {
	after := codeAfter(masked, name)
	if !startsWithEquals(after) {
		return false
	}
	value := skipSpace(masked, len(masked)-len(after)+1)
	target := pathAt(masked, value)
	return target != "" && startsWithEquals(masked[skipSpace(masked, value+len(target)):])
}

// pastAsync returns the offset of a function that may begin with `async`.
func pastAsync(masked string, value int) int {
	if nameAt(masked, value) == "async" {
		return skipSpace(masked, value+len("async"))
	}
	return value
}

func isFunction(masked string, value int) bool {
	value = pastAsync(masked, value)
	if strings.HasPrefix(masked[value:], "<") {
		value = syntax.Until(masked, value, "(")
	}
	if !strings.HasPrefix(masked[value:], "(") {
		return nameAt(masked, value) == "function" || strings.HasPrefix(codeAfter(masked, value), "=>")
	}
	after := masked[skipSpace(masked, pastBracket(masked, value)):]
	return strings.HasPrefix(after, "=>") || strings.HasPrefix(after, ":")
}

func isClass(masked string, value int) bool {
	word := nameAt(masked, value)
	return word == "class" || word == "abstract" && nameAt(codeAfter(masked, value), 0) == "class"
}

// ownName returns the offset of the name that the function or class at an offset gives itself, or -1.
func ownName(masked string, value int) int {
	value = pastAsync(masked, value)
	if nameAt(masked, value) == "abstract" {
		value = skipSpace(masked, value+len("abstract"))
	}
	if keyword := nameAt(masked, value); keyword != "function" && keyword != "class" {
		return -1
	}
	name := len(masked) - len(strings.TrimLeft(codeAfter(masked, value), "* \t\r\n"))
	if word := nameAt(masked, name); word == "" || word == "extends" || word == "implements" {
		return -1
	}
	return name
}

// valueNamedAt returns the start of the function or class whose own name is at an offset, or -1.
func valueNamedAt(masked string, name int) int {
	before := strings.TrimRight(masked[:name], "* \t\r\n")
	keyword := lastName(before)
	if keyword != "function" && keyword != "class" {
		return -1
	}
	return withAsync(masked, len(before)-len(keyword))
}

// withAsync returns the start of a function, given the offset of its keyword.
func withAsync(masked string, keyword int) int {
	if before := codeBefore(masked, keyword); lastName(before) == "async" {
		return len(before) - len("async")
	}
	return keyword
}

// isAnonymous accepts a function or a class that has no name.
func isAnonymous(masked string, value int) bool {
	return (isFunction(masked, value) || isClass(masked, value)) && ownName(masked, value) < 0
}

// isExportedKey reports whether a key is in the literal of `module.exports = { … }`.
func isExportedKey(masked string, k key) bool {
	return k.kind == objectLiteral && slices.ContainsFunc(assignmentsOf(masked, k.open), assignment.replacesExports)
}

// A defaultExport is `export default` before a value that has no name. Its keyword stands for the name.
type defaultExport struct{ start, keyword, value int }

// defaultExportAt returns the one whose `export` is at an offset.
func defaultExportAt(masked string, start int) (defaultExport, bool) {
	d := defaultExport{start: start, keyword: len(masked) - len(codeAfter(masked, start))}
	if nameAt(masked, start) != "export" || nameAt(masked, d.keyword) != "default" {
		return d, false
	}
	d.value = skipSpace(masked, d.keyword+len("default"))
	word := nameAt(masked, d.value)
	isName := word != "" && d.value+len(word) == expressionEnd(masked, d.value) && !startsWithAny(word, "0123456789")
	return d, !isName && word != "interface" && ownName(masked, d.value) < 0
}
