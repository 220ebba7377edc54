package refactor

import (
	"context"
	"slices"

	"sextant/internal/lang"
)

// Inline plans an inlining.
func (e *Editor) Inline(ctx context.Context, inlining lang.Inlining) error {
	name := e.NodeAt(ctx, inlining.Symbol.Path, inlining.Symbol.At)
	var uses []*Node
	for _, reference := range inlining.Uses {
		use := e.NodeAt(ctx, reference.Path, reference.At)
		switch {
		case use == nil || name == nil:
		case inlining.Remove && e.Host.Unimport(use):
		case !use.Has(Name, Label) || use.Around(Directive) != nil:
			e.Unsupported(use, "%s is named here in a way that cannot be replaced by its definition", inlining.Symbol.Name)
		case use.Written || use.Scope != nil || use.Whole().Parent.Role == Assignment && use.Whole().Parent.First() == use.Whole():
			e.Unsupported(use, "%s is assigned again here", inlining.Symbol.Name)
		default:
			uses = append(uses, use.Whole())
		}
	}
	if e.err != nil {
		return e.err
	}
	definition := name.Parent
	switch {
	case definition.Name != name || definition.Value == nil || definition.Has(Parameter, Class):
		e.Unsupported(name, "%s is not a function with a body, or a variable with a value of its own", name.Text())
	case name.Role == Name && name.Binding() != nil && name.reassignment() != nil:
		e.Unsupported(name.reassignment(), "%s is assigned again here", name.Text())
	case definition.Role == Function:
		e.inlineFunction(ctx, definition, uses, inlining.Remove)
	case definition.Value.Role == Function && e.Dialect.Absent != "" && !slices.ContainsFunc(uses, isNoCallee):
		e.inlineFunction(ctx, definition.Value, uses, inlining.Remove)
	default:
		e.inlineVariable(ctx, definition, uses, inlining.Remove)
	}
	if inlining.Remove && e.err == nil {
		e.removeDefinition(definition)
	}
	return e.Finish(ctx)
}

func isNoCallee(n *Node) bool { return !n.IsCallee() }

// StatementOf returns a definition with what belongs to it, such as its keyword, its decorators and `export`.
func StatementOf(definition *Node) *Node {
	n := definition
	for n.Parent.Has(Part, Statement) || n.Parent.Has(Declaration) && len(declaratorsOf(n.Parent)) == 1 {
		n = n.Parent
	}
	return n
}

func declaratorsOf(declaration *Node) []*Node {
	return slices.DeleteFunc(slices.Clone(declaration.Children), func(child *Node) bool { return child.Role != Declarator })
}

func (e *Editor) removeDefinition(definition *Node) {
	statement := StatementOf(definition)
	if statement.Parent.Role == Declaration && statement.Parent.HasToken(",") {
		e.removeItems(declaratorsOf(statement.Parent), func(item *Node) bool { return item == definition })
		return
	}
	if statement.Parent.Role == Display {
		e.removeItems(statement.Parent.Children, func(item *Node) bool { return item == statement })
		return
	}
	e.Remove(statement)
	if doc := DocstringOf(statement); doc != nil {
		e.Remove(doc)
	}
}

// DocstringOf returns the string that documents a Python assignment, or nil.
func DocstringOf(statement *Node) *Node {
	siblings := statement.Parent.Children
	next := slices.Index(siblings, statement) + 1
	if statement.File.dialect.Indented && statement.Role == Statement && next < len(siblings) && isDocstring(siblings[next]) {
		return siblings[next]
	}
	return nil
}

func isDocstring(statement *Node) bool {
	return statement.Role == Statement && statement.First().Has(Literal)
}

func (e *Editor) inlineVariable(ctx context.Context, definition *Node, uses []*Node, remove bool) {
	name := definition.Name
	value := definition.Value
	statement := StatementOf(definition)
	if statement.Parent.Role == Declaration {
		statement = StatementOf(statement.Parent)
	}
	isLocal := statement.Around(Function, Class).Has(Function)
	switch {
	case value.Role == Assignment:
		e.Unsupported(name, "%s shares its assignment with another target", name.Text())
	case name.Mutable || !isLocal && statement.Around(Class) != nil && name.Static == "":
		e.Unsupported(name, "%s is a field or a variable that other code can assign, and no constant", name.Text())
	case isLocal && statement.Parent.Role != Block, !isLocal && statement.Around(Class) == nil && statement.Parent != name.File.Root:
		e.Unsupported(name, "%s is declared in a condition or in the header of a statement", name.Text())
	case isLocal:
		e.checkLocal(definition, statement.Parent, uses, remove)
	default:
		e.checkConstant(definition, uses, remove)
	}
	for _, use := range uses {
		if value.Holds(use) {
			e.Unsupported(use, "%s refers to itself", name.Text())
		}
		e.checkContext(definition, use)
		if e.err != nil {
			return
		}
		if use.Role == Member && effectsOf(use.First()).acts {
			e.Doubt(use, "%s may have a side effect, and would no longer be evaluated", excerpt(use.First().Text()))
		}
		if use.IsCallee() && value.Bare().Has(Member, Index) && e.Dialect.Absent != "" {
			e.Doubt(use, "the call would get %s as its `this`", excerpt(value.Bare().First().Text()))
		}
		e.Put(e.Host.Convert(ctx, e.Copy(ctx, value, use), definition.Type, use, use), use)
	}
}

// checkContext fails if a value depends on the function, the class or the file that it is in, and a use is in another.
func (e *Editor) checkContext(definition, use *Node) {
	name := definition.Name.Text()
	for n := range definition.Value.All() {
		isBound := n.Role == This || n.Is("super") || n.Role == Name && n.Text() == "arguments" && n.Binding() == nil
		if isBound && !definition.Holds(thisOf(n)) && (thisOf(n) != thisOf(use) || n.Around(Class) != use.Around(Class)) {
			e.Unsupported(use, "the value of %s uses %s, which has another meaning here", name, n.Text())
		}
		if use.File == n.File || e.Dialect.Obstacle == nil {
			continue
		}
		if why := e.Dialect.Obstacle(n, n.File.Root); why != "" {
			e.Unsupported(n, "%s cannot be inlined in another file, since %s", name, why)
		}
	}
}

func (e *Editor) checkLocal(definition, block *Node, uses []*Node, remove bool) {
	name := definition.Name
	for _, use := range uses {
		if !block.Holds(use) || use.Start < definition.Value.Start {
			e.Unsupported(use, "%s may not have been assigned here", name.Text())
			return
		}
		if use.Escapes && (len(uses) > 1 || !definition.Value.Bare().Has(Call, Display, Operator)) && !name.Plain {
			e.Doubt(use, "%s may be a copy that is changed here, or whose address is taken", name.Text())
		}
	}
	value := e.effectsAt(definition.Value, uses, remove)
	if name.Fixed {
		return
	}
	if !remove && (value.acts || value.allocates || value.sets != nil) {
		e.Doubt(uses[0], "the value of %s may have a side effect or make a new object, and would be evaluated twice", name.Text())
	}
	value.fails = value.fails && remove
	if why, use := standIns(nil).obstacle(value, uses, block, definition.End); why != "" {
		if use == nil {
			use = name
		}
		e.Doubt(use, "the value of %s %s", name.Text(), why)
	}
}

// checkConstant accepts a value that is the same whenever it is evaluated.
func (e *Editor) checkConstant(definition *Node, uses []*Node, remove bool) {
	value := e.effectsAt(definition.Value, uses, remove)
	switch name := definition.Name; {
	case name.Fixed || definition.Value.Fixed && definition.Value.Role != Member:
	case value.acts || value.allocates || value.sets != nil:
		e.Doubt(name, "the value of %s may have a side effect or make a new object, and would be evaluated at each use", name.Text())
	case value.reads && len(uses) > 0:
		e.Doubt(name, "the value of %s depends on state that may change before it is used", name.Text())
	}
}

// effectsAt returns the effects of a value that matter to some uses. None of them may notice that an object is new.
func (e *Editor) effectsAt(value *Node, uses []*Node, areAll bool) effects {
	all := effectsOf(value)
	mayNotice := func(use *Node) bool { return !e.Dialect.OnlyReads(value, use) }
	if areAll && value.Role == Display && e.Dialect.OnlyReads != nil && !slices.ContainsFunc(uses, mayNotice) {
		all.allocates = effectsOf(value.Children...).allocates
	}
	return all
}
