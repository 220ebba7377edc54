//go:build !nogui

package ui

import (
	"fmt"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/prefs"
)

// foldersView holds the settings of projects, apart from their list, which grows.
func (u *ui) foldersView() view {
	trusted := newRows(itself, func(dir string) (fyne.CanvasObject, func(string)) {
		remove := newButton("Remove", func() { u.save(func() error { return u.controller.RemoveTrustedFolder(dir) }) })
		return withButtons(oneLine(prefs.Abbreviate(dir), widget.MediumImportance), column(actionWidth, remove)), nil
	})
	limits, showLimits := u.limitsForm()
	content := page(
		block(
			section("Trusted folders", "A project in one of these opens when an agent names it. Opening a project runs its build scripts."),
			trusted.box,
			u.folderAdder("A folder such as ~/code", "Trust folder", func(dir string) error { return u.controller.Trust(u.ctx, dir) }),
		),
		block(
			section("One project", "Add a project that is outside those folders, or only a part of a repository."),
			u.folderAdder("A project's folder", "Add project", u.addProject),
		),
		section("Idle projects", "A sleeping project's engines stop, and the next call starts them again. A closed one is no "+
			"longer watched either, so its next call takes longer. A pin or a run keeps a project awake."),
		limits,
	)
	header := container.NewPadded(u.window.detailHeader(heading("Projects: folders and limits")))
	return view{topAndRest(header, content), func(state app.State) {
		trusted.show(state.Settings.TrustedFolders)
		showLimits(state.Settings)
	}}
}

// addProject runs off the UI thread. It asks about a folder of repositories, which is seldom meant as one project.
func (u *ui) addProject(dir string) error {
	repositories := app.CountRepositories(dir)
	if repositories < 2 {
		return u.controller.AddProject(dir)
	}
	u.do(func() {
		u.openWindow()
		ask(u.window, fmt.Sprintf("%s holds %d repositories", prefs.Abbreviate(dir), repositories),
			says("As one project, all of them are loaded and searched together. If you trust the folder instead, each opens "+
				"by itself when an agent asks for it."),
			cancel,
			answer{label: "Add as one", action: func() { u.save(func() error { return u.controller.AddProject(dir) }) }},
			answer{"Trust folder", widget.HighImportance, func() { u.trust(dir) }},
		)
	})
	return nil
}

// folderAdder takes a folder that is typed or picked. One that is refused stays
// in the entry, to be corrected.
func (u *ui) folderAdder(placeholder, label string, add func(dir string) error) fyne.CanvasObject {
	path, note := newEntry(placeholder), paragraph("", widget.DangerImportance)
	note.Hide()
	path.OnSubmitted = func(text string) {
		dir := typedPath(text)
		u.changeThen(func() error {
			if err := checkFullPath(dir); err != nil {
				return err
			}
			return add(dir)
		}, func(err error) {
			if err == nil {
				path.SetText("")
			}
			setText(note, explain(err))
			u.settle()
		})
	}
	browse := browseButton(u.window.Window, func(dir string) {
		path.SetText(dir)
		path.OnSubmitted(dir)
	})
	submit := newButton(label, func() { path.OnSubmitted(path.Text) })
	return container.NewVBox(indented(8, withButtons(path.placed(), browse, column(actionWidth, submit))), note)
}

// limitsForm edits when projects sleep and close.
func (u *ui) limitsForm() (fyne.CanvasObject, func(prefs.Settings)) {
	limits := []struct {
		limit       app.Limit
		label, unit string
	}{
		{app.DormantAfter, "Sleep after", "idle minutes; 0 is never"},
		{app.CloseAfter, "Close after", "idle minutes; 0 is never"},
		{app.MinimumActive, "Keep awake", "of the projects that were used last"},
		{app.MemoryBudget, "Memory budget", "MB for all engines; 0 is no limit"},
	}
	form := container.NewVBox()
	fields := map[app.Limit]*field{}
	for _, l := range limits {
		fields[l.limit] = u.newField(func(typed string) error {
			number, err := wholeNumber(typed)
			if err != nil {
				return err
			}
			return u.controller.SetLimit(l.limit, number)
		})
		form.Add(fields[l.limit].asNumber(l.label, l.unit))
	}
	remark := paragraph("", widget.WarningImportance)
	form.Add(remark)
	return form, func(settings prefs.Settings) {
		for limit, f := range fields {
			f.show(strconv.Itoa(limit.In(settings)))
		}
		words := ""
		if closing := settings.CloseAfterMinutes; closing > 0 && closing < settings.DormantAfterMinutes {
			words = fmt.Sprintf("A project closes after %d minutes, before it would sleep.", closing)
		}
		setText(remark, words)
	}
}
