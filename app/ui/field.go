//go:build !nogui

package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

// field edits one setting. The value is saved by Enter or by Apply, which shows only while there is something to save.
// A refusal shows under it.
type field struct {
	*entry
	apply *button
	note  *widget.Label
	saved string
}

// newField calls save off the UI thread.
func (u *ui) newField(save func(text string) error) *field {
	f := &field{entry: newEntry(""), note: paragraph("", widget.DangerImportance)}
	f.note.Hide()
	f.OnSubmitted = func(text string) {
		u.changeThen(func() error { return save(text) }, func(err error) {
			setText(f.note, explain(err))
			u.redraw()
		})
	}
	f.apply = newButton("Apply", func() { f.OnSubmitted(f.Text) }).as(widget.HighImportance)
	f.apply.Hide()
	f.OnChanged = func(text string) {
		setVisible(f.apply, text != f.saved)
		setText(f.note, "")
		u.settle()
	}
	return f
}

// show keeps what the user is typing unless the setting itself has changed.
func (f *field) show(saved string) {
	if saved != f.saved {
		f.saved = saved
		f.SetText(saved)
		setVisible(f.apply, false)
	}
}

const (
	labelWidth  = 132
	numberWidth = 88
	// actionWidth is that of the one button at the end of a row, whatever it says.
	actionWidth = 112
)

// labelled is a line of a form.
func labelled(label string, content fyne.CanvasObject) *fyne.Container {
	return container.NewBorder(nil, nil, container.NewVBox(column(labelWidth, oneLine(label, widget.MediumImportance))), nil, content)
}

// asNumber lays the field out with its label and what its number counts.
func (f *field) asNumber(label, unit string) *fyne.Container {
	left := container.NewHBox(column(numberWidth, f.placed()), f.apply)
	return labelled(label, container.NewVBox(container.NewBorder(nil, nil, left, nil, oneLine(unit, widget.LowImportance)), f.note))
}
