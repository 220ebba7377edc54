package app

import (
	"cmp"
	"slices"
	"time"

	"sextant/prefs"
	"sextant/server"
	"sextant/tools"
)

func (o Options) profile(settings prefs.Settings) string {
	return cmp.Or(o.Overrides.Profile, settings.Profile)
}

func (o Options) toolsOn(settings prefs.Settings) []tools.Tool {
	if o.Overrides.Toolsets != nil {
		settings.Toolsets = o.Overrides.Toolsets
	}
	return tools.Select(o.Tools, o.profile(settings), settings.Toolsets, settings.Tools)
}

func (o Options) serverConfig(settings prefs.Settings) server.Config {
	return server.Config{
		Tools: o.toolsOn(settings), Profile: o.profile(settings), Format: cmp.Or(o.Overrides.Format, settings.Format),
		CallTimeout: time.Duration(settings.CallTimeoutSeconds) * time.Second, HistorySize: settings.HistorySize,
		ReadOnly: settings.ReadOnly,
	}
}

// Toolset is a toolset with its tools, in the configured profile.
type Toolset struct {
	Name  string
	Tools []ToolSwitch
}

// ToolSwitch is a tool, and whether it is on.
type ToolSwitch struct {
	tools.Spec
	On bool
}

// On counts the tools that are on.
func (t Toolset) On() int {
	return len(slices.DeleteFunc(slices.Clone(t.Tools), func(tool ToolSwitch) bool { return !tool.On }))
}

// Toolsets arranges the catalogue as the settings have it.
func (c *Controller) Toolsets(settings prefs.Settings) (sets []Toolset) {
	on := toolNames(c.options.toolsOn(settings))
	for _, tool := range c.options.Tools {
		if tool.Profile != c.options.profile(settings) {
			continue
		}
		at := slices.IndexFunc(sets, func(set Toolset) bool { return set.Name == tool.Toolset })
		if at < 0 {
			at = len(sets)
			sets = append(sets, Toolset{Name: tool.Toolset})
		}
		sets[at].Tools = append(sets[at].Tools, ToolSwitch{tool.Spec, slices.Contains(on, tool.Name)})
	}
	return sets
}

// SetToolset turns a toolset on or off, with all its tools.
func (c *Controller) SetToolset(name string, on bool) error {
	return c.update(func(s *prefs.Settings) {
		all := slices.Contains(s.Toolsets, "all")
		for _, tool := range c.options.Tools {
			if tool.Toolset == name {
				delete(s.Tools, tool.Name)
			}
			if all && !on && !slices.Contains(s.Toolsets, tool.Toolset) {
				s.Toolsets = append(s.Toolsets, tool.Toolset)
			}
		}
		if !on {
			s.Toolsets = slices.DeleteFunc(s.Toolsets, func(other string) bool { return other == name || other == "all" })
		} else if !all && !slices.Contains(s.Toolsets, name) {
			s.Toolsets = append(s.Toolsets, name)
		}
	})
}

// SetTool turns one tool on or off. The settings name it only while it differs from its toolset.
func (c *Controller) SetTool(name string, on bool) error {
	return c.update(func(s *prefs.Settings) {
		delete(s.Tools, name)
		if slices.Contains(toolNames(c.options.toolsOn(*s)), name) != on {
			s.Tools[name] = on
		}
	})
}

// SetProfile chooses the form in which the tools are offered.
func (c *Controller) SetProfile(profile string) error {
	return c.update(func(s *prefs.Settings) { s.Profile = profile })
}

// SetFormat chooses how results are written.
func (c *Controller) SetFormat(format string) error {
	return c.update(func(s *prefs.Settings) { s.Format = format })
}
