package refactor

import (
	"context"
	"fmt"
	"slices"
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
	case value.Bare().Role != Name && value.isDefined():
	case !in.effects.acts && !in.effects.allocates && in.effects.sets == nil:
		condition := in.code.In(additive) + " === " + x.Dialect.Absent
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
		isRebound := slices.ContainsFunc(in.uses, func(use *Node) bool { return thisOf(use) != x.callee.node }) && usesThis(in.code.From)
		in.isStored = why != "" || isAssigned(in.uses) || isBound || isRebound
	}
	// What is stored runs before the body, and so before the inputs that are not.
	for i, in := range slices.Backward(x.inputs) {
		for _, later := range x.inputs[i+1:] {
			in.isStored = in.isStored || later.isStored && in.effects.conflicts(later.effects)
		}
	}
}
