package app

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"sextant/internal/fault"
	"sextant/internal/text"
	"sextant/internal/workspace"
	"sextant/prefs"
)

// maxTrustOffers bounds the offers to trust a folder, since any agent can cause one.
const maxTrustOffers = 5

// Trust lets every project in the folder open when an agent names it.
func (c *Controller) Trust(_ context.Context, dir string) error {
	folder, err := existingFolder(dir)
	if err != nil {
		return err
	}
	if err := c.update(func(s *prefs.Settings) { s.TrustedFolders = withFolder(s.TrustedFolders, folder) }); err != nil {
		return err
	}
	c.log.Info("trusted", "folder", folder)
	return nil
}

// Untrust takes the folder off the trusted folders and the added projects, which
// closes its projects. It fails if the folder stays trusted for another reason.
func (c *Controller) Untrust(_ context.Context, dir string) error {
	folder := canonical(dir)
	var listed bool
	var covering string
	err := c.update(func(s *prefs.Settings) {
		before := len(s.TrustedFolders) + len(s.Projects)
		s.TrustedFolders = withoutFolder(s.TrustedFolders, folder)
		s.Projects = withoutFolder(s.Projects, folder)
		listed = len(s.TrustedFolders)+len(s.Projects) < before
		covering = coveringFolder(*s, folder)
	})
	switch {
	case err != nil:
		return err
	case covering != "":
		return fault.New(fault.Conflict, "%s is still trusted, because it is inside %s", folder, covering).
			WithHint("Untrust that folder, and trust only the ones that you mean.")
	case slices.Contains(c.options.Overrides.Projects, folder):
		return fault.New(fault.Conflict, "%s is still trusted, because the server was started with it as --project", folder).
			WithHint("Start the server again without it.")
	case !listed:
		return fault.New(fault.NotFound, "%s is not a trusted folder or an added project", folder).
			WithHint("`sextant status` lists them.")
	}
	c.log.Info("no longer trusted", "folder", folder)
	return nil
}

// RemoveTrustedFolder takes one entry off the trusted folders, and nothing else.
func (c *Controller) RemoveTrustedFolder(dir string) error {
	return c.update(func(s *prefs.Settings) { s.TrustedFolders = withoutFolder(s.TrustedFolders, canonical(dir)) })
}

// AddProject adds and trusts a project, and starts on it if the server is up.
func (c *Controller) AddProject(dir string) error {
	root, err := workspace.CheckRoot(dir)
	if err != nil {
		return err
	}
	if err := c.update(func(s *prefs.Settings) { s.Projects = withFolder(s.Projects, root) }); err != nil {
		return err
	}
	if c.State().Server.Phase == Listening {
		c.Warm(root)
	}
	return nil
}

// Warm starts a project's engines in the background.
func (c *Controller) Warm(root string) { c.workspace.Warm(root) }

// RemoveProject takes a project off the list and stops its engines. Its files stay.
func (c *Controller) RemoveProject(root string) error {
	root = canonical(root)
	return c.update(func(s *prefs.Settings) {
		s.Projects = withoutFolder(s.Projects, root)
		s.PinnedProjects = withoutFolder(s.PinnedProjects, root)
	})
}

// RestartProject starts a project's engines again, with new indexes.
func (c *Controller) RestartProject(root string) error { return c.workspace.Restart(root) }

// Dismiss withdraws the offer to trust a refused folder.
func (c *Controller) Dismiss(root string) {
	defer c.publish()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refused = slices.DeleteFunc(c.refused, func(other string) bool { return other == root })
}

func (c *Controller) noteRefusal(root string) {
	defer c.publish()
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.refused, root) {
		c.refused = append(c.refused[max(len(c.refused)+1-maxTrustOffers, 0):], root)
	}
}

// coveringFolder returns the entry of the settings that makes dir trusted, or "".
func coveringFolder(settings prefs.Settings, dir string) string {
	for _, folder := range settings.TrustedFolders {
		if text.Within(canonical(folder), dir) {
			return folder
		}
	}
	for _, project := range settings.Projects {
		if canonical(project) == dir {
			return project
		}
	}
	return ""
}

func existingFolder(dir string) (string, error) {
	if dir == "" {
		return "", fault.New(fault.InvalidArgument, "no folder was given").WithHint("Name a folder, such as ~/code.")
	}
	folder := canonical(dir)
	info, err := os.Stat(folder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fault.New(fault.NotFound, "the folder %s does not exist", folder).WithHint("Check the path.")
	case err != nil:
		return "", fault.New(fault.InvalidArgument, "%v", err).WithHint("Check the folder's path and permissions.")
	case !info.IsDir():
		return "", fault.New(fault.InvalidArgument, "%s is not a folder", folder).WithHint("Name the folder that contains it.")
	}
	return folder, nil
}

// canonical gives every spelling of a folder the same path.
func canonical(dir string) string {
	dir = prefs.Expand(dir)
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	return text.Canonical(dir)
}

func withFolder(list []string, folder string) []string {
	if slices.ContainsFunc(list, func(entry string) bool { return canonical(entry) == folder }) {
		return list
	}
	return append(list, folder)
}

func withoutFolder(list []string, folder string) []string {
	return slices.DeleteFunc(list, func(entry string) bool { return canonical(entry) == folder })
}
