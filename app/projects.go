package app

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"sextant/discovery/clients"
	"sextant/internal/fault"
	"sextant/internal/text"
	"sextant/internal/workspace"
	"sextant/prefs"
	"sextant/server"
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
func (c *Controller) Warm(root string) {
	if project, err := c.project(root); err == nil {
		c.workspace.Warm(project.Root)
	}
}

// RemoveProject takes a project off the list and stops its engines. Its files stay.
func (c *Controller) RemoveProject(root string) error {
	root = canonical(root)
	c.recent.forgetProject(root)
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

// noteRefusal holds the folder back until its call ends, when the agent is known.
func (c *Controller) noteRefusal(root string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.refusing, root) {
		c.refusing = append(c.refusing[max(len(c.refusing)+1-maxTrustOffers, 0):], root)
	}
}

// noteCall remembers who called and about which project, and offers the folders that were refused.
func (c *Controller) noteCall(call server.Call) {
	if client, known := clients.Calling(call.Client); known {
		c.recent.noteAgent(client.Name)
	}
	if call.Outcome.Root != "" {
		c.recent.addProject(call.Outcome.Root)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, root := range c.refusing {
		if !slices.Contains(c.refused, root) {
			c.refused = append(c.refused[max(len(c.refused)+1-maxTrustOffers, 0):], root)
		}
		if call.Status == string(fault.Untrusted) {
			c.refusedBy[root] = AgentTitle(call.Client)
		}
	}
	c.refusing = nil
	maps.DeleteFunc(c.refusedBy, func(root, _ string) bool { return !slices.Contains(c.refused, root) })
}

// describeRecent returns the remembered projects that are still there and trusted, and are not open.
func describeRecent(roots []string, open []Project, settings prefs.Settings) (projects []Project) {
	var trusted []string
	for _, folder := range settings.TrustedFolders {
		trusted = append(trusted, canonical(folder))
	}
	for _, root := range slices.Backward(roots) {
		isOpen := slices.ContainsFunc(open, func(p Project) bool { return p.Root == root })
		if !isOpen && slices.ContainsFunc(trusted, func(folder string) bool { return text.Within(folder, root) }) && text.Exists(root) {
			projects = append(projects, Project{Name: filepath.Base(root), Root: root, State: workspace.Closed, Engines: []ProjectEngine{}})
		}
	}
	return projects
}

// project returns the project at a root, which may be one that is only remembered.
func (c *Controller) project(root string) (*workspace.Project, error) {
	project, err := c.workspace.Known(canonical(root))
	if remembered, _ := c.recent.snapshot(); err != nil && slices.Contains(remembered, root) {
		return c.workspace.Resolve(c.life, workspace.Selector{Project: root})
	}
	return project, err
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
