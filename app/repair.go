package app

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"sextant/discovery/clients"
	"sextant/internal/fault"
)

// currentConnection is how the server is reached, as far as that is known without waiting for the keyring.
// A port that is overridden for one run is never written, so it makes no entry out of date.
func (c *Controller) currentConnection() clients.Connection {
	state := c.State()
	current := clients.Connection{Token: state.Token.Value}
	if c.options.Overrides.Port == nil && state.SettingsProblem == nil {
		current.URL = state.Server.URL
	}
	return current
}

// RepairAgent makes an agent's entries work again, whoever wrote them, and says in a sentence what it did.
func (c *Controller) RepairAgent(ctx context.Context, joining Joining) (string, error) {
	defer c.RefreshEngines()
	c.regenerating.Lock()
	defer c.regenerating.Unlock()
	client, err := clients.Named(joining.Client)
	if err != nil {
		return "", err
	}
	registry := c.registry(ctx)
	if slices.ContainsFunc(registry.Entries(client, c.currentConnection()), func(e clients.Entry) bool { return e.URL != "" }) {
		if _, err := c.Token(ctx); err != nil {
			return "", err
		}
	}
	current := c.currentConnection()
	said := client.Title + " needs no repair."
	for _, entry := range registry.Entries(client, current) {
		if registry.Fault(entry, current) == "" {
			continue
		}
		if entry.URL == "" {
			current.Command, err = c.options.command()
		}
		if err == nil {
			err = registry.Repair(ctx, client, entry, current)
		}
		if err != nil {
			return "", err
		}
		c.log.Info("repaired an agent", "client", client.Name, "file", entry.Path)
		said = client.Title + " is up to date. Restart it if it is running."
	}
	if client.HookFault(registry.Places) != "" {
		command, err := c.options.command("hook")
		if err == nil {
			err = errors.Join(client.SetHook(registry.Places, nil), client.SetHook(registry.Places, command))
		}
		if err != nil {
			return "", err
		}
		said = client.Title + " is up to date. Restart it if it is running."
	}
	if c.State().AgentsProblem != nil {
		_ = c.updateAgents(ctx) // This clears the warning about this agent.
	}
	return said, nil
}

// RepairAgents repairs every agent that is out of date.
func (c *Controller) RepairAgents(ctx context.Context) (failures error) {
	for _, agent := range c.findAgents(ctx) {
		if agent.OutOfDate != "" {
			_, err := c.RepairAgent(ctx, Joining{Client: agent.Name})
			failures = errors.Join(failures, err)
		}
	}
	return failures
}

// RepairAgent is [Controller.RepairAgent].
func (r Remote) RepairAgent(ctx context.Context, joining Joining) (string, error) {
	return r.askAboutAgent(ctx, opRepair, joining)
}

// Guidance says what an agent is given besides the tools.
type Guidance struct {
	Client string
	// UsageText tells it when to use them, and Hook shows it the errors that its own edits cause. Nil leaves one as it is.
	UsageText, Hook *bool
}

// Guide adds to an agent's own files, or takes out, what helps it use Sextant.
func (c *Controller) Guide(ctx context.Context, guidance Guidance) error {
	defer c.RefreshEngines()
	client, err := clients.Named(guidance.Client)
	if err != nil {
		return err
	}
	places := c.registry(ctx).Places
	if guidance.UsageText != nil && client.InstructionsFile(places) == "" {
		return fault.New(fault.Unsupported, "%s has no file of instructions that Sextant knows", client.Title).
			WithHint("Add this to its rules:\n%s", clients.UsageText)
	}
	if guidance.Hook != nil && client.HookFile(places) == "" {
		return fault.New(fault.Unsupported, "Sextant has no hook for %s", client.Title).WithHint("Only Claude Code has one.")
	}
	if guidance.UsageText != nil {
		err = client.SetUsageText(places, *guidance.UsageText)
	}
	if err != nil || guidance.Hook == nil {
		return err
	}
	var command []string
	if *guidance.Hook {
		command, err = c.options.command("hook")
	}
	if err != nil {
		return err
	}
	return client.SetHook(places, command)
}

// Guide is [Controller.Guide].
func (r Remote) Guide(ctx context.Context, guidance Guidance) error {
	argument, _ := json.Marshal(guidance) // It holds only a string and flags.
	return r.ask(ctx, opGuide, string(argument), nil)
}

// AgentTitle returns what people call the client that introduces itself by a name.
func AgentTitle(name string) string {
	if client, known := clients.Calling(name); known {
		return client.Title
	}
	return strings.Join(strings.Fields(name), " ")
}
