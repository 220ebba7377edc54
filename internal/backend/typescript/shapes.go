package typescript

import (
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// Types match by shape. The checker reports a required member that goes missing, but not an optional one or one
// that a spread supplies too, and nothing at all in unchecked JavaScript.

// A memberKind is how a member is declared.
type memberKind int

const (
	noMember memberKind = iota
	// requiredInType and optionalInType are members of an interface or a type literal.
	requiredInType
	optionalInType
	// classMember is a public member of a class's instances.
	classMember
	// literalKey is a key of an object literal that no type gives context to.
	literalKey
	// assignedMember is declared by an assignment to a prototype or an object.
	assignedMember
)

// A member is a declaration, as far as matching by shape goes.
type member struct {
	kind       memberKind
	isOptional bool
	at         generic.Use
}

func (m member) isInType() bool { return m.kind == requiredInType || m.kind == optionalInType }

// mayLink says why an occurrence that the server binds elsewhere, or nowhere, may be the symbol at run time.
func mayLink(configs *configCache, symbol lang.Symbol, use generic.Use, meant []lang.Symbol) string {
	if use.Syntax.KindAt(use.Offset) == syntax.Comment || nameAt(use.Code.Text, use.Offset) != symbol.Name {
		return ""
	}
	home, inProject := use.InSource(symbol.Path, symbol.At)
	if !inProject {
		return ""
	}
	if masked(use)[use.Offset] == '"' {
		end := use.Offset + len(symbol.Name)
		if use.Offset == 0 || !endsWithAny(use.Code.Text[:use.Offset], "'\"`") || !startsWithAny(use.Code.Text[end:], "'\"`") {
			return ""
		}
		use.Offset-- // A quoted name is declared at its quotation mark.
	}
	if slices.ContainsFunc(meant, func(other lang.Symbol) bool {
		return other.ID != "" && (describes(other.Path, symbol.Path) || describes(symbol.Path, other.Path))
	}) {
		return "the module has a declaration file, which is not checked against its JavaScript"
	}
	ours := memberAt(home)
	if access := untypedAccess(use, meant); access != "" && (ours.kind != noMember || isCommonJSExport(home, symbol)) {
		return access + " a value whose type is not known"
	}
	if ours.kind == noMember {
		return ""
	}
	for _, theirs := range membersMeant(use, meant) {
		isDeclaration := theirs.at.Path == use.Path && theirs.at.Offset == use.Offset
		if reason := shapeLink(configs, ours, theirs, isDeclaration); reason != "" {
			return reason
		}
	}
	return ""
}

// shapeLink says why an occurrence of another member may be ours. isDeclaration is set if it declares that member.
func shapeLink(configs *configCache, ours, theirs member, isDeclaration bool) string {
	isUnchecked := func() bool { return configs.isUntyped(ours.at) || configs.isUntyped(theirs.at) }
	switch {
	case theirs.kind == noMember:
		return ""
	case theirs.kind == literalKey && isDeclaration && ours.isOptional:
		return "this object literal has no declared type, and may supply the optional member"
	case theirs.kind == literalKey && isDeclaration && ours.kind != literalKey && isUnchecked():
		return "this object literal has no declared type, and may stand in for the member in unchecked JavaScript"
	case theirs.kind == literalKey && isDeclaration && ours.kind != literalKey && maySupply(theirs, ours):
		return "this object literal has no declared type, and may set the member through a spread or a partial type"
	case theirs.isInType() && isDeclaration && ours.kind == literalKey && maySupply(ours, theirs):
		return "the object literal has no declared type, and may set this member through a spread or a partial type"
	case theirs.kind == classMember && isDeclaration && ours.kind == optionalInType:
		return "this class may supply the optional member without implementing its type"
	case theirs.kind == optionalInType && !isDeclaration && ours.kind == classMember:
		return "this optional member may be supplied by the class, which need not implement its type"
	case theirs.isInType() && isDeclaration && ours.kind == optionalInType && areAlike(ours, theirs):
		return "a value of this type may supply the optional member"
	case theirs.kind == optionalInType && !isDeclaration && ours.isInType() && areAlike(ours, theirs):
		return "this optional member may be supplied by a value of the other type"
	case theirs.isOptional && !isDeclaration && ours.kind == literalKey:
		return "this optional member may be supplied by the object literal, which has no declared type"
	case theirs.kind != literalKey && !isDeclaration && ours.kind == literalKey && isUnchecked():
		return "the object literal may stand in for this member in unchecked JavaScript"
	case (ours.kind == assignedMember || theirs.kind == assignedMember) && (inherits(ours.at) || inherits(theirs.at)):
		return "this member may override it, or be overridden by it, through a prototype"
	default:
		return ""
	}
}

// maySupply reports whether a literal could be merged into a value with a member: it spreads another value, or
// all its other keys are members too.
func maySupply(key, declared member) bool {
	code := masked(key.at)
	for end := syntax.Enclosing(code, key.at.Offset); end < len(code) && code[end] != '}'; end = syntax.Until(code, end+1, ",") {
		if strings.HasPrefix(code[skipSpace(code, end+1):], "...") {
			return true
		}
	}
	body := masked(declared.at)
	open := syntax.Enclosing(body, declared.at.Offset)
	if open < 0 {
		return false
	}
	body = body[open:pastBracket(body, open)]
	return !slices.ContainsFunc(siblingsOf(key), func(name string) bool { return text.WordOffsets(body, name) == nil })
}

// areAlike reports whether the types of two members share another member, or one has no other. Types that have only
// a name such as `id` in common are too many to report.
func areAlike(a, b member) bool {
	ours, theirs := siblingsOf(a), siblingsOf(b)
	return ours == nil || theirs == nil || slices.ContainsFunc(ours, func(name string) bool { return slices.Contains(theirs, name) })
}

// siblingsOf returns the names of the other members in the body of a member's type.
func siblingsOf(m member) []string {
	code := masked(m.at)
	var names []string
	for end := syntax.Enclosing(code, m.at.Offset); end < len(code) && code[end] != '}'; end = syntax.Until(code, end+1, ":?") {
		before := codeBefore(code, end)
		if name := lastName(before); name != "" && code[end] != '{' && len(before)-len(name) != m.at.Offset {
			names = append(names, name)
		}
	}
	return names
}

// describes reports whether one file is the declaration file of the other, which the server then reads in its place.
func describes(a, b string) bool {
	isSameModule := extension.ReplaceAllString(a, "") == extension.ReplaceAllString(b, "")
	return isSameModule && strings.Contains(filepath.Base(a), ".d.") && isJavaScript(b)
}

// untypedAccess describes a use that reads a member which the server cannot resolve, or returns "".
func untypedAccess(use generic.Use, meant []lang.Symbol) string {
	code := masked(use)
	isElsewhere := func(other lang.Symbol) bool { return other.Path != use.Path || other.At != use.Code.AtByte(use.Offset) }
	if slices.ContainsFunc(meant, isElsewhere) {
		return ""
	}
	if k, ok := keyAt(code, use.Offset); ok && k.kind == objectPattern {
		return "it is destructured from"
	}
	if len(meant) > 0 {
		return ""
	}
	if _, isSelected := receiverOf(code, use.Offset); isSelected {
		return "it is a member of"
	}
	object, isIndex := strings.CutSuffix(codeBefore(code, use.Offset), "[")
	isOperand := endsWithAny(object, ")].!") || lastName(object) != ""
	if code[use.Offset] == '"' && isIndex && isOperand && strings.HasPrefix(strings.TrimLeft(code[use.Offset:], `" `), "]") {
		return "the string indexes"
	}
	return ""
}

// membersMeant returns the project's members that an occurrence declares or refers to.
func membersMeant(use generic.Use, meant []lang.Symbol) []member {
	// The server defines a shorthand as its variable, and also as a member if a type gives it context.
	if k, ok := keyAt(masked(use), use.Offset); ok && k.kind == objectLiteral && k.isShorthand && len(meant) < 2 {
		isContext := len(meant) == 1 && meant[0].Kind.IsMember() && meant[0].At != use.Code.AtByte(use.Offset)
		if !isContext {
			return []member{memberAt(use)}
		}
	}
	var members []member
	for _, symbol := range meant {
		if declaration, ok := use.InSource(symbol.Path, symbol.At); ok {
			members = append(members, memberAt(declaration))
		}
	}
	return members
}

// memberAt tells how the name at a place is declared.
func memberAt(at generic.Use) member {
	code := masked(at)
	if at.Offset > 0 && strings.HasPrefix(code[at.Offset-1:], `""`) {
		at.Offset-- // It is inside quotation marks.
	}
	m := member{at: at}
	if a, ok := assignmentAt(code, at.Offset); ok {
		if a.owner == "this" {
			m.kind = classMember
		} else if !a.isExport() && !a.replacesExports() {
			m.kind = assignedMember
		}
		return m
	}
	if k, ok := keyAt(code, at.Offset); ok {
		if k.kind == objectLiteral && !isExportedKey(code, k) {
			m.kind = literalKey
		}
		return m
	}
	open := syntax.Enclosing(code, at.Offset)
	before := codeBefore(code, at.Offset)
	after := strings.TrimLeft(codeAfter(code, at.Offset), `"`)
	modifiers := strings.Fields(code[strings.LastIndexAny(code[:at.Offset], "\n;,{}()")+1 : at.Offset])
	hasModifier := func(words ...string) bool {
		return slices.ContainsFunc(modifiers, func(word string) bool { return slices.Contains(words, word) })
	}
	m.isOptional = strings.HasPrefix(after, "?")
	switch {
	case open < 0, code[open] == '[', code[at.Offset] == '#':
	case hasModifier("private", "protected", "static", "const", "let", "var", "function", "class", "type", "interface", "enum"):
	case code[open] == '(':
		if hasModifier("public", "readonly") {
			m.kind = classMember
		}
	case endsWithAny(before, "<="), lastName(before) == "infer", endsWithAny(before, ",") && !startsWithAny(after, "?:(<"):
		// It is a parameter, or a type parameter.
	case isClassBody(code, open):
		m.kind = classMember
	case m.isOptional:
		m.kind = optionalInType
	case startsWithAny(after, ":(<") && kindOfBraces(code, open) == otherBraces:
		m.kind = requiredInType
	}
	return m
}

// unlistedKind tells a local variable from the members that no outline has, such as those of a type literal.
func unlistedKind(declaration generic.Use) lang.Kind {
	code := masked(declaration)
	before := codeBefore(code, declaration.Offset)
	isDefined := strings.HasSuffix(before, "exports,") && strings.HasPrefix(code[declaration.Offset:], `"`) // By defineProperty.
	k, _ := keyAt(code, declaration.Offset)
	switch {
	case exportedVariable(code, declaration.Offset) >= 0:
		return lang.Field // It passes on what the server cannot resolve.
	case declaration.Offset == 0, k.isShorthand, !isDefined && memberAt(declaration).kind == noMember:
		return lang.Variable
	case startsWithAny(strings.TrimPrefix(codeAfter(code, declaration.Offset), "?"), "(<"):
		return lang.Method
	default:
		return lang.Field
	}
}

func isClassBody(masked string, open int) bool {
	header := masked[strings.LastIndexAny(masked[:open], ";{}")+1 : open]
	return text.WordOffsets(header, "class") != nil
}

// isCommonJSExport reports whether a symbol's own file exports it through the exports object.
func isCommonJSExport(home generic.Use, symbol lang.Symbol) bool {
	code := masked(home)
	if symbol.ID == "" || !isJavaScript(home.Path) || !strings.Contains(code, "exports") {
		return false
	}
	return slices.ContainsFunc(text.WordOffsets(code, symbol.Name), func(offset int) bool {
		if a, ok := assignmentAt(code, offset); ok {
			return a.isExport()
		}
		k, ok := keyAt(code, offset)
		return ok && isExportedKey(code, k)
	})
}

// inherits reports whether a file has one of the words by which a prototype is given a parent.
func inherits(file generic.Use) bool {
	signs := []string{"inherits(", "Object.create(", "setPrototypeOf(", "__proto__", "prototype = new ", " extends "}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(masked(file), sign) })
}
