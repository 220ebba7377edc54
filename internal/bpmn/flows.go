package bpmn

import (
	"cmp"
	"fmt"

	"sextant/internal/fault"
)

// FlowFields are what is to be set on a sequence flow. One that is nil or for an end "" stays as it is, and one that is empty is removed.
type FlowFields struct {
	Source, Target                                string
	Name, Condition, Priority, EvaluatesToTypeRef *string
}

// AddFlow returns the new flow's id.
func (m *Model) AddFlow(id string, fields FlowFields) (string, error) {
	source, _, err := m.ends(fields.Source, fields.Target)
	if err != nil {
		return "", err
	}
	flow, err := m.create(source.Parent, "sequenceFlow", id)
	if err != nil {
		return "", err
	}
	return flow.Get("id"), m.setFlow(flow, fields)
}

func (m *Model) findFlow(id string) (*element, error) {
	return m.findKind(id, "sequence flow", "sequenceFlow")
}

// UpdateFlow changes the fields that are given.
func (m *Model) UpdateFlow(id string, fields FlowFields) error {
	flow, err := m.findFlow(id)
	if err != nil {
		return err
	}
	if fields == (FlowFields{}) {
		return fault.New(fault.InvalidArgument, "no field to update was given").
			WithHint("Pass `source`, `target`, `name`, `condition` or `priority`.")
	}
	return m.setFlow(flow, fields)
}

// RemoveFlow takes a flow out, with its line.
func (m *Model) RemoveFlow(id string) error {
	flow, err := m.findFlow(id)
	if err != nil {
		return err
	}
	return m.remove(flow)
}

func (m *Model) ends(sourceID, targetID string) (source, target *element, err error) {
	source, err = m.find(sourceID, "node", isFlowNode)
	if err != nil {
		return nil, nil, err
	}
	target, err = m.find(targetID, "node", isFlowNode)
	if err != nil {
		return nil, nil, err
	}
	refuse := func(format string, e *element) (*element, *element, error) {
		return nil, nil, fault.New(fault.InvalidArgument, format, describe(e)).WithHint("Choose another node for that end.")
	}
	switch {
	case is(source, EndEvent):
		return refuse("no flow can leave %s", source)
	case is(target, StartEvent, "boundaryEvent"):
		return refuse("no flow can enter %s", target)
	case source.Parent != target.Parent:
		return refuse("a flow cannot cross the boundary of %s", source.Parent)
	}
	for _, end := range []*element{source, target} {
		if end.Get("triggeredByEvent") == "true" {
			return refuse("%s is started by an event, and has no flows", end)
		}
	}
	return source, target, nil
}

func (m *Model) setFlow(flow *element, fields FlowFields) error {
	if fields.Name != nil {
		flow.Set("name", *fields.Name)
	}
	if fields.Source != "" || fields.Target != "" {
		err := m.connect(flow, cmp.Or(fields.Source, bare(flow.Get("sourceRef"))), cmp.Or(fields.Target, bare(flow.Get("targetRef"))))
		if err != nil {
			return err
		}
	}
	if fields.Priority != nil {
		flow.SetIn(drools, "priority", *fields.Priority)
	}
	if err := m.setCondition(flow, fields); err != nil {
		return err
	}
	source := m.at(flow.Get("sourceRef"))
	changed := fields.Source != "" ||
		fields.Condition != nil
	if changed && child(flow, "conditionExpression") != nil &&
		is(source, "parallelGateway", "eventBasedGateway") {
		return fault.New(fault.InvalidArgument, "a flow out of %s cannot have a condition", describe(source)).
			WithHint("Start the flow at an exclusive gateway.")
	}
	return nil
}

func (m *Model) connect(flow *element, sourceID, targetID string) error {
	source, target, err := m.ends(sourceID, targetID)
	if err != nil {
		return err
	} else if source.Parent != flow.Parent {
		return fault.New(fault.InvalidArgument, "a flow cannot move out of %s", describe(flow.Parent)).
			WithHint("Remove it, and add another.")
	}
	id, moved := flow.Get("id"), false
	for _, end := range []struct {
		node            *element
		attribute, list string
	}{{source, "sourceRef", "outgoing"}, {target, "targetRef", "incoming"}} {
		old := m.at(flow.Get(end.attribute))
		if old == end.node {
			continue
		}
		for _, entry := range children(old, end.list) {
			if bare(entry.Text()) == id {
				entry.Remove()
			}
		}
		if old.Get("default") == id && end.list == "outgoing" {
			old.Set("default", "")
		}
		flow.Set(end.attribute, end.node.Get("id"))
		add(end.node, end.list).SetText(id)
		m.adviseOn(end.node)
		moved = true
	}
	if moved {
		m.drawLine(flow, source, target)
	}
	return nil
}

func (m *Model) setCondition(flow *element, fields FlowFields) error {
	condition := child(flow, "conditionExpression")
	switch {
	case fields.Condition == nil:
	case *fields.Condition == "":
		condition.Remove()
		condition = nil
	case condition == nil:
		condition = expression(flow, "conditionExpression").Set("language", java).SetText(*fields.Condition)
	default:
		condition.SetText(*fields.Condition)
	}
	kind := fields.EvaluatesToTypeRef
	switch {
	case kind == nil || condition == nil && *kind == "":
		return nil
	case condition == nil:
		return fault.New(fault.InvalidArgument, "evaluatesToTypeRef is the type of a condition, and the flow has none").
			WithHint("Pass `condition` too.")
	case *kind != "":
		if _, err := m.findKind(*kind, "item definition", "itemDefinition"); err != nil {
			return fault.From(err).WithHint("Add it first, with bpmn2_item_definition.")
		}
	}
	expression(flow, "conditionExpression").Set("evaluatesToTypeRef", *kind)
	return nil
}

// adviseOn warns instead of failing, since a model passes through such states while it is rearranged.
func (m *Model) adviseOn(gateway *element) {
	single := map[string]string{"Diverging": "targetRef", "Converging": "sourceRef"}[gateway.Get("gatewayDirection")]
	count := 0
	for _, flow := range children(gateway.Parent, "sequenceFlow") {
		if single != "" && m.at(flow.Get(single)) == gateway {
			count++
		}
	}
	if count > 1 {
		m.Advice = fmt.Sprintf(
			"jBPM lets a gateway split or merge, but not both, and %s now has %d flows on its single side. Add a second gateway.",
			describe(gateway),
			count,
		)
	}
}
