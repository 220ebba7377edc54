package python

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"sextant/internal/syntax"
)

// An expression is a part of a source, without the space around it. It is taken apart by its brackets.
type expression struct {
	source     *source
	start, end int
}

// An argument is an item of a list in brackets.
type argument struct {
	expression
	keyword string
	value   expression
}

// A call is a callee with its arguments.
type call struct {
	callee    expression
	arguments []argument
}

const whitespace = " \t\r\n\\"

var (
	dottedName  = regexp.MustCompile(`^` + word + `(?:\.` + word + `)*`)
	keywordHead = regexp.MustCompile(`^(` + word + `)\s*=(?:[^=]|$)`)
	assignment  = regexp.MustCompile(`^(` + word + `(?:\.` + word + `)?)\s*(?::|\+?=[^=])`)
	plainString = regexp.MustCompile(`^[rRuU]?["']([^"'\\\n]*)["']$`)
	// operators are the keywords that a bracket may follow without being a call or a subscript.
	operators = strings.Fields("and as assert await case del elif else for from if in is not or raise return while with yield")
)

func (s *source) expression(start, end int) expression {
	start = min(start, end)
	code := strings.TrimLeft(s.scan.MaskedLiterals[start:end], whitespace)
	start = end - len(code)
	return expression{s, start, start + len(strings.TrimRight(code, whitespace))}
}

// code returns the text with its strings and comments masked.
func (e expression) code() string { return e.source.scan.MaskedLiterals[e.start:e.end] }

func (e expression) isEmpty() bool { return e.start == e.end }

func (e expression) contains(offset int) bool { return e.start <= offset && offset < e.end }

func (e expression) from(index int) expression { return e.source.expression(e.start+index, e.end) }

func (e expression) upTo(offset int) expression { return e.source.expression(e.start, offset) }

// cut splits around the first of some bytes that is in no bracket.
func (e expression) cut(separators string) (before, after expression, found bool) {
	index := syntax.Until(e.code(), 0, separators)
	return e.upTo(e.start + index), e.from(index + 1), index < len(e.code())
}

// head returns the dotted name with which an expression begins, as its import qualifies it.
func (e expression) head() string { return e.source.qualified(dottedName.FindString(e.code())) }

// assigned returns the target of an assignment or an annotation, such as x or self.x, or "".
func (e expression) assigned() string {
	if found := assignment.FindStringSubmatch(e.code()); found != nil {
		return found[1]
	}
	return ""
}

func isNameRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// last returns the name with which an expression ends.
func (e expression) last() (site, bool) {
	start := e.start + len(strings.TrimRightFunc(e.code(), isNameRune))
	return site{e.source, start}, start < e.end
}

// lastWord is the text of last, or "".
func (e expression) lastWord() string {
	return e.code()[len(strings.TrimRightFunc(e.code(), isNameRune)):]
}

// literal returns the content of a plain string, and where that starts.
func (e expression) literal() (content string, at site, ok bool) {
	found := plainString.FindStringSubmatchIndex(e.source.Text[e.start:e.end])
	if found == nil {
		return "", site{}, false
	}
	return e.source.Text[e.start+found[2] : e.start+found[3]], site{e.source, e.start + found[2]}, true
}

// applied splits an expression that ends in a closing bracket. The operand is empty for a display or a group.
func (e expression) applied(closing string) (operand expression, items []argument, ok bool) {
	if !strings.HasSuffix(e.code(), closing) {
		return expression{}, nil, false
	}
	open := syntax.Enclosing(e.code(), len(e.code())-1)
	if open < 0 {
		return expression{}, nil, false
	}
	return e.upTo(e.start + open), e.source.argumentsAt(e.start + open), true
}

func (e expression) call() (call, bool) {
	callee, arguments, ok := e.applied(")")
	return call{callee, arguments}, ok && !callee.isEmpty()
}

// isPrimary reports whether an expression has no operator outside its brackets.
func (e expression) isPrimary() bool { return !e.isEmpty() && e.source.primaryBefore(e.end) == e }

// primaryBefore returns the chain of names, calls and subscripts that ends at an offset. It may be empty.
func (s *source) primaryBefore(offset int) expression {
	line := s.expression(s.lineAt(max(offset-1, 0)).start, offset)
	rest := line.code()
	for {
		if strings.HasSuffix(rest, ")") || strings.HasSuffix(rest, "]") {
			rest = rest[:max(syntax.Enclosing(rest, len(rest)-1), 0)]
			continue
		}
		before := strings.TrimRightFunc(rest, isNameRune)
		if slices.Contains(operators, rest[len(before):]) {
			break
		}
		rest = before
		before, isAttribute := strings.CutSuffix(strings.TrimRight(rest, whitespace), ".")
		if !isAttribute {
			break
		}
		rest = strings.TrimRight(before, whitespace)
	}
	return line.from(len(rest))
}

// argumentsAt returns the items in the bracket that opens at an offset.
func (s *source) argumentsAt(open int) []argument {
	masked := s.scan.MaskedLiterals
	var all []argument
	for start := open + 1; start < len(masked); {
		end := syntax.Until(masked, start, ",")
		item := s.expression(start, end)
		if found := keywordHead.FindStringSubmatch(item.code()); found != nil {
			_, value, _ := item.cut("=")
			all = append(all, argument{item, found[1], value})
		} else if !item.isEmpty() {
			all = append(all, argument{item, "", item})
		}
		if !strings.HasPrefix(masked[end:], ",") {
			break
		}
		start = end + 1
	}
	return all
}

// bracketAround returns the offset of the bracket that is open at another, or -1.
func (s *source) bracketAround(offset int) int {
	start := s.lineAt(offset).start
	if open := syntax.Enclosing(s.scan.MaskedLiterals[start:offset], offset-start); open >= 0 {
		return start + open
	}
	return -1
}

// callAt returns the call whose arguments open at an offset.
func (s *source) callAt(open int) (call, bool) {
	if open < 0 || s.Text[open] != '(' {
		return call{}, false
	}
	callee := s.primaryBefore(open)
	if callee.isEmpty() || (site{s, callee.start}).defines() != nil {
		return call{}, false
	}
	return call{callee, s.argumentsAt(open)}, true
}

// callAround returns the innermost call that has an offset in its arguments, however deep in displays.
func (s *source) callAround(offset int) (call, bool) {
	for open := s.bracketAround(offset); open >= 0; open = s.bracketAround(open) {
		if found, ok := s.callAt(open); ok {
			return found, true
		}
	}
	return call{}, false
}

// stringAround returns the string that holds an offset.
func (s *source) stringAround(offset int) expression {
	spans := s.scan.Spans
	i := sort.Search(len(spans), func(i int) bool { return spans[i].End > offset })
	if i == len(spans) || spans[i].Start > offset {
		return expression{s, offset, offset}
	}
	// In an interpolation, the span is that of the string around it.
	masked := s.scan.MaskedLiterals[:spans[i].End]
	start := max(len(strings.TrimRight(masked[:offset], `"`)), spans[i].Start)
	return expression{s, start, len(masked) - len(strings.TrimLeft(masked[offset:], `"`))}
}

// receiver returns what an attribute is selected from.
func (s site) receiver() (expression, bool) {
	before := s.expression(s.lineAt(s.offset).start, s.offset)
	if !strings.HasSuffix(before.code(), ".") {
		return expression{}, false
	}
	return s.primaryBefore(before.end - 1), true
}

// keywordOf returns the call in which a name is the keyword of an argument.
func (s site) keywordOf() (call, bool) {
	if !keywordHead.MatchString(s.scan.MaskedLiterals[s.offset:]) {
		return call{}, false
	}
	found, ok := s.callAt(s.bracketAround(s.offset))
	return found, ok && slices.ContainsFunc(found.arguments, func(a argument) bool { return a.start == s.offset })
}

func (c call) name() string { return c.callee.lastWord() }

// receiver returns what a method is called on.
func (c call) receiver() (expression, bool) {
	if name, ok := c.callee.last(); ok {
		return name.receiver()
	}
	return expression{}, false
}

// argument returns the value that is passed at an index or by a keyword. It is empty if there is none.
func (c call) argument(index int, keyword string) expression {
	for i, a := range c.arguments {
		if a.keyword == "" && i == index || a.keyword != "" && a.keyword == keyword {
			return a.value
		}
	}
	return c.callee.upTo(c.callee.start)
}
