package refactor

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/syntax"
)

func (s *signatureChange) changeCalls(ctx context.Context, functions []*Node, uses []lang.Reference) {
	var calls []*Node
	for _, reference := range uses {
		use := s.NodeAt(ctx, reference.Path, reference.At)
		if use == nil || reference.Access == lang.Doc || use.Around(Directive, Type) != nil || use.Scope != nil ||
			slices.Contains(functions, functionNamed(use)) {
			continue
		}
		whole := use.Whole()
		for whole.Parent.Is("non_null_expression", "generic_type", "instantiation_expression") {
			whole = whole.Parent
		}
		switch {
		case whole.IsCallee() && whole.Parent.Child(Arguments) != nil:
			calls = append(calls, whole.Parent)
		case use.Role == Literal && use.Top().First().Has(Assignment), use.Parent.Is("export_statement"): // It is only exported.
		case s.isExtension() && (s.Dialect.Indented || len(s.next) == len(s.old)):
		default:
			s.Doubt(use, "%s is used here without being called, and whatever calls it would pass the old arguments", s.name)
		}
	}
	if s.name == "__init__" || s.name == "constructor" {
		calls = append(calls, s.indirectConstructions(ctx, functions[0].Around(Class), map[*Node]bool{})...)
	}
	// A call in the arguments of another ends first.
	slices.SortStableFunc(calls, func(a, b *Node) int { return cmp.Or(strings.Compare(a.File.Path, b.File.Path), a.End-b.End) })
	for _, call := range slices.Compact(calls) {
		s.checkKeywords(call)
		if s.err == nil && !s.isExtension() {
			s.isForwarding = slices.Contains(functions, call.Around(Function))
			s.changeCall(ctx, functions[0], call)
		}
	}
}

// checkKeywords doubts a keyword that ends in **kwargs, and that a parameter would now take.
func (s *signatureChange) checkKeywords(call *Node) {
	for _, item := range call.Child(Arguments).Children {
		if item.Role != Keyword {
			continue
		}
		name := item.First().Text()
		if slices.ContainsFunc(s.next, func(w wanted) bool { return w.name == name }) &&
			!slices.ContainsFunc(s.old, func(p parameter) bool { return p.name == name }) {
			s.Doubt(item, "the new parameter %s would take this argument", name)
		}
	}
}

// indirectConstructions returns the calls that run a class's constructor: those of the class, of the subclasses that
// inherit it, of cls and of super.
func (s *signatureChange) indirectConstructions(ctx context.Context, class *Node, seen map[*Node]bool) []*Node {
	if class == nil || class.Name == nil || seen[class] {
		return nil
	}
	seen[class] = true
	var calls []*Node
	for call := range class.All() {
		if call.Role != Call || call.Around(Class) != class || call.Child(Arguments) == nil {
			continue
		}
		switch callee := call.First().Text(); {
		case callee == "type(self)", callee == "self.__class__", callee == "this" && call.HasToken("new"),
			callee == "cls" && call.First().isSelf():
			calls = append(calls, call)
		}
	}
	uses, _, err := s.Engine.References(ctx, s.Meaning(ctx, class.Name), false)
	s.Fail(err)
	for _, reference := range uses {
		if reference.Declares || reference.Library || reference.Access == lang.Doc {
			continue
		}
		use := s.NodeAt(ctx, reference.Path, reference.At)
		if use == nil || !use.Has(Name, Label) || use.Around(Directive, Type) != nil {
			continue
		}
		use = use.Whole()
		if use.Parent.Has(Index) && use.Parent.First() == use {
			use = use.Parent // It has type arguments.
		}
		switch subclass := use.Parent.Parent; {
		case use.IsCallee() && use.Parent.Child(Arguments) != nil:
			calls = append(calls, use.Parent)
		case subclass.Has(Class) && use.Parent != subclass.Value && use.Parent.Role != Keyword:
			calls = append(calls, s.throughSubclass(ctx, subclass, use, seen)...)
		case use.Parent.Has(Arguments) && slices.Contains([]string{"isinstance", "issubclass", "super"}, subclass.First().Text()):
		case use.Parent.Has(Arguments, Keyword, Assignment, Declarator, Return, Parameter, Display) && !s.isExtension():
			s.Doubt(use, "the class is passed on here, and whatever calls it would pass the old arguments")
		}
	}
	return calls
}

func (s *signatureChange) throughSubclass(ctx context.Context, subclass, base *Node, seen map[*Node]bool) []*Node {
	var calls []*Node
	hasOwn := false
	for n := range subclass.All() {
		hasOwn = hasOwn || n.Role == Function && n.Name != nil && n.Name.Text() == s.name && n.Around(Class) == subclass
		if n.Role == Call && n.First().Text() == "super" && !s.Dialect.Indented && n.Around(Class) == subclass {
			calls = append(calls, n)
		}
	}
	if hasOwn {
		return calls
	}
	// A base before the class may have one of its own, and a decorator may write one.
	if base != base.Parent.First() || subclass.Parent.First().Is("decorator") {
		s.Doubt(subclass.Name, "%s may or may not inherit this constructor", subclass.Name.Text())
	}
	return s.indirectConstructions(ctx, subclass, seen)
}

// A passed is an argument of a new call.
type passed struct {
	text string
	// from is the argument that it was, or nil.
	from *argument
}

func (s *signatureChange) changeCall(ctx context.Context, function, call *Node) {
	list := call.Child(Arguments)
	items := list.Children
	var texts []string
	// Class.method(instance) passes the receiver itself.
	if callee := call.First(); s.Dialect.Indented && s.Dialect.ReceiverOf(function) == InstanceReceiver && callee.Role == Member &&
		callee.Last().Text() == s.name && len(items) > 0 && s.isClass(ctx, callee.First()) {
		texts = append(texts, s.takeCode(items[0]).Text)
		items = items[1:]
	}
	arguments := s.bind(items, s.old)
	if !s.keepsSpreads(arguments) {
		return
	}
	s.checkDefaults(call, arguments)
	next := s.arrange(arguments)
	for i := range arguments {
		a := &arguments[i]
		at := slices.IndexFunc(next, func(p passed) bool { return p.from == a })
		does := effectsOf(a.value)
		if at < 0 {
			s.dropped = append(s.dropped, a.node)
		}
		if at < 0 && (does.acts || does.sets != nil) {
			s.Doubt(a.node, "the argument %s may have a side effect, and would be dropped", excerpt(a.value.Text()))
		}
		for _, earlier := range next[:max(at, 0)] {
			if earlier.from != nil && earlier.from.node.Start > a.node.Start && does.conflicts(effectsOf(earlier.from.value)) {
				s.Doubt(a.node, "the argument %s would be evaluated after %s", excerpt(a.value.Text()), excerpt(earlier.from.value.Text()))
			}
		}
	}
	for _, p := range next {
		texts = append(texts, p.text)
	}
	s.writeList(list, texts)
}

// changesDefault reports whether an optional parameter of a JavaScript function gets another default.
func (s *signatureChange) changesDefault(w wanted) bool {
	return s.Dialect.Absent != "" && w.from >= 0 && s.old[w.from].isOptional && w.value != "" && w.value != s.old[w.from].value
}

// checkDefaults doubts a call that may get a new default, and cannot be given the old one.
func (s *signatureChange) checkDefaults(call *Node, arguments []argument) {
	for _, w := range s.next {
		if !s.changesDefault(w) {
			continue
		}
		at := slices.IndexFunc(arguments, func(a argument) bool { return a.parameter == w.from })
		switch isAbsent := at < 0 || arguments[at].value.Text() == s.Dialect.Absent; {
		case isAbsent && s.old[w.from].value == "":
			s.Doubt(call, "this call leaves %s undefined, and would get the new default", w.name)
		case !isAbsent && !arguments[at].value.isDefined():
			s.Doubt(arguments[at].node, "%s would get its new default if %s is undefined", w.name, excerpt(arguments[at].value.Text()))
		}
	}
}

func (s *signatureChange) isDropped(n *Node) bool {
	return slices.ContainsFunc(s.dropped, func(argument *Node) bool { return argument.Holds(n) })
}

// keepsSpreads fails if a call spreads values over parameters that change.
func (s *signatureChange) keepsSpreads(arguments []argument) bool {
	for _, a := range arguments {
		if a.parameter >= 0 {
			continue
		}
		isSafe := strings.HasPrefix(a.node.Text(), "**")
		for i, p := range s.old {
			isGiven := slices.ContainsFunc(arguments, func(other argument) bool { return other.parameter == i })
			staysNamed := slices.ContainsFunc(s.next, func(w wanted) bool {
				return w.from == i && (w.name == p.name && w.passing != byPosition && (w.value == "" || w.value == p.value) || w.isRest())
			})
			isSafe = isSafe && (isGiven || staysNamed || p.passing == marker || p.passing == byPosition)
		}
		if !isSafe {
			s.Unsupported(a.node, "the call spreads %s over parameters that change", excerpt(a.node.Text()))
		}
	}
	return s.err == nil
}

// arrange returns the new arguments. What was passed by keyword stays so, in the same order.
func (s *signatureChange) arrange(arguments []argument) []passed {
	givenTo := func(w wanted) (given []*argument) {
		for i := range arguments {
			if w.from >= 0 && arguments[i].parameter == w.from {
				given = append(given, &arguments[i])
			}
		}
		return given
	}
	// Up to this index, there is no other way than by position.
	lastPosition := -1
	for i, w := range s.next {
		if (w.passing == byPosition || w.passing == restOfPositions) && (givenTo(w) != nil || s.valueFor(w) != "") {
			lastPosition = i
		}
	}
	var positions, keywords []passed
	isInLine := true
	for i, w := range s.next {
		given := givenTo(w)
		if w.isRest() {
			for _, a := range given {
				if item := (passed{s.takeCode(a.node).Text, a}); w.passing == restOfPositions {
					positions = append(positions, item)
				} else {
					keywords = append(keywords, item)
				}
			}
			continue
		}
		p := passed{text: s.valueFor(w)}
		if given != nil {
			p = passed{s.takeCode(given[0].value).Text, given[0]}
		}
		if given != nil && s.changesDefault(w) && given[0].value.Text() == s.Dialect.Absent {
			p.text = cmp.Or(s.valueFor(w), p.text)
		}
		wasKeyword := given != nil && given[0].node.Role == Keyword
		switch {
		case w.passing == marker:
		case i <= lastPosition:
			p.text = cmp.Or(p.text, s.Dialect.Absent, w.value)
			if p.text == "" && w.from >= 0 {
				p.text = s.oldDefault(w)
			}
			positions = append(positions, p)
		case p.text == "":
			isInLine = false
		case isInLine && w.isPositional() && !wasKeyword:
			positions = append(positions, p)
		default:
			isInLine = false
			p.text = w.name + "=" + p.text
			keywords = append(keywords, p)
		}
	}
	for i := range arguments {
		if a := &arguments[i]; a.parameter < 0 {
			keywords = append(keywords, passed{s.takeCode(a.node).Text, a})
		}
	}
	slices.SortStableFunc(keywords, func(a, b passed) int { return cmp.Compare(a.order(), b.order()) })
	return append(positions, keywords...)
}

// order keeps a new keyword after the old ones, but before a spread.
func (p passed) order() int {
	switch {
	case p.from == nil:
		return math.MaxInt - 1
	case p.from.parameter < 0 && p.from.node == p.from.node.Parent.Last():
		return math.MaxInt
	}
	return p.from.node.Start
}

// valueFor returns what a call that has no argument for a parameter must pass, or "".
// If the default changes, that is the old one.
func (s *signatureChange) valueFor(w wanted) string {
	if w.from >= 0 && w.value != "" && s.old[w.from].value != "" && w.value != s.old[w.from].value {
		return s.oldDefault(w)
	}
	if s.isForwarding && w.argument != "" {
		return w.name
	}
	return w.argument
}

func (s *signatureChange) oldDefault(w wanted) string {
	value := s.old[w.from].node.Value
	if value == nil {
		return ""
	}
	for n := range value.All() {
		if n.Has(Name, This, Display) {
			s.Doubt(value, "calls would have to spell out the default %s, which may mean something else there", excerpt(value.Text()))
		}
	}
	return value.Text()
}

// writeList replaces the items in a pair of parentheses. A list with one item on each line stays so.
func (s *signatureChange) writeList(list *Node, items []string) {
	f := list.File
	old := list.Children
	s.checkComments(list, items)
	s.checkEcho(list, "("+strings.Join(items, ", ")+")")
	if len(old) == 0 || old[0].Start == list.Start || len(items) == 0 {
		s.Replace(list, "("+strings.Join(items, ", ")+")")
		return
	}
	first, last := old[0], old[len(old)-1]
	separator := ", "
	if len(old) > 1 && strings.Contains(f.Text[first.End:old[1].Start], "\n") {
		separator = ",\n" + old[1].Indent()
	} else if len(old) == 1 && strings.Contains(f.Text[list.Start:first.Start], "\n") {
		separator = ",\n" + first.Indent()
	}
	s.take(f, first.Start, last.End)
	// The text between the items stays where it is, since it may hold comments.
	for i, item := range old {
		switch {
		case i == min(len(old), len(items))-1:
			s.Add(f, item.Span(strings.Join(items[i:], separator)))
		case i < len(items):
			s.Add(f, item.Span(items[i]))
		default:
			s.Add(f, edit.Span{Start: old[i-1].End, End: item.End})
		}
	}
}

// checkComments doubts a comment beside the items of a list, if one of them leaves its place.
func (s *signatureChange) checkComments(list *Node, items []string) {
	hasMoved := len(items) < len(list.Children)
	for i, old := range list.Children[:min(len(items), len(list.Children))] {
		head, _, _ := strings.Cut(strings.NewReplacer(":", " ", "=", " ").Replace(old.Text()), " ")
		hasMoved = hasMoved || !strings.HasPrefix(items[i], head)
	}
	for _, span := range list.File.Scan.Spans {
		if hasMoved && span.Kind == syntax.Comment && list.File.At(span.Start) == list {
			s.Doubt(list, "a comment in this list would end up beside another item, or be lost")
		}
	}
}
