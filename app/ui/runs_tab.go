//go:build !nogui

package ui

import (
	"cmp"
	"context"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/internal/text"
)

// maxOutput bounds the text that is wrapped again each second.
const maxOutput = 256 << 10

func (u *ui) runsView() view {
	list := newRows(func(r app.RunState) string { return r.ID }, func(run app.RunState) (fyne.CanvasObject, func(app.RunState)) {
		about, stop, show := u.runSummary(run.ID)
		output := newButton("Output", func() { u.window.push(u.outputView(run)) }).as(widget.LowImportance)
		return ruled(withRowButtons(about, stop, output)), show
	})
	empty := newEmptyNote(theme.MediaPlayIcon())
	pages := newPager(u.redraw)
	content := page(section("Runs", "The tests, builds and debuggees that agents have started."), empty.Container, list.box, pages.bar)
	return view{content, func(state app.State) {
		list.show(pageOf(pages, state.Runs))
		empty.say("")
		if len(state.Runs) == 0 {
			empty.say("Nothing has run since Sextant started. A run shows here with its output, and you can stop it.")
		}
	}}
}

func runImportance(run app.RunState) widget.Importance {
	switch {
	case run.Paused():
		return widget.WarningImportance
	case run.Active():
		return widget.HighImportance
	case run.Status == "terminated":
		return widget.LowImportance
	case run.Failed:
		return widget.DangerImportance
	}
	return widget.SuccessImportance
}

func (u *ui) runSummary(id string) (about fyne.CanvasObject, stop *button, show func(app.RunState)) {
	sign, name := newDot(), heading("")
	facts, progress := oneLine("", widget.MediumImportance), oneLine("", widget.LowImportance)
	stop = iconButton("Stop", theme.MediaStopIcon(), func() { u.stopRun(id) })
	return sign.beside(lines(name, facts, progress)), stop, func(run app.RunState) {
		sign.set(runImportance(run))
		setText(name, run.Title())
		words := app.Sentence(run.Outcome) + " · " + run.Project + " · " + duration(time.Duration(run.Seconds*float64(time.Second)))
		if !run.Active() {
			words += " · " + app.Ago(run.Started)
		}
		setText(facts, words)
		setText(progress, app.Sentence(run.Progress))
		setVisible(stop, run.Active())
	}
}

func (u *ui) outputView(run app.RunState) view {
	about, stop, showSummary := u.runSummary(run.ID)
	output := newTextView(nil)
	output.follows = run.Active() && !run.Paused()
	read := func(context.Context) (string, error) { return u.controller.RunOutput(run.ID) }
	header := u.window.detailHeader(about, stop, u.copyButton("Copy", read))
	return view{padded(topAndRest(header, output.scroll)), func(state app.State) {
		if at := slices.IndexFunc(state.Runs, func(r app.RunState) bool { return r.ID == run.ID }); at >= 0 {
			run = state.Runs[at]
		}
		showSummary(run)
		// A run that has been forgotten keeps what it last showed.
		if printed, err := read(u.ctx); err == nil {
			output.update(text.Clipped(cmp.Or(printed, "It has printed nothing."), maxOutput))
		}
	}}
}
