package refactor

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/structure"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// A File is a source with its syntax tree, as it was before the edit.
type File struct {
	*text.Document
	Path string
	Scan *syntax.File
	Root *Node

	dialect *Dialect
	// errors are the nodes that did not parse.
	errors []structure.Node
	// names has every Name, by its text.
	names map[string][]*Node
}

// A Node is a node of a syntax tree. Comments and punctuation have none.
type Node struct {
	Kind       string
	Role       Role
	Start, End int
	File       *File
	Parent     *Node
	Children   []*Node

	// Name, Type and Value are the parts of a function, a class, a parameter or a variable's definition. Any may be nil.
	// A function's Value is its body.
	Name, Type, Value *Node
	// Scope is set for a Name that declares. It is visible there from the offset From.
	Scope *Node
	From  int
	// Outside is a scope around the node whose names it does not see.
	Outside *Node
	// Owner is the class through which a member is found that is named without a receiver.
	Owner *Node
	// Static is the type of an expression, where the host needs it.
	Static string

	// Written is set for a Name that is assigned, and Escapes for one whose variable can then change through another.
	Written, Escapes bool
	// Global is set for a Name that no variable can hide, and Mutable for one from outside the tree whose value can change.
	Global, Mutable bool
	// Implicit is set for a Name that is a member of `this`.
	Implicit bool
	// Fixed is set for a constant or a Member that never changes, and Plain for an expression whose value is immutable.
	Fixed, Plain bool
	// Shorthand is set for a Name that is also a key, and Optional for a link of an optional chain.
	Shorthand, Optional bool
	// Acts is set for a node that has a side effect of its own, Reads for one that reads memory, and Fails for one
	// that can throw. Pure is set for a Call that has no side effect, and for an Operator that does not look inside its operands.
	Acts, Reads, Fails, Pure bool

	// binding is what Binding has found, if isBound is set.
	binding *Node
	isBound bool
}

// Text returns the node's source.
func (n *Node) Text() string { return n.File.Text[n.Start:n.End] }

// Is reports whether a node is of one of some kinds. It accepts nil.
func (n *Node) Is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.Kind) }

// Has reports whether a node has one of some roles. It accepts nil.
func (n *Node) Has(roles ...Role) bool { return n != nil && slices.Contains(roles, n.Role) }

// First returns the first child, or nil.
func (n *Node) First() *Node {
	if n == nil || len(n.Children) == 0 {
		return nil
	}
	return n.Children[0]
}

// Last returns the last child, or nil.
func (n *Node) Last() *Node {
	if n == nil || len(n.Children) == 0 {
		return nil
	}
	return n.Children[len(n.Children)-1]
}

// Child returns the first child that has one of some roles, or nil.
func (n *Node) Child(roles ...Role) *Node {
	for _, child := range n.Children {
		if child.Has(roles...) {
			return child
		}
	}
	return nil
}

// After returns the first child that follows a token, or nil.
func (n *Node) After(token string) *Node {
	for _, child := range n.Children {
		if child.Start > n.Start &&
			strings.HasSuffix(strings.TrimRight(n.File.Scan.MaskedLiterals[n.Start:child.Start], " \t\r\n\\"), token) {
			return child
		}
	}
	return nil
}

// Tokens returns the keywords and the punctuation between a node's children.
func (n *Node) Tokens() []string {
	var tokens []string
	from := n.Start
	for _, child := range slices.SortedFunc(slices.Values(n.Children), func(a, b *Node) int { return a.Start - b.Start }) {
		tokens = append(tokens, strings.Fields(n.File.Scan.MaskedLiterals[from:max(from, child.Start)])...)
		from = max(from, child.End)
	}
	return append(tokens, strings.Fields(n.File.Scan.MaskedLiterals[from:n.End])...)
}

// HasToken reports whether one of some tokens is among the node's own.
func (n *Node) HasToken(tokens ...string) bool {
	return slices.ContainsFunc(n.Tokens(), func(token string) bool { return slices.Contains(tokens, token) })
}

// Around returns the innermost ancestor that has one of some roles, or nil.
func (n *Node) Around(roles ...Role) *Node {
	around := n.Parent
	for around != nil && !around.Has(roles...) {
		around = around.Parent
	}
	return around
}

// Holds reports whether a node is another or lies around it. It accepts nil.
func (n *Node) Holds(other *Node) bool {
	for other != nil && other != n {
		other = other.Parent
	}
	return other != nil
}

// All yields a node and all below it.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		goesOn := true
		n.Walk(func(node *Node) bool {
			goesOn = goesOn && yield(node)
			return goesOn
		})
	}
}

// Walk visits a node, and its children if visit returns true.
func (n *Node) Walk(visit func(*Node) bool) {
	if n != nil && visit(n) {
		for _, child := range n.Children {
			child.Walk(visit)
		}
	}
}

// Lead makes a descendant the first child, since it is evaluated first.
func (n *Node) Lead(first *Node) {
	if first != nil {
		first.Parent.Children = slices.DeleteFunc(slices.Clone(first.Parent.Children), func(child *Node) bool { return child == first })
		first.Parent = n
		n.Children = append([]*Node{first}, n.Children...)
	}
}

// Wrap puts a new node around the children from one index up to another.
func (n *Node) Wrap(role Role, from, to int) *Node {
	inner := slices.Clone(n.Children[from:to])
	wrapper := &Node{Role: role, Start: inner[0].Start, End: inner[len(inner)-1].End, File: n.File, Parent: n, Children: inner}
	for _, child := range inner {
		child.Parent = wrapper
	}
	n.Children = slices.Replace(slices.Clone(n.Children), from, to, wrapper)
	return wrapper
}

// Top returns the statement of the file that holds a node.
func (n *Node) Top() *Node {
	for n.Parent != nil && n.Parent.Parent != nil {
		n = n.Parent
	}
	return n
}

// Span returns the replacement of a node.
func (n *Node) Span(replacement string) edit.Span {
	return edit.Span{Start: n.Start, End: n.End, Text: replacement}
}

// Bare returns an expression without the parentheses around it.
func (n *Node) Bare() *Node {
	for n.Has(Group) && len(n.Children) == 1 {
		n = n.First()
	}
	return n
}

// Whole returns a name with its qualifier.
func (n *Node) Whole() *Node {
	if n.Parent.Has(Member) && n.Parent.Last() == n && n.Parent.First() != n {
		return n.Parent
	}
	return n
}

// IsCallee reports whether a node is what a call calls.
func (n *Node) IsCallee() bool { return n.Parent.Has(Call) && n.Parent.First() == n }

// Indent returns the indentation of the line on which a node starts.
func (n *Node) Indent() string {
	return text.Indentation(n.File.Text[n.File.lineStart(n.Start):n.Start])
}

func (f *File) lineStart(offset int) int { return strings.LastIndexByte(f.Text[:offset], '\n') + 1 }

func (f *File) lineEnd(offset int) int {
	if length := strings.IndexAny(f.Text[offset:], "\r\n"); length >= 0 {
		return offset + length
	}
	return len(f.Text)
}

// At returns the innermost node at a byte offset.
func (f *File) At(offset int) *Node {
	found := f.Root
	f.Root.Walk(func(node *Node) bool {
		isInside := node.Start <= offset && offset < node.End
		if isInside && node.End-node.Start <= found.End-found.Start {
			found = node
		}
		return isInside
	})
	return found
}

// Names returns the Names that are spelled in one way.
func (f *File) Names(name string) []*Node { return f.names[name] }

const errorKind = "ERROR"

func (d *Dialect) rolesByKind() map[string]Role {
	roles := map[string]Role{errorKind: Other}
	for role, kinds := range d.Roles {
		for kind := range strings.FieldsSeq(kinds) {
			roles[kind] = role
		}
	}
	return roles
}

func (d *Dialect) kinds(grammar string) []string {
	missing := strings.Fields(d.Missing[grammar])
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.rolesByKind())), func(kind string) bool { return slices.Contains(missing, kind) })
}

// build nests the nodes by their extents.
func (f *File) build(nodes []structure.Node) {
	d := f.dialect
	roles := d.rolesByKind()
	wrappers := strings.Fields(d.Wrappers)
	actions := strings.Fields(d.Actions)
	rank := func(node structure.Node) uint { return uint(slices.Index(wrappers, node.Kind)) } // -1 sorts last.
	slices.SortFunc(nodes, func(a, b structure.Node) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End, cmp.Compare(rank(a), rank(b)))
	})
	f.Root = &Node{Role: Block, End: len(f.Text), File: f}
	around := f.Root
	for _, found := range nodes {
		if found.Kind == errorKind {
			f.errors = append(f.errors, found)
		}
		if found.Start == found.End {
			continue
		}
		for found.End > around.End && around != f.Root {
			around = around.Parent
		}
		node := &Node{Kind: found.Kind, Role: roles[found.Kind], Start: found.Start, End: found.End, File: f, Parent: around}
		node.Acts = slices.Contains(actions, node.Kind)
		around.Children = append(around.Children, node)
		around = node
	}
	f.adjust(f.Root)
	f.names = map[string][]*Node{}
	for node := range f.Root.All() {
		if node.Role == Name {
			f.names[node.Text()] = append(f.names[node.Text()], node)
		}
	}
}

func (f *File) adjust(node *Node) {
	for _, child := range node.Children {
		f.adjust(child)
	}
	// A block may end in comments, which have no nodes.
	if f.dialect.Indented && node != f.Root && node.Last() != nil && strings.TrimSpace(f.Scan.Masked[node.Last().End:node.End]) == "" {
		node.End = node.Last().End
	}
	if node.Role == Member && len(node.Children) > 1 && node.Last().Role == Name {
		node.Last().Role = Label
	}
	f.dialect.Adjust(node)
}
