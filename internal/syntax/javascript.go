package syntax

import (
	"regexp"
	"slices"
	"strings"
)

// operatorWords are the keywords of JavaScript after which an expression begins.
var operatorWords = strings.Fields("await case default delete do else in instanceof new of return throw typeof void yield")

// endsStatementPart reports whether a statement may begin after the bracket that has just been closed:
// it ended the condition of an if or a loop, or a block at the end of its line.
func (s *scanner) endsStatementPart(open int) bool {
	switch s.source[open] {
	case '(':
		before := strings.TrimSuffix(strings.TrimRight(s.source[:open], " \t"), " await")
		start := len(before)
		for start > 0 && (isWordByte(before[start-1]) || before[start-1] == '.') {
			start--
		}
		return slices.Contains([]string{"if", "for", "while", "with"}, before[start:])
	case '{':
		return s.at < len(s.source) && s.atLineEnd()
	}
	return false
}

var regexLiteral = regexp.MustCompile(`^/(?:[^/\\\[\r\n]|\\.|\[(?:[^\]\\\r\n]|\\.)*\])+/[a-z]*`)

func (s *scanner) regex() bool {
	if !s.hasPrefix("/") || !s.withinBudget() {
		return false
	}
	start := s.checkpoint()
	literal := regexLiteral.FindString(s.rest())
	// If the closing slash starts a comment, the first one was a division.
	after := s.rest()[len(literal):]
	startsComment := strings.HasSuffix(literal, "/") &&
		(strings.HasPrefix(after, "*") || strings.HasPrefix(after, "/") && !strings.HasPrefix(after, "//") && !strings.HasPrefix(after, "/*"))
	if literal == "" || startsComment {
		s.skipLine()
		s.restore(start)
		return false
	}
	s.skip(len(literal))
	s.emit(start.at, String)
	return true
}

// jsx scans an element. What does not close as one is a type assertion or the type parameters of an arrow function,
// so one grammar serves files with JSX and without.
func (s *scanner) jsx() bool {
	if !s.hasPrefix("<") || !s.withinBudget() {
		return false
	}
	start := s.checkpoint()
	if s.element() {
		return true
	}
	s.restore(start)
	return false
}

func (s *scanner) element() bool {
	s.nesting++
	defer func() { s.nesting-- }()
	s.at++
	name := s.tagName()
	if name == "" && !s.hasPrefix(">") || s.nesting >= maxNesting {
		return false
	}
	if s.hasPrefix("<") {
		s.skipTypeArguments()
	}
	if !s.attributes() {
		return false
	}
	if s.hasPrefix("/>") {
		s.skip(2)
		return true
	}
	s.at++
	if !s.children() {
		return false
	}
	s.skip(len("</"))
	if s.tagName() != name || !s.hasPrefix(">") {
		return false
	}
	s.at++
	return true
}

func (s *scanner) tagName() string {
	s.skipTrivia()
	start := s.at
	for s.at < len(s.source) && (isWordByte(s.source[s.at]) || strings.IndexByte(".:-", s.source[s.at]) >= 0) {
		s.at++
	}
	name := s.source[start:s.at]
	s.skipTrivia()
	return name
}

func (s *scanner) skipTrivia() {
	for s.at < len(s.source) {
		if isSpace(s.source[s.at]) {
			s.at++
		} else if !s.comment() {
			return
		}
	}
}

func (s *scanner) skipTypeArguments() {
	for depth := 0; s.at < len(s.source); {
		switch {
		case s.hasPrefix("=>"):
			s.skip(2)
		case s.hasPrefix("<"):
			s.at++
			depth++
		case s.hasPrefix(">"):
			s.at++
			depth--
		default:
			s.token()
		}
		if depth == 0 {
			return
		}
	}
}

var attributeQuotes = []quote{
	{open: `"`, close: `"`, multiline: true, raw: true},
	{open: `'`, close: `'`, multiline: true, raw: true},
}

// attributes stops at the end of the opening tag.
func (s *scanner) attributes() bool {
	for s.at < len(s.source) {
		switch {
		case s.tagName() != "":
		case s.hasPrefix(">") || s.hasPrefix("/>"):
			return true
		case s.hasPrefix("="):
			s.at++
		case s.hasPrefix("{") && s.container():
		case s.hasPrefix("<") && s.element():
		case !s.stringAt(s.at, attributeQuotes):
			return false
		}
	}
	return false
}

// children stops at the closing tag.
func (s *scanner) children() bool {
	for {
		length := strings.IndexAny(s.rest(), "<>{}")
		if length < 0 {
			s.at = len(s.source)
			return false
		}
		end := s.at + length
		if content := strings.TrimSpace(s.source[s.at:end]); content != "" {
			start := s.at + strings.Index(s.source[s.at:end], content)
			s.at = start + len(content)
			s.emit(start, JSXText)
		}
		s.at = end
		switch {
		case s.hasPrefix("</"):
			return true
		case s.hasPrefix("{") && s.container():
		case s.hasPrefix("<") && s.element():
		default:
			return false
		}
	}
}

// container scans an expression in braces.
func (s *scanner) container() bool {
	s.at++
	if !s.embedded("}") {
		return false
	}
	s.at++
	return true
}
