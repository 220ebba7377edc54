//go:build !nogui

package ui

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"
)

// rows is a list whose rows outlive a change of state, so that a button is not
// replaced between the press and the release, nor an entry while it is typed in.
type rows[Item any] struct {
	box    *fyne.Container
	key    func(Item) string
	create func(Item) (fyne.CanvasObject, func(Item))
	known  map[string]row[Item]
}

type row[Item any] struct {
	object fyne.CanvasObject
	update func(Item)
}

func newRows[Item any](key func(Item) string, create func(Item) (fyne.CanvasObject, func(Item))) *rows[Item] {
	return &rows[Item]{box: container.NewVBox(), key: key, create: create}
}

func itself(text string) string { return text }

func (r *rows[Item]) show(items []Item) {
	kept := map[string]row[Item]{}
	var objects []fyne.CanvasObject
	for _, item := range items {
		key := r.key(item)
		if _, repeated := kept[key]; repeated {
			continue
		}
		current, known := r.known[key]
		if !known {
			current.object, current.update = r.create(item)
		}
		if current.update != nil {
			current.update(item)
		}
		kept[key] = current
		objects = append(objects, current.object)
	}
	r.known = kept
	if !slices.Equal(objects, r.box.Objects) {
		r.box.Objects = objects
		layoutStale = true
	}
	setVisible(r.box, len(objects) > 0)
}

// ruled is a row with a line under it.
func ruled(parts ...fyne.CanvasObject) *fyne.Container {
	return container.NewVBox(append(parts, widget.NewSeparator())...)
}

// block is a part of a page, with room above the line under it.
func block(parts ...fyne.CanvasObject) *fyne.Container {
	return ruled(container.New(layout.NewCustomPaddedLayout(0, 8, 0, 0), container.NewVBox(parts...)))
}

// pageSize bounds the rows that exist at once, since Fyne measures each of them for every frame.
const pageSize = 20

// A pager shows a long list one page at a time.
type pager struct {
	bar        *fyne.Container
	first      int
	back, next *button
	position   *widget.Label
}

func newPager(turned func()) *pager {
	p := &pager{position: &widget.Label{Importance: widget.LowImportance}}
	turn := func(by int) func() {
		return func() {
			p.first += by
			turned()
		}
	}
	p.back = newButton("Previous", turn(-pageSize))
	p.next = newButton("Next", turn(pageSize))
	p.bar = container.NewCenter(container.NewHBox(p.back, p.position, p.next))
	return p
}

func pageOf[Item any](p *pager, items []Item) []Item {
	p.first = max(min(p.first, (len(items)-1)/pageSize*pageSize), 0)
	end := min(p.first+pageSize, len(items))
	setVisible(p.bar, len(items) > pageSize)
	setVisible(p.back, p.first > 0)
	setVisible(p.next, end < len(items))
	if position := fmt.Sprintf("%d to %d of %d", p.first+1, end, len(items)); position != p.position.Text {
		p.position.SetText(position)
		layoutStale = true
	}
	return items[p.first:end]
}
