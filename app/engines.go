package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/structure"
	"sextant/internal/workspace"
	"sextant/prefs"
)

// Programs lists what the languages need, each program once.
func (o Options) Programs() []engines.Program {
	var programs []engines.Program
	for _, language := range o.Languages {
		for _, program := range language.Programs {
			if !slices.ContainsFunc(programs, func(p engines.Program) bool { return p.Name == program.Name }) {
				programs = append(programs, program)
			}
		}
	}
	return append(programs, structure.Program())
}

// servedAs returns the language whose engine serves another language, or has replaced a program. It returns any other
// name as it is.
func (o Options) servedAs(name string) string {
	if slices.ContainsFunc(o.Languages, func(language lang.Language) bool { return language.Name == name }) {
		return name
	}
	for _, language := range o.Languages {
		if slices.Contains(language.AlsoServes, name) || slices.Contains(language.FormerPrograms, name) {
			return language.Name
		}
	}
	return name
}

// ProgramsFor returns the programs that the names stand for. A name is a language
// or one program. An optional program is left out unless it is named, or
// optional is set. With no names, every language is meant.
func (o Options) ProgramsFor(names []string, optional bool) ([]engines.Program, error) {
	all := o.Programs()
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = o.servedAs(name)
	}
	var known []string
	for _, program := range all {
		known = append(known, program.Language, program.Name)
	}
	slices.Sort(known)
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fault.New(fault.NotFound, "there is no language or engine %q", name).
				WithHint("Choose from: %s.", strings.Join(slices.Compact(known), ", "))
		}
	}
	return slices.DeleteFunc(all, func(p engines.Program) bool {
		ofLanguage := len(names) == 0 || slices.Contains(names, p.Language)
		return !slices.Contains(names, p.Name) && (!ofLanguage || p.Optional && !optional)
	}), nil
}

// LanguageTitle is what people call the language of an [Engine].
func (c *Controller) LanguageTitle(name string) string {
	for _, language := range c.current().Languages {
		if language.Name == name {
			return cmp.Or(language.Title, Sentence(name))
		}
	}
	return "All languages"
}

// InstallFor installs what a language needs.
func (c *Controller) InstallFor(ctx context.Context, language string) error {
	for _, engine := range c.Engines(ctx) {
		if engine.Language != language || engine.Optional || engine.Problem == nil {
			continue
		}
		if err := c.Install(ctx, engine.Name); err != nil {
			return err
		}
	}
	return nil
}

// Engines looks for every program now. The first time, that asks the login shell.
func (c *Controller) Engines(ctx context.Context) []Engine {
	c.mu.Lock()
	c.programsStale = false
	overrides := c.settings.EnginePaths
	c.mu.Unlock()

	programs := c.current().Programs()
	found := make([]Engine, len(programs))
	var group safe.WaitGroup
	for i, program := range programs {
		group.Go(func() { found[i] = describeEngine(c.engines.Status(ctx, program), overrides[program.Name]) })
	}
	plugins := c.findPlugins(ctx)
	c.CheckAgents(ctx)
	group.Wait()

	if ctx.Err() == nil {
		c.mu.Lock()
		c.programs, c.plugins = found, plugins
		c.mu.Unlock()
	}
	return slices.Clone(found)
}

// RefreshEngines has the next state look for the programs again.
func (c *Controller) RefreshEngines() {
	c.mu.Lock()
	c.programsStale = true
	c.mu.Unlock()
	c.publish()
}

// Install installs one program, and reports its progress to ctx and in the state.
// It is no error if [Controller.CancelInstall] stops it.
func (c *Controller) Install(ctx context.Context, name string) error {
	programs := c.current().Programs()
	index := slices.IndexFunc(programs, func(p engines.Program) bool { return p.Name == name })
	if index < 0 {
		return fault.New(fault.NotFound, "there is no engine %q", name).WithHint("`sextant engines list` lists them.")
	}
	installing, cancel := c.withLifetime(ctx)
	defer cancel()
	c.mu.Lock()
	_, already := c.installs[name]
	if !already {
		c.installs[name] = cancel
	}
	c.mu.Unlock()
	if already {
		return nil
	}
	_, err := c.engines.Install(installing, programs[index])
	c.mu.Lock()
	delete(c.installs, name)
	c.mu.Unlock()
	c.RefreshEngines()
	if installing.Err() != nil {
		return ctx.Err()
	}
	if err == nil {
		c.retryMissing()
	}
	return err
}

// retryMissing starts the projects that lacked an engine, which would otherwise
// go on saying so until an agent's next call.
func (c *Controller) retryMissing() {
	for _, root := range c.projectsWith(func(e ProjectEngine) bool { return e.State == workspace.Missing }) {
		c.Warm(root)
	}
}

// switchEngines restarts the projects that use, or lack, a program whose path was changed.
func (c *Controller) switchEngines(before, after map[string]string) {
	changed := map[string]bool{}
	for _, program := range c.current().Programs() {
		if before[program.Name] != after[program.Name] {
			changed[program.Language] = true
		}
	}
	for _, root := range c.projectsWith(func(e ProjectEngine) bool { return changed[e.Language] && e.State != workspace.Stopped }) {
		_ = c.workspace.Restart(root) // It fails only for a project that has gone meanwhile.
	}
}

// projectsWith gives the roots of the projects that have such an engine, and none
// while the server is down, when no engine should start unasked.
func (c *Controller) projectsWith(matches func(ProjectEngine) bool) (roots []string) {
	state := c.State()
	for _, project := range state.Projects {
		if state.Server.Phase == Listening && slices.ContainsFunc(project.Engines, matches) {
			roots = append(roots, project.Root)
		}
	}
	return roots
}

// CancelInstall stops an install that [Controller.Install] began.
func (c *Controller) CancelInstall(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel := c.installs[name]; cancel != nil {
		cancel()
	}
}

// SetEnginePath makes Sextant use the copy of a program at path. An empty path
// goes back to searching for one. A path that does not lead to the program is refused.
func (c *Controller) SetEnginePath(name, path string) error {
	for _, program := range c.current().Programs() {
		if program.Name != name || path == "" {
			continue
		}
		if err := c.engines.CheckPath(c.life, program, prefs.Expand(path)); err != nil {
			return err
		}
	}
	return c.update(func(s *prefs.Settings) {
		if path == "" {
			delete(s.EnginePaths, name)
		} else {
			s.EnginePaths[name] = path
		}
	})
}
