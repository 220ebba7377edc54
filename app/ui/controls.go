//go:build !nogui

package ui

import (
	"context"
	"image/color"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Fyne's own controls swallow every key while they have the focus, and stay out of view when they get it.
// Those here pass on what they do not use, and scroll into view.

type button struct {
	widget.Button
	// ring shows the focus, which Fyne's tint does not on a coloured button.
	ring canvas.Rectangle
}

func newButton(label string, tapped func()) *button {
	b := &button{Button: widget.Button{Text: label, OnTapped: tapped}}
	b.ExtendBaseWidget(b)
	return b
}

func iconButton(label string, icon fyne.Resource, tapped func()) *button {
	b := newButton(label, tapped)
	b.Icon = icon
	return b
}

func (b *button) as(importance widget.Importance) *button {
	b.Importance = importance
	return b
}

// set changes a button in place, so that it keeps the focus.
func (b *button) set(label string, importance widget.Importance, tapped func()) {
	b.OnTapped = tapped
	if b.Text != label || b.Importance != importance {
		b.Text = label
		b.Importance = importance
		b.Refresh()
		layoutStale = true
	}
}

func (b *button) FocusGained() {
	b.ring.StrokeColor = theme.Color(theme.ColorNameForeground)
	b.ring.Refresh()
	reveal(b)
}

func (b *button) FocusLost() {
	b.ring.StrokeColor = color.Transparent
	b.ring.Refresh()
}

func (b *button) CreateRenderer() fyne.WidgetRenderer {
	b.ring.StrokeWidth = 2
	b.ring.CornerRadius = theme.InputRadiusSize()
	return ringed{b.Button.CreateRenderer(), &b.ring}
}

type ringed struct {
	fyne.WidgetRenderer
	ring *canvas.Rectangle
}

func (r ringed) Layout(size fyne.Size) {
	r.WidgetRenderer.Layout(size)
	r.ring.Resize(size)
}

func (r ringed) Objects() []fyne.CanvasObject {
	return append(slices.Clip(r.WidgetRenderer.Objects()), r.ring)
}

func (b *button) TypedKey(key *fyne.KeyEvent) {
	if isEnter(key) || key.Name == fyne.KeySpace {
		b.Tapped(nil)
	} else {
		passOn(b, key)
	}
}

type check struct{ widget.Check }

func newCheck(label string, changed func(bool)) *check {
	c := &check{widget.Check{Text: label, OnChanged: changed}}
	c.ExtendBaseWidget(c)
	return c
}

// show does not call the box's handler, which is for the user's clicks.
func (c *check) show(checked bool) {
	if c.Checked != checked {
		c.Checked = checked
		c.Refresh()
	}
}

func (c *check) FocusGained() {
	c.Check.FocusGained()
	reveal(c)
}

func (c *check) TypedKey(key *fyne.KeyEvent) { passOn(c, key) }

// explained puts a sentence under a box.
func (c *check) explained(about string) *fyne.Container {
	const labelInset = 24
	return container.New(layout.NewCustomPaddedVBoxLayout(-1.5*theme.InnerPadding()),
		c, indented(labelInset, paragraph(about, widget.LowImportance)))
}

type entry struct{ widget.Entry }

func newEntry(placeholder string) *entry {
	e := &entry{}
	e.PlaceHolder = placeholder
	e.Wrapping = fyne.TextWrap(fyne.TextTruncateClip)
	e.ExtendBaseWidget(e)
	return e
}

func (e *entry) FocusGained() {
	e.Entry.FocusGained()
	reveal(e)
}

func (e *entry) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeyEscape:
		if window := canvasOf(e); window != nil {
			window.Unfocus()
		}
	case fyne.KeyPageUp, fyne.KeyPageDown:
		passOn(e, key)
	default:
		e.Entry.TypedKey(key)
	}
}

func (e *entry) TypedShortcut(shortcut fyne.Shortcut) {
	e.Entry.TypedShortcut(shortcut)
	window, takesShortcuts := canvasOf(e).(fyne.Shortcutable)
	if _, isOurs := shortcut.(*desktop.CustomShortcut); isOurs && takesShortcuts {
		window.TypedShortcut(shortcut)
	}
}

// placed returns the entry under a cover that takes the wheel, which would otherwise not scroll the page.
func (e *entry) placed() fyne.CanvasObject {
	cover := &wheelCover{}
	cover.ExtendBaseWidget(cover)
	return container.NewStack(e, cover)
}

type wheelCover struct{ widget.BaseWidget }

func (*wheelCover) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(layout.NewSpacer())
}

func (c *wheelCover) Scrolled(event *fyne.ScrollEvent) {
	if scroll := scrollAround(c); scroll != nil {
		scroll.Scrolled(event)
	}
}

// list shows only the rows that are in view, for thousands of them.
type list struct {
	widget.List
	// arrowsOnlyMove is for a list whose selection leads elsewhere.
	arrowsOnlyMove bool
}

func newList(length func() int, create func() fyne.CanvasObject, fill func(int, fyne.CanvasObject)) *list {
	l := &list{List: widget.List{Length: length, CreateItem: create, UpdateItem: fill}}
	l.ExtendBaseWidget(l)
	return l
}

func (l *list) TypedKey(key *fyne.KeyEvent) {
	space := &fyne.KeyEvent{Name: fyne.KeySpace}
	switch {
	case key.Name == fyne.KeyUp || key.Name == fyne.KeyDown:
		l.List.TypedKey(key)
		if !l.arrowsOnlyMove {
			l.List.TypedKey(space)
		}
	case isEnter(key) || key.Name == fyne.KeySpace:
		l.List.TypedKey(space)
	default:
		passOn(l, key)
	}
}

// menuButton offers a row's less usual actions.
func menuButton(items func() []*fyne.MenuItem) *button {
	b := iconButton("", theme.MoreHorizontalIcon(), nil).as(widget.LowImportance)
	b.OnTapped = func() {
		widget.ShowPopUpMenuAtRelativePosition(fyne.NewMenu("", items()...), canvasOf(b), fyne.NewPos(0, b.Size().Height), b)
	}
	return b
}

// copyButton shows a tick for a moment when the text is on the clipboard.
func (u *ui) copyButton(label string, from source) *button {
	b := iconButton(label, theme.ContentCopyIcon(), nil)
	b.OnTapped = func() { u.copyVia(b, from) }
	return b
}

func (u *ui) copyVia(b *button, from source) {
	b.SetIcon(theme.MoreHorizontalIcon())
	restore := func() { b.SetIcon(theme.ContentCopyIcon()) }
	u.copy(from, func(copied bool) {
		if !copied {
			restore()
			return
		}
		b.SetIcon(theme.ConfirmIcon())
		time.AfterFunc(1500*time.Millisecond, func() { u.do(restore) })
	})
}

// workOnce runs a button's slow action, and ignores presses until that is done. Disabling the button would lose the focus.
func (u *ui) workOnce(busy *bool, action func(context.Context) error, done func(error)) {
	if *busy {
		return
	}
	*busy = true
	u.redraw()
	u.work(action, func(err error) {
		*busy = false
		done(err)
		u.redraw()
	})
}
