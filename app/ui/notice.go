//go:build !nogui

package ui

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/internal/text"
	"sextant/prefs"
)

// accessLabels are indexed by [app.Access].
var accessLabels = []string{
	app.Read: "Read your code", app.Edit: "Read and edit it, with undo", app.Run: "Read and edit it, and run tests and the debugger",
}

// openNotice asks for the user's consent before the server is first enabled. It has
// a window of its own, as the click may have come from the tray.
func (u *ui) openNotice() {
	if u.notice != nil {
		u.notice.RequestFocus()
		return
	}
	n := u.fyne.NewWindow("Enable Sextant")
	u.notice = n
	settings := u.state.Settings

	access := newChoice(accessLabels, func(int) {})
	// Running code is for the user to choose.
	access.show(int(min(app.AccessOf(settings), app.Edit)))
	folders, chosenFolders := u.folderQuestion(n, settings)
	install := newCheck("Install missing engines, such as language servers, as needed", nil)
	install.Checked = settings.InstallEngines
	atLogin := newCheck("Start at login, so that agents keep their tools", nil)
	atLogin.Checked = u.state.Autostart

	refusal := paragraph("", widget.DangerImportance)
	refusal.Hide()
	enable := newButton("Enable server", func() {
		consent := app.Consent{
			Access: app.Access(access.chosen), TrustedFolders: chosenFolders(), InstallEngines: install.Checked, StartAtLogin: atLogin.Checked,
		}
		u.changeThen(func() error { return u.accept(consent) }, func(err error) {
			setText(refusal, explain(err))
			u.settle()
			if err == nil {
				u.openTab("Agents")
				u.closeNotice()
			}
		})
	}).as(widget.HighImportance)

	questions := page(
		section("Welcome to Sextant", "It gives your coding agents what an IDE knows about your code. Only programs on this "+
			"computer can use it. You can change each answer later."),
		heading("What may agents do through Sextant?"), access.Container,
		folders,
		heading("Keep it ready"), container.New(layout.NewCustomPaddedVBoxLayout(-4), install, atLogin),
	)
	buttons := container.NewVBox(widget.NewSeparator(), padded(container.NewVBox(
		refusal, container.NewHBox(layout.NewSpacer(), newButton("Cancel", u.closeNotice), enable),
	)))
	n.SetContent(container.NewBorder(nil, buttons, nil, nil, questions))
	n.SetCloseIntercept(u.closeNotice)
	handleKeys(n.Canvas(), u.closeNotice)
	u.present(n, fyne.NewSize(620, 600))
	n.RequestFocus()
}

func (u *ui) closeNotice() {
	if u.notice != nil {
		u.notice.Close()
		u.notice = nil
		u.releaseWindows()
	}
}

// folderQuestion offers the folders that hold repositories, and takes any other.
func (u *ui) folderQuestion(parent fyne.Window, settings prefs.Settings) (fyne.CanvasObject, func() []string) {
	var ticked []string
	other := newEntry("Another folder, such as ~/code")
	chosen := func() []string {
		if typed := typedPath(other.Text); typed != "" {
			return append(slices.Clone(ticked), typed)
		}
		return slices.Clone(ticked)
	}
	remark := paragraph("With none, Sextant asks you about each project when an agent first names it.", widget.LowImportance)
	showRemark := func() {
		setVisible(remark, len(chosen())+len(settings.TrustedFolders) == 0)
		u.settle()
	}
	other.OnChanged = func(string) { showRemark() }
	showRemark()

	suggested := container.New(layout.NewCustomPaddedVBoxLayout(-4))
	for _, folder := range settings.TrustedFolders {
		suggested.Add(oneLine(prefs.Abbreviate(folder)+" is trusted already.", widget.MediumImportance))
	}
	var suggestions []app.Suggestion
	u.work(func(context.Context) error {
		suggestions = app.SuggestFolders(settings)
		return nil
	}, func(error) {
		for _, s := range suggestions {
			label := cut(prefs.Abbreviate(s.Folder), 40) + " · " + text.Count(s.Repositories, "git project")
			suggested.Add(newCheck(label, func(on bool) {
				ticked = slices.DeleteFunc(ticked, func(folder string) bool { return folder == s.Folder })
				if on {
					ticked = append(ticked, s.Folder)
				}
				showRemark()
			}))
		}
		layoutStale = true
		u.settle()
	})
	about := paragraph("Agents can open any project in these, which runs its build scripts.", widget.LowImportance)
	return container.NewVBox(
		lines(heading("Which folders do you trust?"), about),
		suggested, indented(8, withButtons(other.placed(), browseButton(parent, other.SetText))), remark,
	), chosen
}

func (u *ui) accept(consent app.Consent) error {
	for _, dir := range consent.TrustedFolders {
		if err := checkFullPath(dir); err != nil {
			return err
		}
	}
	return u.controller.Accept(consent)
}
