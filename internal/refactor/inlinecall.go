package refactor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An expansion replaces one call by the body of its function.
type expansion struct {
	*Editor
	callee *callee
	call   *Node
	inputs []*input
	copier Copier
	// taken are the names that earlier expansions have declared, by the function that they are in.
	taken map[*Node][]string
}

func (e *Editor) inlineFunction(ctx context.Context, function *Node, uses []*Node, remove bool) {
	c := e.calleeOf(function)
	var calls []*Node
	for _, use := range uses {
		switch call := use.Parent; {
		case function.Holds(use) && remove:
			e.Unsupported(use, "%s calls itself, so its declaration must stay; inline one call by its position", c.name)
		case !use.IsCallee() || call.Child(Arguments) == nil || call.HasToken("new"):
			e.Unsupported(use, "%s is used here without being called; inline one call by its position", c.name)
		case call.Optional:
			e.Unsupported(use, "the call of %s is in an optional chain", c.name)
		default:
			calls = append(calls, call)
		}
	}
	// A call in the arguments of another ends first.
	slices.SortStableFunc(calls, func(a, b *Node) int { return cmp.Or(strings.Compare(a.File.Path, b.File.Path), a.End-b.End) })
	taken := map[*Node][]string{}
	for _, call := range calls {
		if e.err == nil {
			x := &expansion{Editor: e, callee: c, call: call, taken: taken}
			x.copier = Copier{Editor: e, Source: function, Site: call, Substitutes: map[*Node]Code{}, To: call.Indent()}
			x.expand(ctx)
		}
	}
}

func (x *expansion) expand(ctx context.Context) {
	c := x.callee
	x.readInputs(ctx)
	if x.err != nil {
		return
	}
	parent := x.call.Parent
	if len(c.result) == 0 && (parent.Role == Function || parent.Has(Statement, Return) && parent.Parent.Role != Block) {
		x.copier.To += x.call.File.IndentUnit() // The statements get a block of their own.
	}
	x.chooseStored()
	x.checkCaptures()
	x.renameLocals()
	var lines []string
	for _, in := range x.inputs {
		if in.isStored {
			lines = append(lines, x.store(ctx, in))
		}
		x.substitute(ctx, in)
	}
	isWhole := parent.Has(Statement, Return) && len(parent.Children) == 1
	var variable Code
	if len(c.statements) > 0 {
		x.copier.From = c.statements[0].Indent()
		if c.returnsEarly && (!isWhole || parent.Role != Return || !x.keepsResultType()) {
			var declaration []string
			declaration, variable = x.rewriteReturns(ctx)
			lines = append(lines, declaration...)
		}
		start, _ := c.statements[0].Extent()
		_, end := c.statements[len(c.statements)-1].Extent()
		lines = append(lines, x.copier.Text(ctx, start, end, c.statements...))
		x.copier.Spans = nil
	}
	switch {
	case len(c.result) > 0 && (!isWhole || parent.Role == Return):
		x.hoist(lines)
		x.Put(x.Host.Convert(ctx, x.result(ctx, c.result), c.node.Type, x.call, x.call), x.call)
	case len(c.result) > 0:
		if x.standIns().effectsOf(c.result...).isNeeded() {
			code := x.result(ctx, c.result)
			lines = append(lines, x.fit(code, x.call)+x.Dialect.Terminator(x.call.File))
		}
		x.replaceStatement(parent, lines)
	case variable.Text != "" && (!isWhole || parent.Role == Return):
		x.hoist(lines)
		x.Put(variable, x.call)
	case isWhole && parent.Role == Return:
		if !exits(c.node.Value) && x.call.Static == "" {
			lines = append(lines, "return"+x.Dialect.Terminator(x.call.File))
		}
		x.replaceStatement(parent, lines)
	case isWhole:
		x.replaceStatement(parent, lines)
	case parent.Role == Function && parent.Value == x.call && !x.Dialect.Indented:
		x.Replace(x.call, x.block(lines, x.call.Indent()))
	default:
		x.Unsupported(x.call, "%s has no value, and this call is no statement", c.name)
	}
}

// checkCaptures doubts an argument that would put a comprehension's variable into a closure, since all turns share it.
func (x *expansion) checkCaptures() {
	isShared := func(name *Node) bool {
		return slices.ContainsFunc(name.Declarations(), func(n *Node) bool { return n.Around(Comprehension, Function).Has(Comprehension) })
	}
	for _, in := range x.inputs {
		if in.isStored || !slices.ContainsFunc(in.effects.uses, isShared) {
			continue
		}
		for _, use := range in.uses {
			for n := use; n != x.callee.node.Value; n = n.Parent {
				if isClosure(n.Parent) && n.Outside != n.Parent {
					x.Doubt(x.call, "the closures in %s would share their variables between the turns of this comprehension", x.callee.name)
				}
			}
		}
	}
}

// consumers are the Python functions and methods that are done with a generator when they return.
var consumers = strings.Fields("all any dict extend frozenset join list max min next set sorted sum tuple update")

// isClosure reports whether code in a node may run after the node has been evaluated.
func isClosure(n *Node) bool {
	if !n.Is("generator_expression") || !n.Parent.Has(Arguments) {
		return n.Role == Function || n.Is("generator_expression")
	}
	callee := n.Parent.Parent.First()
	return !slices.Contains(consumers, cmp.Or(callee.Last(), callee).Text())
}

// keepsResultType reports whether the function around the call converts what it returns as the callee does.
func (x *expansion) keepsResultType() bool {
	around := x.call.Around(Function)
	return x.call.Static == "" || around.Type != nil && around.Type.Static == x.call.Static
}

func (x *expansion) result(ctx context.Context, parts []*Node) Code {
	x.copier.From = parts[0].Indent()
	if len(parts) == 1 {
		return x.copier.Expression(ctx, parts[0])
	}
	// The values of a conditional expression are converted to each other's type, so each first gets that of the result.
	value := func(code Code) Code { return x.Host.Convert(ctx, code, x.callee.node.Type, nil, x.call) }
	condition := x.copier.Expression(ctx, parts[0]).In(disjunction)
	then := value(x.result(ctx, parts[1:2]))
	otherwise := value(x.result(ctx, parts[2:]))
	content := fmt.Sprintf(x.Dialect.Conditional, condition, then.In(otherBinary), otherwise.In(conditional))
	return Code{Text: content, Precedence: conditional, From: x.call, Static: then.Static}
}

// freshName returns a name like one that is free in the function around the call, and takes it.
func (x *expansion) freshName(wanted string) string {
	around := x.call.File.Root
	for function := x.call.Around(Function); function != nil; function = function.Around(Function) {
		around = function
	}
	name := wanted
	for n := 2; ; n++ {
		inBody := slices.ContainsFunc(x.callee.node.File.Names(name), func(other *Node) bool {
			return x.callee.node.Holds(other) && (name != wanted || !x.callee.node.Holds(other.Binding()))
		})
		if !inBody && !slices.ContainsFunc(x.call.File.Names(name), around.Holds) && !slices.Contains(x.taken[around], name) {
			x.taken[around] = append(x.taken[around], name)
			return name
		}
		name = wanted + strconv.Itoa(n)
	}
}

func (x *expansion) renameLocals() {
	for _, local := range x.callee.locals {
		_, isDone := x.copier.Substitutes[local]
		// The variable of a closure hides only what the arguments name, except where it may not hide at all.
		isInner := local.Around(Function, Comprehension) != x.callee.node && local.Scope != x.callee.node && local.Static == ""
		if isDone || isInner && !slices.ContainsFunc(x.call.File.Names(local.Text()), x.call.Holds) {
			continue
		}
		code := Code{Text: x.freshName(local.Text()), Precedence: Primary, Static: local.Static}
		for _, use := range local.Occurrences() {
			x.copier.Substitutes[use] = code
		}
	}
}

// store returns the statement that keeps an input in a variable, which then stands for it.
func (x *expansion) store(ctx context.Context, in *input) string {
	value := in.code.In(conditional)
	if x.Dialect.Indented && strings.Contains(value, "\n") && !in.code.From.Has(Group, Display, Literal) {
		value = "(" + value + ")"
	}
	end := x.Dialect.Terminator(x.call.File)
	if len(in.uses) == 0 && in.code.From.Has(Call) {
		return value + end
	}
	typ := ""
	if in.declared != nil && !x.Dialect.Indented && !x.namesTypeParameter(in.declared) {
		typ = strings.TrimLeft(x.Copy(ctx, in.declared, x.call).Text, ": ")
		in.code.Static = in.declared.Static
	}
	in.code = Code{Text: x.freshName(in.name), Precedence: Primary, Static: in.code.Static}
	return x.Dialect.Declare(in.code.Text, typ, value, isAssigned(in.uses)) + end
}

// namesTypeParameter reports whether a type has a part that only its function or class knows.
func (x *expansion) namesTypeParameter(typ *Node) bool {
	if typ.Parent.Role == Class && typ.Parent.Child(Type) != nil || typ.Parent.Optional {
		return true
	}
	for n := range typ.All() {
		if n.Role == Name && n.IsLocal() {
			return true
		}
	}
	return false
}

func (x *expansion) substitute(ctx context.Context, in *input) {
	for _, use := range in.uses {
		code := in.code
		if !use.Written || use.Implicit {
			code = x.Host.Convert(ctx, code, in.declared, use, x.call)
		}
		if use.Implicit {
			qualifier := code.In(Primary) + "."
			if qualifier == "this." && (use.IsCallee() || !x.call.IsHidden(use.Text())) {
				qualifier = ""
			}
			code = Code{Text: qualifier + use.Text(), Precedence: Primary, From: use, Static: use.Static}
		}
		x.copier.Substitutes[use] = code
	}
}

// hoist puts lines before the statement of the call.
func (x *expansion) hoist(lines []string) {
	if len(lines) == 0 {
		return
	}
	statement := x.call
	for statement.Parent.Role != Block && !statement.Has(Statement, Return) {
		statement = statement.Parent
	}
	r := standIns(nil).routeTo(x.call, statement, statement.Start)
	moved := x.standIns().effectsOf(x.callee.statements...)
	for _, in := range x.inputs {
		if in.isStored {
			moved.add(in.effects)
		}
	}
	switch {
	case r.uncertain || statement.Role == Class:
		x.Unsupported(x.call, "%s needs statements of its own, and this call is in a condition, a loop's header or a closure",
			x.callee.name)
		return
	case moved.conflicts(r.passed):
		x.Doubt(x.call, "the statements of %s would run before the code to the left of this call", x.callee.name)
	}
	start := statement.Start
	if statement.Parent == statement.File.Root {
		start, _ = statement.Extent()
	}
	indent := statement.Indent()
	content := x.separated(statement, strings.Join(lines, "\n"+indent)) + "\n" + indent
	if x.needsBraces(statement) {
		content = "{ " + content
		x.Insert(statement.File, statement.End, " }")
	}
	x.Insert(statement.File, start, content)
}

// needsBraces reports whether several statements in the place of one need braces. It fails if they cannot stand there.
func (x *expansion) needsBraces(statement *Node) bool {
	f := statement.File
	if !x.Dialect.Indented {
		return statement.Parent.Role != Block
	}
	if statement.Parent.Role != Block || !isBlank(f.Text[f.lineStart(statement.Start):statement.Start]) {
		x.Unsupported(x.call, "%s needs statements of its own, which cannot stand here", x.callee.name)
	}
	if statement.Around(Loop, Each, Function).Has(Loop, Each) {
		for n := range x.callee.node.Value.All() {
			if isClosure(n) {
				x.Doubt(x.call, "the closures in %s would share their variables between the turns of this loop", x.callee.name)
			}
		}
	}
	return false
}

func (x *expansion) replaceStatement(statement *Node, lines []string) {
	content := x.separated(statement, strings.Join(lines, "\n"+statement.Indent()))
	switch {
	case len(lines) == 0 && (statement.Parent.Role == Block || x.Dialect.Indented):
		x.Remove(statement)
	case x.needsBraces(statement):
		x.Replace(statement, x.block(lines, statement.Indent()))
	default:
		x.Replace(statement, content)
	}
}

func (x *expansion) block(lines []string, indent string) string {
	inner := "\n" + indent + x.call.File.IndentUnit()
	return "{" + inner + strings.Join(lines, inner) + "\n" + indent + "}"
}
