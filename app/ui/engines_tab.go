//go:build !nogui

package ui

import (
	"cmp"
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/prefs"
)

func (u *ui) enginesTab() tab {
	list := newRows(func(e app.Engine) string { return e.Name }, u.engineRow)
	looking := paragraph("Looking for engines…", widget.LowImportance)
	automatic := widget.NewCheck("Install a missing engine when a project first needs it", func(allowed bool) {
		u.change(func() error { return u.controller.SetInstallEngines(allowed) })
	})
	return tab{content: page(automatic, widget.NewSeparator(), looking, list.box), show: func(state app.State) {
		setChecked(automatic, state.Settings.InstallEngines)
		list.show(state.Engines)
		setVisible(looking, state.Engines == nil)
	}}
}

func (u *ui) engineRow(first app.Engine) (fyne.CanvasObject, func(app.Engine)) {
	name := heading("")
	detail := message(widget.LowImportance)
	trouble := message(widget.DangerImportance)
	purpose := &widget.Label{Text: "for " + app.Sentence(first.Language), Importance: widget.LowImportance}
	if first.Optional {
		purpose.Text += ", in some projects only"
	}
	progress := progressLine()
	install := widget.NewButtonWithIcon("Install", theme.DownloadIcon(), func() {
		u.work(func(ctx context.Context) error { return u.controller.Install(ctx, first.Name) }, u.report)
	})
	if !first.Optional {
		install.Importance = widget.HighImportance
	}
	cancel := widget.NewButtonWithIcon("Cancel", theme.CancelIcon(), func() { u.controller.CancelInstall(first.Name) })

	override := newSettingEntry(func(text string) {
		u.change(func() error { return u.controller.SetEnginePath(first.Name, typedPath(text)) })
	})
	override.PlaceHolder = "The path of your own copy; empty lets Sextant find one"
	overrideRow := withButtons(override.Entry, override.apply)
	overrideRow.Hide()
	choose := widget.NewButton("Set path…", nil)
	choose.OnTapped = func() {
		overrideRow.Show()
		u.show(u.state)
		u.window.Canvas().Focus(override.Entry)
	}

	text := lines(container.NewHBox(name, purpose), detail, trouble, progress)
	row := container.NewVBox(withButtons(text, install, cancel, choose), overrideRow, widget.NewSeparator())
	return row, func(engine app.Engine) {
		setText(name, engine.Title+" "+engine.Version)
		found, wrong, step := "", engine.Warning, ""
		switch {
		case engine.Installing:
			wrong, step = "", cmp.Or(engine.Progress, "Installing…")
		case engine.Problem != nil:
			// A program's name keeps its spelling at the start of a sentence.
			wrong = strings.Replace(explain(engine.Problem), app.Sentence(engine.Title), engine.Title, 1)
		default:
			found = prefs.Abbreviate(engine.Path) + " (" + engine.Source + ")"
		}
		setText(detail, found)
		setText(trouble, wrong)
		setImportance(trouble, troubleImportance(engine))
		setText(progress, step)
		setVisible(install, engine.Problem != nil && !engine.Installing && engine.Override == "")
		setVisible(cancel, engine.Installing && engine.Cancellable)
		override.show(engine.Override)
		setVisible(overrideRow, overrideRow.Visible() || engine.Override != "")
		setVisible(choose, !overrideRow.Visible())
	}
}

// troubleImportance keeps red for a path that the user set: an engine that is
// merely missing may be one that they never need.
func troubleImportance(engine app.Engine) widget.Importance {
	switch {
	case engine.Problem != nil && engine.Override != "":
		return widget.DangerImportance
	case engine.Problem != nil && engine.Optional:
		return widget.LowImportance
	}
	return widget.WarningImportance
}
