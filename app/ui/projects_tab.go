//go:build !nogui

package ui

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/internal/fault"
	"sextant/internal/workspace"
	"sextant/prefs"
)

func (u *ui) projectsTab(parent fyne.Window) tab {
	itself := func(dir string) string { return dir }
	offers := newRows(itself, u.offerRow)
	interrupted := newRows(func(e app.InterruptedEdit) string { return e.UndoID }, u.interruptedRow)
	projects := newRows(func(p app.Project) string { return p.Root }, u.projectRow)
	trusted := newRows(itself, u.trustedRow)
	none := paragraph("No projects yet. Add one, or trust the folder that holds your repositories.", widget.LowImportance)
	limits, showLimits := u.limitsForm()
	content := page(
		interrupted.box,
		offers.box,
		none,
		projects.box,
		u.folderAdder(parent, "A project's folder", "Add project", u.controller.AddProject),
		widget.NewSeparator(),
		lines(heading("Trusted folders"), paragraph(
			"A project in one of these opens when an agent names it. Opening a project runs its build scripts.", widget.LowImportance)),
		trusted.box,
		u.folderAdder(parent, "A folder such as ~/code", "Trust folder", func(dir string) error {
			return u.controller.Trust(u.ctx, dir)
		}),
		widget.NewSeparator(),
		lines(heading("Sleep"), paragraph(
			"An idle project's engines stop, and the next call starts them again. A pin or a running test keeps it awake.",
			widget.LowImportance,
		)),
		limits,
	)
	return tab{content: content, needsUser: projectsNeedUser, show: func(state app.State) {
		interrupted.show(state.InterruptedEdits)
		offers.show(state.Refused)
		projects.show(state.Projects)
		trusted.show(state.Settings.TrustedFolders)
		showLimits(state.Settings)
		setVisible(none, len(state.Projects) == 0)
	}}
}

func projectsNeedUser(state app.State) bool {
	return len(state.Refused) > 0 || len(state.InterruptedEdits) > 0 ||
		slices.ContainsFunc(state.Projects, func(p app.Project) bool { return len(p.Failures) > 0 })
}

func (u *ui) offerRow(root string) (fyne.CanvasObject, func(string)) {
	text := lines(
		paragraph("An agent asked for a folder that is not trusted:", widget.WarningImportance),
		paragraph(prefs.Abbreviate(root), widget.MediumImportance),
	)
	trust := &widget.Button{Text: "Trust", Importance: widget.HighImportance, OnTapped: func() { u.trust(root) }}
	dismiss := widget.NewButton("Dismiss", func() { u.controller.Dismiss(root) })
	return container.NewVBox(withButtons(text, trust, dismiss), widget.NewSeparator()), nil
}

func (u *ui) interruptedRow(edit app.InterruptedEdit) (fyne.CanvasObject, func(app.InterruptedEdit)) {
	text := lines(
		paragraph(app.Sentence(edit.Summary()), widget.WarningImportance),
		paragraph(
			"Check "+prefs.Abbreviate(edit.Root)+". Dismiss keeps its files as they are. To undo the edit, run:",
			widget.MediumImportance,
		),
		&widget.Label{Text: "sextant call undo undoId=" + edit.UndoID, TextStyle: fyne.TextStyle{Monospace: true}, Selectable: true},
	)
	dismiss := widget.NewButton("Dismiss", func() {
		u.change(func() error { return u.controller.DismissEdit(u.ctx, edit.UndoID) })
	})
	return container.NewVBox(withButtons(text, dismiss), widget.NewSeparator()), nil
}

func (u *ui) projectRow(first app.Project) (fyne.CanvasObject, func(app.Project)) {
	name := heading("")
	facts := paragraph("", widget.MediumImportance)
	where := &widget.Label{
		Text:       prefs.Abbreviate(first.Root),
		Importance: widget.LowImportance,
		Truncation: fyne.TextTruncateEllipsis,
	}
	failures := message(widget.DangerImportance)
	progress := progressLine()
	restart := widget.NewButtonWithIcon("Restart", theme.ViewRefreshIcon(), func() {
		u.change(func() error { return u.controller.RestartProject(first.Root) })
	})
	start := widget.NewButtonWithIcon("Start", theme.MediaPlayIcon(), func() { u.controller.Warm(first.Root) })
	remove := widget.NewButtonWithIcon("Remove", theme.ContentRemoveIcon(), func() {
		u.change(func() error { return u.controller.RemoveProject(first.Root) })
	})
	sleep := widget.NewButtonWithIcon("Sleep", theme.MediaPauseIcon(), func() {
		u.change(func() error { return u.controller.SleepProject(u.ctx, first.Root) })
	})
	pin := widget.NewButton("Pin", func() { u.change(func() error { return u.controller.PinProject(first.Root) }) })
	unpin := widget.NewButton("Unpin", func() { u.change(func() error { return u.controller.UnpinProject(first.Root) }) })
	title := container.NewBorder(nil, nil, name, nil, where)
	row := container.NewVBox(
		lines(withButtons(title, start, sleep, restart, pin, unpin, remove), facts, progress, failures),
		widget.NewSeparator(),
	)
	return row, func(project app.Project) {
		setText(name, project.Name)
		resting := project.State != workspace.Active && len(project.Failures) == 0
		if resting {
			setText(facts, app.Sentence(project.Facts())+" · starts when an agent asks")
		} else {
			setText(facts, app.Sentence(project.Facts()))
		}
		setVisible(start, resting)
		setVisible(restart, !resting)
		setVisible(sleep, project.State == workspace.Active && !project.Pinned)
		setVisible(pin, !project.Pinned)
		setVisible(unpin, project.Pinned)
		var steps, wrong []string
		for _, engine := range project.Engines {
			if engine.State == workspace.Starting {
				steps = append(steps, cmp.Or(engine.Progress, "Starting "+engine.Name))
			}
		}
		for _, failure := range project.Failures {
			// A program's name keeps its spelling at the start of a sentence.
			if !slices.ContainsFunc(project.Engines, func(e app.ProjectEngine) bool { return strings.HasPrefix(failure, e.Name+" ") }) {
				failure = app.Sentence(failure)
			}
			wrong = append(wrong, failure)
		}
		setText(progress, strings.Join(steps, " · "))
		setText(failures, strings.Join(wrong, "\n"))
		// One that opened by itself goes when its folder is no longer trusted.
		setVisible(remove, project.Added)
	}
}

// limitsForm edits when projects sleep and close.
func (u *ui) limitsForm() (fyne.CanvasObject, func(prefs.Settings)) {
	fields := []struct {
		limit       app.Limit
		label, unit string
		entry       *settingEntry
	}{
		{limit: app.DormantAfter, label: "Sleep after", unit: "idle minutes; 0 is never"},
		{limit: app.CloseAfter, label: "Close after", unit: "idle minutes; 0 is never"},
		{limit: app.MinimumActive, label: "Keep active", unit: "projects, however idle"},
		{limit: app.MemoryBudget, label: "Memory budget", unit: "MB for all engines; 0 is no limit"},
	}
	form := container.New(layout.NewFormLayout())
	for i, field := range fields {
		entry := newSettingEntry(func(text string) {
			u.change(func() error {
				number, err := strconv.Atoi(strings.TrimSpace(text))
				if err != nil {
					return fault.New(fault.InvalidArgument, "%q is not a whole number", text).
						WithHint("%s takes digits only, such as 10.", field.label)
				}
				return u.controller.SetLimit(field.limit, number)
			})
		})
		fields[i].entry = entry
		form.Add(heading(field.label))
		form.Add(container.NewHBox(column(96, entry.Entry),
			&widget.Label{Text: field.unit, Importance: widget.LowImportance}, entry.apply))
	}
	return form, func(settings prefs.Settings) {
		for _, field := range fields {
			field.entry.show(strconv.Itoa(field.limit.In(settings)))
		}
	}
}

func (u *ui) trustedRow(dir string) (fyne.CanvasObject, func(string)) {
	remove := widget.NewButtonWithIcon("Remove", theme.ContentRemoveIcon(), func() {
		u.change(func() error { return u.controller.RemoveTrustedFolder(dir) })
	})
	return withButtons(paragraph(prefs.Abbreviate(dir), widget.MediumImportance), remove), nil
}

// folderAdder takes a folder that is typed or picked. One that is refused stays
// in the entry, to be corrected.
func (u *ui) folderAdder(parent fyne.Window, placeholder, label string, add func(dir string) error) fyne.CanvasObject {
	entry := widget.NewEntry()
	entry.PlaceHolder = placeholder
	entry.OnSubmitted = func(text string) {
		dir := typedPath(text)
		u.changeThen(func() error {
			if err := checkFullPath(dir); err != nil {
				return err
			}
			return add(dir)
		}, func(err error) {
			if err == nil {
				entry.SetText("")
			}
			u.report(err)
		})
	}
	browse := browseButton(parent, func(dir string) {
		entry.SetText(dir)
		entry.OnSubmitted(dir)
	})
	return withButtons(
		entry, browse, widget.NewButtonWithIcon(label, theme.ContentAddIcon(), func() { entry.OnSubmitted(entry.Text) }),
	)
}

// checkFullPath refuses a relative path, since a window has no working folder
// that its user would know.
func checkFullPath(dir string) error {
	const hint = "Enter a folder's full path, or one that starts with ~/, or choose Browse."
	if dir == "" {
		return fault.New(fault.InvalidArgument, "no folder was given").WithHint(hint)
	}
	if !filepath.IsAbs(prefs.Expand(dir)) {
		return fault.New(fault.InvalidArgument, "%q is not a full path", dir).WithHint(hint)
	}
	return nil
}
