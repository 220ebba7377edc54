package app

import (
	"slices"

	"sextant/prefs"
)

// Access is how much the first-run notice lets agents do.
type Access int

// The levels of access. Each includes those before it.
const (
	Read Access = iota
	Edit
	Run
)

func (a Access) toolsets() []string {
	return [][]string{Read: {"code"}, Edit: {"code", "edit"}, Run: {"code", "edit", "test", "debug"}}[a]
}

// AccessOf returns the level that comes nearest to the settings.
func AccessOf(settings prefs.Settings) Access {
	on := func(toolset string) bool {
		return slices.Contains(settings.Toolsets, toolset) || slices.Contains(settings.Toolsets, "all")
	}
	switch {
	case on("test"):
		return Run
	case on("edit"):
		return Edit
	}
	return Read
}

// Consent is the user's answer to the first-run notice.
type Consent struct {
	Access         Access
	TrustedFolders []string
	InstallEngines bool
	StartAtLogin   bool
}

// Accept records the answer to the first-run notice and enables the server.
func (c *Controller) Accept(consent Consent) error {
	var trusted []string
	for _, dir := range consent.TrustedFolders {
		folder, err := existingFolder(dir)
		if err != nil {
			return err
		}
		trusted = append(trusted, folder)
	}
	if consent.StartAtLogin {
		if err := c.SetAutostart(true); err != nil {
			return err
		}
	}
	return c.enable(func(s *prefs.Settings) {
		// The notice asks about the default toolsets only; others stay as they are.
		others := slices.DeleteFunc(s.Toolsets, func(name string) bool {
			return name == "all" || slices.Contains(Run.toolsets(), name)
		})
		s.Toolsets = append(consent.Access.toolsets(), others...)
		s.NoticeAccepted = true
		s.InstallEngines = consent.InstallEngines
		for _, folder := range trusted {
			s.TrustedFolders = withFolder(s.TrustedFolders, folder)
		}
	})
}
