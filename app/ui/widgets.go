//go:build !nogui

package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// paragraph is a label that wraps. Labels show their text as it is, so a path or
// an engine's message is never read as markup.
func paragraph(text string, importance widget.Importance) *widget.Label {
	return &widget.Label{Text: text, Importance: importance, Wrapping: fyne.TextWrapWord}
}

// oneLine is a label that is cut to its room, and so never widens the window.
func oneLine(text string, importance widget.Importance) *widget.Label {
	return &widget.Label{Text: text, Importance: importance, Truncation: fyne.TextTruncateEllipsis}
}

func heading(text string) *widget.Label {
	label := oneLine(text, widget.MediumImportance)
	label.TextStyle.Bold = true
	return label
}

func title(text string) *widget.Label {
	label := paragraph(text, widget.MediumImportance)
	label.TextStyle.Bold = true
	label.SizeName = theme.SizeNameSubHeadingText
	return label
}

// section starts a part of a page, with a sentence about it unless that is empty.
func section(name, about string) fyne.CanvasObject {
	note := paragraph("", widget.LowImportance)
	setText(note, about)
	return lines(title(name), note)
}

// lines stacks labels as closely as the lines of one paragraph.
func lines(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedVBoxLayout(-1.75*theme.InnerPadding()), objects...)
}

// withButtons gives the content the room that the buttons on its right leave. Tab reaches them after it.
func withButtons(content fyne.CanvasObject, buttons ...fyne.CanvasObject) *fyne.Container {
	return container.NewBorder(nil, nil, nil, container.NewVBox(container.NewHBox(buttons...)), content)
}

// withRowButtons is withButtons for two lines of text, beside which the buttons are centred.
func withRowButtons(content fyne.CanvasObject, buttons ...fyne.CanvasObject) *fyne.Container {
	const drop = 10
	right := container.New(layout.NewCustomPaddedLayout(drop, 0, 0, 0), container.NewHBox(buttons...))
	return container.NewBorder(nil, nil, nil, container.NewVBox(right), content)
}

// buttonRow lines buttons up with the text above them.
func buttonRow(buttons ...fyne.CanvasObject) *fyne.Container {
	return indented(theme.InnerPadding(), container.NewHBox(buttons...))
}

func indented(by float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(0, 0, by, 0), object)
}

// column gives an object the width that those above and below it have.
func column(width float32, object fyne.CanvasObject) fyne.CanvasObject {
	return container.NewGridWrap(fyne.NewSize(width, object.MinSize().Height), object)
}

const pageMargin = 12

// page is the content of a tab that scrolls as a whole.
func page(objects ...fyne.CanvasObject) *container.Scroll {
	return container.NewVScroll(padded(container.New(layout.NewCustomPaddedVBoxLayout(1.5*theme.Padding()), objects...)))
}

func padded(content fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(pageMargin/2, pageMargin, pageMargin, pageMargin), content)
}

// topAndRest is a border layout in which Tab reaches the top first.
func topAndRest(top, rest fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewBorderLayout(top, nil, nil, nil), top, rest)
}

// emptyNote fills a list that has nothing in it yet.
type emptyNote struct {
	*fyne.Container
	label *widget.Label
}

func newEmptyNote(icon fyne.Resource) emptyNote {
	label := paragraph("", widget.LowImportance)
	label.Alignment = fyne.TextAlignCenter
	picture := container.NewGridWrap(fyne.NewSquareSize(40), widget.NewIcon(theme.NewDisabledResource(icon)))
	box := container.NewVBox(container.NewCenter(picture), label)
	return emptyNote{container.New(layout.NewCustomPaddedLayout(40, 24, 40, 40), box), label}
}

func (n emptyNote) say(text string) {
	setText(n.label, text)
	setVisible(n.Container, text != "")
}

// dot shows a state by its colour, beside text that says the same.
type dot struct{ *widget.Icon }

var dots = map[widget.Importance]fyne.Resource{
	widget.LowImportance:     theme.NewColoredResource(theme.Icon(theme.IconNameRadioButtonFill), colourNameFaint),
	widget.MediumImportance:  theme.NewDisabledResource(theme.Icon(theme.IconNameRadioButtonFill)),
	widget.HighImportance:    theme.NewPrimaryThemedResource(theme.Icon(theme.IconNameRadioButtonFill)),
	widget.SuccessImportance: theme.NewSuccessThemedResource(theme.ConfirmIcon()),
	widget.WarningImportance: warningSign,
	widget.DangerImportance:  theme.NewErrorThemedResource(theme.ErrorIcon()),
}

var warningSign = theme.NewWarningThemedResource(theme.WarningIcon())

func newDot() dot { return dot{widget.NewIcon(dots[widget.LowImportance])} }

func (d dot) set(importance widget.Importance) {
	if d.Resource != dots[importance] {
		d.SetResource(dots[importance])
	}
}

// beside puts the dot to the left of the content's first line.
func (d dot) beside(content fyne.CanvasObject) *fyne.Container {
	left := container.NewVBox(container.New(layout.NewCustomPaddedLayout(theme.InnerPadding(), 0, theme.Padding()+2, 0), d.Icon))
	return container.NewBorder(nil, nil, left, nil, content)
}

// dotWidth is what beside takes from the content.
const dotWidth = 30

// layoutStale is set when something was shown, hidden or reworded. Fyne does not lay out again around that.
// It belongs to the UI thread.
var layoutStale bool

// relayout places what is visible, without the cost of redrawing each widget. It runs twice, since the height of text
// that wraps depends on its width.
func relayout(root fyne.CanvasObject) {
	for range 2 {
		walk(root, func(object fyne.CanvasObject) {
			switch object := object.(type) {
			case *fyne.Container:
				if object.Layout != nil {
					object.Layout.Layout(object.Objects, object.Size())
				}
			case *container.Scroll:
				object.Content.Resize(object.Content.MinSize().Max(object.Size()))
				object.Base.Refresh()
			}
		})
	}
}

// walk visits what is visible, each container before its contents.
func walk(object fyne.CanvasObject, visit func(fyne.CanvasObject)) {
	if object == nil || !object.Visible() {
		return
	}
	visit(object)
	switch object := object.(type) {
	case *fyne.Container:
		for _, child := range object.Objects {
			walk(child, visit)
		}
	case *container.Scroll:
		walk(object.Content, visit)
	case *container.Split:
		walk(object.Leading, visit)
		walk(object.Trailing, visit)
	case *widget.PopUp:
		walk(object.Content, visit)
	}
}

// setText hides a label that has nothing to say.
func setText(label *widget.Label, text string) {
	if label.Text != text {
		label.SetText(text)
		layoutStale = layoutStale || label.Wrapping != fyne.TextWrapOff
	}
	setVisible(label, text != "")
}

func setImportance(label *widget.Label, importance widget.Importance) {
	if label.Importance != importance {
		label.Importance = importance
		label.Refresh()
	}
}

func setVisible(object fyne.CanvasObject, visible bool) {
	if visible == object.Visible() {
		return
	}
	layoutStale = true
	if visible {
		object.Show()
	} else {
		object.Hide()
	}
}

// typedPath forgives the spaces and the quotes that come with a pasted path.
func typedPath(text string) string {
	text = strings.TrimSpace(text)
	if len(text) >= 2 && text[0] == text[len(text)-1] && (text[0] == '"' || text[0] == '\'') {
		return text[1 : len(text)-1]
	}
	return text
}

// matches reports whether each word of a filter is in one of the texts.
func matches(filter string, texts ...string) bool {
	all := strings.ToLower(strings.Join(texts, "\n"))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(filter)), func(word string) bool { return !strings.Contains(all, word) })
}
