//go:build !nogui

package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
)

// accessLabels are indexed by [app.Access].
var accessLabels = []string{app.Read: "Read", app.Edit: "Read and edit", app.Run: "Read, edit and run tests"}

// notice asks for the user's consent before the server is first enabled. It has
// a window of its own, as the click may have come from the tray.
type notice struct {
	fyne.Window
	// reach names the port, which may have changed since the notice was cancelled.
	reach *widget.Label
}

func (u *ui) openNotice() {
	if u.notice == nil {
		u.notice = u.newNotice()
	}
	u.notice.reach.SetText("Sextant will listen on " + u.state.Server.Address() + ", which no other machine can reach. " +
		"A program on this one needs your token, and any program that runs as you can get it.")
	u.notice.Show()
	u.notice.RequestFocus()
}

func (u *ui) newNotice() *notice {
	n := &notice{Window: u.fyne.NewWindow("Enable Sextant"), reach: paragraph("", widget.MediumImportance)}
	settings := u.state.Settings

	access := &widget.RadioGroup{
		Options:    accessLabels,
		Selected:   accessLabels[app.AccessOf(settings)],
		Required:   true,
		Horizontal: true,
	}
	folders := widget.NewMultiLineEntry()
	folders.PlaceHolder = "One folder on each line, such as ~/code"
	folders.SetMinRowsVisible(3)
	browse := browseButton(n.Window, func(dir string) { folders.SetText(strings.TrimSpace(folders.Text + "\n" + dir)) })
	aboutTrust := "Agents can open any project in these, which runs its build scripts. " +
		"If one asks for another folder, Sextant offers to trust it."
	if len(settings.TrustedFolders) > 0 {
		aboutTrust += " Already trusted: " + strings.Join(settings.TrustedFolders, ", ") + "."
	}
	install := &widget.Check{Text: "Install missing language servers when a project needs them", Checked: settings.InstallEngines}

	// Fyne quits when its last window closes, so this one is only hidden.
	n.SetCloseIntercept(n.Hide)
	n.Canvas().SetOnTypedKey(func(key *fyne.KeyEvent) {
		if key.Name == fyne.KeyEscape {
			n.Hide()
		}
	})
	enable := &widget.Button{Text: "Enable server", Importance: widget.HighImportance, OnTapped: func() {
		consent := app.Consent{Access: app.Access(slices.Index(accessLabels, access.Selected)), InstallEngines: install.Checked}
		for line := range strings.Lines(folders.Text) {
			if dir := typedPath(line); dir != "" {
				consent.TrustedFolders = append(consent.TrustedFolders, dir)
			}
		}
		u.changeThen(func() error { return u.accept(consent) }, func(err error) {
			if err != nil {
				showError(err, n.Window)
			} else {
				n.Hide()
				u.openWindow()
				u.window.openTab("Agents")
			}
		})
	}}

	questions := page(
		lines(heading("Who can connect"), n.reach),
		lines(heading("What may agents do in your projects?"), access),
		lines(heading("Which folders do you trust?"), paragraph(aboutTrust, widget.MediumImportance)),
		withButtons(folders, browse),
		install,
	)
	buttons := page(container.NewHBox(layout.NewSpacer(), widget.NewButton("Cancel", n.Hide), enable))
	n.SetContent(container.NewBorder(nil, buttons, nil, nil, container.NewVScroll(questions)))
	n.Resize(fyne.NewSize(620, 470))
	n.CenterOnScreen()
	return n
}

func (u *ui) accept(consent app.Consent) error {
	for _, dir := range consent.TrustedFolders {
		if err := checkFullPath(dir); err != nil {
			return err
		}
	}
	return u.controller.Accept(consent)
}
