package bpmn

import (
	"cmp"
	"slices"
	"strings"
)

// The entries of a listing. Container is the id of the process or subprocess that has one.
type (
	// Process is one of the file's.
	Process struct {
		ID          string `json:"id"`
		Name        string `json:"name,omitempty"`
		PackageName string `json:"packageName,omitempty"`
	}
	// Lane is a lane, whose container may be another.
	Lane struct {
		ID        string `json:"id"`
		Name      string `json:"name,omitempty"`
		Container string `json:"container"`
	}
	// Node is an event, an activity, a gateway or data. Its type is the name of its element.
	Node struct {
		ID            string `json:"id"`
		Type          string `json:"type"`
		Name          string `json:"name"`
		Container     string `json:"container"`
		Lane          string `json:"lane,omitempty"`
		Event         string `json:"event,omitempty"`
		AttachedTo    string `json:"attachedTo,omitempty"`
		SignalRef     string `json:"signalRef,omitempty"`
		TaskName      string `json:"taskName,omitempty"`
		DisplayName   string `json:"displayName,omitempty"`
		Icon          string `json:"icon,omitempty"`
		CalledElement string `json:"calledElement,omitempty"`
		Direction     string `json:"direction,omitempty"`
		Default       string `json:"default,omitempty"`
		GroupID       string `json:"groupId,omitempty"`
		ScriptFormat  string `json:"scriptFormat,omitempty"`
		Script        string `json:"script,omitempty"`
	}
	// Flow is a sequence flow, or with Message one between two pools.
	Flow struct {
		ID                 string `json:"id"`
		Source             string `json:"source"`
		Target             string `json:"target"`
		Name               string `json:"name,omitempty"`
		Condition          string `json:"condition,omitempty"`
		Priority           string `json:"priority,omitempty"`
		EvaluatesToTypeRef string `json:"evaluatesToTypeRef,omitempty"`
		Message            bool   `json:"message,omitempty"`
	}
	// Variable is a property of a process or subprocess.
	Variable struct {
		Name      string `json:"name"`
		Type      string `json:"type"`
		Container string `json:"container"`
	}
	// Signal is a signal definition.
	Signal struct {
		ID   string `json:"id"`
		Name string `json:"name"`
	}
	// Import is a class that scripts know.
	Import struct {
		Name      string `json:"name"`
		Container string `json:"container"`
	}
	// ItemDefinition is a type.
	ItemDefinition struct {
		ID           string `json:"id"`
		StructureRef string `json:"structureRef"`
	}
	// Annotation is a comment in the diagram.
	Annotation struct {
		ID       string `json:"id"`
		Text     string `json:"text"`
		AttachTo string `json:"attachTo,omitempty"`
	}
)

// lanes gives each node the innermost lane that lists it.
func (m *Model) lanes() map[*element]*element {
	lanes := map[*element]*element{}
	for e := range m.root.All() {
		for _, entry := range children(e, "flowNodeRef") {
			lanes[m.at(entry.Text())] = e
		}
	}
	return lanes
}

// partners gives each end of an association the other.
func (m *Model) partners() map[*element]*element {
	partners := map[*element]*element{}
	for e := range m.root.All() {
		if isLink(e) && !is(e, "sequenceFlow", "messageFlow") {
			if source, target := m.endsOf(e); source != nil && target != nil {
				partners[source], partners[target] = cmp.Or(partners[source], target), cmp.Or(partners[target], source)
			}
		}
	}
	return partners
}

// endsOf returns what a link joins. Either may be nil.
func (m *Model) endsOf(link *element) (source, target *element) {
	switch link.Local {
	case "dataInputAssociation":
		return m.at(child(link, "sourceRef").Text()), link.Parent
	case "dataOutputAssociation":
		return link.Parent, m.at(child(link, "targetRef").Text())
	}
	return m.at(link.Get("sourceRef")), m.at(link.Get("targetRef"))
}

// List returns the entries in the order of the file, but with the processes first.
func (m *Model) List() (entries []any) {
	lanes, partners := m.lanes(), m.partners()
	for e := range m.root.All() {
		id := e.Get("id")
		name := e.Get("name")
		container := scopeOf(e).Get("id")
		switch {
		case is(e, "process"):
			entries = append(entries, Process{id, name, e.GetIn(drools.URI, "packageName")})
			for _, class := range imports(e) {
				entries = append(entries, Import{class.Get("name"), id})
			}
		case is(e, "lane"):
			entries = append(entries, Lane{id, name, e.Parent.Parent.Get("id")})
		case isFlowNode(e) || isData(e):
			entries = append(entries, nodeOf(e, lanes[e]))
		case is(e, "sequenceFlow", "messageFlow"):
			condition := child(e, "conditionExpression")
			entries = append(entries, Flow{
				id,
				bare(e.Get("sourceRef")),
				bare(e.Get("targetRef")),
				name,
				condition.Text(),
				e.GetIn(drools.URI, "priority"),
				condition.Get("evaluatesToTypeRef"),
				is(e, "messageFlow"),
			})
		case is(e, "property") && e.Parent == scopeOf(e):
			entries = append(entries, Variable{nameOf(e), m.at(e.Get("itemSubjectRef")).Get("structureRef"), container})
		case is(e, "signal"):
			entries = append(entries, Signal{id, name})
		case is(e, "itemDefinition"):
			entries = append(entries, ItemDefinition{id, e.Get("structureRef")})
		case is(e, "textAnnotation"):
			entries = append(entries, Annotation{id, child(e, "text").Text(), partners[e].Get("id")})
		}
	}
	isLater := func(entry any) int {
		if _, isProcess := entry.(Process); isProcess {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(entries, func(a, b any) int { return isLater(a) - isLater(b) })
	return entries
}

func nodeOf(e, lane *element) Node {
	_, group := groupAssignment(e)
	node := Node{
		ID:            e.Get("id"),
		Type:          e.Local,
		Name:          e.Get("name"),
		Container:     e.Parent.Get("id"),
		Lane:          lane.Get("id"),
		AttachedTo:    bare(e.Get("attachedToRef")),
		SignalRef:     child(e, "signalEventDefinition").Get("signalRef"),
		TaskName:      e.GetIn(drools.URI, "taskName"),
		DisplayName:   e.GetIn(drools.URI, "displayName"),
		Icon:          e.GetIn(drools.URI, "icon"),
		CalledElement: e.Get("calledElement"),
		Direction:     strings.ToLower(e.Get("gatewayDirection")),
		Default:       e.Get("default"),
		GroupID:       child(child(group, "assignment"), "from").Text(),
		ScriptFormat:  e.Get("scriptFormat"),
		Script:        child(e, "script").Text(),
	}
	for _, definition := range e.Elements() {
		if endsIn(definition, "EventDefinition") {
			node.Event = strings.TrimSuffix(definition.Local, "EventDefinition")
		}
	}
	return node
}
