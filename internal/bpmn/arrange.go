package bpmn

import (
	"cmp"
	"context"
	"image"
	"slices"

	"sextant/internal/bpmn/layout"
	"sextant/internal/fault"
)

// labelWidth is where a name beside an event, a gateway or a flow is wrapped.
const labelWidth = 90

// Arrange recomputes the layout of every diagram, and makes one for each process that has none.
func (m *Model) Arrange(ctx context.Context) error {
	if child(m.root, "choreography") != nil {
		return fault.New(fault.Unsupported, "a choreography cannot be laid out").WithHint("Arrange it in a modeller.")
	}
	planes := m.planes()
	if collaboration := child(m.root, "collaboration"); planes == nil && collaboration != nil {
		planes = append(planes, m.addPlane(collaboration))
	}
	lanes := m.lanes()
	partners := m.partners()
	shown := map[*element]bool{}
	arrange := func(p plane) error {
		a := &arrangement{plane: p, laneOf: lanes, partners: partners, boxes: map[*element]*layout.Box{}, opened: map[*element]bool{}}
		err := a.run(ctx)
		for scope := range a.opened {
			shown[scope] = true
		}
		return err
	}
	for _, p := range planes {
		if err := arrange(p); err != nil {
			return err
		}
	}
	for _, process := range children(m.root, "process") {
		if !shown[process] && slices.ContainsFunc(process.Elements(), isFlowNode) {
			if err := arrange(m.addPlane(process)); err != nil {
				return err
			}
		}
	}
	return nil
}

// An arrangement turns one plane into boxes and lines, and those back into shapes and edges.
type arrangement struct {
	plane
	laneOf, partners map[*element]*element
	boxes            map[*element]*layout.Box
	// placed has the keys of boxes in the order in which they were made, outer ones first.
	placed []*element
	// opened are the processes and subprocesses whose insides are drawn.
	opened map[*element]bool
}

func (a *arrangement) run(ctx context.Context) error {
	var pools []*layout.Box
	subject := a.subject()
	for _, participant := range children(subject, "participant") {
		pool := a.box(participant, layout.Pool)
		if process := a.model.at(participant.Get("processRef")); is(process, "process") && !a.opened[process] {
			a.fill(pool, process)
		}
		pools = append(pools, pool)
	}
	// A process that an expanded call shows goes inside that, so such processes come last.
	scopes := append([]*element{subject}, children(a.model.root, "process")...)
	slices.SortStableFunc(scopes, func(x, y *element) int { return a.callers(x) - a.callers(y) })
	for _, scope := range scopes {
		if (is(scope, "process") || isSubprocess(scope)) && !a.opened[scope] && a.shows(scope) {
			pools = append(pools, a.fill(&layout.Box{Kind: layout.Sheet}, scope))
		}
	}
	shapes := map[*element]*layout.Box{}
	rest := &layout.Box{Kind: layout.Sheet}
	for _, shape := range a.Named(drawing.URI, "BPMNShape") {
		if e := a.model.at(shape.Get("bpmnElement")); a.boxes[e] == nil || a.drawn[e] != shape {
			shapes[shape] = &layout.Box{Kind: layout.Note, Size: a.keptSize(e, shape)}
			rest.Inside = append(rest.Inside, shapes[shape])
			if a.drawn[e] == shape {
				a.boxes[e] = shapes[shape]
			}
		}
	}
	links, lines := a.lines()
	if err := layout.Arrange(ctx, append(pools, rest), lines); err != nil {
		return err
	}
	for _, e := range a.placed {
		shape := a.figure("BPMNShape", e)
		shapes[shape] = a.boxes[e]
		if is(e, "participant", "lane") {
			shape.Set("isHorizontal", "true")
		} else if a.boxes[e].Kind == layout.Frame {
			shape.Set("isExpanded", "true")
		}
	}
	for shape, box := range shapes {
		setBounds(shape, box.Bounds)
		setLabel(shape, box.LabelBounds)
	}
	for i, link := range links {
		edge := a.figure("BPMNEdge", link)
		setRoute(edge, lines[i].Route)
		setLabel(edge, lines[i].LabelBounds)
	}
	return nil
}

func (a *arrangement) keptSize(e, shape *element) image.Point {
	if is(e, "group") {
		a.model.Advice = "A group is only a frame drawn around other shapes. It is now empty and placed next to them."
	}
	if size := boundsOf(shape).Size(); !is(e, "group", "textAnnotation") && size.X > 0 && size.Y > 0 && max(size.X, size.Y) < 1000 {
		return size
	}
	return sizeOf(e)
}

func (a *arrangement) callers(process *element) (count int) {
	for e, shape := range a.drawn {
		if is(e, SubflowCall) && shape.Get("isExpanded") == "true" && a.model.at(e.Get("calledElement")) == process {
			count++
		}
	}
	return count
}

func (a *arrangement) box(e *element, kind layout.Kind) *layout.Box {
	box := &layout.Box{Kind: kind, Size: sizeOf(e)}
	if kind == layout.Event || kind == layout.Gateway || kind == layout.Note && !is(e, "textAnnotation") {
		box.Label = labelSize(e)
	}
	a.boxes[e], a.placed = box, append(a.placed, e)
	return box
}

// fill puts what a process or subprocess has into a box, and returns that.
func (a *arrangement) fill(outer *layout.Box, scope *element) *layout.Box {
	a.opened[scope] = true
	outer.Lanes = a.lanesIn(child(scope, "laneSet"))
	members := slices.Concat(scope.Elements(), child(scope, "ioSpecification").Elements())
	// An event is drawn over the activity that it is attached to.
	slices.SortStableFunc(members, func(x, y *element) int { return cmp.Compare(x.Get("attachedToRef"), y.Get("attachedToRef")) })
	for _, e := range members {
		var box *layout.Box
		switch inside := a.insideOf(e); {
		case inside != nil:
			box = a.fill(a.box(e, layout.Frame), inside)
		case isActivity(e):
			box = a.box(e, layout.Task)
		case endsIn(e, "Gateway"):
			box = a.box(e, layout.Gateway)
		case endsIn(e, "Event"):
			box = a.box(e, layout.Event)
		case is(e, "textAnnotation", "dataObjectReference", "dataStoreReference") ||
			a.drawn[e] != nil && is(e, "dataObject", "dataInput", "dataOutput"):
			box = a.box(e, layout.Note)
		default:
			continue
		}
		box.Lane = a.boxes[a.laneOf[e]]
		box.Starts = is(e, StartEvent)
		if is(e, "boundaryEvent") {
			if host := a.model.at(e.Get("attachedToRef")); isActivity(host) && host.Parent == scope {
				a.boxes[host].Attached = append(a.boxes[host].Attached, box)
				continue
			}
		}
		outer.Inside = append(outer.Inside, box)
	}
	for _, e := range members {
		if partner := a.partners[e]; a.boxes[e] != nil && a.boxes[e].Kind == layout.Note {
			if is(partner, "sequenceFlow") {
				partner = a.model.at(partner.Get("sourceRef"))
			}
			a.boxes[e].Beside = a.boxes[partner]
		}
	}
	return outer
}

func (a *arrangement) lanesIn(set *element) (lanes []*layout.Box) {
	for _, e := range children(set, "lane") {
		lane := a.box(e, layout.Lane)
		lane.Lanes = a.lanesIn(child(e, "childLaneSet"))
		lanes = append(lanes, lane)
	}
	return lanes
}

// insideOf returns the scope that is drawn inside an activity, or nil. One that was drawn collapsed stays so.
func (a *arrangement) insideOf(e *element) *element {
	called := a.model.at(e.Get("calledElement"))
	if is(e, SubflowCall) && is(called, "process") && !a.opened[called] &&
		a.drawn[e].Get("isExpanded") == "true" {
		return called
	}
	if isSubprocess(e) && (a.shows(e) || a.drawn[e] == nil && slices.ContainsFunc(e.Elements(), isFlowNode)) {
		return e
	}
	return nil
}

// lines come with the flows first, since an association may end on one.
func (a *arrangement) lines() (links []*element, lines []*layout.Line) {
	byLink := map[*element]*layout.Line{}
	for _, isFlow := range []bool{true, false} {
		for link := range a.model.root.All() {
			if !isLink(link) || is(link, "sequenceFlow") != isFlow {
				continue
			}
			source, target := a.model.endsOf(link)
			line := &layout.Line{From: a.boxes[source], To: a.boxes[target], Flow: isFlow, Label: labelSize(link)}
			if line.From == nil {
				line.From = byLink[source].Middle()
			}
			if line.To == nil {
				line.To = byLink[target].Middle()
			}
			if line.From != nil && line.To != nil {
				links = append(links, link)
				lines = append(lines, line)
				byLink[link] = line
			}
		}
	}
	return links, lines
}
