package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"sextant/discovery/clients"
	"sextant/internal/fault"
	"sextant/prefs"
	"sextant/tools"
)

// Agent describes a coding agent that Sextant can set up.
type Agent struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// Found tells whether it is on this machine.
	Found     bool `json:"found"`
	Connected bool `json:"connected"`
	// HTTP is set for one that is connected that way, and TakesHTTP for one that can be.
	HTTP      bool `json:"http"`
	TakesHTTP bool `json:"-"`
	// File holds its configuration, and Problem says why that cannot be used.
	File    string       `json:"file"`
	Problem *fault.Error `json:"problem,omitempty"`
	// Caveat is what the user should know of a connected one.
	Caveat string `json:"caveat,omitempty"`
	// OutOfDate completes "It …" for one whose entry cannot work.
	OutOfDate string `json:"outOfDate,omitempty"`
	// Doubt says why it may not work, though there is nothing to repair.
	Doubt string `json:"doubt,omitempty"`
	// Pasted is set if it has an address and a token that Sextant did not write, and so does not update unasked.
	Pasted bool `json:"pasted,omitempty"`
	// LastSeen is the time of its last call, to the minute.
	LastSeen time.Time `json:"lastSeen,omitzero"`
	// UsageFile and HookFile are where its [Guidance] goes, if it takes that.
	UsageFile    string `json:"-"`
	HookFile     string `json:"-"`
	HasUsageText bool   `json:"usageText,omitempty"`
	HasHook      bool   `json:"hook,omitempty"`
}

// Standing says in a few words whether the agent can reach Sextant.
func (a Agent) Standing() string {
	switch {
	case a.OutOfDate != "":
		return "Out of date: it " + a.OutOfDate
	case a.Connected && a.LastSeen.IsZero():
		return "Configured, no call yet"
	case a.Connected:
		return "Last call " + Ago(a.LastSeen)
	case !a.LastSeen.IsZero():
		return "Not in its user settings; last call " + Ago(a.LastSeen)
	case a.Found:
		return "Found, not connected"
	}
	return "Not found"
}

// Joining says which agent is to reach the server, and how.
type Joining struct {
	Client string
	// Name is the server's in the agent's configuration. By default it is the profile's.
	Name string
	HTTP bool
}

func (c *Controller) registry(ctx context.Context) clients.Registry {
	return clients.Registry{Dir: c.options.Folders.State, Places: c.engines.Environ(ctx)}
}

// serverName returns what agents are to call the server. Permission lists that were written for the Eclipse MCP Server spell it eclipse.
func (c *Controller) serverName(chosen string) (string, error) {
	settings, err := c.usableSettings()
	if c.options.profile(settings) == tools.Eclipse {
		chosen = cmp.Or(chosen, tools.Eclipse)
	}
	chosen = cmp.Or(chosen, clients.DefaultName)
	return chosen, cmp.Or(clients.CheckName(chosen), err)
}

func (c *Controller) findAgents(ctx context.Context) (agents []Agent) {
	registry := c.registry(ctx)
	name, _ := c.serverName("") // An error in the settings is reported elsewhere.
	current := c.currentConnection()
	for _, client := range clients.All {
		status := registry.Status(client, name)
		agent := Agent{
			Name: client.Name, Title: client.Title, Found: status.Found, Connected: status.Connected, HTTP: status.HTTP,
			TakesHTTP: client.TakesHTTP(), File: status.Path,
			UsageFile: client.InstructionsFile(registry.Places), HasUsageText: client.HasUsageText(registry.Places),
			HookFile: client.HookFile(registry.Places), HasHook: client.HasHook(registry.Places),
		}
		if status.Err != nil {
			agent.Problem = fault.From(status.Err)
		}
		for _, entry := range registry.Entries(client, current) {
			agent.Connected = true
			agent.HTTP = agent.HTTP || entry.URL != ""
			agent.Pasted = agent.Pasted || entry.URL != "" && !entry.Managed
			agent.OutOfDate = cmp.Or(agent.OutOfDate, registry.Fault(entry, current))
			agent.Doubt = cmp.Or(agent.Doubt, entry.Doubt(c.options.Folders.Home))
		}
		agent.OutOfDate = cmp.Or(agent.OutOfDate, client.HookFault(registry.Places))
		if agent.Connected {
			agent.Caveat = client.Caveat
		}
		agents = append(agents, agent)
	}
	return agents
}

// CheckAgents reads the agents' files now, and puts what they say in the state.
func (c *Controller) CheckAgents(ctx context.Context) []Agent {
	// A file that is being updated would pass for out of date.
	c.regenerating.Lock()
	agents := c.findAgents(ctx)
	c.mu.Lock()
	c.agents = agents
	c.mu.Unlock()
	c.regenerating.Unlock()
	c.publish()
	return agents
}

func (c *Controller) connection(
	ctx context.Context,
	joining Joining,
) (client clients.Client, connection clients.Connection, err error) {
	client, err = clients.Named(joining.Client)
	if err != nil {
		return client, connection, err
	}
	connection.Name, err = c.serverName(joining.Name)
	if err != nil {
		return client, connection, err
	}
	state := c.State()
	words := []string{"stdio", "--relay"}
	// Prompts for the Eclipse profile expect JSON, and whoever chose TOON has chosen already.
	if c.options.profile(state.Settings) == tools.Native && state.Settings.Format != tools.TOON {
		connection.Format = tools.Text
		words = append(words, "--format", tools.Text)
	}
	if joining.HTTP {
		connection.Token, err = c.Token(ctx)
		connection.URL = state.Server.URL
	} else {
		connection.Command, err = c.options.command(words...)
	}
	return client, connection, err
}

// AgentConfiguration returns what to paste to connect an agent. Over HTTP, it holds the token.
func (c *Controller) AgentConfiguration(ctx context.Context, joining Joining) (string, error) {
	client, connection, err := c.connection(ctx, joining)
	if err != nil {
		return "", err
	}
	return client.Configuration(connection)
}

// ConnectAgent registers the server with an agent, and says in a sentence what it did.
func (c *Controller) ConnectAgent(ctx context.Context, joining Joining) (string, error) {
	defer c.RefreshEngines()
	// A token that is replaced meanwhile would miss this file.
	c.regenerating.Lock()
	defer c.regenerating.Unlock()
	client, connection, err := c.connection(ctx, joining)
	if err != nil {
		return "", err
	}
	path, err := c.registry(ctx).Connect(ctx, client, connection)
	if err != nil {
		return "", err
	}
	if joining.HTTP || c.State().AgentsProblem != nil {
		_ = c.updateAgents(ctx) // This clears the warning about this agent. A warning about another agent shows in the state.
	}
	c.log.Info("connected an agent", "client", client.Name, "file", path, "http", joining.HTTP)
	c.rememberFolders()
	done := fmt.Sprintf("%s is connected, in %s. Restart it if it is running.", client.Title, prefs.Abbreviate(path))
	return strings.TrimSpace(done + " " + client.Caveat), nil
}

// DisconnectAgent undoes ConnectAgent: for one name, or with none for all.
func (c *Controller) DisconnectAgent(ctx context.Context, joining Joining) (string, error) {
	defer c.RefreshEngines()
	c.regenerating.Lock()
	defer c.regenerating.Unlock()
	client, err := clients.Named(joining.Client)
	name, nameErr := c.serverName(joining.Name)
	if err = cmp.Or(err, nameErr); err != nil {
		return "", err
	}
	registry := c.registry(ctx)
	removed, err := registry.Disconnect(ctx, client, name, joining.Name == "")
	for _, entry := range registry.Entries(client, c.currentConnection()) {
		if err == nil && (joining.Name == "" || joining.Name == entry.Name) {
			removed = true
			err = registry.Remove(ctx, client, entry)
		}
	}
	if err == nil && joining.Name == "" && client.HasUsageText(registry.Places) {
		err = client.SetUsageText(registry.Places, false)
	}
	if err == nil && joining.Name == "" && client.HasHook(registry.Places) {
		err = client.SetHook(registry.Places, nil)
	}
	if c.State().AgentsProblem != nil {
		_ = c.updateAgents(ctx) // As in ConnectAgent.
	}
	if !removed {
		return client.Title + " was not connected.", err
	}
	if len(registry.Entries(client, c.currentConnection())) > 0 {
		return client.Title + " no longer has the entry " + name + ", and is still connected by another.", err
	}
	return client.Title + " is no longer connected.", err
}

// updateAgents gives the token and the port to the agents that were connected over HTTP. A port that is overridden for
// one run is never written. The caller holds regenerating, and the token is known.
func (c *Controller) updateAgents(ctx context.Context) (err error) {
	defer c.RefreshEngines()
	current := c.currentConnection()
	if (clients.Registry{Dir: c.options.Folders.State}).Stale(current.URL, current.Token) {
		err = c.registry(ctx).Update(ctx, current.URL, current.Token)
	}
	c.mu.Lock()
	c.agentsProblem = nil
	if err != nil {
		c.agentsProblem = fault.New(fault.Conflict, "%v", err).WithHint("Fix that, and connect the agent again.")
		err = c.agentsProblem
	}
	c.mu.Unlock()
	c.publish()
	return err
}
