package layout

import (
	"container/heap"
	"image"
	"slices"

	"sextant/internal/fault"
)

// The directions, and the sides of a box that face them. Adding 2 gives the opposite.
const (
	east = iota
	south
	west
	north
)

var directions = [4]image.Point{east: {1, 0}, south: {0, 1}, west: {-1, 0}, north: {0, -1}}

// What a route pays, besides 2 for each step.
const (
	bendCost     = 14
	crossingCost = 10
	// overlapCost is for each step along a line that shares no end with it, and borderCost for each along a frame or close to a box.
	overlapCost = 30
	borderCost  = 3
)

const (
	// maxPoints bounds the grid, and so the memory.
	maxPoints = 4 << 20
	// detour is how many steps a route may stray from its ends.
	detour = 60
)

// A board is the grid that lines run on.
type board struct {
	size   image.Point
	points []point
	// runs holds a line that passes through a point, for each of the two axes.
	runs [2]map[image.Point]*Line
}

type point struct {
	// box is the innermost that covers the point or is close to it.
	box  *Box
	cost uint8
}

func newBoard(pools []*Box, size image.Point) (*board, error) {
	size = size.Div(step).Add(image.Pt(1, 1))
	if size.X*size.Y > maxPoints {
		return nil, fault.New(fault.Unsupported, "the diagram would be %d by %d pixels, which is over the limit of 400 megapixels",
			size.X*step, size.Y*step).
			WithHint("Move parts of it into separate processes.")
	}
	b := &board{size: size, points: make([]point, size.X*size.Y), runs: [2]map[image.Point]*Line{{}, {}}}
	for _, pool := range pools {
		pool.each(func(box *Box) {
			if box.Kind == Sheet {
				return
			}
			b.paint(box.Bounds.Inset(-step-5), func(at image.Point, p *point) {
				if at.In(box.Bounds.Inset(step+5)) && (box.Kind < Lane || at.X > box.Bounds.Min.X+header) {
					p.cost = 0
				} else {
					p.cost = borderCost
				}
				if box.Kind != Lane && at.In(box.Bounds.Inset(-5)) {
					p.box = box
				}
			})
		})
	}
	return b, nil
}

func (b *board) paint(r image.Rectangle, change func(image.Point, *point)) {
	for y := max(r.Min.Y+step-1, 0) / step; y*step < r.Max.Y && y < b.size.Y; y++ {
		for x := max(r.Min.X+step-1, 0) / step; x*step < r.Max.X && x < b.size.X; x++ {
			change(image.Pt(x, y).Mul(step), &b.points[y*b.size.X+x])
		}
	}
}

// A port is where a line can touch a box.
type port struct {
	// on is on the box's outline, and out is a point of the grid in front of that.
	on, out    image.Point
	side, cost int
}

// ports prefers the right side for a flow that leaves and the left for one that enters, and the top and the bottom for other lines.
func ports(box, other *Box, line *Line, leaving bool) (all []port) {
	middle, natural := centre(box.Bounds), west
	if leaving {
		natural = east
	}
	offsets := []int{0}
	switch box.Kind {
	case Task, Frame:
		offsets = []int{0, -2 * step, 2 * step}
	case Pool:
		middle.X = centre(other.Bounds).X
	}
	for side, direction := range directions {
		cost := 0
		switch vertical := side%2 == 1; {
		case box.host != nil && side != south, box.Kind == Pool && !vertical:
			continue
		case !line.Flow && !vertical:
			cost = bendCost
		case line.Flow && vertical && box.Kind != Gateway:
			cost = 2 * bendCost
		case line.Flow && !vertical && side != natural:
			cost = 6 * bendCost
		}
		for _, offset := range offsets {
			on := [4]image.Point{
				east: {box.Bounds.Max.X, middle.Y + offset}, south: {middle.X + offset, box.Bounds.Max.Y},
				west: {box.Bounds.Min.X, middle.Y + offset}, north: {middle.X + offset, box.Bounds.Min.Y},
			}[side]
			out := on.Add(direction.Mul(step + 5))
			all = append(all, port{on, out.Add(image.Pt(step/2, step/2)).Div(step), side, cost + min(offset*offset, bendCost+10)})
		}
	}
	return all
}

// passable returns the boxes that a line may run through: those around its ends, up to the one that holds both. nil stands for the outside.
func passable(line *Line) []*Box {
	chain := func(b *Box) (outers []*Box) {
		for b = b.outer; b != nil && b.Kind != Sheet; b = b.outer {
			outers = append(outers, b)
		}
		return append(outers, nil)
	}
	from, to := chain(line.From), chain(line.To)
	for len(from) > 1 && len(to) > 1 && from[len(from)-2] == to[len(to)-2] {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	return append(from, to...)
}

// A move is a way to a point of the grid, which arrives in a direction.
type move struct {
	at        image.Point
	direction int
	// estimate is cost with the least that is still to pay.
	cost, estimate int
	before         *move
	// from is the port that the way begins at, and to is set on its last move.
	from, to *port
}

type queue []*move

func (q queue) Len() int { return len(q) }
func (q queue) Less(i, j int) bool {
	return q[i].estimate < q[j].estimate || q[i].estimate == q[j].estimate && q[i].cost > q[j].cost
}
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(m any)   { *q = append(*q, m.(*move)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// search is A*. It returns nil if the line is walled in.
func (b *board) search(line *Line) *move {
	starts := ports(line.From, line.To, line, true)
	ends := ports(line.To, line.From, line, false)
	open := passable(line)
	both := line.From.Bounds.Inset(-1).Union(line.To.Bounds.Inset(-1))
	window := image.Rectangle{both.Min.Div(step), both.Max.Div(step)}.Inset(-detour).Intersect(image.Rectangle{Max: b.size})
	var waiting queue
	best := map[[3]int]int{}
	offer := func(m move) {
		if !m.at.In(window) || !slices.Contains(open, b.points[m.at.Y*b.size.X+m.at.X].box) {
			return
		}
		m.cost += b.costAt(m.at, m.direction, line)
		key := [3]int{m.at.X, m.at.Y, m.direction}
		if known, seen := best[key]; seen && known <= m.cost {
			return
		}
		best[key], m.estimate = m.cost, 1<<30
		for _, end := range ends {
			distance := end.out.Sub(m.at)
			m.estimate = min(m.estimate, m.cost+end.cost+2*(max(distance.X, -distance.X)+max(distance.Y, -distance.Y)))
		}
		heap.Push(&waiting, &m)
	}
	for _, start := range starts {
		offer(move{at: start.out, direction: start.side, cost: start.cost, from: &start})
	}
	for len(waiting) > 0 {
		m := heap.Pop(&waiting).(*move)
		if m.to != nil {
			return m
		} else if best[[3]int{m.at.X, m.at.Y, m.direction}] < m.cost {
			continue
		}
		for direction, offset := range directions {
			next := move{at: m.at.Add(offset), direction: direction, cost: m.cost, before: m, from: m.from}
			if direction == (m.direction+2)%4 {
				continue
			} else if direction != m.direction {
				next.cost += bendCost
			}
			offer(next)
			for _, end := range ends {
				if end.out == m.at && direction == (end.side+2)%4 {
					cost := next.cost + end.cost + b.costAt(m.at, direction, line)
					heap.Push(&waiting, &move{at: m.at, direction: direction, cost: cost, estimate: cost, before: m, from: m.from, to: &end})
				}
			}
		}
	}
	return nil
}

func (b *board) costAt(at image.Point, direction int, line *Line) int {
	cost := 2 + int(b.points[at.Y*b.size.X+at.X].cost)
	related := func(other *Line) bool {
		return other.Flow && line.Flow && (other.From == line.From || other.To == line.To)
	}
	if other := b.runs[direction%2][at]; other != nil && !related(other) {
		cost += overlapCost
	}
	if other := b.runs[1-direction%2][at]; other != nil && !related(other) {
		cost += crossingCost
	}
	return cost
}

func (b *board) route(line *Line) {
	if last := b.search(line); last == nil {
		line.Route = Elbow(line.From.Bounds, line.To.Bounds)
	} else {
		line.Route = []image.Point{last.to.on}
		for m := last; m != nil; m = m.before {
			b.runs[m.direction%2][m.at] = line
			if m.before != nil && m.before.direction != m.direction {
				line.Route = append(line.Route, m.before.at.Mul(step))
			}
		}
		line.Route = append(line.Route, last.from.on)
		slices.Reverse(line.Route)
	}
	if line.middle != nil {
		half := len(line.Route) / 2
		at := line.Route[half-1].Add(line.Route[half]).Div(2 * step).Mul(step)
		line.middle.Bounds = image.Rectangle{at, at}
		line.middle.outer = line.From.outer
	}
}
