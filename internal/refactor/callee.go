package refactor

import (
	"slices"
)

// A callee is a function that is being inlined.
type callee struct {
	node       *Node
	name       string
	receiver   Receiver
	parameters []parameter
	// uses has those of each parameter, and selves those of `this`, be they implicit.
	uses   [][]*Node
	selves []*Node
	// statements come before the result.
	statements []*Node
	// result is a value, or conditions and values in turn with a last value. It is empty if the function has none,
	// or if returnsEarly is set.
	result       []*Node
	returnsEarly bool
	// locals are the names that the body declares.
	locals []*Node
}

func (e *Editor) calleeOf(function *Node) *callee {
	name := function.Name
	if name == nil {
		name = function.Parent.Name
	}
	c := &callee{node: function, name: name.Text(), receiver: e.Dialect.ReceiverOf(function)}
	if decorator := e.Dialect.Wrapped(function); decorator != nil {
		e.Unsupported(decorator, "%s cannot be inlined, since a decorator or an annotation may change what it does", c.name)
	}
	for _, p := range parametersOf(function) {
		switch {
		case p.passing == marker:
			continue
		case p.isRest() || p.declared == nil:
			e.Unsupported(p.node, "%s cannot be inlined, since %s takes several values", c.name, excerpt(p.node.Text()))
			return c
		}
		c.parameters = append(c.parameters, p)
		c.uses = append(c.uses, slices.DeleteFunc(p.declared.Occurrences(), func(n *Node) bool { return !function.Value.Holds(n) }))
	}
	isParameter := func(n *Node) bool {
		return slices.ContainsFunc(c.parameters, func(p parameter) bool { return sameVariable(p.declared, n) })
	}
	for _, n := range append([]*Node{function}, slices.Collect(function.Value.All())...) {
		why := e.Dialect.Obstacle(n, function)
		switch {
		case n.Role == Class:
			why = "it declares a class"
		case n.Role == Suspend && n.Around(Function) == function:
			why = "it awaits or yields"
		case n.Role == This && thisOf(n) == function || n.Implicit:
			c.selves = append(c.selves, n)
		case n.Role == This && thisOf(n) != nil && function.Holds(thisOf(n)):
		case n.Role == This:
			why = "it uses the `this` of the code around it"
		case n.Role != Name || isParameter(n):
		case n.Scope != nil:
			c.locals = append(c.locals, n)
		case n.Binding() == function && !slices.ContainsFunc(n.Declarations(), function.Value.Holds):
			why = "it uses its type parameter or its own name " + n.Text()
		}
		if why != "" {
			e.Unsupported(n, "%s cannot be inlined, since %s", c.name, why)
		}
	}
	if c.selves != nil && c.receiver == NoReceiver {
		e.Unsupported(c.selves[0], "%s cannot be inlined, since it uses `this` and is no method", c.name)
	}
	c.readBody()
	return c
}

// thisOf returns the function whose receiver `this` is, or nil.
func thisOf(n *Node) *Node {
	function := n.Around(Function)
	for function.Is("arrow_function", "lambda_expression") && !function.Parent.Is("public_field_definition") {
		function = function.Around(Function)
	}
	return function
}

func (c *callee) readBody() {
	body := c.node.Value
	if body.Role != Block {
		c.result = []*Node{body}
		return
	}
	c.statements = slices.DeleteFunc(slices.Clone(body.Children), func(n *Node) bool { return isDocstring(n) || n.Is("pass_statement") })
	first := slices.IndexFunc(c.statements, c.returns)
	switch {
	case first < 0:
	case first == len(c.statements)-1 && c.statements[first].Role == Return && c.statements[first].First() == nil:
		c.statements = c.statements[:first]
	default:
		c.result = choices(c.statements[first:])
		c.returnsEarly = c.result == nil
		if !c.returnsEarly {
			c.statements = c.statements[:first]
		}
	}
}

// returns reports whether a statement can return from the function.
func (c *callee) returns(statement *Node) bool {
	for n := range statement.All() {
		if n.Role == Return && n.Around(Function) == c.node {
			return true
		}
	}
	return false
}

// choices returns the conditions and the values of statements that do nothing but choose what to return, or else nil.
func choices(statements []*Node) []*Node {
	if len(statements) == 0 {
		return nil
	}
	first := statements[0]
	switch {
	case len(statements) == 1 && first.Role == Return && first.First() != nil:
		return first.Children[:1]
	case len(statements) == 1 && (first.Role == Block || first.Is("else_clause")):
		return choices(first.Children)
	case !first.Is("if_statement", "elif_clause") || len(first.Children) < 2:
		return nil
	}
	then := choices(first.Children[1:2])
	otherwise := choices(slices.Concat(first.Children[2:], statements[1:]))
	if len(then) != 1 || otherwise == nil {
		return nil
	}
	return slices.Concat([]*Node{first.First().Bare()}, then, otherwise)
}

func isAssigned(uses []*Node) bool {
	return slices.ContainsFunc(uses, func(use *Node) bool { return use.Written && !use.Implicit || use.Scope != nil })
}

func usesThis(expression *Node) bool {
	for n := range expression.All() {
		if n.Role == This || n.Role == Name && n.Text() == "arguments" {
			return true
		}
	}
	return false
}
