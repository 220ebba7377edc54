//go:build !nogui

package ui

import (
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/tools"
)

// maxAgentTools is how many tools some agents accept from all their servers together.
const maxAgentTools = 40

var toolsetPurposes = map[string]string{
	"code":            "Navigation and compiler problems",
	"edit":            "Checked refactorings, with undo",
	"test":            "Tests, coverage and builds",
	"debug":           "Breakpoints and stepping",
	"refactor":        "Signatures, members and structural edits",
	"files":           "For agents that have no shell",
	"editor":          "Your editor's open buffers",
	"editor-commands": "Any command of your editor",
	"projects":        "Waking, pinning and joining projects",
	"bpmn":            "BPMN 2.0 processes",
}

var effectImportance = map[string]widget.Importance{
	tools.ReadOnly: widget.LowImportance,
	tools.Writes:   widget.WarningImportance,
	tools.RunsCode: widget.DangerImportance,
}

func (u *ui) toolsTab() tab {
	profile, showProfile := u.choice(tools.Profiles, u.controller.SetProfile)
	format, showFormat := u.choice(tools.Formats, u.controller.SetFormat)
	count := paragraph("", widget.LowImportance)
	// A toolset has other tools under another profile, so it gets a row of its own there.
	sets := newRows(func(set app.Toolset) string { return set.Tools[0].Name }, u.toolsetRow)
	content := page(
		container.New(
			layout.NewFormLayout(),
			heading("Profile"),
			container.NewBorder(
				nil, nil, profile, nil, paragraph("eclipse has the tools of the Eclipse MCP Server.", widget.LowImportance),
			),
			heading("Results"),
			container.NewBorder(nil, nil, format, nil, paragraph("toon takes fewer tokens for long lists.", widget.LowImportance)),
		),
		widget.NewSeparator(), count, sets.box,
	)
	return tab{content: content, show: func(state app.State) {
		showProfile(state.Settings.Profile)
		showFormat(state.Settings.Format)
		all, on := u.controller.Toolsets(state.Settings), 0
		for _, set := range all {
			on += set.On()
		}
		words := fmt.Sprintf("Tools that are on: %d. Connected agents see changes immediately.", on)
		importance := widget.LowImportance
		if on > maxAgentTools {
			words = fmt.Sprintf(
				"Tools that are on: %d. Some agents accept at most %d.", on, maxAgentTools,
			)
			importance = widget.WarningImportance
		}
		setText(count, words)
		setImportance(count, importance)
		sets.show(all)
	}}
}

// choice is a setting with a few values. Showing one does not save it.
func (u *ui) choice(values []string, save func(string) error) (fyne.CanvasObject, func(string)) {
	group := &widget.RadioGroup{Options: values, Horizontal: true, Required: true, OnChanged: func(value string) {
		u.change(func() error { return save(value) })
	}}
	return column(220, group), func(value string) { group.Selected = value }
}

func (u *ui) toolsetRow(first app.Toolset) (fyne.CanvasObject, func(app.Toolset)) {
	box := widget.NewCheck(first.Name, func(on bool) { u.change(func() error { return u.controller.SetToolset(first.Name, on) }) })
	purpose := &widget.Label{
		Text:       toolsetPurposes[first.Name],
		Importance: widget.LowImportance,
		Truncation: fyne.TextTruncateEllipsis,
	}
	strongest := tools.ReadOnly
	for _, tool := range first.Tools {
		if effect := tool.Effect(); strongest == tools.ReadOnly || effect == tools.RunsCode {
			strongest = effect
		}
	}
	// The rows of the single tools are made when they are first shown.
	single := newRows(func(tool app.ToolSwitch) string { return tool.Name }, u.toolRow)
	open := false
	unfold := &widget.Button{
		Icon:          theme.MenuDropDownIcon(),
		IconPlacement: widget.ButtonIconTrailingText,
		Importance:    widget.LowImportance,
	}
	unfold.OnTapped = func() {
		unfold.Icon, open = theme.MenuDropDownIcon(), !open
		if open {
			unfold.Icon = theme.MenuDropUpIcon()
		}
		u.show(u.state)
	}
	title := container.NewBorder(nil, nil, column(170, box), container.NewHBox(effectLabel(strongest), column(120, unfold)), purpose)
	return container.NewVBox(title, single.box, widget.NewSeparator()), func(set app.Toolset) {
		box.Checked = set.On() == len(set.Tools)
		box.Partial = set.On() > 0 && set.On() < len(set.Tools)
		unfold.SetText(fmt.Sprintf("%d of %d", set.On(), len(set.Tools)))
		if !open {
			set.Tools = nil
		}
		single.show(set.Tools)
	}
}

func (u *ui) toolRow(first app.ToolSwitch) (fyne.CanvasObject, func(app.ToolSwitch)) {
	box := widget.NewCheck(first.Name, func(on bool) { u.change(func() error { return u.controller.SetTool(first.Name, on) }) })
	sentence, _, _ := strings.Cut(strings.ReplaceAll(first.Description, "`", ""), ". ")
	purpose := &widget.Label{
		Text:       strings.TrimSuffix(sentence, "."),
		Importance: widget.LowImportance,
		Truncation: fyne.TextTruncateEllipsis,
	}
	row := container.NewBorder(nil, nil, column(250, box), effectLabel(first.Effect()), purpose)
	return container.New(
		layout.NewCustomPaddedLayout(-theme.Padding(), -theme.Padding(), 28, 0), row,
	), func(tool app.ToolSwitch) { setChecked(box, tool.On) }
}

func effectLabel(effect string) *widget.Label {
	return &widget.Label{Text: effect, Importance: effectImportance[effect]}
}
