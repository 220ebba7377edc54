package bpmn

import (
	"cmp"
	"slices"
	"strings"

	"sextant/internal/fault"
)

// The kinds of node that can be added. jBPM runs a plain task with a taskName through the handler of that name.
const (
	ServiceTask = "task"
	SubflowCall = "callActivity"
	ScriptTask  = "scriptTask"
	Gateway     = "exclusiveGateway"
	StartEvent  = "startEvent"
	EndEvent    = "endEvent"
	UserTask    = "userTask"
)

// Fields are what is to be set on a node. One that is nil stays as it is, and one that is empty is removed.
type Fields struct {
	Name, TaskName, DisplayName, Icon, CalledElement, Script, ScriptFormat, Direction, SignalRef, GroupID *string
}

// AddNode returns the new node's id.
func (m *Model) AddNode(kind, id, container string, fields Fields) (string, error) {
	scope, lane, err := m.container(container)
	if err != nil {
		return "", err
	}
	node, err := m.create(scope, kind, id)
	if err != nil {
		return "", err
	}
	switch kind {
	case SubflowCall:
		node.SetIn(drools, "waitForCompletion", "true").SetIn(drools, "independent", "true")
	case ScriptTask:
		fields.ScriptFormat = cmp.Or(fields.ScriptFormat, new(java))
	}
	if err := m.set(node, fields); err != nil {
		return "", err
	}
	for outer := lane; outer != nil && outer != scope; outer = outer.Parent {
		if is(outer, "lane") {
			add(outer, "flowNodeRef").SetText(node.Get("id"))
		}
	}
	m.drawNew(node, cmp.Or(lane, scope))
	return node.Get("id"), nil
}

func (m *Model) findNode(id string) (*element, error) {
	return m.find(id, "node", func(e *element) bool { return isFlowNode(e) || isData(e) })
}

// UpdateNode changes the fields that are given.
func (m *Model) UpdateNode(id string, fields Fields) error {
	node, err := m.findNode(id)
	if err != nil {
		return err
	}
	if fields == (Fields{}) {
		return fault.New(fault.InvalidArgument, "no field to update was given").
			WithHint("Pass `name`, or another field of the node.")
	}
	return m.set(node, fields)
}

func (m *Model) set(node *element, fields Fields) error {
	plain := func(name string) func(string) error {
		return func(value string) error {
			node.Set(name, value)
			return nil
		}
	}
	extension := func(name string) func(string) error {
		return func(value string) error {
			node.SetIn(drools, name, value)
			return nil
		}
	}
	isService := is(node, "task", "serviceTask")
	for _, field := range []struct {
		name    string
		value   *string
		applies bool
		set     func(string) error
	}{
		{"name", fields.Name, true, plain("name")},
		{"taskName", fields.TaskName, isService, extension("taskName")},
		{"displayName", fields.DisplayName, isService, extension("displayName")},
		{"icon", fields.Icon, isService, extension("icon")},
		{"calledElement", fields.CalledElement, is(node, SubflowCall), plain("calledElement")},
		{"scriptFormat", fields.ScriptFormat, is(node, ScriptTask), plain("scriptFormat")},
		{"script", fields.Script, is(node, ScriptTask), func(script string) error {
			need(node, "script").SetText(script)
			return nil
		}},
		{"direction", fields.Direction, endsIn(node, "Gateway"), func(direction string) error {
			defer m.adviseOn(node)
			return plain("gatewayDirection")(strings.ToUpper(direction[:1]) + direction[1:])
		}},
		{"signalRef", fields.SignalRef, endsIn(node, "Event"), func(signal string) error { return m.setSignal(node, signal) }},
		{"groupId", fields.GroupID, is(node, UserTask), func(group string) error { return m.setGroup(node, group) }},
	} {
		if field.value == nil {
			continue
		} else if !field.applies {
			return fault.New(fault.InvalidArgument, "%s has no %s", describe(node), field.name).WithHint("Leave `%s` out.", field.name)
		} else if err := field.set(*field.value); err != nil {
			return err
		}
	}
	return nil
}

func (m *Model) setSignal(event *element, id string) error {
	if id == "" {
		return m.remove(children(event, "signalEventDefinition")...)
	}
	if _, err := m.findKind(id, "signal", "signal"); err != nil {
		return fault.From(err).WithHint("Add it first, with bpmn2_signal.")
	}
	for _, other := range event.Elements() {
		if endsIn(other, "EventDefinition") && !is(other, "signalEventDefinition") {
			return fault.New(fault.Conflict, "%s has a %s already", describe(event), other.Local).
				WithHint("Add another event for the signal.")
		}
	}
	need(event, "signalEventDefinition").Set("signalRef", id)
	return nil
}

// groupAssignment returns the parts by which jBPM gives a user task its group: an input, and the assignment to that.
func groupAssignment(task *element) (input, association *element) {
	inputs := children(child(task, "ioSpecification"), "dataInput")
	if at := slices.IndexFunc(inputs, func(e *element) bool { return e.Get("name") == "GroupId" }); at >= 0 {
		input = inputs[at]
	}
	for _, candidate := range children(task, "dataInputAssociation") {
		if input != nil && bare(child(candidate, "targetRef").Text()) == input.Get("id") {
			association = candidate
		}
	}
	return input, association
}

func (m *Model) setGroup(task *element, group string) error {
	input, association := groupAssignment(task)
	if group == "" {
		if input == nil {
			return nil
		}
		return m.remove(input)
	}
	if input == nil {
		specification := need(task, "ioSpecification")
		input = m.identify(add(specification, "dataInput"), task.Get("id")+"_GroupId").Set("name", "GroupId")
		add(need(specification, "inputSet"), "dataInputRefs").SetText(input.Get("id"))
		need(specification, "outputSet")
	}
	if association == nil {
		association = add(task, "dataInputAssociation")
		add(association, "targetRef").SetText(input.Get("id"))
	}
	// A variable that gave the group would outrank the assignment.
	child(association, "sourceRef").Remove()
	assignment := need(association, "assignment")
	expression(assignment, "from").SetText(group)
	expression(assignment, "to").SetText(input.Get("id"))
	return nil
}

func expression(parent *element, kind string) *element {
	e := need(parent, kind)
	if bare(e.GetIn(schema.URI, "type")) != "tFormalExpression" {
		e.SetIn(schema, "type", e.Qualify(core, "tFormalExpression"))
	}
	return e
}

// RemoveNode takes a node out, with its flows, associations and shapes.
func (m *Model) RemoveNode(id string) error {
	node, err := m.findNode(id)
	if err != nil {
		return err
	}
	return m.remove(node)
}
