//go:build !nogui

package ui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/prefs"
)

// enginesNeedUser ignores an engine that is merely missing: the user may never need it.
func enginesNeedUser(state app.State) bool {
	return slices.ContainsFunc(state.Engines, func(e app.Engine) bool { return e.Problem != nil && e.Override != "" })
}

func (u *ui) enginesView() view {
	languages := newRows(func(engines []app.Engine) string { return engines[0].Language }, u.languageRows)
	looking := paragraph("Looking for engines…", widget.LowImportance)
	automatic := newCheck("Install a missing engine when a project first needs it", func(allowed bool) {
		u.save(func() error { return u.controller.SetInstallEngines(allowed) })
	})
	content := page(section("Engines", "The language servers and other programs that Sextant runs."), ruled(automatic), looking, languages.box)
	return view{content, func(state app.State) {
		automatic.show(state.Settings.InstallEngines)
		var groups [][]app.Engine
		for _, engine := range state.Engines {
			at := slices.IndexFunc(groups, func(group []app.Engine) bool { return group[0].Language == engine.Language })
			if at < 0 {
				at = len(groups)
				groups = append(groups, nil)
			}
			groups[at] = append(groups[at], engine)
		}
		languages.show(groups)
		setVisible(looking, state.Engines == nil)
	}}
}

func (u *ui) languageRows(first []app.Engine) (fyne.CanvasObject, func([]app.Engine)) {
	engines := newRows(func(e app.Engine) string { return e.Name }, u.engineRow)
	return ruled(heading(u.controller.LanguageTitle(first[0].Language)), engines.box), engines.show
}

func (u *ui) engineRow(engine app.Engine) (fyne.CanvasObject, func(app.Engine)) {
	sign, name, detail := newDot(), oneLine("", widget.MediumImportance), paragraph("", widget.LowImportance)
	action := newButton("Install", nil)
	more := menuButton(func() []*fyne.MenuItem {
		return []*fyne.MenuItem{
			fyne.NewMenuItem("Use my own copy…", func() { u.choosePath(engine, "") }),
			{Label: "Let Sextant find it", Disabled: engine.Override == "", Action: func() { u.resetPath(engine) }},
		}
	})
	return withRowButtons(sign.beside(lines(name, detail)), action, more), func(current app.Engine) {
		engine = current
		words, importance := describeEngine(engine, u.state.Settings.InstallEngines)
		sign.set(importance)
		setText(name, engine.Title+" "+engine.Version)
		setText(detail, words)
		if importance != widget.DangerImportance && importance != widget.WarningImportance {
			importance = widget.LowImportance
		}
		setImportance(detail, importance)
		next := u.engineAction(engine)
		setVisible(action, next.action != nil)
		action.set(next.label, next.importance, next.action)
	}
}

func describeEngine(engine app.Engine, installsByItself bool) (string, widget.Importance) {
	// A program's name keeps its spelling at the start of a sentence.
	why := strings.Replace(explainFault(engine.Problem), app.Sentence(engine.Title), engine.Title, 1)
	switch {
	case engine.Installing:
		return cmp.Or(engine.Progress, "Installing…"), widget.HighImportance
	case engine.Problem == nil && engine.Warning != "":
		return strings.ReplaceAll(strings.Split(engine.Warning, "; `sextant")[0], "`", ""), widget.WarningImportance
	case engine.Problem == nil && engine.Source == "installed by Sextant":
		return "Installed by Sextant", widget.SuccessImportance
	case engine.Problem == nil:
		return prefs.Abbreviate(engine.Path), widget.SuccessImportance
	case engine.Override != "":
		return "There is no usable copy at " + engine.Override + ", the path that you set.", widget.DangerImportance
	case strings.Contains(engine.Problem.Message, "could not be installed"):
		return cut(why, 400), widget.DangerImportance
	case !engine.Installable:
		return strings.TrimSpace("Sextant has no way to install it here. " + forWindow(engine.Problem.Hint)), widget.WarningImportance
	case installsByItself && engine.Optional:
		return "Only some projects need it. It is installed then.", widget.LowImportance
	case installsByItself:
		return "It is installed when a project first needs it.", widget.LowImportance
	}
	return "Not installed.", widget.LowImportance
}

func (u *ui) engineAction(engine app.Engine) answer {
	switch {
	case engine.Installing && engine.Cancellable:
		return answer{label: "Cancel", action: func() { u.controller.CancelInstall(engine.Name) }}
	case engine.Installing || engine.Problem == nil:
		return answer{}
	case engine.Override != "":
		return answer{"Reset", widget.HighImportance, func() { u.resetPath(engine) }}
	case !engine.Installable:
		return answer{label: "Try again", action: u.controller.RefreshEngines}
	}
	return answer{label: "Install", action: func() {
		// A failure shows in the row.
		u.work(func(ctx context.Context) error { return u.controller.Install(ctx, engine.Name) }, func(error) {})
	}}
}

func (u *ui) resetPath(engine app.Engine) {
	u.save(func() error { return u.controller.SetEnginePath(engine.Name, "") })
}

// choosePath asks again, with the reason, for a path that is refused.
func (u *ui) choosePath(engine app.Engine, refusal string) {
	path, note := newEntry("The program, or the folder that holds it"), paragraph("", widget.DangerImportance)
	path.SetText(engine.Override)
	setText(note, refusal)
	use := func() {
		engine.Override = typedPath(path.Text)
		u.work(func(context.Context) error { return u.controller.SetEnginePath(engine.Name, engine.Override) }, func(err error) {
			if err != nil {
				u.choosePath(engine, explain(err))
			}
		})
	}
	u.openWindow()
	canvas := u.window.Canvas()
	path.OnSubmitted = func(string) {
		canvas.Overlays().Top().Hide()
		use()
	}
	body := container.NewVBox(container.NewPadded(withButtons(path, browseButton(u.window.Window, path.SetText))), note)
	ask(u.window, "Use your own "+engine.Title, body, cancel, answer{"Use it", widget.HighImportance, use})
	canvas.Focus(path)
}
