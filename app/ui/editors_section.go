//go:build !nogui

package ui

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
)

func (u *ui) editorsSection() (fyne.CanvasObject, func(app.State)) {
	plugins := newRows(func(p app.Plugin) string { return p.Name }, u.pluginRow)
	attached := paragraph("", widget.MediumImportance)
	content := container.NewVBox(
		lines(
			heading("Editors"),
			paragraph("An attached editor lets agents see your cursor, your selection and what you have not saved.", widget.LowImportance),
			attached,
		),
		plugins.box,
		paragraph("Any other editor attaches by starting “sextant editor” as a language server.", widget.LowImportance),
	)
	return content, func(state app.State) {
		plugins.show(state.Plugins)
		var facts []string
		for _, editor := range state.Editors {
			facts = append(facts, "Attached: "+editor.Name+" · "+editor.Facts())
		}
		setImportance(attached, widget.SuccessImportance)
		if facts == nil {
			facts = []string{"None is attached."}
			setImportance(attached, widget.MediumImportance)
		}
		setText(attached, strings.Join(facts, "\n"))
	}
}

func (u *ui) pluginRow(first app.Plugin) (fyne.CanvasObject, func(app.Plugin)) {
	facts := paragraph("", widget.LowImportance)
	outcome := message(widget.MediumImportance)
	outcome.Hide()
	install := widget.NewButtonWithIcon("Install plugin", theme.DownloadIcon(), nil)
	install.OnTapped = func() {
		install.Disable()
		setText(outcome, "Installing…")
		var done string
		u.work(func(ctx context.Context) (err error) {
			done, err = u.controller.InstallPlugin(ctx, first.Name)
			return err
		}, func(err error) {
			install.Enable()
			setText(outcome, done)
			u.show(u.state)
			u.report(err)
		})
	}
	return container.NewVBox(
			withButtons(lines(heading(first.Title), facts, outcome), install), widget.NewSeparator(),
		), func(plugin app.Plugin) {
			install.SetText("Install plugin")
			switch {
			case plugin.Installed:
				setText(facts, "The plugin is installed")
				install.SetText("Install again")
			case plugin.Found:
				setText(facts, "Found, without the plugin")
			default:
				setText(facts, "Not found on this machine")
			}
		}
}
