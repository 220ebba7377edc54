package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/discovery/clients"
)

// agentKeeper is what both kinds of [app.Driver] can do besides.
type agentKeeper interface {
	RepairAgent(ctx context.Context, joining app.Joining) (string, error)
	Guide(ctx context.Context, guidance app.Guidance) error
}

func (l *commandLine) repairCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "repair [CLIENT]",
		Short:     "Give agents that are out of date the current token, port or program",
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		ValidArgs: clients.Names(),
		RunE: l.withDriver(func(command *cobra.Command, names []string, driver app.Driver) error {
			return repair(command, driver, names)
		}),
	}
}

// repair acts on the named agents, or with none on all that are connected.
func repair(command *cobra.Command, driver app.Driver, names []string) error {
	state, err := driver.Status(command.Context())
	if err != nil {
		return err
	}
	var connected []string
	for _, agent := range state.Agents {
		if agent.Connected && (len(names) == 0 || names[0] == agent.Name) {
			connected = append(connected, agent.Name)
		}
	}
	if connected == nil {
		printf(command, "No such agent is connected, so there is nothing to repair.\n")
	}
	for _, name := range connected {
		said, err := driver.(agentKeeper).RepairAgent(command.Context(), app.Joining{Client: name})
		if err != nil {
			return err
		}
		printf(command, "%s\n", said)
	}
	return nil
}

// reportAffected names the agents that a new token has reached, and those that it has not.
func reportAffected(command *cobra.Command, driver app.Driver) error {
	state, err := driver.Status(command.Context())
	var updated []string
	for _, agent := range state.Agents {
		switch {
		case agent.OutOfDate != "":
			printf(command, "%s %s, and will not work until you run `sextant repair %s`.\n", agent.Title, agent.OutOfDate, agent.Name)
		case agent.HTTP && agent.Doubt != "":
			printf(command, "%s: %s\n", agent.Title, agent.Doubt)
		case agent.HTTP:
			updated = append(updated, agent.Title)
		}
	}
	if updated != nil {
		printf(command, "These have the new one once you restart them: %s.\n", strings.Join(updated, ", "))
	}
	return err
}

// exitShowAgent is the status with which Claude Code shows a hook's stderr to the model.
const exitShowAgent = 2

func (l *commandLine) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "Show Claude Code the errors that its last edit caused (see connect --hook)",
		Args:  cobra.NoArgs,
		RunE: l.withOptions(func(command *cobra.Command, _ []string, options app.Options) error {
			errs, err := app.NewErrors(command.Context(), options, command.InOrStdin())
			if errs == "" {
				return err
			}
			command.PrintErr(errs)
			return exitError(exitShowAgent)
		}),
	}
}
