// Package syntax tells a source's code from its comments, strings and JSX text, and pairs its brackets.
//
// It is one scanner with a [Grammar] for each language, and no parser. Callers see only a [File],
// so that a real parser could take the scanner's place.
package syntax

import (
	"fmt"
	"sort"
	"strings"
)

// Kind is what a part of a source is.
type Kind int

// The kinds. A regular expression and a character count as strings.
const (
	Code Kind = iota
	Comment
	String
	JSXText
)

// Span is a part of a source, from one byte offset up to another.
type Span struct {
	Start, End int
	Kind       Kind
}

// File is a scanned source.
type File struct {
	// Spans are the comments, strings and JSX texts in order. A string includes its prefix and its interpolations.
	Spans []Span
	// Masked is the source with spaces for the bytes of comments, and quotation marks for those of other spans.
	// Offsets stay as they are, and so do the line ends in comments.
	Masked string
	// MaskedLiterals is Masked with the code of the interpolations left in.
	MaskedLiterals string
	// Err is set if a comment, a string or a bracket is not closed. What follows its start counts as code.
	Err *UnclosedError

	grammar *Grammar
	// literalSpans are the spans with the interpolations cut out, and with the spans inside those.
	literalSpans []Span
}

// UnclosedError says where a source stops making sense.
type UnclosedError struct {
	// What is "comment", "string" or "bracket".
	What string
	Line int
}

func (e *UnclosedError) Error() string {
	return fmt.Sprintf("the %s on line %d is unmatched, so comments and strings may be mistaken for code", e.What, e.Line)
}

// Scan reads a source. The nil Grammar takes all of it for code.
func (g *Grammar) Scan(source string) *File {
	if g == nil {
		return &File{Masked: source, MaskedLiterals: source, grammar: &Grammar{}}
	}
	s := &scanner{Grammar: g, source: source}
	s.scanFile()
	file := &File{Spans: s.spans, Masked: mask(source, s.spans), grammar: g, literalSpans: s.literalSpans}
	file.MaskedLiterals = file.Masked
	if s.interpolates {
		file.MaskedLiterals = mask(source, s.literalSpans)
	}
	if s.unclosed != "" {
		file.Err = &UnclosedError{What: s.unclosed, Line: 1 + strings.Count(source[:s.unclosedAt], "\n")}
	}
	return file
}

// Mask returns the Masked text of a source.
func (g *Grammar) Mask(source string) string { return g.Scan(source).Masked }

func mask(source string, spans []Span) string {
	masked := []byte(source)
	for _, span := range spans {
		for i := span.Start; i < span.End; i++ {
			if span.Kind != Comment {
				masked[i] = '"'
			} else if masked[i] != '\n' {
				masked[i] = ' '
			}
		}
	}
	return string(masked)
}

// KindAt returns what is at a byte offset. Inside an interpolation that is Code, or a span of its own.
func (f *File) KindAt(offset int) Kind {
	i := sort.Search(len(f.literalSpans), func(i int) bool { return f.literalSpans[i].End > offset })
	if i == len(f.literalSpans) || f.literalSpans[i].Start > offset {
		return Code
	}
	return f.literalSpans[i].Kind
}
