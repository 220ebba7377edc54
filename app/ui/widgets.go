//go:build !nogui

package ui

import (
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/internal/fault"
)

// paragraph is a label that wraps. Labels show their text as it is, so a path or
// an engine's message is never read as markup.
func paragraph(text string, importance widget.Importance) *widget.Label {
	return &widget.Label{Text: text, Importance: importance, Wrapping: fyne.TextWrapWord}
}

// message is a paragraph that can be selected, as it may hold a command to run.
func message(importance widget.Importance) *widget.Label {
	label := paragraph("", importance)
	label.Selectable = true
	return label
}

// value shows something that the user may want to select.
func value() *widget.Label {
	return &widget.Label{Selectable: true, Wrapping: fyne.TextWrapBreak, TextStyle: fyne.TextStyle{Monospace: true}}
}

func heading(text string) *widget.Label {
	return &widget.Label{Text: text, TextStyle: fyne.TextStyle{Bold: true}}
}

// lines stacks labels as closely as the lines of one paragraph.
func lines(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedVBoxLayout(-1.5*theme.InnerPadding()), objects...)
}

// withButtons gives the content the room that the buttons on its right leave.
func withButtons(content fyne.CanvasObject, buttons ...fyne.CanvasObject) *fyne.Container {
	return container.NewBorder(nil, nil, nil, container.NewVBox(container.NewHBox(buttons...)), content)
}

// column gives an object the width that those above and below it have.
func column(width float32, object fyne.CanvasObject) fyne.CanvasObject {
	return container.NewGridWrap(fyne.NewSize(width, object.MinSize().Height), object)
}

// page is the content of a tab.
func page(objects ...fyne.CanvasObject) *fyne.Container {
	const margin = 12
	return container.New(layout.NewCustomPaddedLayout(margin/2, margin, margin, margin),
		container.New(layout.NewCustomPaddedVBoxLayout(2*theme.Padding()), objects...))
}

// setText hides a label that has nothing to say. It leaves an unchanged one
// alone, which keeps the user's selection.
func setText(label *widget.Label, text string) {
	if label.Text != text {
		label.SetText(text)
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
	if visible && !object.Visible() {
		object.Show()
	} else if !visible && object.Visible() {
		object.Hide()
	}
}

// setChecked does not call the box's handler, which is for the user's clicks.
func setChecked(box *widget.Check, checked bool) {
	if box.Checked != checked {
		box.Checked = checked
		box.Refresh()
	}
}

// explain puts an error's message and its hint on separate lines.
func explain(problem *fault.Error) string {
	if problem == nil {
		return ""
	}
	return strings.TrimSpace(app.Sentence(problem.Message) + ".\n" + problem.Hint)
}

func showError(err error, parent fyne.Window) {
	text := message(widget.MediumImportance)
	text.Text = explain(fault.From(err))
	box := dialog.NewCustom("That did not work", "Close", text, parent)
	showWide(box)
}

// showWide sizes a dialog twice: how tall its text is depends on how wide it is.
func showWide(box dialog.Dialog) {
	const width = 520
	box.Resize(fyne.NewSize(width, 0))
	box.Show()
	box.Resize(fyne.NewSize(width, box.MinSize().Height))
}

// copyButton shows a tick for a moment when the text is on the clipboard.
func (u *ui) copyButton(label string, from source) *widget.Button {
	button := widget.NewButtonWithIcon(label, theme.ContentCopyIcon(), nil)
	button.OnTapped = func() { u.copyVia(button, from) }
	return button
}

func (u *ui) copyVia(button *widget.Button, from source) {
	button.SetIcon(theme.MoreHorizontalIcon())
	restore := func() { button.SetIcon(theme.ContentCopyIcon()) }
	u.copy(from, func(copied bool) {
		if !copied {
			restore()
			return
		}
		button.SetIcon(theme.ConfirmIcon())
		time.AfterFunc(1500*time.Millisecond, func() { u.do(restore) })
	})
}

// browseButton lets the user pick a folder.
func browseButton(parent fyne.Window, picked func(dir string)) *widget.Button {
	return widget.NewButtonWithIcon("Browse…", theme.FolderOpenIcon(), func() {
		picker := dialog.NewFolderOpen(func(folder fyne.ListableURI, err error) {
			if err != nil {
				showError(err, parent)
			} else if folder != nil {
				picked(folder.Path())
			}
		}, parent)
		picker.Show()
		picker.Resize(parent.Canvas().Size())
	})
}

// typedPath forgives the spaces and the quotes that come with a pasted path.
func typedPath(text string) string {
	text = strings.TrimSpace(text)
	if len(text) >= 2 && text[0] == text[len(text)-1] && (text[0] == '"' || text[0] == '\'') {
		return text[1 : len(text)-1]
	}
	return text
}

// settingEntry edits one setting. The value is saved by Enter or by its Apply
// button, which shows only while there is something to save.
type settingEntry struct {
	*widget.Entry
	apply *widget.Button
	saved string
}

func newSettingEntry(save func(text string)) *settingEntry {
	e := &settingEntry{Entry: widget.NewEntry()}
	e.apply = &widget.Button{Text: "Apply", Importance: widget.HighImportance, OnTapped: func() { save(e.Text) }}
	e.apply.Hide()
	e.OnSubmitted = save
	e.OnChanged = func(text string) { setVisible(e.apply, text != e.saved) }
	return e
}

// show keeps what the user is typing unless the setting itself has changed.
func (e *settingEntry) show(saved string) {
	if saved != e.saved {
		e.saved = saved
		e.SetText(saved)
		e.apply.Hide()
	}
}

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
		r.box.Refresh()
	}
	setVisible(r.box, len(objects) > 0)
}

// progressLine says what is in progress. Fyne's spinners would redraw the window sixty times a second, even while it is
// closed.
func progressLine() *widget.Label {
	return &widget.Label{Importance: widget.HighImportance, Truncation: fyne.TextTruncateEllipsis}
}
