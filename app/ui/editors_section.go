//go:build !nogui

package ui

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
)

func (u *ui) editorsSection() (fyne.CanvasObject, func(app.State)) {
	plugins := newRows(func(p app.Plugin) string { return p.Name }, u.pluginRow)
	attached := paragraph("", widget.SuccessImportance)
	content := container.NewVBox(
		section("Editors", "An attached editor lets agents see your cursor, your selection and what you have not saved."),
		attached, plugins.box,
	)
	return content, func(state app.State) {
		plugins.show(state.Plugins)
		var facts []string
		for _, editor := range state.Editors {
			facts = append(facts, "Attached: "+editor.Name+" · "+editor.Facts())
		}
		setText(attached, strings.Join(facts, "\n"))
	}
}

func (u *ui) pluginRow(plugin app.Plugin) (fyne.CanvasObject, func(app.Plugin)) {
	sign, facts := newDot(), paragraph("", widget.LowImportance)
	action := newButton("Install plugin", nil)
	busy, outcome := false, ""
	install := func() {
		var said string
		u.workOnce(&busy, func(ctx context.Context) (err error) {
			said, err = u.controller.InstallPlugin(ctx, plugin.Name)
			return err
		}, func(err error) {
			outcome = said
			u.reporter("Could not install the plugin")(err)
		})
	}
	remove := func() {
		outcome = ""
		u.workOnce(&busy, func(ctx context.Context) error { return u.controller.RemovePlugin(ctx, plugin.Name) },
			u.reporter("Could not remove the plugin"))
	}
	return ruled(withRowButtons(sign.beside(lines(heading(plugin.Title), facts)), action)), func(plugin app.Plugin) {
		words, importance := "Not found on this machine", widget.LowImportance
		switch {
		case plugin.Installed && plugin.Found:
			words, importance = strings.TrimSpace("The plugin is installed. "+outcome), widget.MediumImportance
		case plugin.Installed:
			words = "Not found on this machine, but the plugin is there"
		case plugin.Found:
			words = "Found, without the plugin"
		}
		sign.set(importance)
		setText(facts, words)
		setVisible(action, plugin.Found || plugin.Installed)
		switch {
		case busy:
			action.set("Working…", widget.LowImportance, nil)
		case plugin.Installed:
			action.set("Remove plugin", widget.MediumImportance, remove)
		default:
			action.set("Install plugin", widget.MediumImportance, install)
		}
	}
}
