package refactor

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
)

// counterparts returns, for each old parameter, its index in another declaration's list, or -1.
func (s *signatureChange) counterparts(own []parameter) []int {
	indexes := make([]int, len(s.old))
	isNamed := func(p parameter) bool {
		return slices.ContainsFunc(s.old, func(other parameter) bool { return other.name == p.name })
	}
	for i, p := range s.old {
		indexes[i] = slices.IndexFunc(own, func(other parameter) bool { return other.name == p.name })
		isAtPosition := i < len(own) && (p.isPositional() && own[i].isPositional() || p.isRest() && own[i].passing == p.passing)
		if isAtPosition && (!s.Dialect.Indented || indexes[i] < 0 && !isNamed(own[i])) {
			indexes[i] = i
		}
	}
	return indexes
}

// changeList rewrites one declaration. An override keeps its own names, and the parameters that only it has.
func (s *signatureChange) changeList(function *Node, isPrimary bool) {
	receiver, own := s.split(function)
	indexes := s.counterparts(own)
	if decorator := s.Dialect.Wrapped(function); decorator != nil && !s.isExtension() {
		s.Doubt(decorator, "this decorator may call %s with its old parameters", s.name)
	}
	for n := range function.Value.All() {
		if n.Role == Name && (n.Text() == "arguments" || n.Text() == "locals" && n.IsCallee()) && n.Binding() == nil {
			s.Doubt(n, "%s reads its parameters through %s", s.name, n.Text())
		}
	}
	if !isPrimary && slices.ContainsFunc(own, parameter.isRest) && slices.Contains(indexes, -1) {
		if !s.isExtension() {
			s.Unsupported(function, "this declaration of %s collects parameters that the others name", s.name)
		}
		return
	}
	var items []string
	for _, p := range receiver {
		items = append(items, s.take(function.File, p.node.Start, p.node.End))
	}
	// TypeScript lets a declaration leave out the last parameters.
	needed := len(items)
	kept := map[int]bool{}
	for _, w := range s.next {
		switch {
		case w.from >= 0 && indexes[w.from] >= 0:
			kept[indexes[w.from]] = true
			items = append(items, s.continued(function, own[indexes[w.from]], w))
		case w.from >= 0 && s.Dialect.Indented:
			continue
		case w.from >= 0:
			items = append(items, s.declaration(function, w.name, cmp.Or(w.typ, s.old[w.from].typ), "", w.isOptional))
			continue
		default:
			s.checkFree(function, w.name)
			items = append(items, s.declaration(function, w.head, w.typ, w.value, w.isOptional))
		}
		needed = len(items)
	}
	items = items[:needed]
	for i, p := range own {
		switch {
		case kept[i] || p.passing == marker && slices.Contains(items, p.name):
		case slices.Contains(indexes, i):
			s.checkUnused(function, p)
		default:
			items = append(items, s.take(function.File, p.node.Start, p.node.End))
		}
	}
	s.writeList(function.Child(Parameters), items)
}

// declaration spells a parameter. A signature with no body can have no default in TypeScript.
func (s *signatureChange) declaration(function *Node, head, typ, value string, isOptional bool) string {
	if !s.Dialect.Indented && (function.Value == nil || value == "") && isOptional {
		head, value = strings.TrimSuffix(head, "?")+"?", ""
	}
	switch {
	case typ != "" && value != "":
		return head + ": " + typ + " = " + value
	case typ != "":
		return head + ": " + typ
	case value != "" && s.Dialect.Indented:
		return head + "=" + value
	case value != "":
		return head + " = " + value
	}
	return head
}

// continued returns the new text of a parameter that stays.
func (s *signatureChange) continued(function *Node, p parameter, w wanted) string {
	old := s.old[w.from]
	file := function.File
	if w.typ == "" && w.value == "" && w.isOptional == old.isOptional {
		return s.take(file, p.node.Start, p.node.End)
	}
	end := p.node.End
	if p.node.Type != nil || p.node.Value != nil {
		end = cmp.Or(p.node.Type, p.node.Value).Start
	}
	value := p.value
	if p.node.Value != nil {
		value = s.take(file, p.node.Value.Start, p.node.Value.End)
	}
	head := strings.TrimRight(s.take(file, p.node.Start, end), " :=?")
	return s.declaration(function, head, cmp.Or(w.typ, p.typ), cmp.Or(w.value, value), p.isOptional || w.isOptional && !old.isOptional)
}

func (s *signatureChange) renameParameters(function *Node) {
	_, own := s.split(function)
	indexes := s.counterparts(own)
	for _, w := range s.next {
		if w.from < 0 || indexes[w.from] < 0 || w.name == s.old[w.from].name {
			continue
		}
		if p := own[indexes[w.from]]; p.declared != nil && p.name == s.old[w.from].name {
			s.rename(function, p, w.name)
		}
	}
}

var docParameter = regexp.MustCompile(`(?:[@:](?:param|type)\s+(?:\{[^}\n]*\}\s*)?\[?)([\pL_$][\pL\pN_$]*)`)

func (s *signatureChange) rename(function *Node, p parameter, name string) {
	if p.node.Escapes {
		s.Unsupported(p.node, "%s is also a property; use rename for it", p.name)
	}
	s.checkFree(function, name)
	for _, use := range p.declared.Occurrences() {
		if hider := use.Lookup(name); hider != function && function.Holds(hider) {
			s.Doubt(use, "the name %s is already used here", name)
		}
		s.Replace(use, s.fit(Code{Text: name, Precedence: Primary}, use))
	}
	start, _ := StatementOf(cmp.Or(function.Name, function).Parent).Extent()
	end := function.Start
	if first := function.Value.First(); s.Dialect.Indented && first != nil && isDocstring(first) {
		start, end = first.Start, first.End
	}
	for _, found := range docParameter.FindAllStringSubmatchIndex(function.File.Text[start:max(start, end)], -1) {
		if span := (edit.Span{Start: start + found[2], End: start + found[3], Text: name}); function.File.Text[span.Start:span.End] == p.name {
			s.Add(function.File, span)
		}
	}
}

// checkFree doubts a new name that would take over one that the function already uses.
func (s *signatureChange) checkFree(function *Node, name string) {
	for _, other := range function.File.Names(name) {
		scope := other.Binding()
		isOld := scope == function && slices.ContainsFunc(other.Declarations(), function.Child(Parameters).Holds)
		isInner := scope != function && scope != function.Value && function.Holds(scope)
		if function.Value.Holds(other) && !isOld && !isInner {
			s.Doubt(other, "the name %s is already used in the body", name)
		}
	}
}

func (s *signatureChange) checkUnused(function *Node, p parameter) {
	if p.node.Escapes {
		s.Doubt(p.node, "the parameter %s is also a property", p.name)
	}
	for declared := range p.node.All() {
		if declared.Role != Name || declared.Scope != function {
			continue
		}
		for _, use := range declared.Occurrences() {
			if !p.node.Holds(use) && !s.isDropped(use) {
				s.Doubt(use, "the body still uses the parameter %s", use.Text())
			}
		}
	}
}

func (s *signatureChange) changeResult(function *Node, typ string) {
	isConstructor := s.name == "constructor"
	switch {
	case isConstructor || len(overloadsOf(function)) > 1:
		s.Invalid("Use edit_member to change one overload.",
			"%s is a constructor or has overloads, and so has no single result type", s.name)
	case s.Dialect.Indented && typ == "void":
		typ = "None"
	}
	list := function.Child(Parameters)
	switch {
	case function.Type != nil && strings.HasPrefix(function.Type.Text(), ":"):
		s.Replace(function.Type, ": "+typ)
	case function.Type != nil:
		s.Replace(function.Type, typ)
	case s.Dialect.Indented:
		s.Insert(function.File, list.End, " -> "+typ)
	case list.Kind == "":
		s.Replace(list, "("+strings.Trim(s.take(function.File, list.Start, list.End), "()")+"): "+typ)
	default:
		s.Insert(function.File, list.End, ": "+typ)
	}
}
