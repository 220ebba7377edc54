//go:build !nogui

package ui

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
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
	"sextant/internal/text"
	"sextant/server"
)

// maxShown bounds the arguments and the result in the window, which lays out long texts slowly. Copy and export give more.
const maxShown = 6000

// activity is the tab with the latest calls.
type activity struct {
	*ui
	calls app.Activity
	// selected is the ID of the call whose details are shown, since its row moves as others arrive.
	selected      int
	filter        *widget.Entry
	list          *widget.List
	empty, detail *widget.Label
	copy          *widget.Button
	needCalls     []*widget.Button
}

func (u *ui) activityTab(w *window) tab {
	a := &activity{
		ui:     u,
		filter: widget.NewEntry(),
		empty:  &widget.Label{Importance: widget.LowImportance, Alignment: fyne.TextAlignCenter},
		detail: value(),
	}
	a.filter.PlaceHolder, a.filter.OnChanged = "Filter by client, tool, status or argument", func(string) { a.show(u.state) }
	a.list = widget.NewList(
		func() int { return len(a.calls) }, func() fyne.CanvasObject { return callRow(make([]string, 5), false) }, a.fill,
	)
	a.list.OnSelected = func(row widget.ListItemID) {
		a.selected = a.calls[row].ID
		a.showDetail(a.calls[row])
	}
	a.copy = u.copyButton("Copy", nil)
	a.needCalls = []*widget.Button{
		widget.NewButtonWithIcon("JSON", theme.DocumentSaveIcon(), func() { a.export(w, "json", a.calls.WriteJSON) }),
		widget.NewButtonWithIcon("CSV", theme.DocumentSaveIcon(), func() { a.export(w, "csv", a.calls.WriteCSV) }),
		widget.NewButtonWithIcon("Clear", theme.DeleteIcon(), u.controller.ClearActivity),
	}
	size := newSettingEntry(u.setHistorySize)
	table := container.NewBorder(
		container.NewVBox(callRow([]string{"Time", "Client", "Tool", "Status", "Duration"}, true), widget.NewSeparator()),
		nil,
		nil,
		nil,
		container.NewStack(a.list, container.NewCenter(a.empty)),
	)
	split := container.NewVSplit(table, container.NewBorder(nil, nil, nil, container.NewVBox(a.copy), container.NewVScroll(a.detail)))
	split.Offset = 0.55
	content := container.NewBorder(
		withButtons(a.filter, a.needCalls[0], a.needCalls[1], a.needCalls[2]),
		container.NewHBox(
			widget.NewLabel("Keep the last"), column(90, size.Entry), widget.NewLabel("calls, in memory only"), size.apply,
		),
		nil,
		nil,
		split,
	)
	return tab{
		content: container.New(layout.NewCustomPaddedLayout(6, 6, 12, 12), content),
		fills:   true,
		show: func(state app.State) {
			size.show(strconv.Itoa(state.Settings.HistorySize))
			a.show(state)
		},
	}
}

// callRow has the labels of its columns in the order of the cells.
func callRow(cells []string, bold bool) *fyne.Container {
	row := container.New(columns{90, 170, 0, 140, 90})
	for _, cell := range cells {
		row.Objects = append(row.Objects, &widget.Label{
			Text: cell, TextStyle: fyne.TextStyle{Bold: bold}, Truncation: fyne.TextTruncateEllipsis,
		})
	}
	row.Objects[len(cells)-1].(*widget.Label).Alignment = fyne.TextAlignTrailing
	return row
}

// columns lays objects out at these widths. The one with none gets what is left.
type columns []float32

func (c columns) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for i, width := range c {
		size = fyne.NewSize(size.Width+width, max(size.Height, objects[i].MinSize().Height))
	}
	return size
}

func (c columns) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	var x float32
	for i, width := range c {
		width = cmp.Or(width, size.Width-c.MinSize(objects).Width)
		objects[i].Move(fyne.NewPos(x, 0))
		objects[i].Resize(fyne.NewSize(width, size.Height))
		x += width
	}
}

func (a *activity) fill(index widget.ListItemID, row fyne.CanvasObject) {
	call, labels := a.calls[index], row.(*fyne.Container).Objects
	took := strconv.FormatInt(call.Milliseconds, 10) + " ms"
	importance := widget.DangerImportance
	switch call.Status {
	case server.Running:
		took, importance = "…", widget.HighImportance
	case server.Succeeded:
		importance = widget.SuccessImportance
	}
	for i, cell := range []string{
		call.Time.Format(time.TimeOnly), strings.Join(strings.Fields(call.Client), " "), call.Tool, call.Status, took,
	} {
		setText(labels[i].(*widget.Label), cell)
	}
	setImportance(labels[3].(*widget.Label), importance)
}

func (a *activity) show(state app.State) {
	a.calls = a.controller.Activity(a.filter.Text)
	switch {
	case len(a.calls) > 0:
		setText(a.empty, "")
	case a.filter.Text != "":
		setText(a.empty, "No call matches the filter.")
	case state.Settings.HistorySize == 0:
		setText(a.empty, "No calls are kept.")
	default:
		setText(a.empty, "Calls appear here as your agents make them.")
	}
	for _, button := range a.needCalls {
		if len(a.calls) > 0 {
			button.Enable()
		} else {
			button.Disable()
		}
	}
	a.list.Refresh()
	at := slices.IndexFunc(a.calls, func(call server.Call) bool { return call.ID == a.selected })
	setVisible(a.copy, at >= 0)
	if at < 0 {
		a.list.UnselectAll()
		setImportance(a.detail, widget.LowImportance)
		setText(a.detail, "Select a call to see its arguments and its result.")
		return
	}
	// Selecting scrolls, and the user may have scrolled elsewhere.
	offset := a.list.GetScrollOffset()
	a.list.Select(at)
	a.list.ScrollToOffset(offset)
	a.showDetail(a.calls[at])
}

func (a *activity) showDetail(call server.Call) {
	head := call.Tool + " " + cmp.Or(call.Arguments, "{}")
	setImportance(a.detail, widget.MediumImportance)
	setText(a.detail, text.Clipped(head, maxShown)+"\n\n"+text.Clipped(cmp.Or(call.Result, "Still running…"), maxShown))
	a.copy.OnTapped = func() {
		a.copyVia(a.copy, func(context.Context) (string, error) { return head + "\n\n" + call.Result, nil })
	}
	setVisible(a.copy, true)
}

func (a *activity) export(w *window, extension string, write func(io.Writer) error) {
	picker := dialog.NewFileSave(func(file fyne.URIWriteCloser, err error) {
		a.report(err)
		if file != nil {
			a.work(func(context.Context) error { return errors.Join(write(file), file.Close()) }, a.report)
		}
	}, w.Window)
	picker.SetFileName("sextant-activity." + extension)
	picker.Show()
	picker.Resize(w.Canvas().Size())
}

func (u *ui) setHistorySize(typed string) {
	size, err := strconv.Atoi(strings.TrimSpace(typed))
	if err != nil {
		u.report(
			fault.New(fault.InvalidArgument, "%q is not a number of calls", typed).WithHint("Enter a whole number, or 0 to keep none."),
		)
		return
	}
	u.change(func() error { return u.controller.SetHistorySize(size) })
}
