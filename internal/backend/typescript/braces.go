package typescript

import (
	"slices"
	"strings"

	"sextant/internal/syntax"
)

// A braceKind is what a pair of braces encloses.
type braceKind int

const (
	// otherBraces are those of a block, a class, an interface or a type literal.
	otherBraces braceKind = iota
	objectLiteral
	// objectPattern destructures a value.
	objectPattern
)

// kindOfBraces tells from the tokens around them what the braces that open at an offset are.
func kindOfBraces(masked string, open int) braceKind {
	before := codeBefore(masked, open)
	after := masked[skipSpace(masked, pastBracket(masked, open)):]
	switch {
	case endsWithVariableKeyword(before):
		return objectPattern
	case endsWithAny(before, ":"):
		return kindAfterColon(masked, len(before)-1)
	case endsWithAny(before, "(,"):
		list := syntax.Enclosing(masked, open)
		if startsWithEquals(after) || startsWithAny(after, ":") || list >= 0 && isParameterList(masked, list) {
			return objectPattern
		}
	case isAttributeValue(masked, open):
		return otherBraces
	case endsWithEquals(before):
		line := strings.Fields(before[strings.LastIndexAny(before, "\n;")+1:])
		if at := slices.Index(line, "type"); at >= 0 && at+2 < len(line) {
			return otherBraces
		}
	case endsWithAny(before, "[?"), slices.Contains([]string{"return", "default", "yield"}, lastName(before)):
	case strings.HasSuffix(before, "..."), strings.HasSuffix(before, "&&"), strings.HasSuffix(before, "||"):
	case strings.HasSuffix(before, "{") && isAttributeValue(masked, len(before)-1):
	default:
		return otherBraces
	}
	if strings.HasPrefix(masked[syntax.Until(masked, open+1, ";"):], ";") {
		return otherBraces // Only a type separates its members so.
	}
	return objectLiteral
}

// isAttributeValue accepts the brace in JSX's name={value}, which follows a tag's name or another attribute.
func isAttributeValue(masked string, open int) bool {
	attribute, ok := strings.CutSuffix(masked[:open], "=")
	if !ok || lastName(attribute) == "" {
		return false
	}
	before := codeBefore(masked, len(attribute)-len(lastName(attribute)))
	return endsWithAny(before, `"}-`) || lastName(before) != "" && !endsWithVariableKeyword(before)
}

// kindAfterColon tells a property's value and a conditional's second branch from a type annotation.
func kindAfterColon(masked string, colon int) braceKind {
	open := syntax.Enclosing(masked, colon)
	start := max(open+1, strings.LastIndexByte(masked[:colon], ';')+1)
	for mark := syntax.Until(masked, start, "?"); mark < colon; mark = syntax.Until(masked, mark+1, "?") {
		if masked[mark] == '?' && !startsWithAny(masked[mark+1:], ":.?(") && !endsWithAny(masked[:mark], "?") {
			return objectLiteral
		}
	}
	if open < 0 || masked[open] != '{' || endsWithAny(codeBefore(masked, colon), ")") {
		return otherBraces
	}
	return kindOfBraces(masked, open)
}

func isParameterList(masked string, open int) bool {
	after := masked[skipSpace(masked, pastBracket(masked, open)):]
	return masked[open] == '(' && (strings.HasPrefix(after, "=>") || strings.HasPrefix(after, "{"))
}

// A key is the name of a property in an object literal or a pattern.
type key struct {
	kind braceKind
	// open is the offset of the brace.
	open        int
	isShorthand bool
}

// keyAt returns the key whose name, or whose opening quotation mark, is at an offset.
func keyAt(masked string, offset int) (key, bool) {
	before := codeBefore(masked, offset)
	after := codeAfter(masked, offset)
	if strings.HasPrefix(after, `"`) {
		after = strings.TrimSpace(strings.TrimLeft(after, `"`))
	}
	before = strings.TrimSpace(strings.TrimSuffix(before, "*"))
	if modifier := lastName(before); modifier == "async" || modifier == "get" || modifier == "set" {
		before = codeBefore(before, len(before)-len(modifier))
	}
	if !endsWithAny(before, "{,") || !startsWithAny(after, ":,}(=<") {
		return key{}, false
	}
	open := syntax.Enclosing(masked, offset)
	if open < 0 || masked[open] != '{' {
		return key{}, false
	}
	k := key{kind: kindOfBraces(masked, open), open: open, isShorthand: startsWithAny(after, ",}=")}
	return k, k.kind != otherBraces
}

// enclosingFunction returns the offset of the keyword of the function that gives `this` its value at an offset.
// It returns -1 in a method, and outside functions.
func enclosingFunction(masked string, offset int) int {
	statements := []string{"if", "for", "await", "while", "switch", "catch", "with"}
	for open := syntax.Enclosing(masked, offset); open >= 0; open = syntax.Enclosing(masked, open) {
		header := codeBefore(masked, open)
		if masked[open] != '{' || !strings.HasSuffix(header, ")") {
			continue
		}
		header = codeBefore(masked, max(syntax.Enclosing(masked, len(header)-1), 0))
		name := lastName(header)
		if slices.Contains(statements, name) {
			continue
		}
		if name != "function" {
			header = strings.TrimRight(strings.TrimSuffix(header, name), "* \t\r\n")
		}
		if lastName(header) != "function" {
			return -1
		}
		return len(header) - len("function")
	}
	return -1
}
