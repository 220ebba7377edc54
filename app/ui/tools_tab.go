//go:build !nogui

package ui

import (
	"cmp"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sextant/app"
	"sextant/internal/text"
	"sextant/tools"
)

// maxAgentTools is how many tools some agents accept from all their servers together.
const maxAgentTools = 40

// toolsetWords has what the window calls each toolset, and what is in it.
var toolsetWords = map[string][2]string{
	"code":            {"Navigate", "References, definitions and compiler problems"},
	"edit":            {"Rename and move", "Also delete, format and fix; checked, with undo"},
	"test":            {"Test", "Tests, programs, coverage and builds"},
	"debug":           {"Debug", "Breakpoints and stepping"},
	"refactor":        {"Rewrite code", "Change signatures, members and patterns"},
	"files":           {"Files and git", "Search and write files, for agents that have no shell"},
	"editor":          {"Your open files", "Read and change your editor's buffers"},
	"editor-commands": {"Drive your editor", "Run any of its commands"},
	"projects":        {"Manage projects", "Wake, pin and join them"},
	"bpmn":            {"BPMN", "Edit BPMN 2.0 processes"},
}

// formatLabels are in the order of tools.Formats.
var formatLabels = []string{"JSON, for scripts", "TOON, which is JSON's values in fewer tokens", "Text, the shortest"}

var effectImportance = map[string]widget.Importance{
	tools.ReadOnly: widget.LowImportance,
	tools.Writes:   widget.WarningImportance,
	tools.RunsCode: widget.DangerImportance,
}

func (u *ui) toolsView() view {
	format := newChoice(formatLabels, func(index int) {
		u.save(func() error { return u.controller.SetFormat(tools.Formats[index]) })
	})
	eclipse := newCheck("Offer the Eclipse MCP Server's tools instead", func(on bool) {
		profile := tools.Native
		if on {
			profile = tools.Eclipse
		}
		u.save(func() error { return u.controller.SetProfile(profile) })
	})
	count := paragraph("", widget.LowImportance)
	// A toolset has other tools under another profile, so it gets a row of its own there.
	sets := newRows(func(set app.Toolset) string { return set.Tools[0].Name }, u.toolsetRow)
	content := page(
		lines(title("Tools"), count), sets.box,
		section("Format of answers", "For agents whose entry names none. Connect gives a new entry text."),
		format.Container,
		section("Compatibility", ""),
		eclipse.explained("For prompts and permissions that were written for that server. Java only."),
	)
	return view{content, func(state app.State) {
		format.show(slices.Index(tools.Formats, state.Settings.Format))
		eclipse.show(state.Settings.Profile == tools.Eclipse)
		all, on := u.controller.Toolsets(state.Settings), 0
		for _, set := range all {
			on += set.On()
		}
		words, importance := "Connected agents see changes at once.", widget.LowImportance
		if state.Settings.ReadOnly {
			words, importance = "Sextant is read-only, so those that write or run code are refused.", widget.WarningImportance
		} else if on > maxAgentTools {
			words, importance = fmt.Sprintf("Some agents accept at most %d.", maxAgentTools), widget.WarningImportance
		}
		setText(count, text.Count(on, "tool")+" on. "+words)
		setImportance(count, importance)
		sets.show(all)
	}}
}

func (u *ui) toolsetRow(first app.Toolset) (fyne.CanvasObject, func(app.Toolset)) {
	words := toolsetWords[first.Name]
	box := newCheck(cmp.Or(words[0], first.Name), func(on bool) {
		u.save(func() error { return u.controller.SetToolset(first.Name, on) })
	})
	strongest := tools.ReadOnly
	for _, tool := range first.Tools {
		if effect := tool.Effect(); strongest == tools.ReadOnly || effect == tools.RunsCode {
			strongest = effect
		}
	}
	// The rows of the single tools are made when they are first shown.
	single := newRows(func(tool app.ToolSwitch) string { return tool.Name }, u.toolRow)
	open := false
	unfold := iconButton("", theme.MenuDropDownIcon(), nil)
	unfold.IconPlacement = widget.ButtonIconTrailingText
	unfold.Alignment = widget.ButtonAlignTrailing
	toggle := func() {
		open = !open
		unfold.SetIcon(theme.MenuDropDownIcon())
		if open {
			unfold.SetIcon(theme.MenuDropUpIcon())
		}
		u.redraw()
	}
	top := container.New(columns{-170, 1, -90, -110}, box, oneLine(words[1], widget.LowImportance), effectLabel(strongest), unfold)
	below := indented(dotWidth, single.box)
	return ruled(top, below), func(set app.Toolset) {
		if partial := set.On() > 0 && set.On() < len(set.Tools); partial != box.Partial {
			box.Partial = partial
			box.Refresh()
		}
		box.show(set.On() == len(set.Tools))
		unfold.set(fmt.Sprintf("%d of %d", set.On(), len(set.Tools)), widget.LowImportance, toggle)
		if !open {
			set.Tools = nil
		}
		single.show(set.Tools)
		setVisible(below, open)
	}
}

func (u *ui) toolRow(first app.ToolSwitch) (fyne.CanvasObject, func(app.ToolSwitch)) {
	box := newCheck(first.Name, func(on bool) { u.save(func() error { return u.controller.SetTool(first.Name, on) }) })
	row := withButtons(box.explained(first.Purpose()+"."), column(200, effectLabel(first.Effect())))
	return row, func(tool app.ToolSwitch) { box.show(tool.On) }
}

func effectLabel(effect string) *widget.Label {
	return &widget.Label{Text: effect, Importance: effectImportance[effect]}
}
