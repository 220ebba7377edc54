package refactor

import "slices"

// effects are what evaluating some code does, as far as that decides where else it may be evaluated.
type effects struct {
	// acts is set for a side effect, and reads for a read of what a side effect can change.
	acts, reads bool
	fails       bool
	// allocates is set if the result is a new object, and mayAllocate if an operator may make one.
	allocates, mayAllocate bool
	jumps                  bool
	// uses and sets are the variables that no call can change.
	uses, sets []*Node
}

func (e *effects) add(other effects) {
	e.acts = e.acts || other.acts
	e.reads = e.reads || other.reads
	e.fails = e.fails || other.fails
	e.allocates = e.allocates || other.allocates
	e.mayAllocate = e.mayAllocate || other.mayAllocate
	e.jumps = e.jumps || other.jumps
	e.uses = append(e.uses, other.uses...)
	e.sets = append(e.sets, other.sets...)
}

// isNeeded reports whether leaving the code out could be noticed.
func (e effects) isNeeded() bool { return e.acts || e.fails || e.sets != nil }

// conflicts reports whether the order of two pieces of code matters.
func (e effects) conflicts(other effects) bool { return e.disturbs(other) || other.disturbs(e) }

func (e effects) disturbs(other effects) bool {
	return e.acts && (other.acts || other.reads || other.fails) || slices.ContainsFunc(e.sets, func(set *Node) bool {
		return slices.ContainsFunc(slices.Concat(other.uses, other.sets), func(name *Node) bool { return sameVariable(set, name) })
	})
}

// standIns give some nodes the effects of the code that is to replace them.
type standIns map[*Node]effects

func effectsOf(nodes ...*Node) effects { return standIns(nil).effectsOf(nodes...) }

func (s standIns) effectsOf(nodes ...*Node) effects {
	var all effects
	for _, top := range nodes {
		top.Walk(func(n *Node) bool {
			if other, isReplaced := s[n]; isReplaced {
				all.add(other)
				if !n.Implicit {
					return false
				}
			}
			all.add(ownEffects(n))
			return !n.Has(Function, Type) || n.Acts
		})
	}
	return all
}

// ownEffects leaves out those of the children.
func ownEffects(n *Node) effects {
	e := effects{acts: n.Acts, reads: n.Reads, fails: n.Fails}
	switch n.Role {
	case Name:
		switch isSet := n.Scope != nil || n.Written; {
		case n.isShared():
			e.reads = true
			e.acts = isSet
		case isSet:
			e.sets = []*Node{n}
		case n.Binding() != nil:
			e.uses = []*Node{n}
		}
	case Member:
		if !n.IsCallee() && !n.isConstantMember() && !n.Last().Has(This) {
			e.reads = !n.Fixed
			e.fails = !n.First().isSelf() && !n.isQualified()
		}
	case Index:
		e.reads = true
		e.fails = true
	case Call:
		e.acts = !n.isPureCall()
		e.reads = !n.Plain || !n.Child(Arguments).holdsOnlyPlain()
		e.fails = e.fails || !n.Plain
	case Operator:
		isPlain := n.Pure || n.isPlain(0)
		e.reads = e.reads || !isPlain
		e.mayAllocate = !isPlain && n.File.dialect.Indented
		e.fails = e.fails || n.HasToken("/", "//", "%") && n.Last().Role != Literal
	case Assignment:
		e.acts = e.acts || !n.First().Has(Name) || n.File.dialect.Indented && n.Name == nil // In Python, += changes a list in place.
	case Display, Function:
		e.allocates = true
	case Spread, Suspend, Comprehension, Class, Each:
		e.acts = true
	case Return, Jump:
		e.jumps = true
	default:
	}
	return e
}

func (n *Node) holdsOnlyPlain() bool {
	return n == nil || !slices.ContainsFunc(n.Children, func(child *Node) bool { return !child.isPlain(0) })
}

// A route is how control gets from one place to a later one.
type route struct {
	// passed is what may run on the way.
	passed effects
	// uncertain is set if the end may not be reached, or only under another handler of exceptions.
	uncertain bool
	repeated  bool
	// deferred is set if the end is in a closure.
	deferred bool
}

// routeTo returns the route to a node from an offset in one of its ancestors.
func (s standIns) routeTo(end, within *Node, from int) route {
	var r route
	pass := func(nodes ...*Node) {
		for _, node := range nodes {
			if node != nil && node.Start >= from {
				r.passed.add(s.effectsOf(node))
			}
		}
	}
	isInStatement := true
	for n := end; n != within; n = n.Parent {
		parent := n.Parent
		index := slices.Index(parent.Children, n)
		isInStatement = isInStatement && parent.Role != Block
		switch parent.Role {
		case Assignment:
			pass(assignmentPartsBefore(n)...)
		case Declarator:
		default:
			pass(parent.Children[:index]...)
			if isInStatement && end.File.dialect.UnorderedReads && parent.Has(Part, Arguments, Operator, Display, Call) {
				pass(parent.Children[index+1:]...)
			}
		}
		switch {
		case parent.Has(Function, Class), parent.Role == Comprehension && index > 0:
			r.deferred = true
		case parent.Role == Loop, parent.Role == Each && index > 0:
			r.repeated = true
			r.passed.add(s.effectsOf(parent))
		case parent.Has(Other, Type, Parameter), index > 0 && (parent.Has(Logical, Branch) || parent.Optional):
			r.uncertain = true
		}
	}
	r.uncertain = r.uncertain || r.passed.jumps || r.repeated || r.deferred
	return r
}

// assignmentPartsBefore returns what an assignment may evaluate before one of its children.
func assignmentPartsBefore(n *Node) []*Node {
	target := n.Parent.First()
	switch {
	case n == target && n == n.Parent.Last():
		return nil
	case n == target:
		return []*Node{n.Parent.Last()}
	case !n.Parent.HasToken("=", ":="):
		return []*Node{target}
	}
	var parts []*Node
	target.Walk(func(part *Node) bool {
		if part.Has(Member, Index) {
			parts = append(parts, part.Children...)
		}
		return !part.Has(Member, Index)
	})
	return parts
}

// obstacle says why a value that is computed at an offset cannot be computed at its uses instead, and at which.
// It returns "" if it can.
func (s standIns) obstacle(value effects, uses []*Node, within *Node, from int) (string, *Node) {
	kept := slices.DeleteFunc(slices.Clone(uses), func(use *Node) bool { return use.Parent.Role == Operator })
	switch {
	case len(uses) == 0 && value.isNeeded():
		return "may have a side effect or fail, and would no longer be evaluated", nil
	case len(uses) > 1 && (value.acts || value.sets != nil):
		return "may have a side effect, and would be evaluated more than once", uses[1]
	case len(uses) > 1 && value.allocates || len(kept) > 1 && value.mayAllocate:
		return "makes a new object, and each use would get its own", uses[1]
	}
	isCertain := false
	for _, use := range uses {
		r := s.routeTo(use, within, from)
		isCertain = isCertain || !r.uncertain
		switch {
		case value.isNeeded() && !isCertain:
			return "may have a side effect or fail, and would not always be evaluated, or not exactly once", use
		case (r.repeated || r.deferred) && (value.allocates || value.mayAllocate && use.Parent.Role != Operator):
			return "makes a new object, and would be evaluated repeatedly", use
		case r.deferred && (value.reads || slices.ContainsFunc(value.uses, (*Node).mayChange)):
			return "would be evaluated later, when what it reads may have changed", use
		case value.conflicts(r.passed):
			return "would be evaluated after code that may change it, or that it may affect", use
		}
	}
	return "", nil
}
