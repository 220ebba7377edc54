package refactor

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/syntax"
)

// Precedence is how tightly an expression holds together. Only the levels that all languages agree on are told apart.
type Precedence int

// The levels, the loosest first.
const (
	sequence Precedence = iota
	conditional
	// otherBinary is any operator that is not named here.
	otherBinary
	disjunction
	conjunction
	negation
	comparison
	additive
	multiplicative
	Unary
	Primary
)

var binaryLevels = map[string]Precedence{
	"||": disjunction, "or": disjunction, "&&": conjunction, "and": conjunction,
	"==": comparison, "!=": comparison, "===": comparison, "!==": comparison, "<": comparison, ">": comparison, "<=": comparison,
	">=": comparison, "is": comparison, "in": comparison, "not": comparison,
	"+": additive, "-": additive, "*": multiplicative, "/": multiplicative, "//": multiplicative, "%": multiplicative,
}

// Code is an expression on its way to another place.
type Code struct {
	Text       string
	Precedence Precedence
	// From is the node that it was made from, and Static is its type, as Node has it.
	From   *Node
	Static string
}

// In returns the text, in parentheses if it is looser than a level.
func (c Code) In(level Precedence) string {
	if c.Precedence < level {
		return "(" + c.Text + ")"
	}
	return c.Text
}

func precedenceOf(n *Node) Precedence {
	tokens := n.Tokens()
	isPrefix := n.First() != nil && !slices.ContainsFunc(n.Children, func(child *Node) bool { return child.Start == n.Start })
	switch {
	case n.Optional, n.Role == Call && n.Child(Arguments) == nil && isPrefix:
		return Unary
	case n.Has(Name, Literal, This, Member, Index, Call, Display, Group, Comprehension), n.File.Scan.Masked[n.Start] == '"' && n.Plain:
		return Primary
	case n.Role == Operator && (strings.Trim(n.File.Scan.Masked[n.Start:n.End], `"`) == "" ||
		isPrefix && strings.HasSuffix(n.Text(), ")") &&
			syntax.Until(n.File.Scan.MaskedLiterals, n.Start+1, "") == n.End-1):
		return Primary // It is a template or a tuple.
	case n.Has(Function, Class), n.Role == Logical && n.HasToken("?", "if"):
		return conditional
	case n.Role == Suspend && n.HasToken("await"):
		return Unary
	case !n.Has(Operator, Logical) || len(tokens) == 0 || tokens[0] == ",":
		return sequence
	case isPrefix && tokens[0] == "not":
		return negation
	case isPrefix:
		return Unary
	}
	return max(binaryLevels[tokens[0]], otherBinary)
}

// levelAt returns how tightly an expression must hold together to stand in a node's place.
func levelAt(n *Node) Precedence {
	parent := n.Parent
	switch {
	case parent.Is("interpolation"):
		return otherBinary // A colon would start the format.
	case parent.Has(Operator, Logical):
		switch level := precedenceOf(parent); {
		case level == sequence || level == Primary:
			return conditional
		case level == otherBinary || level == Unary:
			return Primary
		case level == conditional:
			return disjunction
		case n.Start == parent.Start && level != comparison:
			return level
		default:
			return level + 1
		}
	case parent.Role == Comprehension:
		return otherBinary
	case parent.Role == Assignment && n == parent.First(), parent.Role == Index && n == parent.First():
		return Primary
	case parent.Has(Arguments, Keyword, Group, Return, Jump, Statement, Declarator, Parameter, Assignment, Display, Part, Index,
		Function, Branch, Each, Loop):
		return conditional
	}
	return Primary
}

var (
	// statementOpener matches what would be taken for a declaration or a block at the start of a statement.
	statementOpener = regexp.MustCompile(`^(?:\{|(?:async\s+)?function\b|class\b)`)
	operatorByte    = regexp.MustCompile(`^[-+*/&<^]`)
	number          = regexp.MustCompile(`^\d\w*$`)
)

// fit returns the text with which code replaces a node.
func (e *Editor) fit(code Code, at *Node) string {
	f := at.File
	e.checkEcho(at, code.Text)
	level := levelAt(at)
	opensStatement := false
	for n := at; n.Parent != nil && n.Start == at.Start; n = n.Parent {
		opensStatement = opensStatement || n.Role == Statement || n.Parent.Role == Function && n.Parent.Value == n
	}
	grammar, _ := e.Grammars(f.Path)
	masked := grammar.Mask(code.Text)
	isInString := f.Scan.Masked[at.Start] == '"'
	switch {
	case opensStatement && !e.Dialect.Indented && statementOpener.MatchString(code.Text),
		isInString && strings.HasPrefix(code.Text, "{"),
		at.Start > 0 && operatorByte.MatchString(f.Text[at.Start-1:]) && operatorByte.MatchString(code.Text),
		at.Parent.Role == Member && number.MatchString(code.Text),
		at.IsCallee() && at.Parent.HasToken("new") && strings.Contains(masked, "("),
		e.Dialect.UnorderedReads && strings.HasSuffix(code.Text, "}") && isInHeader(at),
		e.Dialect.Indented && syntax.Until(masked, 0, "\n") < len(masked):
		level = Primary + 1
	}
	if isInString && e.Dialect.Indented {
		literal := at.Around(Operator)
		for outer := literal; outer != nil && f.Scan.Masked[outer.Start] == '"' && outer.Start <= at.Start; outer = outer.Around(Operator) {
			if outer.Is("string") {
				literal = outer
			}
		}
		if strings.ContainsAny(code.Text, "\\\n#"+f.Text[literal.End-1:literal.End]) {
			e.Unsupported(at, "%s cannot stand inside this f-string", excerpt(code.Text))
		}
	}
	if at.Shorthand {
		if code.Text == at.Text() {
			return code.Text
		}
		return at.Text() + ": " + code.In(conditional)
	}
	return code.In(level)
}

// checkEcho doubts new text for a node in Python's f"{value=}", which prints its own source.
func (e *Editor) checkEcho(at *Node, content string) {
	for n := at; n.Parent != nil && content != at.Text(); n = n.Parent {
		if n.Parent.Is("interpolation", "format_expression") && strings.HasPrefix(strings.TrimSpace(n.File.Text[n.End:n.Parent.End]), "=") {
			e.Doubt(n, "this f-string prints the text of %s, which would change", excerpt(n.Text()))
		}
	}
}

// isInHeader reports whether a node is in the header of a statement, outside any brackets.
func isInHeader(n *Node) bool {
	return n.Around(Block, Arguments, Group, Display, Branch, Each, Loop).Has(Branch, Each, Loop)
}

// Put replaces an expression.
func (e *Editor) Put(code Code, at *Node) {
	content := e.fit(code, at)
	if statement := at.Around(Statement); statement != nil && statement.Start == at.Start {
		content = e.separated(statement, content)
	}
	e.placed[at] = code
	if content != code.Text && !at.Shorthand {
		e.placed[at] = Code{Text: content, Precedence: Primary, From: code.From, Static: code.Static}
	}
	e.Replace(at, content)
}

// separated keeps a statement's new text from continuing the one before it, where semicolons are optional.
func (e *Editor) separated(statement *Node, content string) string {
	before := strings.TrimSpace(statement.File.Scan.Masked[:statement.Start])
	if e.Dialect.Absent != "" && statement.Parent.Role == Block && before != "" && content != "" &&
		!strings.ContainsAny(before[len(before)-1:], ";{") && strings.ContainsAny(content[:1], "([`+-/") {
		return ";" + content
	}
	return content
}

// takeCode returns an expression with the changes inside it, and forgets those.
func (e *Editor) takeCode(n *Node) Code {
	code, isPlaced := e.placed[n]
	if !isPlaced {
		code = Code{Precedence: precedenceOf(n), From: n, Static: n.Static}
	}
	code.Text = e.take(n.File, n.Start, n.End)
	return code
}

// A Copier writes code anew for another place.
type Copier struct {
	*Editor
	// Source holds the declarations that come along, and Site is where the code goes.
	Source, Site *Node
	// Substitutes replace nodes.
	Substitutes map[*Node]Code
	// Spans are further changes.
	Spans []edit.Span
	// From is the indentation of the code, and To the one that it gets.
	From, To string
}

// Copy returns an expression as it is spelled at a site.
func (e *Editor) Copy(ctx context.Context, expression, site *Node) Code {
	return Copier{Editor: e, Source: expression, Site: site, From: expression.Indent(), To: site.Indent()}.Expression(ctx, expression)
}

// Expression returns the new form of an expression.
func (c Copier) Expression(ctx context.Context, n *Node) Code {
	if code, isReplaced := c.Substitutes[n]; isReplaced {
		return code
	}
	return Code{Text: c.Text(ctx, n.Start, n.End, n), Precedence: precedenceOf(n), From: n, Static: n.Static}
}

// Text returns the new form of the text between two offsets, which holds the nodes.
func (c Copier) Text(ctx context.Context, start, end int, nodes ...*Node) string {
	file := nodes[0].File
	spans := slices.Clone(c.Spans)
	for _, top := range nodes {
		top.Walk(func(n *Node) bool {
			code, isReplaced := c.Substitutes[n]
			if !isReplaced && n.Role == Name && !c.Source.Holds(n.Binding()) && !c.Source.Holds(n.Owner) {
				code = Code{Text: c.carry(ctx, n), Precedence: Primary}
				isReplaced = code.Text != n.Text()
			}
			if name := n.implied(); name != nil && !isReplaced {
				c.Host.Spell(ctx, name, c.Site)
			}
			if isReplaced {
				spans = append(spans, n.Span(c.fit(code, n)))
			}
			return !isReplaced
		})
	}
	return splice(file.Text, start, end, append(file.reindent(start, end, c.From, c.To), spans...))
}

// carry returns how the site names what a name from outside the copied code means.
func (c Copier) carry(ctx context.Context, name *Node) string {
	if name.IsLocal() {
		if name.File != c.Site.File || c.Site.Lookup(name.Text()) != name.Binding() {
			c.Unsupported(c.Site, "the code uses %s, which has another meaning here, or none", name.Text())
		}
		return name.Text()
	}
	spelled := c.Host.Spell(ctx, name, c.Site)
	if head, _, _ := strings.Cut(spelled, "."); !name.Global && c.Site.IsHidden(head) {
		c.Unsupported(c.Site, "the code uses %s, which a local declaration hides here", head)
	}
	return spelled
}

func excerpt(code string) string {
	const longest = 40
	runes := []rune(strings.Join(strings.Fields(code), " "))
	if len(runes) > longest {
		runes = append(runes[:longest], '…')
	}
	return "`" + string(runes) + "`"
}
