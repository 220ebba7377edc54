//go:build !nogui

package ui

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// choice picks one of a few values. Unlike Fyne's radio group, it passes keys on and scrolls into view.
type choice struct {
	*fyne.Container
	options []*option
	chosen  int
}

func newChoice(labels []string, changed func(index int)) *choice {
	c := &choice{Container: container.New(layout.NewCustomPaddedVBoxLayout(-theme.Padding()))}
	for i, label := range labels {
		o := &option{label: label, icon: widget.NewIcon(theme.RadioButtonIcon()), pick: func() {
			c.show(i)
			changed(i)
		}}
		o.ExtendBaseWidget(o)
		c.options = append(c.options, o)
		c.Add(o)
	}
	return c
}

var chosenIcon = theme.NewPrimaryThemedResource(theme.RadioButtonCheckedIcon())

func (c *choice) show(chosen int) {
	c.chosen = chosen
	for i, o := range c.options {
		icon := theme.RadioButtonIcon()
		if i == chosen {
			icon = chosenIcon
		}
		if o.icon.Resource != icon {
			o.icon.SetResource(icon)
		}
	}
}

type option struct {
	widget.BaseWidget
	label string
	icon  *widget.Icon
	halo  canvas.Circle
	pick  func()
}

func (o *option) CreateRenderer() fyne.WidgetRenderer {
	mark := container.NewCenter(container.NewStack(&o.halo, container.NewPadded(o.icon)))
	tight := layout.NewCustomPaddedHBoxLayout(-theme.Padding())
	return widget.NewSimpleRenderer(container.New(tight, indented(2, mark), widget.NewLabel(o.label)))
}

func (o *option) Tapped(*fyne.PointEvent) { o.pick() }

func (o *option) FocusGained() {
	o.halo.FillColor = theme.Color(theme.ColorNameFocus)
	o.halo.Refresh()
	reveal(o)
}

func (o *option) FocusLost() {
	o.halo.FillColor = color.Transparent
	o.halo.Refresh()
}

func (*option) TypedRune(rune) {}

func (o *option) TypedKey(key *fyne.KeyEvent) {
	if isEnter(key) || key.Name == fyne.KeySpace {
		o.pick()
	} else {
		passOn(o, key)
	}
}
