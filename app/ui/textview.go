//go:build !nogui

package ui

import (
	"image/color"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
)

// A textView shows a long text in a fixed-width font. It draws only the lines that are in view.
type textView struct {
	scroll *container.Scroll
	sheet  *fyne.Container
	text   string
	// tint, which may be nil, returns the colour that marks a line, or "".
	tint func(line string) fyne.ThemeColorName
	// follows keeps the end in view as the text grows, unless the user has scrolled away from it.
	follows bool
	// wrapped are the lines as they fit columns.
	wrapped []viewLine
	columns int
	cell    fyne.Size
}

type viewLine struct {
	text string
	tint fyne.ThemeColorName
}

// viewTextSize is one at which Fyne does not clip the font's underscore.
const viewTextSize = 14

func newTextView(tint func(string) fyne.ThemeColorName) *textView {
	v := &textView{tint: tint, cell: fyne.MeasureText("0", viewTextSize, fyne.TextStyle{Monospace: true}).AddWidthHeight(0, 2)}
	v.sheet = container.New(v)
	v.scroll = container.NewVScroll(v.sheet)
	v.scroll.OnScrolled = func(fyne.Position) { v.draw() }
	return v
}

// diffTint colours a unified diff.
func diffTint(line string) fyne.ThemeColorName {
	switch {
	case strings.HasPrefix(line, "@@"):
		return theme.ColorNamePrimary
	case strings.HasPrefix(line, "+"):
		return theme.ColorNameSuccess
	case strings.HasPrefix(line, "-"):
		return theme.ColorNameError
	}
	return ""
}

// replace shows another text, from its start.
func (v *textView) replace(text string) {
	v.scroll.Offset.Y = 0
	v.text = text
	v.wrap()
	v.scroll.Refresh()
}

// update shows a later state of the same text.
func (v *textView) update(text string) {
	if text == v.text {
		return
	}
	atEnd := v.scroll.Offset.Y+v.scroll.Size().Height+v.cell.Height >= v.MinSize(nil).Height
	v.text = text
	v.wrap()
	v.scroll.Refresh()
	if v.follows && atEnd {
		v.scroll.ScrollToBottom()
		v.draw()
	}
}

func (v *textView) wrap() {
	v.wrapped = v.wrapped[:0]
	for line := range strings.Lines(v.text) {
		var tint fyne.ThemeColorName
		if v.tint != nil {
			tint = v.tint(line)
		}
		rest := []rune(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		for v.columns > 0 && len(rest) > v.columns {
			v.wrapped = append(v.wrapped, viewLine{string(rest[:v.columns]), tint})
			rest = rest[v.columns:]
		}
		v.wrapped = append(v.wrapped, viewLine{string(rest), tint})
	}
}

// MinSize and Layout make the view the layout of its sheet.
func (v *textView) MinSize([]fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, float32(len(v.wrapped))*v.cell.Height)
}

func (v *textView) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	const fewest = 20
	if columns := max(int((size.Width-3*theme.InnerPadding())/v.cell.Width), fewest); columns != v.columns {
		v.columns = columns
		v.wrap()
	}
	v.draw()
}

// draw gives each line in view a band and a text, from those that the sheet has.
func (v *textView) draw() {
	first := int(v.scroll.Offset.Y / v.cell.Height)
	inView := int(v.scroll.Size().Height/v.cell.Height) + 2
	for len(v.sheet.Objects) < 2*inView {
		text := &canvas.Text{TextSize: viewTextSize, TextStyle: fyne.TextStyle{Monospace: true}}
		v.sheet.Objects = append(v.sheet.Objects, &canvas.Rectangle{}, text)
	}
	for i := range len(v.sheet.Objects) / 2 {
		band, text := v.sheet.Objects[2*i].(*canvas.Rectangle), v.sheet.Objects[2*i+1].(*canvas.Text)
		var line viewLine
		if first+i < len(v.wrapped) {
			line = v.wrapped[first+i]
		}
		top := float32(first+i) * v.cell.Height
		band.Move(fyne.NewPos(0, top))
		band.Resize(fyne.NewSize(v.sheet.Size().Width, v.cell.Height))
		text.Move(fyne.NewPos(theme.InnerPadding(), top))
		text.Resize(fyne.NewSize(v.sheet.Size().Width, v.cell.Height))
		if fill := bandColour(line.tint); band.FillColor != fill {
			band.FillColor = fill
			band.Refresh()
		}
		if ink := theme.Color(theme.ColorNameForeground); text.Text != line.text || text.Color != ink {
			text.Text = line.text
			text.Color = ink
			text.Refresh()
		}
	}
}

func bandColour(tint fyne.ThemeColorName) color.Color {
	if tint == "" {
		return color.Transparent
	}
	colour := color.NRGBAModel.Convert(theme.Color(tint)).(color.NRGBA)
	colour.A = 0x30
	return colour
}
