package app

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"sextant/app/autostart"
	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/workspace"
	"sextant/prefs"
	"sextant/tools"
)

// Enable turns the server on, now and at later launches.
func (c *Controller) Enable() error { return c.enable(func(*prefs.Settings) {}) }

func (c *Controller) enable(also func(*prefs.Settings)) error {
	return c.update(func(s *prefs.Settings) {
		also(s)
		s.Enabled = true
		c.holdOff(false)
	})
}

// Disable turns the server off and ends the engines. It does so even when the
// choice cannot be saved, which it then reports.
func (c *Controller) Disable() error {
	err := c.update(func(s *prefs.Settings) { s.Enabled = false })
	if err != nil {
		c.holdOff(true)
		c.Reload()
		problem := fault.From(err)
		return fault.New(problem.Code, "the server is off for now, but that was not saved: %s", problem.Message).
			WithHint("%s", problem.Hint)
	}
	return nil
}

func (c *Controller) holdOff(held bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.disabledUnsaved = held
}

// SetReadOnly refuses, or allows again, every tool that writes or runs code.
func (c *Controller) SetReadOnly(on bool) error {
	return c.update(func(s *prefs.Settings) { s.ReadOnly = on })
}

// SetTheme chooses the window's colours: system, light or dark.
func (c *Controller) SetTheme(theme string) error {
	return c.update(func(s *prefs.Settings) { s.Theme = theme })
}

// SetInstallEngines says whether a missing engine is installed on first need.
func (c *Controller) SetInstallEngines(allowed bool) error {
	return c.update(func(s *prefs.Settings) { s.InstallEngines = allowed })
}

// LoginItem starts this home's tray app at login.
func (o Options) LoginItem() autostart.Item {
	item := autostart.Item{Name: o.Folders.Name(), Arguments: []string{"--background"}}
	if o.Folders.Home != "" {
		item.Arguments = append(item.Arguments, "--home", o.Folders.Home)
	}
	return item
}

// SetAutostart adds or removes the login item.
func (c *Controller) SetAutostart(on bool) error {
	defer c.publish()
	if on {
		return c.options.LoginItem().Enable()
	}
	return c.options.LoginItem().Disable()
}

// update saves a change and puts it into effect.
func (c *Controller) update(change func(*prefs.Settings)) error {
	if err := c.options.Folders.Settings().Update(change); err != nil {
		// A control that the user has just flipped must go back.
		c.publish()
		return err
	}
	c.rememberFolders()
	c.Reload()
	return nil
}

// Reload reads the settings and acts on them. A server that failed is tried again.
func (c *Controller) Reload() {
	c.changing.Lock()
	defer c.changing.Unlock()
	c.readSettings()
	c.reconcile()
}

// reloadEdited ignores the echo of our own saves, which would otherwise try a
// failed server a second time.
func (c *Controller) reloadEdited() {
	c.changing.Lock()
	defer c.changing.Unlock()
	if c.readSettings() {
		c.reconcile()
	}
}

// readSettings keeps the last good settings when the file is invalid, so that a typo does not disconnect the agents.
// The caller holds changing.
func (c *Controller) readSettings() (changed bool) {
	defer c.publish()
	settings, warnings, err := c.options.Folders.Settings().Load()
	c.mu.Lock()
	if err != nil {
		c.settingsProblem = fault.From(err)
		c.mu.Unlock()
		c.log.Warn("the settings cannot be used", "error", err)
		return true
	}
	changed = !c.settingsRead || !reflect.DeepEqual(settings, c.settings)
	oldPaths := c.settings.EnginePaths
	otherServers := !reflect.DeepEqual(settings.LanguageServers, c.settings.LanguageServers) ||
		!maps.Equal(settings.LanguageEngines, c.settings.LanguageEngines)
	languages, unserved := c.options.languagesOf(settings)
	c.settings = settings
	c.settingsRead = true
	c.settingsProblem = nil
	c.warnings = slices.Concat(warnings, unserved, c.unknownNames(settings))
	c.refused = slices.DeleteFunc(c.refused, func(root string) bool { return coveringFolder(settings, root) != "" })
	c.mu.Unlock()
	if otherServers {
		c.workspace.SetLanguages(languages)
		c.RefreshEngines()
	}
	if changed {
		c.configure(settings)
		c.switchEngines(oldPaths, settings.EnginePaths)
	}
	return changed
}

func (c *Controller) configure(settings prefs.Settings) {
	paths := map[string]string{}
	for name, path := range settings.EnginePaths {
		paths[name] = prefs.Expand(path)
	}
	c.engines.Configure(engines.Config{Paths: paths, Install: settings.InstallEngines})
	c.workspace.Configure(workspace.Config{
		Projects:       slices.Concat(settings.Projects, c.options.Overrides.Projects),
		TrustedFolders: settings.TrustedFolders,
		Pinned:         settings.PinnedProjects,
		Lifecycle:      lifecycleOf(settings),
	})
	if c.server != nil {
		c.server.Configure(c.options.serverConfig(settings))
	}
}

// unknownNames finds the misspelt names that only the catalogue and the table
// of languages can tell from right ones.
func (c *Controller) unknownNames(settings prefs.Settings) (warnings []string) {
	check := func(key string, given, known []string) {
		for _, name := range given {
			if !slices.Contains(known, name) {
				warnings = append(warnings, fmt.Sprintf("%s: %q in %q has no effect; the names are %s",
					c.options.Folders.Settings(), name, key, strings.Join(known, ", ")))
			}
		}
	}
	var programs []string
	for _, program := range c.options.With(settings).Programs() {
		programs = append(programs, program.Name)
	}
	check("toolsets", settings.Toolsets, append(tools.Toolsets(c.options.Tools), "all"))
	check("tools", slices.Sorted(maps.Keys(settings.Tools)), toolNames(c.options.Tools))
	check("enginePaths", slices.Sorted(maps.Keys(settings.EnginePaths)), programs)
	return warnings
}

// usableSettings fails if the file has never been read successfully.
func (c *Controller) usableSettings() (prefs.Settings, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.settingsRead {
		return c.settings, c.settingsProblem
	}
	return c.settings, nil
}
