package syntax

import (
	"slices"
	"strings"
)

// maxNesting bounds the recursion through interpolations and JSX elements.
const maxNesting = 200

type scanner struct {
	*Grammar
	source string
	at     int

	spans, literalSpans []Span
	// inStrings counts the strings around the position, and nesting those and the JSX elements.
	inStrings, nesting int
	interpolates       bool
	// brackets has the offsets of those that are open.
	brackets []int
	// branches has the open brackets at each enclosing #if.
	branches [][]int
	// afterOperand is set where a slash divides, and an angle bracket compares.
	afterOperand bool
	// wasted counts the bytes that were scanned for constructs that turned out not to close.
	wasted int

	unclosed   string
	unclosedAt int
}

// A checkpoint is where the scanner returns to if a construct does not close.
type checkpoint struct {
	at, spans, literalSpans, brackets int
	unclosed                          string
}

func (s *scanner) checkpoint() checkpoint {
	return checkpoint{s.at, len(s.spans), len(s.literalSpans), len(s.brackets), s.unclosed}
}

func (s *scanner) restore(c checkpoint) {
	s.wasted += s.at - c.at
	s.at = c.at
	s.spans = s.spans[:c.spans]
	s.literalSpans = s.literalSpans[:c.literalSpans]
	s.brackets = s.brackets[:min(c.brackets, len(s.brackets))]
	s.unclosed = c.unclosed
}

// withinBudget keeps the scan linear in a source that is full of constructs that do not close.
func (s *scanner) withinBudget() bool { return s.nesting < maxNesting && s.wasted < 20*len(s.source) }

func (s *scanner) rest() string { return s.source[s.at:] }

func (s *scanner) hasPrefix(prefix string) bool { return strings.HasPrefix(s.rest(), prefix) }

func (s *scanner) skip(count int) { s.at = min(s.at+count, len(s.source)) }

// emit records a span that has no interpolation, and ends at the position.
func (s *scanner) emit(start int, kind Kind) {
	s.literalSpans = append(s.literalSpans, Span{start, s.at, kind})
	if s.inStrings == 0 {
		s.spans = append(s.spans, Span{start, s.at, kind})
	}
}

func (s *scanner) fail(what string, offset int) {
	if s.unclosed == "" && (!s.approximate || what == "bracket") {
		s.unclosed = what
		s.unclosedAt = offset
	}
}

func (s *scanner) scanFile() {
	if s.markupExpression != "" {
		s.component()
	} else {
		s.scanCode()
	}
}

func (s *scanner) scanCode() {
	if s.javaScript && s.hasPrefix("#!") {
		s.lineComment()
	}
	for s.at < len(s.source) {
		s.token()
	}
	if len(s.brackets) > 0 {
		s.fail("bracket", s.brackets[len(s.brackets)-1])
	}
}

// embedded scans code up to one of stops that is outside its own brackets, and reports whether there is one.
func (s *scanner) embedded(stops string) bool {
	outer := s.brackets
	s.brackets = nil
	s.afterOperand = false
	s.nesting++
	defer func() {
		s.brackets = outer
		s.nesting--
	}()
	for s.at < len(s.source) {
		if len(s.brackets) == 0 && strings.IndexByte(stops, s.source[s.at]) >= 0 {
			return true
		}
		s.token()
	}
	return false
}

// token scans at least one byte.
func (s *scanner) token() {
	c := s.source[s.at]
	switch {
	case isSpace(c):
		s.at++
	case s.comment():
	case isWordByte(c):
		s.word()
	case s.stringAt(s.at, s.quotes) || s.charLiterals && s.character(s.at):
	case s.javaScript && !s.afterOperand && (s.regex() || s.jsx()):
		s.afterOperand = true
	case s.preprocessor && c == '#' && s.startsLine():
		s.directive()
	default:
		s.punctuation(c)
	}
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c >= 0x80
}

func (s *scanner) startsLine() bool {
	before := strings.TrimRight(s.source[:s.at], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

func (s *scanner) word() {
	start := s.at
	for s.at < len(s.source) && (isWordByte(s.source[s.at]) || s.separatesDigits(start)) {
		s.at++
	}
	word := s.source[start:s.at]
	if s.prefixed != nil && s.prefixed(s, word) {
		return
	}
	isMember := start > 0 && (s.source[start-1] == '.' || s.source[start-1] == '#')
	isName := word == "of" && !s.afterOperand // It is a keyword only after a loop's variable.
	s.afterOperand = isMember || isName || !slices.Contains(operatorWords, word)
}

// separatesDigits reports whether the position is at the apostrophe in a number such as 1'000.
func (s *scanner) separatesDigits(start int) bool {
	return s.preprocessor && isDigit(s.source[start]) && s.hasPrefix("'") && s.at+1 < len(s.source) && isWordByte(s.source[s.at+1])
}

func (s *scanner) punctuation(c byte) {
	offset := s.at
	doubled := s.hasPrefix("++") || s.hasPrefix("--")
	s.at++
	switch {
	case strings.IndexByte(opening, c) >= 0:
		s.brackets = append(s.brackets, offset)
		s.afterOperand = false
	case strings.IndexByte(closing, c) >= 0:
		s.closeBracket(offset)
	case doubled:
		s.at++
	case c == '!' && s.afterOperand && offset > 0 && !s.hasPrefix("=") && !isSpace(s.source[offset-1]): // TypeScript's non-null assertion.
	case c == '.' && offset > 0 && isDigit(s.source[offset-1]): // The end of a number such as 1.
	default:
		s.afterOperand = false
	}
}

func (s *scanner) closeBracket(offset int) {
	s.afterOperand = true
	last := len(s.brackets) - 1
	if last < 0 || s.source[s.brackets[last]] != opening[strings.IndexByte(closing, s.source[offset])] {
		s.fail("bracket", offset)
		return
	}
	open := s.brackets[last]
	s.brackets = s.brackets[:last]
	if s.javaScript && s.endsStatementPart(open) {
		s.afterOperand = false
	}
}

func (s *scanner) comment() bool {
	if s.blockComments && s.hasPrefix("/*") {
		return s.blockComment()
	}
	isAttribute := s.hashAttributes && s.hasPrefix("#[")
	if isAttribute || !slices.ContainsFunc(s.lineComments, s.hasPrefix) {
		return false
	}
	s.lineComment()
	return true
}

func (s *scanner) lineComment() {
	start := s.at
	s.skipLine()
	s.emit(start, Comment)
}

// skipLine stops at the line's end. In C a backslash there continues the line.
func (s *scanner) skipLine() {
	for s.at < len(s.source) && !s.atLineEnd() {
		if !s.preprocessor || !s.skipContinuation() {
			s.at++
		}
	}
}

func (s *scanner) atLineEnd() bool { return s.source[s.at] == '\n' || s.source[s.at] == '\r' }

func (s *scanner) skipContinuation() bool {
	for _, continuation := range []string{"\\\n", "\\\r\n"} {
		if s.hasPrefix(continuation) {
			s.skip(len(continuation))
			return true
		}
	}
	return false
}

func (s *scanner) blockComment() bool {
	start := s.checkpoint()
	s.skip(2)
	for depth := 1; s.at < len(s.source) && s.withinBudget(); {
		switch {
		case s.hasPrefix("*/"):
			s.skip(2)
			depth--
		case s.nestedComments && s.hasPrefix("/*"):
			s.skip(2)
			depth++
		default:
			s.at++
		}
		if depth == 0 {
			s.emit(start.at, Comment)
			return true
		}
	}
	s.restore(start)
	s.fail("comment", s.at)
	return false
}
