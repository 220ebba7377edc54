package syntax

import (
	"strings"

	"sextant/internal/text"
)

// The functions here take masked text, in which every bracket is code.

const (
	opening = "([{"
	closing = ")]}"
)

// Until returns the offset of the first of stops that is outside the brackets opened
// after from, or of a bracket that closes an earlier one, or else the end.
func Until(masked string, from int, stops string) int {
	var isStop [256]bool
	for i := range len(stops) {
		isStop[stops[i]] = true
	}
	depth := 0
	for i := from; i < len(masked); i++ {
		c := masked[i]
		if depth == 0 && (isStop[c] || nesting[c] < 0) {
			return i
		}
		depth += int(nesting[c])
	}
	return len(masked)
}

// nesting is how each byte changes the number of open brackets.
var nesting = [256]int8{'(': 1, '[': 1, '{': 1, ')': -1, ']': -1, '}': -1}

// Enclosing returns the offset of the bracket that is open at another, or -1. For a closing bracket that is its partner.
func Enclosing(masked string, offset int) int {
	depth := 0
	for i := offset - 1; i >= 0; i-- {
		c := masked[i]
		switch {
		case strings.IndexByte(closing, c) >= 0:
			depth++
		case strings.IndexByte(opening, c) < 0:
		case depth == 0:
			return i
		default:
			depth--
		}
	}
	return -1
}

// Depths returns how many brackets are open after each byte of a declaration's header or a type.
// Angle brackets count too, except in arrows and between braces, where they compare.
func Depths(header string) []int {
	depths := make([]int, len(header))
	var open []byte
	for i := range len(header) {
		c := header[i]
		innermost := byte(0)
		if len(open) > 0 {
			innermost = open[len(open)-1]
		}
		endsArrow := i > 0 && (header[i-1] == '-' || header[i-1] == '=')
		switch {
		case strings.IndexByte(opening, c) >= 0, c == '<' && innermost != '{' && !strings.HasPrefix(header[i:], "<-"):
			open = append(open, c)
		case c == '>' && innermost == '<' && !endsArrow:
			open = open[:len(open)-1]
		case strings.IndexByte(closing, c) >= 0:
			// An angle bracket that is still open was a comparison.
			open = open[:max(len(strings.TrimRight(string(open), "<"))-1, 0)]
		}
		depths[i] = len(open)
	}
	return depths
}

// IndexOutside returns the offset of the first of some bytes that is in no bracket of a header, as Depths counts them, or -1.
func IndexOutside(header, wanted string) int {
	depths := Depths(header)
	for i := range len(header) {
		if strings.IndexByte(wanted, header[i]) >= 0 && (i == 0 || depths[i-1] == 0) {
			return i
		}
	}
	return -1
}

// Body returns what is inside the block of a declaration, whose name and end are at those offsets.
func (f *File) Body(name, end int) (Span, bool) {
	masked := f.Masked[:end]
	if f.grammar.indented {
		return indentedBody(masked, name)
	}
	last := len(strings.TrimRight(masked, " \t\r\n;,")) - 1
	if last < name || masked[last] != '}' {
		return Span{}, false
	}
	open := Enclosing(masked, last)
	if open < name {
		return Span{}, false
	}
	// The branches of an #if may each open a block, and a function's try block has handlers beside it.
	header := masked[name:open]
	if Enclosing(header, len(header)) >= 0 || f.grammar.preprocessor && text.WordOffsets(header, "catch") != nil {
		return Span{}, false
	}
	return Span{Start: open + 1, End: last}, true
}

func indentedBody(masked string, name int) (Span, bool) {
	mark := Until(masked, name, "=:")
	if mark == len(masked) || masked[mark] != ':' {
		return Span{}, false
	}
	rest, _, _ := strings.Cut(masked[mark+1:], "\n")
	if strings.TrimSpace(rest) == "" {
		return Span{Start: mark + 1 + len(rest), End: len(masked)}, true
	}
	// A colon just after the name, with a type and a value, declares a variable.
	keywords := strings.Fields(masked[strings.LastIndexByte(masked[:name], '\n')+1 : name])
	return Span{Start: mark + 1, End: len(masked)}, len(keywords) > 0
}
