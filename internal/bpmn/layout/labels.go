package layout

import "image"

// label gives each name the first of its possible places that the least runs through.
func (b *board) label(pools []*Box, lines []*Line) {
	labelled := map[image.Point]bool{}
	choose := func(size image.Point, middles []image.Point) (chosen image.Rectangle) {
		least := -1
		for _, middle := range middles {
			place, clashes := around(middle, size), 0
			b.paint(place.Inset(-1), func(at image.Point, p *point) {
				at = at.Div(step)
				if b.runs[0][at] != nil || b.runs[1][at] != nil || labelled[at] || p.box != nil && p.box.Kind < Frame {
					clashes++
				}
			})
			if least < 0 || clashes < least {
				chosen, least = place, clashes
			}
		}
		b.paint(chosen, func(at image.Point, _ *point) { labelled[at.Div(step)] = true })
		return chosen
	}
	const space = 6
	for _, pool := range pools {
		pool.each(func(box *Box) {
			if box.Label.X == 0 {
				return
			}
			middle := centre(box.Bounds)
			reach := box.Size.Add(box.Label).Div(2).Add(image.Pt(space, space))
			aside := box.Label.X/2 + space
			box.LabelBounds = choose(box.Label, []image.Point{
				middle.Add(image.Pt(0, reach.Y)),
				middle.Add(image.Pt(0, -reach.Y)),
				middle.Add(image.Pt(aside, reach.Y)),
				middle.Add(image.Pt(-aside, reach.Y)),
				middle.Add(image.Pt(-aside, -reach.Y)),
				middle.Add(image.Pt(aside, -reach.Y)),
			})
		})
	}
	for _, line := range lines {
		if line.Label.X == 0 {
			continue
		}
		var level, upright []image.Point
		reach := line.Label.Div(2).Add(image.Pt(space, space/2))
		for i := len(line.Route) - 1; i > 0; i-- {
			from, to := line.Route[i-1], line.Route[i]
			if middle := from.Add(to).Div(2); from.Y == to.Y {
				level = append(level, middle.Sub(image.Pt(0, reach.Y)), middle.Add(image.Pt(0, reach.Y)))
			} else {
				upright = append(upright, middle.Add(image.Pt(reach.X, 0)), middle.Sub(image.Pt(reach.X, 0)))
			}
		}
		line.LabelBounds = choose(line.Label, append(level, upright...))
	}
}
