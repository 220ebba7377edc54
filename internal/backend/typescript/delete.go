package typescript

import (
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/syntax"
)

func remove(e *generic.Engine, plan *edit.Plan, path string, symbols []lang.Symbol) error {
	before, err := e.Planned(plan, path)
	if err != nil {
		return err
	}
	var whole, parts []edit.Span
	for _, symbol := range symbols {
		span, isWhole, err := removal(before, symbol)
		switch {
		case err != nil:
			return err
		case isWhole:
			whole = append(whole, span)
		default:
			parts = append(parts, span)
		}
	}
	slices.SortFunc(whole, func(a, b edit.Span) int { return a.Start - b.Start })
	removals := syntax.Removals(before.Text, whole...)
	if err := plan.Edit(path, slices.Concat(parts, removals, separators(before, removals))...); err != nil {
		return err
	}
	after, err := e.Planned(plan, path)
	if err != nil {
		return err
	}
	return plan.Edit(
		path, withoutImports(after, func(_ statement, b binding) bool { return generic.Orphaned(before, after, b.local) })...,
	)
}

// separators returns a semicolon for each statement that would continue the one before a removal.
func separators(code generic.MaskedDocument, removals []edit.Span) []edit.Span {
	var spans []edit.Span
	for _, removal := range removals {
		previous := codeBefore(code.Masked, removal.Start)
		next := skipSpace(code.Masked, removal.End)
		if previous != "" && !endsWithAny(previous, ";,{") && startsWithAny(code.Text[next:], "([`+-*/") {
			spans = append(spans, edit.Span{Start: next, End: next, Text: ";"})
		}
	}
	return spans
}

var (
	variableKeyword = regexp.MustCompile(`\b(const|let|var|using)\s+$`)
	// patternEnd matches from the brace that closes a destructuring pattern.
	patternEnd = regexp.MustCompile(`^\}\s*(=[^=>]|of\b|:)`)
	// keywords matches what may stand before the name of a declaration, or of a decorated one.
	keywords = regexp.MustCompile(`^\s*(@(?s:.*)|(\w+\s*\*?\s+)*\*?)$`)
)

// removal returns the whole declaration of a symbol, or else its part of a list of variables.
func removal(code generic.MaskedDocument, symbol lang.Symbol) (span edit.Span, whole bool, err error) {
	name := code.ByteOffset(symbol.At)
	span = edit.Span{Start: code.ByteOffset(symbol.Extent.Start), End: code.ByteOffset(symbol.Extent.End)}
	if a, ok := assignmentAt(code.Masked, name); ok {
		if !a.standsAlone(code.Masked) {
			return span, false, generic.NoDeclarationError(symbol)
		}
		span.End = code.PastComment(span.End)
		return span, true, nil
	}
	if alsoAssignsMember(code.Masked, name) {
		return span, false, generic.NoDeclarationError(symbol)
	}
	open := code.Opening(name)
	if open >= 0 && (code.Masked[open] != '{' || patternEnd.MatchString(code.Masked[code.Until(open+1, ""):])) ||
		!keywords.MatchString(code.Masked[min(span.Start, name):name]) ||
		symbol.ID == "" && strings.HasSuffix(strings.TrimSpace(code.Masked[:name]), "<") {
		return span, false, generic.NoDeclarationError(symbol)
	}
	if symbol.ID == "" && span.End == code.LineEnd(name) {
		// What no outline lists, such as a member of a type literal, comes with its whole line.
		span.Start = len(code.Text) - len(strings.TrimLeft(code.Text[span.Start:], " \t"))
		span.End = memberEnd(code, name)
	}
	previous := strings.TrimRight(code.Masked[:span.Start], " \t\r\n")
	rest := strings.TrimLeft(code.Masked[span.End:], " \t")
	hasNext := strings.HasPrefix(rest, ",")
	isMember := open >= 0 &&
		(symbol.Kind.IsMember() || !strings.Contains(code.Masked[open:name], "const ") && !strings.Contains(code.Masked[open:name], "let "))
	switch {
	case hasNext && variableKeyword.MatchString(code.Masked[span.Start:name]):
		return edit.Span{
			Start: name,
			End:   len(code.Text) - len(strings.TrimLeft(code.Text[len(code.Text)-len(rest)+1:], " \t\r\n")),
		}, false, nil
	case hasNext:
		span.End = len(code.Text) - len(rest) + 1
	case strings.HasSuffix(previous, ",") &&
		(!isMember || span.Start > len(previous) && !strings.Contains(code.Masked[len(previous):span.Start], "\n")):
		return edit.Span{Start: len(previous) - 1, End: len(strings.TrimSuffix(code.Masked[:span.End], ";"))}, false, nil
	}
	span.End = code.PastComment(span.End)
	return span, true, nil
}

// memberEnd returns the end of what is declared from an offset, with its semicolon.
func memberEnd(code generic.MaskedDocument, name int) int {
	for end := code.Until(name, ";,\n"); ; end = code.Until(end+1, ";,\n") {
		written := strings.TrimSpace(code.Masked[name:end])
		rest := strings.TrimSpace(code.Masked[end:])
		if strings.HasPrefix(code.Masked[end:], ";") {
			return end + 1
		}
		isOpen := strings.Count(written, "<") > strings.Count(written, ">")-strings.Count(written, "=>") ||
			strings.ContainsAny(written[len(written)-1:], ":=|&")
		if rest == "" || strings.ContainsAny(rest[:1], ")]}") || !isOpen && !strings.ContainsAny(rest[:1], "|&?:.") {
			return name + len(written)
		}
	}
}
