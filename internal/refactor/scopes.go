package refactor

import (
	"slices"
	"strings"
)

// Lookup returns the scope whose declaration a name would mean at a node, or nil if the file has none.
func (n *Node) Lookup(name string) *Node {
	var skipped []*Node
	isInFunction := false
	for scope := n; scope != nil; scope = scope.Parent {
		isHidden := slices.Contains(skipped, scope) || scope.Role == Class && isInFunction && n.File.dialect.Indented
		declares := func(other *Node) bool { return other.Scope == scope && other.From <= n.Start }
		if !isHidden && slices.ContainsFunc(n.File.names[name], declares) {
			return scope
		}
		isInFunction = isInFunction || scope.Has(Function, Comprehension) && scope != n && !isHidden
		skipped = append(skipped, scope.Outside)
	}
	return nil
}

// Binding returns the scope that declares a Name, or nil if the file does not.
func (n *Node) Binding() *Node {
	switch {
	case n.Scope != nil:
		return n.Scope
	case n.Global:
		return nil
	case !n.isBound:
		n.binding = n.Lookup(n.Text())
		n.isBound = true
	}
	return n.binding
}

// IsLocal reports whether a Name is declared in the file, below its top level.
func (n *Node) IsLocal() bool {
	scope := n.Binding()
	return scope != nil && scope != n.File.Root
}

// IsHidden reports whether a local declaration takes a name at a node.
func (n *Node) IsHidden(name string) bool {
	scope := n.Lookup(name)
	return scope != nil && scope != n.File.Root
}

// Occurrences returns the Names in the file that mean the same as one, itself included.
func (n *Node) Occurrences() []*Node {
	scope := n.Binding()
	return slices.DeleteFunc(slices.Clone(n.File.names[n.Text()]), func(other *Node) bool { return other.Binding() != scope })
}

// Declarations returns those of the Occurrences that declare.
func (n *Node) Declarations() []*Node {
	return slices.DeleteFunc(n.Occurrences(), func(other *Node) bool { return other.Scope == nil })
}

func sameVariable(a, b *Node) bool {
	return a.File == b.File && a.Text() == b.Text() && a.Binding() == b.Binding()
}

// reassignment returns a place that gives a Name's variable a second value, or nil.
func (n *Node) reassignment() *Node {
	values := 0
	for _, other := range n.Occurrences() {
		// Overloads and imports of one package may declare a name again.
		if other.Scope != nil && other.Around(Directive) == nil && (other.Parent.Role != Function || other.Parent.Name != other) {
			values++
		}
		if other.Written || other.Scope != nil && values > 1 {
			return other
		}
	}
	return nil
}

// isShared reports whether a call could change the value of a Name.
func (n *Node) isShared() bool {
	scope := n.Binding()
	if scope == nil {
		return n.Mutable
	}
	home := scope
	if scope.Role != Function {
		home = scope.Around(Function)
	}
	if scope.Role == Class || scope == n.File.Root && n.reassignment() != nil {
		return true
	}
	// A JavaScript module may assign what others import from it.
	mayBeLive := n.File.dialect.Absent != "" && !isCapitals(n.Text()) && !n.IsCallee() && n.Parent.Role != Member
	return slices.ContainsFunc(n.Occurrences(), func(other *Node) bool {
		isImported := other.Scope != nil && other.Around(Directive) != nil
		return mayBeLive && isImported || other.Escapes || other.Written && other.Around(Function) != home
	})
}

// mayChange reports whether a closure could see a Name with a later value.
func (n *Node) mayChange() bool {
	isInLoop := func(name *Node) bool { return name.Around(Loop, Each, Function).Has(Loop, Each) }
	// Go's results are assigned by return, and its older releases share the variables of a loop.
	isSetUnseen := func(name *Node) bool { return name.Scope.Has(Function, Loop, Each) }
	d := n.File.dialect
	return n.reassignment() != nil || d.Indented && slices.ContainsFunc(n.Declarations(), isInLoop) ||
		d.UnorderedReads && slices.ContainsFunc(n.Declarations(), isSetUnseen)
}

// isPlain reports whether the value of an expression is known to be immutable.
func (n *Node) isPlain(depth int) bool {
	const maxDepth = 8
	switch {
	case n.Plain || n.Role == Literal:
		return true
	case depth > maxDepth || n.Static != "" && n.Role != Operator:
		return false
	case n.Has(Operator, Logical, Group, Part):
		return !slices.ContainsFunc(n.Children, func(child *Node) bool { return child.Role != Type && !child.isPlain(depth+1) })
	case n.Role == Member:
		return n.isConstantMember()
	case n.Role == Call:
		return n.isPureCall()
	case n.Role != Name || n.reassignment() != nil:
		return false
	}
	declared := n.Declarations()
	if len(declared) != 1 || declared[0].Parent.Name != declared[0] || declared[0].Parent.Has(Function, Class) {
		return declared != nil && !n.IsLocal() && isCapitals(n.Text())
	}
	definition := declared[0].Parent
	if definition.Type != nil {
		return hasPlainType(definition)
	}
	return definition.Role != Parameter && definition.Value != nil && definition.Value.isPlain(depth+1)
}

// hasPlainType reports whether a definition is declared with a type whose values are immutable.
func hasPlainType(definition *Node) bool {
	return definition.Type != nil &&
		slices.Contains(strings.Fields(definition.File.dialect.PlainTypes), strings.TrimLeft(definition.Type.Text(), ": "))
}

// isDefined reports whether a JavaScript expression is known not to be undefined.
func (n *Node) isDefined() bool {
	n = n.Bare()
	if n.Role != Name {
		return n.Has(Literal, Display, Function, Operator) && n.Text() != n.File.dialect.Absent &&
			!n.HasToken("as", "!", "void", "satisfies", ",")
	}
	declared := n.Declarations()
	if len(declared) != 1 || declared[0].Parent.Name != declared[0] {
		return false
	}
	definition := declared[0].Parent
	isConstant := definition.Role == Declarator && n.reassignment() == nil && definition.Value.Has(Literal, Display, Function)
	return hasPlainType(definition) && !definition.Optional || isConstant && definition.Value.isDefined()
}

func isCapitals(name string) bool {
	return name == strings.ToUpper(name) && name != strings.ToLower(name)
}

// isConstantMember reports whether a Member has the form of a constant of a module or a class.
func (n *Node) isConstantMember() bool {
	return !n.File.dialect.UnorderedReads && n.Static == "" && n.isQualified() && isCapitals(n.Last().Text())
}

// isQualified reports whether a Member is a dotted name that starts with no local variable.
func (n *Node) isQualified() bool {
	for n.Role == Member {
		n = n.First()
	}
	return n.Role == Name && !n.IsLocal() && !n.Mutable && !n.Implicit
}

// isPureCall reports whether a call is of a built-in function that has no side effects, and gives an immutable value.
func (n *Node) isPureCall() bool {
	callee := n.First()
	root := callee
	for root.Role == Member {
		root = root.First()
	}
	return n.Pure || root.Role == Name && root.Binding() == nil && !n.HasToken("new") &&
		slices.Contains(strings.Fields(n.File.dialect.PureCalls), callee.Text())
}

// isSelf reports whether a node is the receiver of the method around it.
func (n *Node) isSelf() bool {
	if n.Role != Name || !n.File.dialect.Indented {
		return n.Role == This
	}
	function := n.Binding()
	if !function.Has(Function) || n.File.dialect.ReceiverOf(function) == NoReceiver {
		return false
	}
	parameters := parametersOf(function)
	return len(parameters) > 0 && parameters[0].name == n.Text()
}

// implied returns the declaration of a name that a node uses without spelling it, or nil.
func (n *Node) implied() *Node {
	if n.File.dialect.Implied == nil {
		return nil
	}
	for _, name := range n.File.names[n.File.dialect.Implied(n)] {
		if name.Scope == n.File.Root {
			return name
		}
	}
	return nil
}
