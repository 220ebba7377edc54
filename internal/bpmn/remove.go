package bpmn

import (
	"regexp"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/text"
)

func isLink(e *element) bool {
	return is(e, "sequenceFlow", "messageFlow", "association", "dataInputAssociation", "dataOutputAssociation")
}

// references returns what an element itself refers to, by its attributes or its text.
func (m *Model) references(e *element) (targets []*element) {
	refers := func(name string) bool {
		return strings.HasSuffix(name, "Ref") && !is(e, "itemDefinition") || strings.HasSuffix(name, "Refs") ||
			slices.Contains([]string{"bpmnElement", "sourceElement", "targetElement", "incoming", "outgoing", "source", "target"}, name)
	}
	for name, value := range e.Attributes() {
		if refers(name) {
			targets = append(targets, m.at(value))
		}
	}
	if refers(e.Local) {
		targets = append(targets, m.at(e.Text()))
	}
	return targets
}

// goesAlong returns what must be removed when something that an element refers to is, or nil if the element stands in the way.
func goesAlong(e, target *element) *element {
	switch {
	case e.Space == drawing.URI && e.Local == "BPMNPlane":
		return e.Parent
	case e.Space == drawing.URI, isLink(e), is(e, "incoming", "outgoing", "flowNodeRef", "dataInputRefs"):
		return e
	case isLink(e.Parent) && !is(target, "property"):
		return e.Parent
	}
	return nil
}

// remove takes elements out with the links, shapes and list entries that have no meaning without them. It
// fails if anything else refers to them.
func (m *Model) remove(elements ...*element) error {
	users := map[*element][]*element{}
	for e := range m.root.All() {
		for _, target := range m.references(e) {
			users[target] = append(users[target], e)
		}
	}
	doomed := map[*element]bool{}
	var obstacles []*element
	for i := 0; i < len(elements); i++ {
		for e := range elements[i].All() {
			if doomed[e] {
				continue
			}
			doomed[e] = true
			for _, user := range users[e] {
				if along := goesAlong(user, e); along != nil {
					elements = append(elements, along)
				} else {
					obstacles = append(obstacles, user)
				}
			}
		}
	}
	obstacles = slices.DeleteFunc(obstacles, func(e *element) bool { return doomed[e] })
	if len(obstacles) > 0 {
		return stillUsed(describe(elements[0]), obstacles)
	}
	for _, e := range elements {
		if source := m.at(e.Get("sourceRef")); is(e, "sequenceFlow") && source.Get("default") == e.Get("id") && source != nil {
			source.Set("default", "")
		}
		e.Remove()
	}
	for e := range doomed {
		if m.byID[e.Get("id")] == e {
			delete(m.byID, e.Get("id"))
		}
	}
	return nil
}

func stillUsed(what string, users []*element) error {
	var names []string
	for _, user := range users {
		if name := describe(user); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return fault.New(fault.Conflict, "%s is still referenced by %s", what, text.Cut(strings.Join(names, ", "), 500)).
		WithHint("Nothing was written. Remove or change those first.")
}

// placeholder matches an expression in an attribute.
var placeholder = regexp.MustCompile(`[#$]\{[^}]*}`)

// codeNaming returns the elements in a scope whose scripts or expressions have a word.
func codeNaming(scope *element, word string) (users []*element) {
	for e := range scope.All() {
		isCode := e.Local == "script" || is(e, "from", "to", "transformation", "condition") || endsIn(e, "Expression") ||
			endsIn(e, "Condition")
		code := ""
		if isCode {
			code = e.Text()
		}
		for _, value := range e.Attributes() {
			code += " " + strings.Join(placeholder.FindAllString(value, -1), " ")
		}
		if text.WordOffsets(code, word) != nil {
			users = append(users, e)
		}
	}
	return users
}
