package syntax

import (
	"regexp"
	"strings"
)

// The grammars of components, whose scripts and expressions are TypeScript. The rest is text, as in JSX.
var (
	Vue    = componentWith("{{")
	Svelte = componentWith("{")
)

func componentWith(opener string) *Grammar {
	grammar := *TypeScript
	grammar.markupExpression = opener
	return &grammar
}

var (
	openingTag = regexp.MustCompile(`^<([A-Za-z][^\s/>]*)`)
	// otherTemplate matches the tag of a template that is not HTML, such as Pug.
	otherTemplate = regexp.MustCompile(`^<template\s[^>]*\blang=["'](?:[^h]|h[^t])`)
	blockKeyword  = regexp.MustCompile(`^[#:/@][a-z]+`)
)

// component scans markup. It never fails, since the component's own compiler decides what is well formed.
func (s *scanner) component() {
	for s.at < len(s.source) {
		start := s.at
		switch {
		case s.hasPrefix("<!--"):
			s.skipPast("-->")
			s.emit(start, Comment)
		case s.hasPrefix(s.markupExpression):
			s.skip(len(s.markupExpression))
			s.markupCode()
		case s.hasPrefix("</"):
			s.skipPast(">")
			s.emit(start, JSXText)
		case s.hasPrefix("<") && openingTag.MatchString(s.rest()):
			s.markupElement()
		default:
			s.at++
			for s.at < len(s.source) && !s.hasPrefix("<") && !s.hasPrefix(s.markupExpression) {
				s.at++
			}
			s.emitText(start)
		}
	}
}

// skipTo stops before a text, or at the end.
func (s *scanner) skipTo(end string) {
	before, _, _ := strings.Cut(s.rest(), end)
	s.skip(len(before))
}

func (s *scanner) skipPast(end string) {
	s.skipTo(end)
	s.skip(len(end))
}

// emitText records text that ends at the position, without the space around it.
func (s *scanner) emitText(start int) {
	end := s.at
	if content := strings.TrimSpace(s.source[start:end]); content != "" {
		start += strings.Index(s.source[start:end], content)
		s.at = start + len(content)
		s.emit(start, JSXText)
		s.at = end
	}
}

// markupCode scans an expression from after its opening braces to after its closing ones.
func (s *scanner) markupCode() {
	s.skip(len(blockKeyword.FindString(s.rest())))
	s.embedded("}")
	s.skip(len(s.markupExpression))
}

// codeUpTo scans code that cannot go on past a text, whatever it leaves open.
func (s *scanner) codeUpTo(end string) {
	whole := s.source
	code, _, _ := strings.Cut(s.rest(), end)
	s.source = whole[:s.at+len(code)]
	s.afterOperand = false
	s.scanCode()
	s.source = whole
	s.brackets = nil
}

// markupElement scans an opening tag, and the content of an element that does not hold markup.
func (s *scanner) markupElement() {
	start := s.checkpoint()
	name := openingTag.FindStringSubmatch(s.rest())[1]
	isOtherTemplate := otherTemplate.MatchString(s.rest())
	s.skip(len("<") + len(name))
	if name == strings.ToLower(name) {
		s.emit(start.at, JSXText) // A component's name is code.
	}
	s.markupAttributes()
	if name != "script" && name != "style" && !isOtherTemplate || strings.HasSuffix(s.source[:s.at], "/>") {
		return
	}
	content := s.at
	s.restore(start)
	s.at = content
	s.emit(start.at, JSXText)
	switch name {
	case "script":
		s.codeUpTo("</script")
	case "style":
		s.skipTo("</style")
		s.emitText(content)
	default:
		s.skipTo("</template") // Any word in it may be code.
	}
}

// markupAttributes stops after the tag. The names of attributes are code, as they may be a component's properties.
func (s *scanner) markupAttributes() {
	attribute := s.at
	for s.at < len(s.source) && !s.hasPrefix(">") {
		switch c := s.source[s.at]; {
		case c == '"' || c == '\'':
			s.attributeValue(s.source[attribute:s.at], string(c))
		case s.hasPrefix(s.markupExpression):
			s.skip(len(s.markupExpression))
			s.markupCode()
		default:
			s.at++
			if isSpace(c) && !strings.HasPrefix(strings.TrimSpace(s.rest()), "=") && !s.hasPrefix(`"`) {
				attribute = s.at
			}
		}
	}
	s.skip(1)
}

func (s *scanner) attributeValue(attribute, quote string) {
	start := s.at
	s.at++
	isDirective := strings.HasPrefix(attribute, "v-") || strings.IndexAny(attribute, ":@#.") == 0
	if s.markupExpression == "{{" && isDirective {
		s.emit(start, JSXText)
		s.codeUpTo(quote)
		start = s.at
	}
	for s.at < len(s.source) && !s.hasPrefix(quote) {
		if s.markupExpression != "{" || !s.hasPrefix("{") {
			s.at++
			continue
		}
		s.emitText(start)
		s.at++
		s.markupCode()
		start = s.at
	}
	s.skip(1)
	s.emitText(start)
}
