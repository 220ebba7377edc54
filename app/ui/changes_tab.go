//go:build !nogui

package ui

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
)

func changesNeedUser(state app.State) bool { return len(state.InterruptedEdits) > 0 }

// journal is the list of changes, which is read off the UI thread.
type journal struct {
	ui *ui
	// changes is nil until it has been read.
	changes        []app.Change
	reading, again bool
	// undoing holds the changes whose button has been pressed.
	undoing map[string]bool
	show    func()
}

func (j *journal) read() {
	if j.reading {
		j.again = true
		return
	}
	j.reading = true
	var changes []app.Change
	j.ui.work(func(context.Context) error {
		changes = j.ui.controller.Changes()
		return nil
	}, func(error) {
		j.changes = changes
		j.reading = false
		j.show()
		j.ui.settle()
		if j.again {
			j.again = false
			j.read()
		}
	})
}

func (u *ui) changesView() view {
	j := &journal{ui: u, undoing: map[string]bool{}}
	list := newRows(func(c app.Change) string { return c.ID }, j.row)
	empty := newEmptyNote(theme.DocumentCreateIcon())
	filter := newEntry("Filter by change, project or agent")
	filterRow := filter.placed()
	var content *container.Scroll
	pages := newPager(func() {
		content.ScrollToTop()
		u.redraw()
	})
	top := section("Changes", "What agents changed through Sextant in the last 30 days.")
	content = page(top, filterRow, empty.Container, list.box, pages.bar)
	showList := func() {
		shown := slices.DeleteFunc(slices.Clone(j.changes), func(c app.Change) bool { return !matches(filter.Text, c.Summary, c.Root, c.Agent) })
		// An interrupted change needs the user, however old it is.
		slices.SortStableFunc(shown, func(a, b app.Change) int { return app.TrueFirst(a.Interrupted, b.Interrupted) })
		list.show(pageOf(pages, shown))
		setVisible(filterRow, len(j.changes) > pageSize/2 || filter.Text != "")
		switch {
		case j.changes == nil:
			empty.say("Reading the journal…")
		case len(j.changes) == 0:
			empty.say("When an agent renames, moves or formats something through Sextant, it shows here, and you can undo it.")
		case len(shown) == 0:
			empty.say("No change matches the filter.")
		default:
			empty.say("")
		}
	}
	filter.OnChanged = func(string) {
		showList()
		u.settle()
	}
	return view{content, func(app.State) {
		j.show = showList
		showList()
		j.read()
	}}
}

// summary shows a change's two lines and its buttons, in a row or above its diff.
func (j *journal) summary() (text fyne.CanvasObject, buttons []fyne.CanvasObject, show func(app.Change)) {
	name, facts, note := heading(""), oneLine("", widget.LowImportance), paragraph("", widget.WarningImportance)
	// Redo has a place of its own, so that a double click on Undo does not hit it.
	undo, redo, dismiss := newButton("Undo", nil), newButton("Redo", nil), newButton("Keep", nil)
	return lines(name, facts, note), []fyne.CanvasObject{dismiss, redo, column(80, undo)}, func(change app.Change) {
		importance := widget.MediumImportance
		if change.UndoneBy == "" {
			undo.set("Undo", importance, func() { j.undo(change.ID) })
		} else {
			importance = widget.LowImportance
			undo.set("Undone", importance, nil)
			delete(j.undoing, change.ID)
		}
		redo.OnTapped = func() { j.undo(change.UndoneBy) }
		setVisible(redo, change.UndoneBy != "")
		setText(name, change.Summary)
		setImportance(name, importance)
		setText(facts, change.Facts())
		setText(note, "")
		if change.Interrupted {
			setText(note, "This was interrupted, so its files may hold only a part of it. Undo that part, or keep them as they are.")
		}
		setVisible(dismiss, change.Interrupted)
		dismiss.OnTapped = func() {
			j.ui.change("Could not keep the change", func() error { return j.ui.controller.DismissEdit(j.ui.ctx, change.ID) })
		}
	}
}

// undo ignores further presses until the list shows that the change is undone.
func (j *journal) undo(id string) {
	if j.undoing[id] {
		return
	}
	j.undoing[id] = true
	j.ui.undo(id, func(undone bool) { j.undoing[id] = undone })
}

func (j *journal) row(change app.Change) (fyne.CanvasObject, func(app.Change)) {
	text, buttons, show := j.summary()
	diff := newButton("Diff", func() { j.openDiff(change) }).as(widget.LowImportance)
	return ruled(withRowButtons(text, append([]fyne.CanvasObject{diff}, buttons...)...)), show
}

func (j *journal) openDiff(change app.Change) {
	var diffs []app.FileDiff
	j.ui.work(func(context.Context) (err error) {
		diffs, err = j.ui.controller.Diffs(change.ID)
		return err
	}, func(err error) {
		j.ui.reporter("Could not read the change")(err)
		if w := j.ui.window; w != nil && w.selected.name == "Changes" && err == nil {
			w.push(j.diffView(w, change, diffs))
		}
	})
}

func (j *journal) diffView(w *window, change app.Change, diffs []app.FileDiff) view {
	text, buttons, showSummary := j.summary()
	lines, name := newTextView(diffTint), oneLine("", widget.LowImportance)
	files := newList(
		func() int { return len(diffs) },
		func() fyne.CanvasObject { return oneLine("", widget.MediumImportance) },
		func(i int, label fyne.CanvasObject) { setText(label.(*widget.Label), path.Base(diffs[i].Path)) },
	)
	files.HideSeparators = true
	files.OnSelected = func(i int) {
		setText(name, diffs[i].Path+" · "+diffs[i].Status)
		lines.replace(withoutHeader(diffs[i].Diff))
	}
	if len(diffs) > 0 {
		files.Select(0)
	}
	body := container.New(columns{1, 0, 3}, files, widget.NewSeparator(), topAndRest(name, lines.scroll))
	showChange := func() {
		if at := slices.IndexFunc(j.changes, func(c app.Change) bool { return c.ID == change.ID }); at >= 0 {
			change = j.changes[at]
		}
		showSummary(change)
	}
	return view{padded(topAndRest(w.detailHeader(text, buttons...), body)), func(app.State) {
		j.show = showChange
		showChange()
		j.read()
	}}
}

// withoutHeader leaves out the lines that name the file.
func withoutHeader(diff string) string {
	if at := strings.Index(diff, "\n@@ "); at >= 0 {
		return diff[at+1:]
	}
	if _, from, moved := strings.Cut(diff, "\nrename from "); moved && !strings.Contains(diff, "\nBinary files") {
		return "Moved from " + strings.Split(from, "\n")[0] + ". Its text is unchanged."
	}
	return cmp.Or(diff, "It has no text.")
}
