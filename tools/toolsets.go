package tools

import "slices"

var ownToolsets = []string{"code", "edit", "test", "debug", "refactor", "files", "editor", "editor-commands", "projects", "bpmn"}

// Toolsets names every toolset that the settings may switch on: ours, and those of added tools.
func Toolsets(all []Tool) []string {
	names := slices.Clone(ownToolsets)
	for _, tool := range all {
		if !slices.Contains(names, tool.Toolset) {
			names = append(names, tool.Toolset)
		}
	}
	return names
}

// The profiles are the forms in which the tools are offered.
const (
	Native  = "native"
	Eclipse = "eclipse"
)

// Profiles lists them.
var Profiles = []string{Native, Eclipse}

// Select returns the tools of a profile that are on: those of the toolsets, which may be
// "all", unless a switch for the single tool says otherwise.
func Select(all []Tool, profile string, toolsets []string, switches map[string]bool) []Tool {
	var selected []Tool
	for _, tool := range all {
		on, switched := switches[tool.Name]
		if !switched {
			on = slices.Contains(toolsets, tool.Toolset) || slices.Contains(toolsets, "all")
		}
		if on && tool.Profile == profile {
			selected = append(selected, tool)
		}
	}
	return selected
}
