package refactor

import "slices"

// checkFilling doubts the code that stays in the source, and may change the moved object while that is loaded.
// A user that imports only the destination would get the object without those changes.
func (r *relocation) checkFilling() {
	definition := r.name.Parent
	if definition.Role == Type || definition.Value.Has(Literal, Operator) && definition.Value.isPlain(0) {
		return
	}
	isData := !definition.Has(Function, Class) && !definition.Value.Has(Function, Class)
	for _, use := range r.name.Occurrences() {
		if !r.moves(use) && !r.system.IsErased(use) && mayChangeObject(use, isData) && runsAtLoad(use, map[*Node]bool{}) {
			r.Doubt(use, "this may change %s while its module is loaded, and would stay behind; users of the new module may not run it",
				use.Text())
		}
	}
}

// mayChangeObject reports whether a use assigns a part of an object or calls a method of it. Data may also be changed by
// whatever it is handed to.
func mayChangeObject(use *Node, isData bool) bool {
	part := use
	for part.Parent.Has(Member, Index, Group) && part.Parent.First() == part || part.Parent.Is("non_null_expression", "as_expression") {
		part = part.Parent
	}
	switch parent := part.Parent; {
	case parent.Role == Assignment && parent.First() == part, parent.Is("pattern_list", "array_pattern"),
		parent.Is("delete_statement", "unary_expression") && parent.Acts:
		return true
	case part.IsCallee(), parent.Is("decorator"):
		return part != use || isData
	case parent.Role == Arguments:
		isAssigner := slices.Contains([]string{"setattr", "Object.assign", "Object.defineProperty"}, parent.Parent.First().Text())
		return isAssigner || isData && !parent.Parent.isPureCall()
	default:
		return isData && (parent.Has(Keyword, Each) || part == use && (parent.Has(Assignment, Declarator, Display) || parent.Is("pair")))
	}
}

// runsAtLoad reports whether a node is evaluated when its module is loaded, or lies in a declaration that is used then.
func runsAtLoad(n *Node, seen map[*Node]bool) bool {
	top := n.Top()
	if isAtLoad(n) {
		return true
	}
	if seen[top] || top.Role == Directive {
		return false
	}
	seen[top] = true
	for declared := range top.All() {
		if declared.Role == Name && declared.Scope == n.File.Root && slices.ContainsFunc(declared.Occurrences(), func(use *Node) bool {
			return use.Scope == nil && use.Around(Type) == nil && runsAtLoad(use, seen)
		}) {
			return true
		}
	}
	return false
}
