// Package layout arranges boxes from left to right in layers, and joins them with lines that turn
// only at right angles. It knows nothing of XML.
//
// Each box gets a cell of its own in a table, so none can overlap. The lines are then found one by one, as
// the cheapest paths over a grid on which the middle of every box lies.
package layout

import (
	"context"
	"image"
	"slices"
)

const (
	// step is the mesh of the grid.
	step = 10
	// header is the strip with the name of a pool or a lane.
	header = 30
	// gap is the room between two cells, and half of it that around a table.
	gap = 60
)

// Kind is how a box is placed and joined.
type Kind int

// The kinds. The last four hold others.
const (
	Task Kind = iota
	Event
	Gateway
	// Note is a comment or data. It is in no layer.
	Note
	// Frame is a task with others inside.
	Frame
	Lane
	Pool
	// Sheet is a pool that is not drawn.
	Sheet
)

// Box is a shape. Arrange sets its bounds.
type Box struct {
	Kind Kind
	// Size is the least, and Label that of a name that is written beside it.
	Size, Label image.Point
	// Starts marks where flows begin.
	Starts bool
	// Inside are the boxes that it holds, Lanes its strips from the top, and Attached the events on its border.
	Inside, Lanes, Attached []*Box
	// Lane is the one that it must be in, and Beside what a note is about. Either may be nil.
	Lane, Beside *Box

	Bounds, LabelBounds image.Rectangle

	outer, host *Box
	column, row int
}

// Line joins two boxes. Arrange sets its route.
type Line struct {
	From, To *Box
	// Flow is set for one that puts To in a later layer.
	Flow  bool
	Label image.Point

	Route       []image.Point
	LabelBounds image.Rectangle

	middle *Box
}

// Middle returns a box at which another line can end on this one, if that comes later. The nil line has none.
func (l *Line) Middle() *Box {
	if l == nil {
		return nil
	} else if l.middle == nil {
		l.middle = &Box{Kind: Note}
	}
	return l.middle
}

// Snap rounds a length up so that half of it is on the grid.
func Snap(length int) int { return (length + 2*step - 1) / (2 * step) * (2 * step) }

func centre(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

func around(middle, size image.Point) image.Rectangle {
	return image.Rectangle{Max: size}.Add(middle.Sub(size.Div(2)))
}

func (b *Box) each(visit func(*Box)) {
	visit(b)
	for _, inner := range slices.Concat(b.Lanes, b.Inside, b.Attached) {
		inner.each(visit)
	}
}

// Arrange stacks the pools and the sheets, and routes the lines in their order.
func Arrange(ctx context.Context, pools []*Box, lines []*Line) error {
	for _, pool := range pools {
		pool.each(func(b *Box) {
			for _, inner := range b.Inside {
				inner.outer = b
			}
			for _, event := range b.Attached {
				event.outer, event.host = b.outer, b
			}
		})
	}
	flows, width := map[*Box][]*Line{}, 0
	for _, line := range lines {
		if line.Flow && line.From.outer == line.To.outer {
			flows[line.From.outer] = append(flows[line.From.outer], line)
		}
	}
	for _, pool := range pools {
		pool.measure(flows)
		width = max(width, pool.Size.X)
	}
	corner := image.Pt(gap, gap)
	for _, pool := range pools {
		if pool.Kind == Sheet && pool.Inside == nil && pool.Lanes == nil {
			continue
		}
		pool.Size.X = width
		pool.place(corner)
		corner.Y += pool.Size.Y + gap
	}
	board, err := newBoard(pools, image.Pt(width+2*gap, corner.Y))
	if err != nil {
		return err
	}
	for _, line := range lines {
		if err := ctx.Err(); err != nil {
			return err
		}
		board.route(line)
	}
	board.label(pools, lines)
	return nil
}

// FreePlace returns a place of a size that is clear of the others, and whether it is inside frame. An empty frame is the whole sheet.
func FreePlace(size image.Point, frame image.Rectangle, taken []image.Rectangle) (place image.Rectangle, inside bool) {
	var all image.Rectangle
	for _, other := range taken {
		all = all.Union(other)
	}
	if frame.Empty() {
		middle := gap + 40
		if len(taken) > 0 {
			middle = centre(slices.MaxFunc(taken, func(a, b image.Rectangle) int { return a.Max.X - b.Max.X })).Y
		}
		return around(image.Pt(all.Max.X+gap+size.X/2, middle), size), true
	}
	// A frame may be of any size.
	const margin, tries = 2 * step, 200
	for row := range tries {
		for column := range tries {
			place = image.Rectangle{Max: size}.Add(frame.Min).Add(image.Pt(2*header+column*margin, margin+row*margin))
			room := place.Inset(-margin)
			if !room.In(frame) {
				break
			}
			if !slices.ContainsFunc(taken, func(other image.Rectangle) bool { return other.Overlaps(room) && !frame.In(other) }) {
				return place, true
			}
		}
	}
	return image.Rectangle{Max: size}.Add(image.Pt(frame.Min.X, all.Max.Y+gap)), false
}

// Elbow joins two shapes at right angles, with no regard to others.
func Elbow(from, to image.Rectangle) []image.Point {
	a, b := centre(from), centre(to)
	switch {
	case from.Max.X < to.Min.X && a.Y == b.Y:
		return []image.Point{{from.Max.X, a.Y}, {to.Min.X, b.Y}}
	case from.Max.X < to.Min.X:
		turn := (from.Max.X + to.Min.X) / 2
		return []image.Point{{from.Max.X, a.Y}, {turn, a.Y}, {turn, b.Y}, {to.Min.X, b.Y}}
	}
	below := max(from.Max.Y, to.Max.Y) + 3*step
	if a.X == b.X {
		right := max(from.Max.X, to.Max.X) + 3*step
		return []image.Point{{a.X, from.Max.Y}, {a.X, from.Max.Y + 2*step}, {right, from.Max.Y + 2*step}, {right, b.Y}, {to.Max.X, b.Y}}
	}
	return []image.Point{{a.X, from.Max.Y}, {a.X, below}, {b.X, below}, {b.X, to.Max.Y}}
}
