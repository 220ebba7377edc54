package code

import (
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/syntax"
)

// enumConstant matches masked code that begins with a name, and not with a modifier or a type before one.
var enumConstant = regexp.MustCompile(`^\s*(?:@[\w.:]+(?:\([^)]*\))?\s+)*([\pL_$][\pL\d_$]*|"+)\s*(?:[,;({]|$)`)

// insertIntoEnum puts a constant after the last constant, and any other member at the end. It adds the comma or the
// semicolon that must come before it.
func (m member) insertIntoEnum(body syntax.Span, content string) edit.Span {
	masked := m.scan().Masked
	semicolon := syntax.Until(masked, body.Start, ";")
	hasMembers := semicolon < body.End
	constants := strings.TrimRight(masked[body.Start:semicolon], " \t\n")
	last := body.Start + len(constants)

	given := m.grammar.Mask(content)
	name := enumConstant.FindStringSubmatch(given)
	isConstant := name != nil && !slices.Contains([]string{m.enum, "constructor", "init", "static"}, name[1])
	separator := ""
	switch {
	case isConstant && constants != "" && !strings.HasSuffix(constants, ","):
		separator = ","
	case !isConstant && !hasMembers && !strings.HasPrefix(strings.TrimSpace(given), ";") && strings.TrimSpace(given) != "":
		separator = ";"
	}

	if isConstant && hasMembers {
		// The semicolon moves behind the new constant. A comment beside it stays where it is.
		end := semicolon + 1
		if lineEnd := m.lineEnd(end); strings.TrimSpace(masked[end:lineEnd]) == "" && !strings.Contains(m.Text[end:lineEnd], "/*") {
			end = lineEnd
		}
		between := strings.TrimRight(m.Text[last:semicolon]+m.Text[semicolon+1:end], " \t\n")
		fitted := m.fit(content, m.inner(body))
		code := strings.TrimRight(m.grammar.Mask(fitted), " \t\n")
		fitted = fitted[:len(strings.TrimRight(code, ",;"))] + ";" + fitted[len(code):]
		if end != m.lineEnd(end) {
			fitted += "\n" + m.inner(body)
			end += len(m.Text[end:]) - len(strings.TrimLeft(m.Text[end:], " \t"))
		}
		return edit.Span{Start: last, End: end, Text: separator + between + "\n" + fitted}
	}
	present := m.Text[body.Start:last] + separator + m.Text[last:body.End]
	return m.insertInto(body, present, content)
}
