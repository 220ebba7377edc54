package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"sextant/discovery/clients"
)

const (
	// redrawPause merges the bursts of progress that an engine sends.
	redrawPause = 100 * time.Millisecond
	// quietTime is how long nothing must happen before memory is given back.
	quietTime = 5 * time.Second
)

// releaseMemory does at once what the runtime would take many minutes over.
func releaseMemory() { debug.FreeOSMemory() }

// State describes the app now. It waits for nothing slow, so its Engines are as
// they were last seen, and nil before that.
func (c *Controller) State() State {
	home := c.options.Folders
	state := State{
		Version:   Version,
		Mode:      c.mode,
		Watch:     string(c.watchMethod),
		Autostart: c.options.LoginItem().Enabled(),
		Projects:  []Project{},
		Editors:   c.attachedEditors(),
		Token:     TokenState{Place: c.tokens.Place()},
		Files: Files{
			Settings: string(home.Settings()), Endpoint: string(home.Endpoint()), Token: c.tokens.FilePath(),
			Logs: home.Logs(), Engines: c.engines.Dir(),
		},
	}
	if c.mode != "" {
		state.PID = os.Getpid()
	}
	for _, status := range c.workspace.Status() {
		state.Projects = append(state.Projects, describeProject(status))
	}
	state.Runs = c.runs()
	state.LastChange = c.lastChange()
	recentRoots, lastCalls := c.recent.snapshot()
	c.mu.Lock()
	settings := c.settings
	c.mu.Unlock()
	state.RecentProjects = describeRecent(recentRoots, state.Projects, settings)
	for _, interrupted := range c.workspace.InterruptedEdits() {
		state.InterruptedEdits = append(state.InterruptedEdits, describeInterrupted(interrupted))
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	state.Server = c.status
	state.Server.Enabled = c.wanted()
	state.Server.Port = cmp.Or(c.status.Port, c.settings.Port)
	state.Server.URL = fmt.Sprintf("http://%s/mcp", state.Server.Address())
	state.Token.Value = c.token
	state.Settings = c.settings.Clone()
	state.SettingsProblem = c.settingsProblem
	state.SettingsWarnings = c.warnings
	state.Refused = slices.Clone(c.refused)
	state.Engines = slices.Clone(c.programs)
	state.Plugins = c.plugins
	state.RefusedBy = maps.Clone(c.refusedBy)
	state.AgentsProblem = c.agentsProblem
	state.Agents = slices.Clone(c.agents)
	for i, agent := range state.Agents {
		state.Agents[i].LastSeen = lastCalls[agent.Name]
	}
	for i, engine := range state.Engines {
		state.Engines[i].Cancellable = c.installs[engine.Name] != nil
	}
	return state
}

// Status is the state after a fresh look at the settings and the engines.
func (c *Controller) Status(ctx context.Context) (State, error) {
	c.reloadEdited()
	found := c.Engines(ctx)
	state := c.State()
	state.Engines = found
	return state, ctx.Err()
}

// Watch calls show with the state, now and after every change, one call at a
// time, until the controller closes. Nothing runs while nothing changes.
func (c *Controller) Watch(show func(State)) {
	c.onChange(func() { show(c.State()) })
}

// TrackAgents keeps the state's Agents current from now on, as far as Sextant's own changes go.
func (c *Controller) TrackAgents() {
	var checked clients.Connection
	first := true
	c.onChange(func() {
		if current := c.currentConnection(); first || current.URL != checked.URL || current.Token != checked.Token {
			checked = current
			first = false
			c.CheckAgents(c.life)
		}
	})
}

// TrackEngines keeps the state's Engines current from now on. Only a window
// needs that, and it costs a run of each program.
func (c *Controller) TrackEngines() {
	c.onChange(func() {
		c.mu.Lock()
		stale := c.programsStale
		c.mu.Unlock()
		if stale {
			c.Engines(c.life)
			c.publish()
		}
	})
}

func (c *Controller) onChange(react func()) {
	changed := make(chan struct{}, 1)
	c.mu.Lock()
	c.watchers[changed] = struct{}{}
	c.mu.Unlock()
	c.background.Go(func() {
		for {
			react()
			select {
			case <-c.life.Done():
				return
			case <-time.After(redrawPause):
			}
			select {
			case <-c.life.Done():
				return
			case <-changed:
			}
		}
	})
}

// publish tells the watchers that the state may have changed.
func (c *Controller) publish() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for changed := range c.watchers {
		signal(changed)
	}
	if c.status.Calls == 0 && c.life.Err() == nil {
		c.freeMemoryTimer.Reset(quietTime)
	} else {
		c.freeMemoryTimer.Stop()
	}
}

func (c *Controller) noteActivity(inFlight int) {
	c.mu.Lock()
	c.status.Calls = inFlight
	c.mu.Unlock()
	c.publish()
}

// signal leaves one wake-up in a channel that has room for one.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
