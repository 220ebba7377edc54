package python

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

func remove(e *generic.Engine, plan *edit.Plan, path string, symbols []lang.Symbol) error {
	before, err := e.Planned(plan, path)
	if err != nil {
		return err
	}
	var parts []edit.Span
	for _, symbol := range symbols {
		spans, err := declarations(before, symbol)
		if err != nil {
			return err
		}
		parts = append(parts, spans...)
	}
	if err := plan.Edit(path, removals(before, parts)...); err != nil || stemOf(path) == filepath.Dir(path) {
		return err // What a package's __init__ imports, it also exports.
	}
	after, err := e.Planned(plan, path)
	if err != nil {
		return err
	}
	var whole, items []edit.Span
	for _, s := range statements(after) {
		goes := func(i item) bool { return i.alias != i.name.Text && generic.Orphaned(before, after, i.local()) }
		if slices.ContainsFunc(s.items, func(i item) bool { return !goes(i) }) {
			items = append(items, s.without(after, func(n int) bool { return goes(s.items[n]) })...)
		} else if standsAlone(after, s.Span) {
			whole = append(whole, edit.Span{Start: s.Start, End: after.PastComment(s.End)})
		}
	}
	return plan.Edit(path, append(items, removals(after, whole)...)...)
}

func standsAlone(code generic.MaskedDocument, span edit.Span) bool {
	return strings.TrimSpace(code.Masked[code.LineStart(span.Start):span.Start]+code.Masked[span.End:code.LineEnd(span.End)]) == ""
}

var (
	definition = regexp.MustCompile(`^\s*(?:async\s+)?(?:def|class)\s+$`)
	// target matches what stands before the name in an assignment, and value what follows it.
	target    = regexp.MustCompile(`^\s*(?:type\s+|` + word + `\.)?$`)
	value     = regexp.MustCompile(`^` + word + `\s*[:=\[]`)
	docstring = regexp.MustCompile(`^[ \t\r]*\n[ \t]*[rRuU]?"+[ \t\r]*(?:\n|$)`)
)

// declarations returns the statements that declare a symbol. An outline lists only one of a function's overloads or a property's accessors.
func declarations(code generic.MaskedDocument, symbol lang.Symbol) ([]edit.Span, error) {
	name := code.ByteOffset(symbol.At)
	lead := code.Masked[code.LineStart(name):name]
	if !definition.MatchString(lead) {
		span := edit.Span{Start: name - len(strings.TrimLeft(lead, " \t")), End: statementEnd(code, name)}
		equals := code.Until(name, "=\n")
		isChained := equals < span.End && chained.MatchString(code.Masked[equals:span.End])
		if code.Opening(name) >= 0 || !target.MatchString(lead) || !value.MatchString(code.Masked[name:]) || isChained ||
			!standsAlone(code, span) {
			return nil, generic.NoDeclarationError(symbol)
		}
		span.End += len(strings.TrimRight(docstring.FindString(code.Masked[span.End:]), " \t\r\n"))
		return []edit.Span{{Start: withHeading(code, span.Start), End: code.PastComment(span.End)}}, nil
	}
	indent := text.Indentation(lead)
	first, last := suite(code, name, len(indent))
	var spans []edit.Span
	for _, offset := range text.WordOffsets(code.Masked[:last], symbol.Name) {
		start := code.LineStart(offset)
		if lead := code.Masked[start:offset]; offset >= first && definition.MatchString(lead) && text.Indentation(lead) == indent {
			_, end := suite(code, code.Until(offset, "\n"), len(indent)+1)
			spans = append(spans, edit.Span{Start: withHeading(code, start+len(indent)), End: code.PastComment(end)})
		}
	}
	return spans, nil
}

var chained = regexp.MustCompile(`^=\s*[\pL\pN_.]+\s*=[^=]`)

// lines returns where each logical line with code begins, after its indentation, and ends.
func lines(code generic.MaskedDocument) []edit.Span {
	var all []edit.Span
	for offset := 0; offset < len(code.Text); {
		start := len(code.Masked) - len(strings.TrimLeft(code.Masked[offset:], " \t\r\n"))
		end := statementEnd(code, start)
		for end < len(code.Text) && strings.HasPrefix(strings.TrimLeft(code.Masked[end:], " \t"), ";") {
			end = statementEnd(code, code.Until(end, ";")+1)
		}
		offset = end + 1
		if start < end {
			all = append(all, edit.Span{Start: start, End: end})
		}
	}
	return all
}

// suite returns the bounds of the line at an offset, with the lines around it that have some depth of indentation or more.
func suite(code generic.MaskedDocument, offset, depth int) (start, end int) {
	all := lines(code)
	isInside := func(i int) bool { return i >= 0 && i < len(all) && all[i].Start-code.LineStart(all[i].Start) >= depth }
	first := max(0, slices.IndexFunc(all, func(line edit.Span) bool { return code.LineEnd(line.End)+1 >= offset }))
	last := first
	for isInside(first - 1) {
		first--
	}
	for isInside(last + 1) {
		last++
	}
	return all[first].Start, all[last].End
}

// withHeading returns the start of the decorators and the comment above a statement.
func withHeading(code generic.MaskedDocument, start int) int {
	for _, line := range slices.Backward(lines(code)) {
		if line.Start < start && code.Masked[line.Start] != '@' {
			break
		}
		start = min(start, line.Start)
	}
	above := start
	for end := code.LineStart(start); end > 0; end = code.LineStart(end - 1) {
		line := code.LineStart(end - 1)
		if strings.TrimSpace(code.Masked[line:end]) != "" || strings.TrimSpace(code.Text[line:end]) == "" {
			return above
		}
		above = line + len(text.Indentation(code.Text[line:end]))
	}
	return start // A comment that opens the file is about all of it.
}

// removals returns the spans that remove some statements, and put pass in a block that is left empty.
func removals(code generic.MaskedDocument, parts []edit.Span) []edit.Span {
	slices.SortFunc(parts, func(a, b edit.Span) int { return a.Start - b.Start })
	spans := syntax.Removals(code.Text, parts...)
	for i, span := range spans {
		start := len(code.Masked) - len(strings.TrimLeft(code.Masked[span.Start:], " \t\r\n"))
		indent := code.Text[code.LineStart(start):start]
		rest := strings.TrimLeft(code.Masked[span.End:], " \t\r\n")
		next := len(code.Masked) - len(rest)
		if strings.HasSuffix(strings.TrimSpace(code.Masked[:span.Start]), ":") &&
			(rest == "" || next-code.LineStart(next) < len(indent)) {
			spans[i].End = len(strings.TrimRight(code.Text[:span.End], " \t\r\n"))
			spans[i].Text = indent + "pass"
		}
	}
	return spans
}
