package app

import (
	"context"
	"time"

	"sextant/internal/workspace"
	"sextant/prefs"
)

// sleepTimeout is how long Sleep waits for the calls in flight.
const sleepTimeout = 30 * time.Second

// Limit names a setting that says when projects sleep.
type Limit int

// The limits: two in minutes, a number of projects, and megabytes.
const (
	DormantAfter Limit = iota
	CloseAfter
	MinimumActive
	MemoryBudget
)

func (l Limit) field(s *prefs.Settings) *int {
	return []*int{
		DormantAfter:  &s.DormantAfterMinutes,
		CloseAfter:    &s.CloseAfterMinutes,
		MinimumActive: &s.MinimumActive,
		MemoryBudget:  &s.MemoryBudgetMB,
	}[l]
}

// In returns the limit's value.
func (l Limit) In(settings prefs.Settings) int { return *l.field(&settings) }

// SetLimit changes when projects sleep. It applies to the time that they have been idle already.
func (c *Controller) SetLimit(limit Limit, value int) error {
	return c.update(func(s *prefs.Settings) { *limit.field(s) = value })
}

func lifecycleOf(settings prefs.Settings) workspace.Lifecycle {
	return workspace.Lifecycle{
		DormantAfter:  time.Duration(settings.DormantAfterMinutes) * time.Minute,
		CloseAfter:    time.Duration(settings.CloseAfterMinutes) * time.Minute,
		MinimumActive: settings.MinimumActive,
		MemoryBudget:  int64(settings.MemoryBudgetMB) << 20,
	}
}

// PinProject keeps a project awake, now and at later launches, and starts on it if the server is up.
func (c *Controller) PinProject(root string) error {
	project, err := c.project(root)
	if err != nil {
		return err
	}
	if err := c.update(func(s *prefs.Settings) { s.PinnedProjects = withFolder(s.PinnedProjects, project.Root) }); err != nil {
		return err
	}
	if c.State().Server.Phase == Listening {
		c.Warm(project.Root)
	}
	return nil
}

// UnpinProject lets a project sleep again, whether the user or an agent pinned it.
func (c *Controller) UnpinProject(root string) error {
	project, err := c.workspace.Known(canonical(root))
	if err != nil {
		return err
	}
	if err := c.update(func(s *prefs.Settings) { s.PinnedProjects = withoutFolder(s.PinnedProjects, project.Root) }); err != nil {
		return err
	}
	return project.Pin(false, workspace.ByUser)
}

// SleepProject stops a project's engines once the calls in flight have their answers.
func (c *Controller) SleepProject(ctx context.Context, root string) error {
	project, err := c.workspace.Known(canonical(root))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sleepTimeout)
	defer cancel()
	return project.Sleep(ctx, workspace.ByUser)
}
