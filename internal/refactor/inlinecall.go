package refactor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An input is a value that a call gives to the body: an argument, a default or the receiver.
type input struct {
	name    string
	code    Code
	effects effects
	// declared is the parameter's type, or nil.
	declared *Node
	uses     []*Node
	// isStored is set if the value goes into a variable before the body runs.
	isStored bool
}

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
	if parent := x.call.Parent; len(c.result) == 0 && (parent.Role == Function || parent.Parent.Role != Block) {
		x.copier.To += x.call.File.IndentUnit() // The statements get a block of their own.
	}
	x.chooseStored()
	x.renameLocals()
	var lines []string
	for _, in := range x.inputs {
		if in.isStored {
			lines = append(lines, x.store(ctx, in))
		}
		x.substitute(ctx, in)
	}
	if len(c.statements) > 0 {
		start, _ := c.statements[0].Extent()
		_, end := c.statements[len(c.statements)-1].Extent()
		if c.returnsEarly || len(c.result) > 0 {
			end = c.statements[len(c.statements)-1].End
		}
		x.copier.From = c.statements[0].Indent()
		lines = append(lines, x.copier.Text(ctx, start, end, c.statements...))
	}
	parent := x.call.Parent
	isWhole := parent.Has(Statement, Return) && len(parent.Children) == 1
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
	case isWhole && parent.Role == Return:
		x.checkTailCall()
		if last := c.node.Value.Last(); !last.Has(Return, Jump) && x.call.Static == "" {
			lines = append(lines, "return"+x.Dialect.Terminator(x.call.File))
		}
		x.replaceStatement(parent, lines)
	case isWhole && !c.returnsEarly:
		x.replaceStatement(parent, lines)
	case parent.Role == Function && parent.Value == x.call && !x.Dialect.Indented:
		x.Replace(x.call, x.block(lines, x.call.Indent()))
	case c.returnsEarly:
		x.Unsupported(x.call, "%s returns from several places, so only a call that is the whole of a return statement can be inlined", c.name)
	default:
		x.Unsupported(x.call, "%s has no value, and this call is no statement", c.name)
	}
}

// checkTailCall fails if the returned values would be converted to another type than before.
func (x *expansion) checkTailCall() {
	around := x.call.Around(Function)
	if x.call.Static != "" && (around.Type == nil || around.Type.Static != x.call.Static) {
		x.Unsupported(x.call, "%s returns from several places, and the function here has another result type", x.callee.name)
	}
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

// readInputs lists them in the order in which the call evaluates them.
func (x *expansion) readInputs(ctx context.Context) {
	c := x.callee
	items := x.call.Child(Arguments).Children
	var receiver *Node
	if target := x.call.First(); target.Role == Member {
		receiver = target.First()
	}
	switch {
	case receiver != nil && strings.HasPrefix(receiver.Text(), "super") && (receiver.Role != Name || receiver.Text() == "super"):
		x.Unsupported(receiver, "a call through super cannot be inlined")
	case c.receiver == NoReceiver && receiver != nil && effectsOf(receiver).acts:
		x.Doubt(receiver, "%s may have a side effect, and would no longer be evaluated", excerpt(receiver.Text()))
	case c.receiver == NoReceiver:
	case !x.Dialect.Indented:
		x.inputs = append(x.inputs, x.receiverInput(receiver))
	case receiver == nil:
	case c.receiver == ClassReceiver && !x.isClass(ctx, receiver) && len(c.uses) > 0 && len(c.uses[0]) > 0:
		x.Unsupported(receiver, "the class method %s is called on an instance", c.name)
	case c.receiver == ClassReceiver || !x.isClass(ctx, receiver):
		items = append([]*Node{receiver}, items...)
	}
	given := map[int]bool{}
	for _, a := range x.bind(items, c.parameters) {
		if a.parameter < 0 {
			x.Unsupported(a.node, "the call spreads its arguments")
			return
		}
		given[a.parameter] = true
		in := x.inputFor(a.parameter, x.takeCode(a.value), effectsOf(a.value))
		if fallback := c.parameters[a.parameter].node.Value; fallback != nil && x.Dialect.Absent != "" {
			x.applyDefault(ctx, in, a.value, fallback)
		}
	}
	for i, p := range c.parameters {
		switch {
		case given[i]:
		case p.node.Value != nil:
			x.inputFor(i, x.defaultOf(ctx, p.node.Value), effectsOf(p.node.Value))
		case x.Dialect.Absent != "":
			x.inputFor(i, Code{Text: x.Dialect.Absent, Precedence: Primary}, effects{})
		default:
			x.Unsupported(x.call, "the call has no argument for %s", p.name)
		}
	}
}

func (x *expansion) inputFor(index int, code Code, does effects) *input {
	p := x.callee.parameters[index]
	in := &input{name: p.name, code: code, effects: does, declared: p.node.Type, uses: x.callee.uses[index]}
	x.inputs = append(x.inputs, in)
	return in
}

func (x *expansion) defaultOf(ctx context.Context, value *Node) Code {
	if does := effectsOf(value); x.Dialect.Indented && (does.acts || does.reads || does.allocates) {
		x.Doubt(value, "the default %s is evaluated once, and would be at each call", excerpt(value.Text()))
	}
	return x.Copy(ctx, value, x.call)
}

// applyDefault handles an argument that may be undefined, and so stand for the default.
func (x *expansion) applyDefault(ctx context.Context, in *input, value, fallback *Node) {
	switch {
	case value.Text() == x.Dialect.Absent:
		in.code = x.defaultOf(ctx, fallback)
		in.effects = effectsOf(fallback)
	case value.Has(Literal, Display, Function, Operator) && !value.HasToken("as", "!", "void", "satisfies", ","):
	case value.Role == Name:
		condition := in.code.Text + " === " + x.Dialect.Absent
		in.code.Text = fmt.Sprintf(x.Dialect.Conditional, condition, x.defaultOf(ctx, fallback).In(otherBinary), in.code.Text)
		in.code.Precedence = conditional
		in.effects.add(effectsOf(fallback))
		in.effects.reads = true
	default:
		x.Doubt(value, "%s would no longer get its default if %s is undefined", in.name, excerpt(value.Text()))
	}
}

func (x *expansion) receiverInput(receiver *Node) *input {
	class := x.callee.node.Around(Class)
	in := &input{name: "receiver", code: Code{Text: "this", Precedence: Primary}, uses: x.callee.selves}
	if class != nil && class.Static != "" {
		in.declared = class.Name
	}
	through := x.call.First().Owner
	switch {
	case receiver != nil:
		in.code = x.takeCode(receiver)
		in.effects = effectsOf(receiver)
	case through == nil || through != x.call.Around(Class) && through.Name == nil:
		x.Unsupported(x.call, "the receiver of this call has no name")
	default:
		in.code.Static = through.Static
		if through != x.call.Around(Class) {
			in.code.Text = through.Name.Text() + ".this"
		}
	}
	in.uses = slices.DeleteFunc(slices.Clone(in.uses), func(use *Node) bool {
		isOuter := use.Implicit && use.Owner != class
		if isOuter && (in.code.Text != "this" || x.call.Around(Class) != class) {
			x.Unsupported(x.call, "%s uses %s of the instance around its class", x.callee.name, use.Text())
		}
		return isOuter
	})
	return in
}

func (x *expansion) standIns() standIns {
	s := standIns{}
	for _, in := range x.inputs {
		for _, use := range in.uses {
			if !in.isStored {
				s[use] = in.effects
			}
		}
	}
	return s
}

// chooseStored decides which inputs cannot simply replace their uses.
func (x *expansion) chooseStored() {
	body := x.callee.node.Value
	for i, in := range x.inputs {
		// An earlier input that is still evaluated first is in its place.
		s := standIns{}
		for j, other := range x.inputs {
			for _, use := range other.uses {
				s[use] = effects{}
				if j > i {
					s[use] = other.effects
				}
			}
		}
		why, _ := s.obstacle(in.effects, in.uses, body, body.Start)
		isBound := x.Dialect.Absent != "" && in.code.From.Has(Member, Index) && slices.ContainsFunc(in.uses, (*Node).IsCallee)
		in.isStored = why != "" || isAssigned(in.uses) || isBound
	}
	// What is stored runs before the body, and so before the inputs that are not.
	for i, in := range slices.Backward(x.inputs) {
		for _, later := range x.inputs[i+1:] {
			in.isStored = in.isStored || later.isStored && in.effects.conflicts(later.effects)
		}
	}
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
		if !use.Written {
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
		x.Unsupported(x.call, "%s needs statements of its own, and this call is in a condition, a loop's header or a closure", x.callee.name)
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
			if n.Role == Function || n.Is("generator_expression") && !n.Parent.Has(Arguments) {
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
