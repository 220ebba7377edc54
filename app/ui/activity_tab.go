//go:build !nogui

package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/internal/fault"
	"sextant/server"
)

// activity is the tab with the latest calls.
type activity struct {
	*ui
	calls app.Activity
}

// callColumns are time, agent, project, call, outcome and duration.
var callColumns = columns{-72, 3, 2.2, 6, 4.8, -64}

func (u *ui) activityView() view {
	a := &activity{ui: u}
	filter := newEntry("Filter by agent, project, tool or argument")
	filter.OnChanged = func(string) { u.redraw() }
	table := newList(func() int { return len(a.calls) }, func() fyne.CanvasObject { return callRow(make([]string, 6), false) }, a.fill)
	table.arrowsOnlyMove = true
	table.OnSelected = func(row widget.ListItemID) {
		table.UnselectAll()
		u.window.push(a.callView(a.calls[row]))
	}
	empty := newEmptyNote(theme.HistoryIcon())
	more := menuButton(func() []*fyne.MenuItem {
		return []*fyne.MenuItem{
			{Label: "Export as JSON…", Disabled: len(a.calls) == 0, Action: func() { a.export("json", a.calls.WriteJSON) }},
			{Label: "Export as CSV…", Disabled: len(a.calls) == 0, Action: func() { a.export("csv", a.calls.WriteCSV) }},
			{Label: "Clear…", Disabled: len(a.calls) == 0, Action: a.confirmClear},
		}
	})
	size := u.newField(func(typed string) error {
		calls, err := wholeNumber(typed)
		if err != nil {
			return err
		}
		return u.controller.SetHistorySize(calls)
	})
	header := ruled(callRow([]string{"Time", "Agent", "Project", "Call", "Outcome", "Took"}, true))
	body := container.NewBorder(header, size.asNumber("Keep the last", "calls, in memory only"), nil, nil,
		container.NewStack(table, container.NewVBox(empty.Container)))
	var shownRuns []app.RunState
	top := container.NewBorder(nil, nil, column(100, title("Activity")), nil, withButtons(filter, more))
	return view{padded(topAndRest(top, body)), func(state app.State) {
		size.show(strconv.Itoa(state.Settings.HistorySize))
		calls := u.controller.Activity(filter.Text)
		if !slices.Equal(calls, a.calls) || !slices.Equal(state.Runs, shownRuns) {
			a.calls = calls
			shownRuns = state.Runs
			table.Refresh()
		}
		setVisible(header, len(calls) > 0)
		switch {
		case len(calls) > 0:
			empty.say("")
		case filter.Text != "":
			empty.say("No call matches the filter.")
		case state.Settings.HistorySize == 0:
			empty.say("No calls are kept.")
		default:
			empty.say("Calls appear here as your agents make them.")
		}
	}}
}

func wholeNumber(typed string) (int, error) {
	number, err := strconv.Atoi(strings.TrimSpace(typed))
	if err != nil || number < 0 {
		return 0, fault.New(fault.InvalidArgument, "enter a whole number, such as 10")
	}
	return number, nil
}

// callRow has the labels of its columns in the order of the cells.
func callRow(cells []string, bold bool) *fyne.Container {
	row := container.New(callColumns)
	for _, cell := range cells {
		label := oneLine(cell, widget.MediumImportance)
		label.TextStyle.Bold = bold
		label.SizeName = sizeNameSmall
		row.Objects = append(row.Objects, label)
	}
	row.Objects[len(cells)-1].(*widget.Label).Alignment = fyne.TextAlignTrailing
	return row
}

// columns shares a width among objects by these weights. A negative one is a fixed width, and 0 the object's least.
type columns []float32

func (c columns) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for i, weight := range c {
		size = fyne.NewSize(size.Width+c.fixed(weight, objects[i]), max(size.Height, objects[i].MinSize().Height))
	}
	return size
}

func (columns) fixed(weight float32, object fyne.CanvasObject) float32 {
	if weight == 0 {
		return object.MinSize().Width
	}
	return max(-weight, 0)
}

func (c columns) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	var x, weights float32
	for _, weight := range c {
		weights += max(weight, 0)
	}
	share := (size.Width - c.MinSize(objects).Width) / weights
	for i, weight := range c {
		width := c.fixed(weight, objects[i]) + max(weight, 0)*share
		objects[i].Move(fyne.NewPos(x, 0))
		objects[i].Resize(fyne.NewSize(width, size.Height))
		x += width
	}
}

func duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < 10*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < 2*time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	}
	return fmt.Sprintf("%.0f min", d.Minutes())
}

// failureWords says what each code of an error means to a person.
var failureWords = map[fault.Code]string{
	fault.InvalidArgument: "bad arguments", fault.NotFound: "not found", fault.Ambiguous: "ambiguous", fault.Conflict: "refused",
	fault.Unsupported: "refused", fault.Untrusted: "folder not trusted", fault.Timeout: "timed out",
	fault.EngineMissing: "engine missing", fault.EngineFailed: "engine failed",
}

// outcomeOf follows a run that outlasted its call.
func outcomeOf(call server.Call, runs []app.RunState) (string, widget.Importance) {
	outcome := call.Outcome
	unfinished := outcome.Summary == "running" || strings.HasPrefix(outcome.Summary, "paused")
	switch at := slices.IndexFunc(runs, func(r app.RunState) bool { return r.ID == outcome.RunID }); {
	case call.Status == server.Running:
		return "working…", widget.HighImportance
	case call.Status == string(fault.NotReady):
		return "still loading", widget.LowImportance
	case call.Status != server.Succeeded:
		return cmp.Or(outcome.Summary, failureWords[fault.Code(call.Status)], strings.ReplaceAll(call.Status, "_", " ")), widget.DangerImportance
	case outcome.Summary == "running" && at >= 0:
		return runs[at].Outcome, runImportance(runs[at])
	case outcome.Failed:
		return outcome.Summary, widget.DangerImportance
	case outcome.Wrote || unfinished:
		return outcome.Summary, widget.WarningImportance
	case outcome.RunID != "":
		return outcome.Summary, widget.SuccessImportance
	}
	return outcome.Summary, widget.MediumImportance
}

func projectOf(call server.Call) string {
	if call.Outcome.Root == "" {
		return ""
	}
	return filepath.Base(call.Outcome.Root)
}

func (a *activity) fill(index widget.ListItemID, row fyne.CanvasObject) {
	call, labels := a.calls[index], row.(*fyne.Container).Objects
	outcome, importance := outcomeOf(call, a.state.Runs)
	took := duration(time.Duration(call.Milliseconds) * time.Millisecond)
	if call.Status == server.Running {
		took = ""
	}
	what := call.Tool + " " + call.Target
	cells := []string{call.Time.Format(time.TimeOnly), app.AgentTitle(call.Client), projectOf(call), what, outcome, took}
	for i, cell := range cells {
		if label := labels[i].(*widget.Label); label.Text != cell {
			label.SetText(cell)
		}
	}
	setImportance(labels[0].(*widget.Label), widget.LowImportance)
	setImportance(labels[4].(*widget.Label), importance)
	setImportance(labels[5].(*widget.Label), widget.LowImportance)
}

func (a *activity) callView(call server.Call) view {
	name, facts := heading(call.Tool+" "+call.Target), oneLine("", widget.LowImportance)
	// A diff in a result is indented.
	body := newTextView(func(line string) fyne.ThemeColorName { return diffTint(strings.TrimPrefix(line, "  ")) })
	var raw string
	copyRaw := a.copyButton("Copy as sent", nil)
	copyRaw.OnTapped = func() {
		sent := raw
		a.copyVia(copyRaw, func(context.Context) (string, error) { return sent, nil })
	}
	return view{padded(topAndRest(a.window.detailHeader(lines(name, facts), copyRaw), body.scroll)), func(state app.State) {
		if call.Status == server.Running {
			calls := a.controller.Activity("")
			if at := slices.IndexFunc(calls, func(other server.Call) bool { return other.ID == call.ID }); at >= 0 {
				call = calls[at]
			}
		}
		outcome, _ := outcomeOf(call, state.Runs)
		parts := []string{app.Sentence(outcome), projectOf(call), app.AgentTitle(call.Client), call.Time.Format(time.TimeOnly)}
		setText(facts, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · "))
		if sent := call.Tool + " " + cmp.Or(call.Arguments, "{}") + "\n\n" + call.Result; sent != raw {
			raw = sent
			arguments := cmp.Or(app.Readable(call.Arguments), "none")
			result := cmp.Or(app.Readable(call.Result), "Not there yet.")
			body.update("ARGUMENTS\n" + arguments + "\n\nRESULT\n" + result)
		}
	}}
}

func (a *activity) confirmClear() {
	ask(a.window, "Clear the activity?", says("The list of calls is emptied. Edits stay in the Changes tab, where they can be undone."),
		cancel, answer{"Clear", widget.DangerImportance, a.controller.ClearActivity})
}

func (a *activity) export(extension string, write func(io.Writer) error) {
	report := a.reporter("Could not export the activity")
	picker := dialog.NewFileSave(func(file fyne.URIWriteCloser, err error) {
		report(err)
		if file != nil {
			a.work(func(context.Context) error { return writePrivately(file, write) }, report)
		}
	}, a.window.Window)
	picker.SetFileName("sextant-activity." + extension)
	picker.Show()
	picker.Resize(a.window.Canvas().Size())
}

// writePrivately is for calls, which hold the user's code.
func writePrivately(file fyne.URIWriteCloser, write func(io.Writer) error) error {
	if err := os.Chmod(file.URI().Path(), 0o600); err != nil {
		return errors.Join(err, file.Close())
	}
	return errors.Join(write(file), file.Close())
}
