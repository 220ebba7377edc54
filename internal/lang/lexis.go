package lang

import (
	"regexp"
	"sync"
)

// Patterns that many languages share.
const (
	// SlashComments matches the two comments of C.
	SlashComments = `//[^\r\n]*|/\*(?s:.*?)(?:\*/|\z)`
	// DoubleQuoted and SingleQuoted match a string on one line, with backslash escapes.
	DoubleQuoted = `"(?:[^"\\\n]|\\\r?(?s:.))*"`
	SingleQuoted = `'(?:[^'\\\n]|\\\r?(?s:.))*'`
	// TripleQuoted matches a string of several lines, with backslash escapes.
	TripleQuoted = `"""(?:[^\\]|\\(?s:.))*?"""`
)

// Lexis tells a language's comments and strings from its code. It is no parser:
// code that is interpolated into a string counts as string. The nil Lexis takes
// everything for code.
type Lexis struct{ pattern func() *regexp.Regexp }

// NewLexis takes regular expressions for a comment and for a string. Where what
// precedes a string decides that it is one, a group named "only" marks the string
// itself. They have no other capturing groups.
func NewLexis(comment, literal string) *Lexis {
	return &Lexis{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(" + comment + ")|" + literal) })}
}

// Span is a comment or a string, from one byte offset up to another.
type Span struct {
	Start, End int
	Comment    bool
}

// Spans returns the comments and strings of a source, in order.
func (l *Lexis) Spans(source string) []Span {
	if l == nil {
		return nil
	}
	var spans []Span
	for _, match := range l.pattern().FindAllStringSubmatchIndex(source, -1) {
		span := Span{Start: match[0], End: match[1], Comment: match[2] >= 0}
		if len(match) > 4 && match[4] >= 0 {
			span.Start, span.End = match[4], match[5]
		}
		spans = append(spans, span)
	}
	return spans
}

// Mask returns the source with spaces for the bytes of comments, and quotation
// marks for those of strings. Offsets stay as they are, and so do the line ends in comments.
func (l *Lexis) Mask(source string) string {
	masked := []byte(source)
	for _, span := range l.Spans(source) {
		for i := span.Start; i < span.End; i++ {
			if !span.Comment {
				masked[i] = '"'
			} else if masked[i] != '\n' {
				masked[i] = ' '
			}
		}
	}
	return string(masked)
}
