package syntax

import (
	"strings"

	"sextant/internal/edit"
)

// Removals returns the spans that remove some parts of a source, which are given in
// order. A part that has its lines to itself takes them along, with the blank lines on one side.
func Removals(source string, parts ...edit.Span) []edit.Span {
	var spans []edit.Span
	for _, part := range parts {
		if last := len(spans) - 1; last >= 0 && (part.Start <= spans[last].End || isBlank(source[spans[last].End:part.Start])) {
			spans[last].End = max(spans[last].End, part.End)
		} else {
			spans = append(spans, edit.Span{Start: part.Start, End: part.End})
		}
	}
	for i, span := range spans {
		spans[i] = widened(source, span)
	}
	return spans
}

func isBlank(content string) bool { return strings.TrimSpace(content) == "" }

func widened(source string, span edit.Span) edit.Span {
	lineStart := func(offset int) int { return strings.LastIndexByte(source[:offset], '\n') + 1 }
	lineEnd := func(offset int) int {
		line, _, _ := strings.Cut(source[offset:], "\n")
		return min(offset+len(line)+1, len(source))
	}
	start, end := lineStart(span.Start), lineEnd(span.End)
	if !isBlank(source[start:span.Start]) || !isBlank(source[span.End:end]) {
		span.End = len(source) - len(strings.TrimLeft(source[span.End:], " \t"))
		if isBlank(source[span.End:end]) {
			span.Start = len(strings.TrimRight(source[:span.Start], " \t"))
		}
		return span
	}
	above, below := start, end
	for above > 0 && isBlank(source[lineStart(above-1):above]) {
		above = lineStart(above - 1)
	}
	for below < len(source) && isBlank(source[below:lineEnd(below)]) {
		below = lineEnd(below)
	}
	previous := strings.TrimSpace(source[:above])
	next := strings.TrimSpace(source[below:lineEnd(below)])
	isFirst := previous == "" || strings.ContainsAny(previous[len(previous)-1:], "{(:")
	isLast := next == "" || strings.ContainsAny(next[:1], "})")
	// Of the two distances around it, the one that stays is at the edge of the block, or else the larger.
	if isFirst && !isLast || !isLast && start-above >= below-end {
		return edit.Span{Start: start, End: below}
	}
	return edit.Span{Start: above, End: end}
}
