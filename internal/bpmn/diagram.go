package bpmn

import (
	"image"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sextant/internal/bpmn/layout"
)

// A plane is one diagram, with the first shape or edge that it has for each element.
type plane struct {
	*element
	model *Model
	drawn map[*element]*element
}

func (m *Model) planes() (planes []plane) {
	for _, diagram := range m.root.Named(drawing.URI, "BPMNDiagram") {
		if e := diagram.First(drawing.URI, "BPMNPlane"); e != nil {
			p := plane{e, m, map[*element]*element{}}
			for _, figure := range slices.Backward(e.Elements()) {
				if subject := m.at(figure.Get("bpmnElement")); subject != nil {
					p.drawn[subject] = figure
				}
			}
			planes = append(planes, p)
		}
	}
	return planes
}

func (m *Model) addPlane(subject *element) plane {
	diagram := m.identify(m.root.Add(drawing, "BPMNDiagram", func(e *element) bool { return is(e, "relationship") }), "BPMNDiagram_1")
	return plane{
		m.identify(diagram.Add(drawing, "BPMNPlane", nil), "BPMNPlane_1").Set("bpmnElement", m.idOf(subject)),
		m,
		map[*element]*element{},
	}
}

// idOf gives an element an id if it has none, as a shape needs one to refer to.
func (m *Model) idOf(e *element) string {
	if e.Get("id") == "" {
		m.identify(e, e.Local+"_1")
	}
	return e.Get("id")
}

func (p plane) subject() *element { return p.model.at(p.Get("bpmnElement")) }

// figure returns the shape or the edge of an element, which it adds if need be.
func (p plane) figure(kind string, e *element) *element {
	if p.drawn[e] == nil {
		id := p.model.idOf(e)
		figure := p.Add(drawing, kind, nil)
		p.drawn[e] = p.model.identify(figure, kind+"_"+notInID.ReplaceAllString(id, "_")).Set("bpmnElement", id)
		if is(e, Gateway) {
			figure.Set("isMarkerVisible", "true")
		}
	}
	return p.drawn[e]
}

func number(e *element, name string) int {
	value, _ := strconv.ParseFloat(e.Get(name), 64) // An invalid number counts as 0.
	if math.IsNaN(value) {
		return 0
	}
	const farthest = 1e7
	return int(math.Round(min(max(value, -farthest), farthest)))
}

func boundsOf(figure *element) image.Rectangle {
	if points := figure.Named(routing.URI, "waypoint"); len(points) > 1 {
		a, b := points[len(points)/2-1], points[len(points)/2]
		middle := image.Pt(number(a, "x")+number(b, "x"), number(a, "y")+number(b, "y")).Div(2)
		return image.Rectangle{middle, middle}
	}
	b := figure.First(geometry.URI, "Bounds")
	return image.Rect(0, 0, number(b, "width"), number(b, "height")).Add(image.Pt(number(b, "x"), number(b, "y")))
}

func isLabel(e *element) bool { return e.Local == "BPMNLabel" }

func setBounds(figure *element, r image.Rectangle) {
	b := figure.First(geometry.URI, "Bounds")
	if b == nil {
		b = figure.Add(geometry, "Bounds", isLabel)
	}
	b.Set("x", strconv.Itoa(r.Min.X)).
		Set("y", strconv.Itoa(r.Min.Y)).
		Set("width", strconv.Itoa(r.Dx())).
		Set("height", strconv.Itoa(r.Dy()))
}

// setLabel with no bounds leaves the place to whoever draws it. The label's style stays.
func setLabel(figure *element, r image.Rectangle) {
	label := figure.First(drawing.URI, "BPMNLabel")
	if r.Empty() {
		label.First(geometry.URI, "Bounds").Remove()
		return
	} else if label == nil {
		label = figure.Add(drawing, "BPMNLabel", nil)
	}
	setBounds(label, r)
}

func setRoute(edge *element, route []image.Point) {
	points := edge.Named(routing.URI, "waypoint")
	for i, at := range route {
		if i == len(points) {
			points = append(points, edge.Add(routing, "waypoint", isLabel))
		}
		points[i].Set("x", strconv.Itoa(at.X)).Set("y", strconv.Itoa(at.Y))
	}
	for _, spare := range points[len(route):] {
		spare.Remove()
	}
}

// textSize guesses the room that a text takes when it is wrapped to a width.
func textSize(content string, width int) (size image.Point) {
	const character, line = 7, 14
	for paragraph := range strings.Lines(strings.TrimSpace(content)) {
		used := 0
		size.Y += line
		for word := range strings.FieldsSeq(paragraph) {
			length := utf8.RuneCountInString(word) * character
			if used > 0 && used+length > width {
				used, size.Y = 0, size.Y+line
			}
			size.Y += (length - 1) / width * line
			size.X = max(size.X, min(used+length, width))
			used = used + length + character/2
		}
	}
	return size
}

// labelSize has room to spare, since a word that does not fit is broken.
func labelSize(e *element) image.Point {
	size := textSize(e.Get("name"), labelWidth)
	if size.X > 0 {
		size.X += 12
	}
	return size
}

// sizeOf is that of an element with nothing drawn inside it.
func sizeOf(e *element) image.Point {
	switch {
	case endsIn(e, "Event"):
		return image.Pt(36, 36)
	case endsIn(e, "Gateway"), is(e, "dataStoreReference"):
		return image.Pt(50, 50)
	case isData(e), is(e, "dataInput", "dataOutput"):
		return image.Pt(36, 50)
	case is(e, "textAnnotation"):
		return image.Pt(160, layout.Snap(textSize(child(e, "text").Text(), 150).Y+16))
	}
	return image.Pt(120, max(80, layout.Snap(textSize(e.Get("name"), 110).Y+30)))
}

// shows reports whether the plane has the inside of a process, subprocess or lane.
func (p plane) shows(container *element) bool {
	shape := p.drawn[container]
	if p.subject() == container || is(container, "lane") && shape != nil ||
		shape.Get("isExpanded") == "true" {
		return true
	}
	return p.frame(container) != nil && is(container, "process") ||
		slices.ContainsFunc(container.Elements(), func(e *element) bool { return isFlowNode(e) && p.drawn[e] != nil })
}

// frame returns the shape around a container's nodes, or nil.
func (p plane) frame(container *element) *element {
	for _, pool := range children(p.subject(), "participant") {
		if p.model.at(pool.Get("processRef")) == container {
			return p.drawn[pool]
		}
	}
	return p.drawn[container]
}

// drawNew gives a new element a free place, in its container if there is room, and moves nothing.
func (m *Model) drawNew(e, container *element) {
	planes := m.planes()
	at := slices.IndexFunc(planes, func(p plane) bool { return p.shows(container) })
	if at < 0 {
		at = slices.IndexFunc(planes, func(p plane) bool { return p.shows(e.Parent) })
		if at < 0 {
			return
		}
	}
	p := planes[at]
	frame := boundsOf(p.frame(container))
	var taken []image.Rectangle
	for _, shape := range p.Named(drawing.URI, "BPMNShape") {
		taken = append(taken, boundsOf(shape))
	}
	place, inside := layout.FreePlace(sizeOf(e), frame, taken)
	setBounds(p.figure("BPMNShape", e), place)
	if !inside {
		m.Advice = "There is no room for it in its pool, lane or subprocess, so it is drawn below. bpmn2_auto_layout makes room."
	}
}

// drawLine draws a link wherever both its ends are, and takes it off any other plane.
func (m *Model) drawLine(link, source, target *element) {
	for _, p := range m.planes() {
		if p.drawn[source] == nil || p.drawn[target] == nil {
			p.drawn[link].Remove()
			continue
		}
		edge := p.figure("BPMNEdge", link)
		for name, end := range map[string]*element{"sourceElement": source, "targetElement": target} {
			if edge.Get(name) != "" {
				edge.Set(name, p.drawn[end].Get("id"))
			}
		}
		setRoute(edge, layout.Elbow(boundsOf(p.drawn[source]), boundsOf(p.drawn[target])))
		setLabel(edge, image.Rectangle{})
	}
}
