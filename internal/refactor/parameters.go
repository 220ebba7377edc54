package refactor

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// A passing is how a parameter gets its value.
type passing int

const (
	byPosition passing = iota
	byPositionOrKeyword
	byKeyword
	// restOfPositions and restOfKeywords collect the arguments that are left.
	restOfPositions
	restOfKeywords
	// marker is Python's bare * or /, which is no parameter.
	marker
)

// A parameter is an entry of a parameter list.
type parameter struct {
	// node is nil for one that is being added. declared is its name, or nil if it is a pattern.
	node, declared *Node
	// name is _1, _2 and so on for a pattern.
	name    string
	passing passing
	// typ and value are the type and the default as they are written.
	typ, value string
	isOptional bool
}

func (p parameter) isRest() bool { return p.passing == restOfPositions || p.passing == restOfKeywords }

func (p parameter) isPositional() bool {
	return p.passing == byPosition || p.passing == byPositionOrKeyword
}

// parametersOf returns a function's list, markers included.
func parametersOf(function *Node) []parameter {
	list := function.Child(Parameters)
	if list == nil {
		return nil
	}
	var all []parameter
	var heads []string
	for i, node := range list.Children {
		p := parameter{node: node, declared: node.Name, name: "_" + strconv.Itoa(i+1), isOptional: node.Optional || node.Value != nil}
		if node.Role == Name {
			p.declared = node
		}
		if p.declared != nil {
			p.name = p.declared.Text()
		}
		if node.Type != nil {
			p.typ = strings.TrimLeft(node.Type.Text(), ": ")
		}
		if node.Value != nil {
			p.value = node.Value.Text()
		}
		head := node.Text()
		if node.Is("spread_parameter") {
			head = "..."
		}
		heads = append(heads, head)
		all = append(all, p)
	}
	assignPassing(function.File.dialect, all, heads)
	return all
}

// assignPassing tells from the start of each entry how it is passed.
func assignPassing(d *Dialect, list []parameter, heads []string) {
	current := byPosition
	if d.Indented && !slices.Contains(heads, "/") {
		current = byPositionOrKeyword
	}
	for i, head := range heads {
		list[i].passing = current
		switch {
		case head == "/":
			list[i].passing = marker
			list[i].name = head
			current = byPositionOrKeyword
		case head == "*":
			list[i].passing = marker
			list[i].name = head
			current = byKeyword
		case strings.HasPrefix(head, "**"):
			list[i].passing = restOfKeywords
		case strings.HasPrefix(head, "*"), strings.HasPrefix(head, "..."):
			list[i].passing = restOfPositions
			current = byKeyword
		}
	}
}

// An argument is an item of a call, with the index of its parameter. That is -1 if a spread hides it.
type argument struct {
	node, value *Node
	parameter   int
}

// bind matches arguments with parameters. It fails for one that has none.
func (e *Editor) bind(items []*Node, parameters []parameter) []argument {
	var all []argument
	var positions []int
	for i, p := range parameters {
		if p.isPositional() {
			positions = append(positions, i)
		}
	}
	rest := func(kind passing) int {
		return slices.IndexFunc(parameters, func(p parameter) bool { return p.passing == kind })
	}
	isHidden := false
	for _, item := range items {
		a := argument{node: item, value: item}
		switch {
		case item.Role == Keyword:
			a.value = item.Last()
			a.parameter = slices.IndexFunc(parameters, func(p parameter) bool {
				return p.name == item.First().Text() && (p.passing == byKeyword || p.passing == byPositionOrKeyword)
			})
			if a.parameter < 0 {
				a.parameter = rest(restOfKeywords)
			}
		case strings.HasPrefix(item.Text(), "**"):
			a.parameter = -1
		case isHidden || item.Role == Spread && (len(positions) > 0 || rest(restOfPositions) < 0):
			isHidden = true
			a.parameter = -1
		case len(positions) > 0:
			a.parameter = positions[0]
			positions = positions[1:]
		default:
			a.parameter = rest(restOfPositions)
		}
		if a.parameter < 0 && !isHidden && item.Role != Spread {
			e.Unsupported(item, "the argument %s matches no parameter", excerpt(item.Text()))
		}
		all = append(all, a)
	}
	return all
}

// isClass reports whether a receiver is a class, and no instance.
func (e *Editor) isClass(ctx context.Context, receiver *Node) bool {
	if receiver.isSelf() && receiver.Role == Name {
		return e.Dialect.ReceiverOf(receiver.Binding()) == ClassReceiver
	}
	return !receiver.IsLocal() && e.Meaning(ctx, receiver).Kind.IsType()
}
