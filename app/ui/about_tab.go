//go:build !nogui

package ui

import (
	"runtime"
	"slices"

	"fyne.io/fyne/v2/theme"

	"sextant/app"
)

var themes = []string{"system", "light", "dark"}

func (u *ui) aboutView() view {
	colours := newChoice([]string{"As the system", "Light", "Dark"}, func(index int) {
		u.save(func() error { return u.controller.SetTheme(themes[index]) })
	})
	content := page(
		ruled(section("Sextant "+app.Version, "Built for "+runtime.GOOS+"/"+runtime.GOARCH+". Under the MIT licence, with no telemetry.")),
		block(
			section("When something is wrong", "The diagnostics hold the versions, the checks and the end of the log, and never the token."),
			buttonRow(
				u.copyButton("Copy diagnostics", u.controller.Diagnostics),
				iconButton("Open logs", theme.FolderOpenIcon(), func() { u.open(u.state.Files.Logs) }),
				iconButton("Open settings", theme.DocumentIcon(), func() { u.open(u.state.Files.Settings) }),
			),
		),
		block(title("Colours"), colours.Container),
		buttonRow(newButton("Quit Sextant", u.requestQuit)),
	)
	return view{content, func(state app.State) { colours.show(slices.Index(themes, state.Settings.Theme)) }}
}
