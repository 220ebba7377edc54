package refactor

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/syntax"
)

// A returnRewriter turns the returns of a body into assignments. That is right where each is the last thing to run, so
// what follows an `if` that returns becomes its `else`.
type returnRewriter struct {
	*expansion
	// variable gets the result. It is empty if no return has a value.
	variable string
}

// rewriteReturns prepares the copier for a body that returns early. It returns the declaration of the result's
// variable, if one is needed, and the variable.
func (x *expansion) rewriteReturns(ctx context.Context) (lines []string, result Code) {
	c := x.callee
	r := returnRewriter{expansion: x}
	for n := range c.node.Value.All() {
		if r.variable == "" && n.Role == Return && n.First() != nil && n.Around(Function) == c.node {
			r.variable = x.freshName("result")
		}
	}
	r.statements(c.statements, "")
	switch {
	case r.variable == "":
	case !x.Dialect.Indented:
		typ := ""
		if c.node.Type != nil && !x.namesTypeParameter(c.node.Type) && !c.node.Type.Is("type_predicate_annotation") {
			typ = strings.TrimLeft(x.Copy(ctx, c.node.Type, x.call).Text, ": ")
		}
		lines = []string{strings.TrimSuffix(x.Dialect.Declare(r.variable, typ, "", true), " = ") + x.Dialect.Terminator(x.call.File)}
	case !exits(c.node.Value):
		lines = []string{r.variable + " = None"}
	}
	return lines, Code{Text: r.variable, Precedence: Primary, Static: x.call.Static}
}

// exits reports whether control never goes on after a statement. It may err towards false.
func exits(n *Node) bool {
	switch {
	case n.Has(Return), n.Is("throw_statement", "raise_statement"):
		return true
	case n.Has(Block), n.Is("else_clause", "elif_clause"):
		return exits(n.Last())
	}
	return n.Is("if_statement") && hasElse(n) && branchesExit(n)
}

func branchesExit(statement *Node) bool {
	return !slices.ContainsFunc(statement.Children[1:], func(branch *Node) bool { return !exits(branch) })
}

func hasElse(statement *Node) bool {
	return len(statement.Children) > 2 && !statement.Last().Is("elif_clause")
}

func (r returnRewriter) add(start, end int, content string) {
	r.copier.Spans = append(r.copier.Spans, edit.Span{Start: start, End: end, Text: content})
}

// statements rewrites a list after which nothing runs. deeper is the indentation that it has gained.
func (r returnRewriter) statements(list []*Node, deeper string) {
	at := slices.IndexFunc(list, r.callee.returns)
	if at < 0 {
		return
	}
	guard, rest := list[at], list[at+1:]
	r.statement(guard, deeper)
	if len(rest) == 0 {
		return
	}
	f := guard.File
	next, _ := rest[0].Extent()
	if !guard.Is("if_statement") || hasElse(guard) || !branchesExit(guard) || f.lineStart(next) < guard.End {
		r.refuse(guard)
		return
	}
	unit := f.IndentUnit()
	line := "\n" + r.copier.To + deeper + strings.TrimPrefix(guard.Indent(), r.copier.From)
	_, guardEnd := guard.Extent()
	_, end := rest[len(rest)-1].Extent()
	switch {
	case r.Dialect.Indented:
		r.add(guardEnd, f.lineStart(next), line+"else:\n")
	case f.Text[guardEnd-1] == '}' && guardEnd == guard.End:
		r.add(guardEnd, f.lineStart(next), " else {\n")
	default:
		r.add(guardEnd, f.lineStart(next), line+"else {\n")
	}
	for offset := f.lineStart(next); offset < end; offset = f.NextLine(offset) {
		if strings.HasPrefix(f.Text[offset:], r.copier.From) && !isBlank(f.Text[offset:f.lineEnd(offset)]) &&
			f.Scan.KindAt(offset-1) != syntax.String {
			r.add(offset+len(r.copier.From), offset+len(r.copier.From), unit)
		}
	}
	r.statements(rest, deeper+unit)
	if !r.Dialect.Indented {
		r.add(end, end, line+"}")
	}
}

// statement rewrites one after which nothing runs.
func (r returnRewriter) statement(n *Node, deeper string) {
	hasTail := slices.ContainsFunc(n.Children, func(child *Node) bool { return child.Is("else_clause") })
	switch {
	case !r.callee.returns(n):
	case n.Role == Return && n.First() != nil:
		r.add(n.Start, n.Start+len("return"), r.variable+" =")
	case n.Role == Return && r.Dialect.Indented && r.variable != "":
		r.add(n.Start, n.End, r.variable+" = None")
	case n.Role == Return && r.Dialect.Indented:
		r.add(n.Start, n.End, "pass")
	case n.Role == Return && n.Parent.Role == Block:
		r.add(len(strings.TrimRight(n.File.Scan.Masked[:n.Start], " \t\r\n")), n.End, "")
	case n.Role == Return:
		r.add(n.Start, n.End, "{}")
	case n.Role == Block:
		r.statements(n.Children, deeper)
	case n.Is("if_statement", "elif_clause", "else_clause", "catch_clause", "except_clause", "synchronized_statement"),
		n.Is("try_statement", "try_with_resources_statement") && !hasTail:
		for _, child := range n.Children {
			r.statement(child, deeper)
		}
	default:
		r.refuse(n)
	}
}

func (r returnRewriter) refuse(statement *Node) {
	r.Unsupported(r.call, "%s returns from inside the statement on its line %d, so only a call that is itself returned can be inlined",
		r.callee.name, statement.File.AtByte(statement.Start).Line)
}
