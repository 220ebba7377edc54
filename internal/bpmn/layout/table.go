package layout

import (
	"cmp"
	"image"
	"maps"
	"slices"
)

// A table gives each box inside another a cell: a column, and a row in its lane.
type table struct {
	boxes []*Box
	// strips are the lanes that have none inside them, or else the outer box.
	strips []*Box
	// next and previous hold the flows that do not close a loop.
	next, previous map[*Box][]*Line
	taken          map[cell]bool
	// rows counts those in use, for each strip.
	rows map[*Box]int
}

type cell struct {
	strip       *Box
	column, row int
}

// node returns the box that stands for this one in a table.
func (b *Box) node() *Box { return cmp.Or(b.host, b) }

func (b *Box) strips() (strips []*Box) {
	for _, lane := range b.Lanes {
		strips = append(strips, lane.strips()...)
	}
	if strips == nil {
		return []*Box{b}
	}
	return strips
}

func (b *Box) depth() (depth int) {
	for _, lane := range b.Lanes {
		depth = max(depth, 1+lane.depth())
	}
	return depth
}

// measure sizes a box, and places what it holds as if its corner were the origin.
func (b *Box) measure(flows map[*Box][]*Line) {
	b.Size.X = max(b.Size.X, Snap(len(b.Attached)*80))
	if b.Kind < Frame {
		return
	}
	t := &table{
		strips:   b.strips(),
		next:     map[*Box][]*Line{},
		previous: map[*Box][]*Line{},
		taken:    map[cell]bool{},
		rows:     map[*Box]int{},
	}
	for _, inner := range b.Inside {
		inner.measure(flows)
		if inner.Kind != Note {
			t.boxes = append(t.boxes, inner)
		}
	}
	t.layer(flows[b])
	t.stack(flows[b])
	t.annotate(b.Inside)

	corner := image.Pt(header*b.depth(), 0)
	switch b.Kind {
	case Pool:
		corner.X += header
	case Frame:
		corner.Y = 2 * step // For its name.
	}
	size := t.spread(b.Inside, flows[b], corner)
	b.Size = image.Pt(max(b.Size.X, Snap(size.X)), max(b.Size.Y, size.Y))
}

// layer puts each box in the column after the last that leads to it, and sorts the boxes so.
func (t *table) layer(flows []*Line) {
	leaving, entered := map[*Box][]*Line{}, map[*Box]bool{}
	for _, flow := range flows {
		leaving[flow.From.node()] = append(leaving[flow.From.node()], flow)
		entered[flow.To.node()] = true
	}
	weight := func(b *Box) int {
		if b.Starts {
			return 0
		} else if !entered[b] {
			return 1
		}
		return 2
	}
	slices.SortStableFunc(t.boxes, func(a, b *Box) int { return weight(a) - weight(b) })
	// A flow to a box that the search is still within closes a loop.
	within, done := map[*Box]bool{}, map[*Box]bool{}
	var finished []*Box
	var visit func(*Box)
	visit = func(b *Box) {
		if done[b] {
			return
		}
		within[b], done[b] = true, true
		for _, flow := range leaving[b] {
			if to := flow.To.node(); !within[to] {
				t.next[b] = append(t.next[b], flow)
				t.previous[to] = append(t.previous[to], flow)
				visit(to)
			}
		}
		within[b], finished = false, append(finished, b)
	}
	for _, b := range t.boxes {
		visit(b)
	}
	for _, b := range slices.Backward(finished) {
		for _, flow := range t.next[b] {
			flow.To.node().column = max(flow.To.node().column, b.column+1)
		}
	}
}

// stack gives each set of connected boxes rows of its own. Those with no flow share one.
func (t *table) stack(flows []*Line) {
	neighbours, seen := map[*Box][]*Box{}, map[*Box]bool{}
	for _, flow := range flows {
		from, to := flow.From.node(), flow.To.node()
		neighbours[from], neighbours[to] = append(neighbours[from], to), append(neighbours[to], from)
	}
	var loose []*Box
	for _, first := range t.boxes {
		if neighbours[first] == nil {
			first.column, loose = len(loose), append(loose, first)
		} else if !seen[first] {
			set := []*Box{first}
			seen[first] = true
			for i := 0; i < len(set); i++ {
				for _, other := range neighbours[set[i]] {
					if !seen[other] {
						set, seen[other] = append(set, other), true
					}
				}
			}
			t.assignRow(set)
		}
	}
	t.assignRow(loose)
}

func (t *table) stripOf(b, otherwise *Box) *Box {
	if b.Lane != nil && slices.Contains(t.strips, b.Lane.strips()[0]) {
		return b.Lane.strips()[0]
	}
	return cmp.Or(otherwise, t.strips[0])
}

// assignRow keeps a box in the row of the highest that leads to it, or else takes the next free one below.
func (t *table) assignRow(set []*Box) {
	top, columns := maps.Clone(t.rows), map[int][]*Box{}
	for _, b := range set {
		columns[b.column] = append(columns[b.column], b)
	}
	for _, column := range slices.Sorted(maps.Keys(columns)) {
		for _, b := range columns[column] {
			var wishes []int
			var before *Box
			if flows := t.previous[b]; flows != nil {
				before = flows[0].From.node().Lane
			}
			b.Lane = t.stripOf(b, before)
			for _, flow := range t.previous[b] {
				if from := flow.From.node(); from.Lane == b.Lane && flow.From.host != nil {
					wishes = append(wishes, from.row+1)
				} else if from.Lane == b.Lane {
					wishes = append(wishes, from.row)
				}
			}
			b.row = top[b.Lane]
			if wishes != nil {
				b.row = slices.Min(wishes)
			}
		}
		// Of two that want one row, the one that goes on gets it, which keeps the main path straight.
		slices.SortStableFunc(columns[column], func(a, b *Box) int {
			return cmp.Or(a.row-b.row, min(len(t.next[b]), 1)-min(len(t.next[a]), 1))
		})
		for _, b := range columns[column] {
			t.take(b, 1)
		}
	}
}

func (t *table) take(b *Box, direction int) {
	for t.taken[cell{b.Lane, b.column, b.row}] {
		b.row += direction
	}
	t.taken[cell{b.Lane, b.column, b.row}] = true
	t.rows[b.Lane] = max(t.rows[b.Lane], b.row+1)
}

// annotate puts each note above what it is about if that is in the top row, and else below. It puts the others side by side at the top.
func (t *table) annotate(boxes []*Box) {
	loose := 0
	for _, note := range boxes {
		if note.Kind != Note {
			continue
		}
		direction := -1
		if about := note.Beside; about != nil && about.outer == note.outer && about.Kind != Note {
			note.Lane = t.stripOf(note, about.node().Lane)
			note.column = about.node().column
			note.row = -1
			if about.node().row > 0 {
				note.row, direction = about.node().row+1, 1
			}
		} else {
			note.Lane = t.stripOf(note, nil)
			note.column = loose
			note.row = -1
			loose++
		}
		t.take(note, direction)
	}
}

// room is what a box takes of its cell, with its label and the events on its border.
func (b *Box) room() image.Point {
	room := image.Pt(max(b.Size.X, b.Label.X-gap/2), b.Size.Y+max(2*b.Label.Y-gap/2, 0))
	for _, event := range b.Attached {
		room.Y = max(room.Y, b.Size.Y+event.Size.Y+2*event.Label.Y)
	}
	return image.Pt(Snap(room.X), Snap(room.Y))
}

// spread turns cells into bounds, and returns the far corner.
func (t *table) spread(boxes []*Box, flows []*Line, corner image.Point) image.Point {
	widths := map[int]int{}
	after := map[int]int{}
	heights := map[*Box]map[int]int{}
	for _, strip := range t.strips {
		heights[strip] = map[int]int{}
	}
	for _, b := range boxes {
		widths[b.column] = max(widths[b.column], b.room().X)
		heights[b.Lane][b.row] = max(heights[b.Lane][b.row], b.room().Y)
	}
	for _, flow := range flows {
		column := flow.From.node().column
		after[column] = max(after[column], Snap(flow.Label.X+2*step)-gap)
	}
	far, xs, ys := corner, map[int]int{}, map[cell]int{}
	for _, column := range slices.Sorted(maps.Keys(widths)) {
		xs[column] = far.X + (widths[column]+gap)/2
		far.X = far.X + widths[column] + gap + after[column]
	}
	for _, strip := range t.strips {
		top := far.Y
		for _, row := range slices.Sorted(maps.Keys(heights[strip])) {
			ys[cell{strip, 0, row}] = far.Y + (heights[strip][row]+gap)/2
			far.Y = far.Y + heights[strip][row] + gap
		}
		far.Y = max(far.Y, top+100)
		if strip.Kind == Lane {
			strip.Bounds = image.Rect(0, top, 1, far.Y)
		}
	}
	for _, b := range boxes {
		b.Bounds = around(image.Pt(xs[b.column], ys[cell{b.Lane, 0, b.row}]), b.Size)
	}
	return far
}

// place moves a box that has been measured, and all in it, to a corner.
func (b *Box) place(corner image.Point) {
	b.Bounds = image.Rectangle{Max: b.Size}.Add(corner)
	for _, inner := range b.Inside {
		inner.place(inner.Bounds.Min.Add(corner))
	}
	// The first event is the rightmost, and leads to the highest row, so that their lines do not cross.
	for i, event := range b.Attached {
		event.Bounds = around(b.Bounds.Max.Sub(image.Pt(30+80*i, 0)), event.Size)
	}
	left := corner.X
	if b.Kind == Pool {
		left += header
	}
	for _, lane := range b.Lanes {
		lane.placeLane(left, b.Bounds.Max.X, corner.Y)
	}
}

func (b *Box) placeLane(left, right, top int) {
	if b.Lanes == nil {
		b.Bounds = image.Rect(left, top+b.Bounds.Min.Y, right, top+b.Bounds.Max.Y)
		return
	}
	for _, lane := range b.Lanes {
		lane.placeLane(left+header, right, top)
	}
	b.Bounds = image.Rect(left, b.Lanes[0].Bounds.Min.Y, right, b.Lanes[len(b.Lanes)-1].Bounds.Max.Y)
}
