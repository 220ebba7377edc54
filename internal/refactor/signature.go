package refactor

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/syntax"
)

// A wanted is an entry of the new parameter list.
type wanted struct {
	parameter
	// from is the index of the parameter that it continues, or -1.
	from int
	// head is its declaration up to the type, and argument is what callers pass if it is new.
	head, argument string
}

// A signatureChange rewrites the declarations and the calls of a function in Python or TypeScript.
type signatureChange struct {
	*Modules
	name string
	// old are the parameters of the declaration that was named, without the receiver.
	old []parameter
	// next is nil if they stay.
	next []wanted
	// dropped are the arguments that go.
	dropped []*Node
	// isForwarding is set while a call is changed that stands in the function or an override, and so passes new parameters on.
	isForwarding bool
}

// ChangeSignature plans a change of signature. The Editor's spans must already have the new name.
func (m *Modules) ChangeSignature(ctx context.Context, change lang.SignatureChange) error {
	s := &signatureChange{Modules: m, name: change.Symbols[0].Name}
	functions := s.declarations(ctx, change.Symbols)
	if m.err != nil {
		return m.err
	}
	_, s.old = s.split(functions[0])
	if change.Parameters != nil {
		s.readList(functions[0], change.Parameters)
	}
	if m.err == nil && s.next != nil {
		if name := functions[0].Name; name != nil && !s.isExtension() {
			m.checkComputed(name)
		}
		if m.isCollected(change.Symbols[0]) {
			m.Doubt(functions[0], "pytest passes fixtures to %s by the names of its parameters", s.name)
		}
		// An argument that moves takes the new names along.
		for _, function := range functions {
			s.renameParameters(function)
		}
		s.changeCalls(ctx, functions, change.Uses)
		s.checkUnseen(ctx, m.NodeAt(ctx, change.Symbols[0].Path, change.Symbols[0].At), functions)
	}
	for _, function := range functions {
		if m.err == nil && s.next != nil {
			s.changeList(function, function == functions[0])
		}
		if change.ReturnType != "" {
			s.changeResult(function, change.ReturnType)
		}
	}
	return m.Finish(ctx)
}

// checkUnseen doubts the ways in which the function may be called with its old arguments, though no reference shows it.
func (s *signatureChange) checkUnseen(ctx context.Context, name *Node, functions []*Node) {
	if name == nil {
		return
	}
	if !s.isExtension() && isExported(name) {
		s.checkNamespaces(ctx, name)
	}
	s.checkNamesakes(ctx, name, func(other *Node) bool {
		function := functionNamed(other)
		if function == nil {
			return s.isExtension()
		}
		return slices.Contains(functions, function) || s.isExtension() && len(parametersOf(function)) <= len(s.old)
	})
}

// declarations returns the functions that change, with their overloads. The first is the one that was named, or of
// overloads the implementation.
func (s *signatureChange) declarations(ctx context.Context, symbols []lang.Symbol) []*Node {
	var functions []*Node
	for _, symbol := range symbols {
		name := s.NodeAt(ctx, symbol.Path, symbol.At)
		if name == nil {
			return nil
		}
		function := functionNamed(name)
		if function == nil {
			s.Unsupported(name, "%s is not declared with a list of parameters here", symbol.Name)
			return nil
		}
		for _, other := range slices.Backward(overloadsOf(function)) {
			if !slices.Contains(functions, other) {
				functions = append(functions, other)
			}
		}
	}
	return functions
}

// functionNamed returns the function that a name declares, directly or as its value or type, or nil.
func functionNamed(name *Node) *Node {
	definition := name.Parent
	for _, function := range []*Node{definition, definition.Value.Bare(), definition.Type.Last()} {
		if definition.Name == name && function.Has(Function) && function.Child(Parameters) != nil {
			return function
		}
	}
	return nil
}

// overloadsOf returns the functions of one name that stand side by side with a function, itself included.
func overloadsOf(function *Node) []*Node {
	if function.Name == nil {
		return []*Node{function}
	}
	var all []*Node
	for _, sibling := range StatementOf(function).Parent.Children {
		for sibling.Role == Part && sibling.Last() != nil {
			sibling = sibling.Last()
		}
		if sibling.Role == Function && sibling.Name != nil && sibling.Name.Text() == function.Name.Text() &&
			sibling.HasToken("static") == function.HasToken("static") {
			all = append(all, sibling)
		}
	}
	if all == nil {
		return []*Node{function}
	}
	return all
}

// split takes a function's receiver off its parameters.
func (s *signatureChange) split(function *Node) (receiver, others []parameter) {
	all := parametersOf(function)
	if len(all) > 0 && (all[0].node.First().Has(This) ||
		s.Dialect.Indented && s.Dialect.ReceiverOf(function) != NoReceiver && all[0].isPositional()) {
		return all[:1], all[1:]
	}
	return nil, all
}

var (
	parameterHead = regexp.MustCompile(`^((?:\w+\s+)*(?:\*{1,2}|\.\.\.)?)\s*([\pL_$][\pL\pN_$]*)(\??)$`)
	modifiers     = regexp.MustCompile(`^(?:(?:public|private|protected|readonly|override)\s+)*\W*$`)
	defaultValue  = regexp.MustCompile(`^default\s+`)
)

const listHint = "Write each as `[old ->] name[: type] [= value]`. A new one needs a value for callers to pass, or `= default value`."

func (s *signatureChange) readList(function *Node, asked []lang.Parameter) {
	receiver, _ := s.split(function)
	s.next = []wanted{}
	var heads []string
	for i, a := range asked {
		w := s.readEntry(a)
		if i == 0 && receiver != nil && (w.name == receiver[0].name || w.name == "this") {
			continue
		}
		isRepeated := slices.ContainsFunc(s.next,
			func(other wanted) bool { return other.name == w.name || w.from >= 0 && other.from == w.from })
		if isRepeated {
			s.Invalid(listHint, "%s is in the list twice", w.name)
		}
		s.next = append(s.next, w)
		heads = append(heads, strings.TrimSpace(w.head))
	}
	list := make([]parameter, len(s.next))
	assignPassing(s.Dialect, list, heads)
	var optional *wanted
	for i := range s.next {
		w := &s.next[i]
		w.passing = list[i].passing
		if w.from < 0 && w.isPositional() && optional != nil && w.argument != "" {
			w.value, w.argument, w.isOptional = w.argument, "", true
		}
		switch {
		case w.passing == marker || w.isRest() && (w.from < 0 || s.old[w.from].passing == w.passing):
		case w.isRest() || w.from >= 0 && s.old[w.from].isRest():
			s.Invalid(listHint, "%s cannot change between taking one argument and taking several", w.name)
		case w.from < 0 && !w.isOptional && w.argument == "":
			s.Invalid(listHint, "%s is no parameter of %s, and has no value for callers to pass", w.name, s.name)
		case w.isOptional && w.isPositional():
			optional = w
		case optional != nil && w.isPositional() && s.Dialect.Indented:
			s.Invalid(listHint, "%s has no default, and cannot follow %s, which has one", w.name, optional.name)
		}
	}
}

func (s *signatureChange) readEntry(asked lang.Parameter) wanted {
	head, typ := asked.Declaration, ""
	if colon := syntax.IndexOutside(head, ":"); colon >= 0 {
		head, typ = strings.TrimSpace(head[:colon]), strings.TrimSpace(head[colon+1:])
	}
	w := wanted{parameter: parameter{name: head, typ: typ}, head: head, from: -1}
	if s.Dialect.Indented && (head == "*" || head == "/") {
		return w
	}
	parts := parameterHead.FindStringSubmatch(head)
	if parts == nil || !modifiers.MatchString(parts[1]) {
		s.Invalid(listHint, "%q is not a parameter", asked.Declaration)
		return w
	}
	w.name = parts[2]
	w.isOptional = parts[3] != ""
	w.from = slices.IndexFunc(s.old, func(p parameter) bool { return p.name == cmp.Or(asked.From, w.name) })
	value := defaultValue.ReplaceAllString(asked.Value, "")
	switch {
	case w.from < 0 && asked.From != "":
		s.Invalid(listHint, "%s has no parameter %s", s.name, asked.From)
	case w.from >= 0:
		w.value = value
		w.isOptional = w.isOptional || value != "" || s.old[w.from].isOptional
		if parts[1] == "" && s.old[w.from].isRest() {
			w.head = s.old[w.from].node.File.Text[s.old[w.from].node.Start:cmp.Or(s.old[w.from].declared, s.old[w.from].node).Start] + head
		}
	case value != asked.Value:
		w.value = value
		w.isOptional = true
	default:
		w.argument = value
	}
	return w
}

// isExtension reports whether every old call is still right: the list keeps its order and names, and gains only
// optional parameters at its end.
func (s *signatureChange) isExtension() bool {
	kept := 0
	for _, w := range s.next {
		for kept < len(s.old) && s.old[kept].passing == marker {
			kept++
		}
		switch {
		case w.passing == marker:
		case w.from < 0 && w.argument == "" && (w.passing == byKeyword || !slices.ContainsFunc(s.old[kept:], takesPositions)):
		case w.from != kept || w.passing != s.old[kept].passing || s.Dialect.Indented && w.name != s.old[kept].name:
			return false
		case w.value != "" && w.value != s.old[kept].value && s.old[kept].isOptional:
			return false
		default:
			kept++
		}
	}
	return !slices.ContainsFunc(s.old[kept:], func(p parameter) bool { return p.passing != marker })
}

func takesPositions(p parameter) bool { return p.isPositional() || p.passing == restOfPositions }
