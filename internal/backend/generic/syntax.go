package generic

import (
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// The functions here read the text that has its comments and strings masked, and
// rely only on what most languages have in common.

var modifiers = regexp.MustCompile(`^[ \t]*(?:\w+(?:[ \t]+|\.))*$`)

// statement widens a declaration to its keywords and its value, which servers
// leave out of a variable's.
func (s *source) statement(extent text.Range, name text.Position) text.Range {
	masked := s.masked()
	start := s.ByteOffset(extent.Start)
	end := s.ByteOffset(extent.End)
	lineStart := strings.LastIndexByte(masked[:start], '\n') + 1
	if before := masked[lineStart:start]; len(before) < lang.MaxSignature && modifiers.MatchString(before) {
		start -= len(strings.TrimLeft(before, " \t"))
		if word, _ := s.WordAt(name); extent.Start == name && end == s.ByteOffset(name)+len(word) {
			end = len(strings.TrimRight(masked[:syntax.Until(masked, end, "\n;,")], " \t\r"))
		}
	}
	if strings.HasPrefix(masked[end:], ";") {
		end++
	}
	return text.Range{Start: s.AtByte(start), End: s.AtByte(max(start, end))}
}

// signature returns a declaration from the line of its name up to its body.
func (s *source) signature(extent text.Range, name int) string {
	masked := s.masked()[:max(name, min(s.ByteOffset(extent.End), name+4*lang.MaxSignature))]
	start := max(strings.LastIndexByte(masked[:name], '\n')+1, min(s.ByteOffset(extent.Start), name))
	end := bodyStart(masked, name, "{;\n")
	colon := syntax.Until(masked, name, ":")
	if colon < end &&
		strings.HasPrefix(strings.TrimSpace(strings.TrimPrefix(masked[colon+1:end], ":")), "...") {
		end = colon
	}
	end = len(strings.TrimRight(masked[:end], " \t\r:="))
	written := strings.ToValidUTF8(s.Text[start:max(start, end)], "")
	return strings.Clone(text.Cut(text.OneLine(written), lang.MaxSignature))
}

// withComment returns the start of the comments on the lines just above a position, or that position.
func (s *source) withComment(start text.Position) text.Position {
	offset := s.ByteOffset(start)
	for _, span := range slices.Backward(s.scan().Spans) {
		if span.End > offset {
			continue
		}
		between := s.Text[span.End:offset]
		lead := s.Text[strings.LastIndexByte(s.Text[:span.Start], '\n')+1 : span.Start]
		if span.Kind != syntax.Comment || strings.TrimSpace(lead+between) != "" || strings.Count(between, "\n") != 1 ||
			fileDirective.MatchString(s.Text[span.Start:span.End]) {
			break
		}
		offset = span.Start
	}
	return s.AtByte(offset)
}

// fileDirective matches the comments that are about a whole file.
var fileDirective = regexp.MustCompile(`^(#!|//!|///\s*<reference\s)`)

var (
	compoundAfter  = regexp.MustCompile(`^[ \t]*(\+\+|--|(?:[-+*/%&|^@]|\*\*|//|<<|>>>?|&&|\|\||\?\?)=)`)
	compoundBefore = regexp.MustCompile(`(\+\+|--)[ \t]*(?:[\w$#]+(?:\.|->))*#?$`)
	assignment     = regexp.MustCompile(`^[ \t]*=[^=>]`)
	initialized    = regexp.MustCompile(`^[ \t!?]*(?::[^=;\n]+)?=[^=>]`)
	// typeWrappers matches TypeScript's assertions after a name, and angleCast one before it.
	typeWrappers = regexp.MustCompile(`^(?:!|\s+(?:as|satisfies)\s[^()=;\n]*\))+`)
	angleCast    = regexp.MustCompile(`\(<[^()]*>\s*(?:[\w$#]+\.)*#?$`)
	// patternEnd matches the end of a destructuring assignment's pattern.
	patternEnd = regexp.MustCompile(`^\s*[\]}]\s*=[^=>]`)
	// aliasValue matches, after a name, a value that is one name. Its group is the last part of that.
	aliasValue = regexp.MustCompile(
		`^(?:<[^=\n]*>)?[ \t]*(?::[^=\n]+)?=[ \t]*(?:[\w$]+\.)*([\pL_$][\w$]*)(?:[<\[][^\n]*[>\]])?[ \t]*(?:[;\r\n]|$)`,
	)
)

// around returns the code on a line before and after the name at a position.
func (s *source) around(at text.Position) (before, after string) {
	masked, start := s.scan().MaskedLiterals, s.ByteOffset(at)
	if strings.HasPrefix(s.Text[start:], "#") {
		start++
	}
	word, _ := s.WordAt(s.AtByte(start))
	end := min(start+len(word), len(masked))
	before = masked[max(0, start-lang.MaxSignature):start]
	after = masked[end:min(len(masked), end+lang.MaxSignature)]
	return before[strings.LastIndexByte(before, '\n')+1:], after
}

// access tells how a variable is used. The server's kind decides, apart from what the protocol cannot say:
// that a use both reads and writes. Servers also err: rust-analyzer takes an assignment through a pointer for a write
// of the pointer, it and pyright take the index of an assigned element for written, and TypeScript misses a write through a cast.
func (s *source) access(at text.Position, kind lsp.HighlightKind) lang.Access {
	before, after := s.around(at)
	offset := s.ByteOffset(at)
	wrappers := ""
	if !strings.HasPrefix(after, "!=") {
		wrappers = typeWrappers.FindString(after)
	}
	if strings.HasPrefix(after, ")") && angleCast.MatchString(before) {
		wrappers = ")"
	}
	after = after[len(wrappers):]
	steps := strings.HasPrefix(after, "++") || strings.HasPrefix(after, "--")
	selects := strings.HasPrefix(after, ".") || strings.HasPrefix(after, "[")
	switch {
	case s.scan().Dereferences(offset) && !steps:
		return lang.Read
	case compoundAfter.MatchString(after) || compoundBefore.MatchString(before) && !selects:
		return lang.ReadWrite
	case wrappers != "" && assignment.MatchString(after), strings.HasSuffix(before, "...") && patternEnd.MatchString(after):
		return lang.Write
	case s.scan().IsOperand(offset) && !assignment.MatchString(strings.TrimPrefix(strings.TrimLeft(after, " "), ":")):
		return lang.Read
	case kind == lsp.HighlightWrite || kind != lsp.HighlightRead && assignment.MatchString(after):
		return lang.Write
	default:
		return lang.Read
	}
}

// ahead returns enough of the code from an offset to tell what is declared there.
func (s *source) ahead(offset int) string {
	return s.masked()[offset:min(offset+2*lang.MaxSignature, len(s.Text))]
}

// bodyStart is like syntax.Until, and also passes over the braces of a type that is written in place.
func bodyStart(masked string, name int, stops string) int {
	for from := name; ; {
		end := syntax.Until(masked, from, stops)
		header := strings.TrimSpace(masked[name:end])
		inType := strings.HasSuffix(header, ":") ||
			strings.Count(header, "<") > strings.Count(header, ">")-strings.Count(header, "=>")-strings.Count(header, "->")
		if end == len(masked) || masked[end] != '{' || !inType {
			return end
		}
		from = min(syntax.Until(masked, end+1, "")+1, len(masked))
	}
}

// inHeader reports whether an offset lies in angle brackets between a type's name and its body.
func (s *source) inHeader(symbol lang.Symbol, offset int) bool {
	name := s.ByteOffset(symbol.At)
	return symbol.Kind.IsType() && strings.HasPrefix(s.masked()[min(name+len(symbol.Name), len(s.Text)):], "<") &&
		offset < bodyStart(s.masked(), name, "{;")
}
