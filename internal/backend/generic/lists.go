package generic

import (
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// The functions here serve the hooks that edit imports and remove declarations.

// RemovalSpans returns the spans that take some items out of a list with commas, of which at least one stays.
func (c MaskedDocument) RemovalSpans(items []edit.Span, remove func(index int) bool) []edit.Span {
	var spans []edit.Span
	last := len(items) - 1
	for remove(last) {
		last--
	}
	for i, item := range items {
		lineStart := c.LineStart(item.Start)
		lineEnd := c.LineEnd(item.End)
		switch {
		case !remove(i):
		case strings.TrimSpace(c.Masked[lineStart:item.Start]) == "" &&
			strings.Trim(c.Masked[item.End:lineEnd], ", \t") == "" && lineEnd < len(c.Text) &&
			!strings.HasSuffix(strings.TrimSpace(c.Masked[:lineStart]), `\`):
			spans = append(spans, edit.Span{Start: lineStart, End: lineEnd + strings.IndexByte(c.Text[lineEnd:], '\n') + 1})
		case i < last:
			spans = append(spans, edit.Span{Start: item.Start, End: items[i+1].Start})
		default:
			spans = append(spans, edit.Span{Start: items[i-1].End, End: item.End})
		}
	}
	for i := 1; i < len(spans); i++ {
		spans[i].Start = max(spans[i].Start, spans[i-1].End)
	}
	return spans
}

// LineStart returns the start of the line that contains an offset.
func (c MaskedDocument) LineStart(offset int) int {
	return strings.LastIndexByte(c.Text[:offset], '\n') + 1
}

// LineEnd returns the end of the line that contains an offset.
func (c MaskedDocument) LineEnd(offset int) int {
	if length := strings.IndexAny(c.Text[offset:], "\r\n"); length >= 0 {
		return offset + length
	}
	return len(c.Text)
}

// PastComment returns the end of the line if only a comment follows an offset, and else the offset.
func (c MaskedDocument) PastComment(offset int) int {
	if end := c.LineEnd(offset); strings.TrimSpace(c.Masked[offset:end]) == "" && !strings.Contains(c.Text[offset:end], "/*") {
		return end
	}
	return offset
}

// Opening returns the offset of the innermost bracket that is open at an offset, or -1.
func (c MaskedDocument) Opening(offset int) int { return syntax.Enclosing(c.Masked, offset) }

// Until returns the offset of the first of stops that is outside the brackets opened after from,
// or of a bracket that closes an earlier one.
func (c MaskedDocument) Until(from int, stops string) int { return syntax.Until(c.Masked, from, stops) }

// BareOccurrences returns the offsets at which a name stands by itself, and not as a member or in a comment.
// It may be in a string, which can hold code.
func (c MaskedDocument) BareOccurrences(name string) []int {
	return slices.DeleteFunc(text.WordOffsets(c.Text, name), func(offset int) bool {
		return c.Masked[offset] == ' ' || strings.HasSuffix(c.Text[:offset], ".") && !strings.HasSuffix(c.Text[:offset], "...")
	})
}

// Orphaned reports whether an edit has taken all uses of an imported name, and left only the import.
func Orphaned(before, after MaskedDocument, name string) bool {
	return len(after.BareOccurrences(name)) == 1 && len(before.BareOccurrences(name)) > 1
}

// NoDeclarationError is the refusal to delete a symbol that has no declaration to itself.
func NoDeclarationError(symbol lang.Symbol) error {
	return fault.New(fault.Unsupported, "%s has no separate declaration", symbol.Name).
		WithHint("Nothing was written. Remove it with replace_text or your own file tools.")
}

// Difference returns the items of a list that another does not have, each once.
func Difference(items, other []string) []string {
	var lacking []string
	for _, item := range items {
		if !slices.Contains(other, item) && !slices.Contains(lacking, item) {
			lacking = append(lacking, item)
		}
	}
	return lacking
}
