package python

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"sextant/internal/backend/generic"
	"sextant/internal/edit"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// A source is a file with its classes and functions. It never changes.
type source struct {
	generic.MaskedDocument
	path string
	scan *syntax.File
	// lines are the logical lines.
	lines   []edit.Span
	top     *scope
	imports func() []statement
}

// A scope is a module, a class or a function.
type scope struct {
	// site is that of the name.
	site
	name    string
	isClass bool
	parent  *scope
	inner   []*scope
	// The scope goes from its first decorator to the end of its body.
	start, end int
	indent     int
	decorators []expression
	// arguments are a function's parameters, or a class's bases.
	arguments []argument
	returns   expression
	// body has the logical lines that are in no inner scope.
	body []expression
}

// A site is where a name starts.
type site struct {
	*source
	offset int
}

var (
	scopeHead   = regexp.MustCompile(`^(?:async\s+)?(def|class)\s+(` + word + `)\s*`)
	leadingWord = regexp.MustCompile(`^` + word)
)

func parseSource(path string, document *text.Document, scan *syntax.File) *source {
	s := &source{MaskedDocument: generic.MaskedDocument{Document: document, Masked: scan.Masked}, path: path, scan: scan}
	s.imports = sync.OnceValue(func() []statement { return statements(s.MaskedDocument) })
	s.lines = lines(s.MaskedDocument)
	s.top = &scope{site: site{s, 0}, end: len(s.Text), indent: -1}
	current := s.top
	var decorators []expression
	for _, span := range s.lines {
		line := s.expression(span.Start, span.End)
		indent := span.Start - s.LineStart(span.Start)
		for current.indent >= indent {
			current = current.parent
		}
		if strings.HasPrefix(line.code(), "@") {
			decorators = append(decorators, line.from(1))
			continue
		}
		if next := parseHeader(line, decorators); next != nil {
			next.parent = current
			next.indent = indent
			current.inner = append(current.inner, next)
			current = next
		} else {
			current.body = append(current.body, line)
		}
		decorators = nil
		for open := current; open != s.top; open = open.parent {
			open.end = span.End
		}
	}
	return s
}

// parseHeader returns the class or function that a line begins, or nil.
func parseHeader(line expression, decorators []expression) *scope {
	head := scopeHead.FindStringSubmatchIndex(line.code())
	if head == nil {
		return nil
	}
	s := line.source
	next := &scope{
		site:       site{s, line.start + head[4]},
		name:       line.code()[head[4]:head[5]],
		isClass:    line.code()[head[2]:head[3]] == "class",
		start:      line.start,
		decorators: decorators,
		returns:    s.expression(line.end, line.end),
	}
	if decorators != nil {
		next.start = decorators[0].start
	}
	rest := line.from(head[1])
	if strings.HasPrefix(rest.code(), "[") {
		rest = s.expression(s.Until(rest.start+1, "")+1, line.end)
	}
	if strings.HasPrefix(rest.code(), "(") {
		next.arguments = s.argumentsAt(rest.start)
		rest = s.expression(s.Until(rest.start+1, "")+1, line.end)
	}
	returns, body, _ := rest.cut(":")
	if strings.HasPrefix(returns.code(), "->") {
		next.returns = returns.from(2)
	}
	if !body.isEmpty() {
		next.body = []expression{body}
	}
	return next
}

// scopeAt returns the innermost scope around an offset. A scope includes its decorators and its header.
func (s *source) scopeAt(offset int) *scope {
	for current := s.top; ; {
		i := sort.Search(len(current.inner), func(i int) bool { return current.inner[i].end > offset })
		if i == len(current.inner) || current.inner[i].start > offset {
			return current
		}
		current = current.inner[i]
	}
}

// lineAt returns the logical line around an offset, which is empty if there is none.
func (s *source) lineAt(offset int) expression {
	i := sort.Search(len(s.lines), func(i int) bool { return s.lines[i].End > offset })
	if i == len(s.lines) || s.lines[i].Start > offset {
		return s.expression(offset, offset)
	}
	return s.expression(s.lines[i].Start, s.lines[i].End)
}

// qualified spells a dotted name with the module from which the file imports its first part.
func (s *source) qualified(name string) string {
	head, _, _ := strings.Cut(name, ".")
	for _, statement := range s.imports() {
		for _, imported := range statement.items {
			if imported.local() == head && (statement.from.Text != "" || imported.alias != "") {
				return joinName(statement.from.Text, imported.name.Text) + name[len(head):]
			}
		}
	}
	return name
}

func (s *scope) isFunction() bool { return s.parent != nil && !s.isClass }

// class returns the innermost class that is or holds a scope, or nil.
func (s *scope) class() *scope {
	for s != nil && !s.isClass {
		s = s.parent
	}
	return s
}

// decorator returns the first decorator whose last name is one of some.
func (s *scope) decorator(names ...string) (expression, bool) {
	for _, decorator := range s.decorators {
		if slices.Contains(names, lastName(decorator.head())) {
			return decorator, true
		}
	}
	return expression{}, false
}

// declared returns where a scope's own body defines or assigns a name.
func (s *scope) declared(name string) (site, bool) {
	for _, inner := range s.inner {
		if inner.name == name {
			return inner.site, true
		}
	}
	for _, line := range s.body {
		if line.assigned() == name {
			return site{s.source, line.start}, true
		}
	}
	return site{}, false
}

func (s site) word() string { return leadingWord.FindString(s.Text[s.offset:]) }

func (s site) end() int { return s.offset + len(s.word()) }

func (s site) scope() *scope { return s.scopeAt(s.offset) }

// defines returns the class or function whose name this is, or nil.
func (s site) defines() *scope {
	if around := s.scope(); around.parent != nil && around.offset == s.offset {
		return around
	}
	return nil
}

// owner returns the class of the member that is declared here, or nil.
func (s site) owner() *scope {
	around := s.scope()
	if s.defines() != nil {
		around = around.parent
	} else if _, isAttribute := s.receiver(); isAttribute {
		return around.class()
	}
	if around.isClass {
		return around
	}
	return nil
}

func (s site) location() lsp.Location {
	return lsp.Location{URI: text.URI(s.path), Range: s.span()}
}

func (s site) span() lsp.Range {
	return lsp.Range{Start: lsp.PositionOf(s.Document, s.AtByte(s.offset)), End: lsp.PositionOf(s.Document, s.AtByte(s.end()))}
}

func lastName(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }
