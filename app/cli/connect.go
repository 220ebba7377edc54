package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/discovery/clients"
)

// clientCommand is a command about one coding agent. It prints what the action returns.
func (l *commandLine) clientCommand(
	name, short string,
	joining *app.Joining,
	act func(*cobra.Command, app.Driver) (string, error),
) *cobra.Command {
	known := strings.Join(clients.Names(), ", ")
	return &cobra.Command{
		Use:       name + " CLIENT",
		Short:     short,
		Long:      short + ". Nothing else in its configuration changes.\n\nClients: " + known,
		Args:      takes(1, "the name of one client: "+known),
		ValidArgs: clients.Names(),
		RunE: l.withOptions(func(command *cobra.Command, arguments []string, options app.Options) error {
			if _, err := clients.Named(arguments[0]); err != nil {
				return misuse("%v", strings.TrimSuffix(err.Error(), "."))
			}
			joining.Client = arguments[0]
			driver := app.Connect(options)
			defer driver.Close()
			said, err := act(command, driver)
			if err != nil {
				return err
			}
			printf(command, "%s\n", said)
			if _, err := options.Folders.Endpoint().Read(); err != nil && name == "connect" {
				command.PrintErrln("The server is not listening yet. Choose Enable server in the tray app, or run `sextant serve`.")
			}
			return nil
		}),
	}
}

func (l *commandLine) connectCommand() *cobra.Command {
	var joining app.Joining
	var printOnly, usageText, hook bool
	command := l.clientCommand(
		"connect",
		"Register Sextant with a coding agent",
		&joining,
		func(command *cobra.Command, driver app.Driver) (string, error) {
			if printOnly {
				return driver.AgentConfiguration(command.Context(), joining)
			}
			said, err := driver.ConnectAgent(command.Context(), joining)
			guidance := app.Guidance{Client: joining.Client}
			if command.Flags().Changed("usage-text") {
				guidance.UsageText = &usageText
			}
			if command.Flags().Changed("hook") {
				guidance.Hook = &hook
			}
			if err == nil && (guidance.UsageText != nil || guidance.Hook != nil) {
				err = driver.(agentKeeper).Guide(command.Context(), guidance)
			}
			return said, err
		},
	)
	command.Flags().
		BoolVar(&joining.HTTP, "http", false, "configure the URL and token instead of the command sextant stdio --relay")
	command.Flags().BoolVar(&usageText, "usage-text", false, "also add three lines on when to use Sextant to the agent's instructions")
	command.Flags().BoolVar(&hook, "hook", false, "also have Claude Code shown the errors that each of its edits causes")
	command.Flags().BoolVar(&printOnly, "print", false, "print the configuration, and change nothing")
	command.Flags().
		StringVar(&joining.Name, "name", "", "register the server as `NAME` (default sextant, or eclipse with that profile)")
	return command
}

func (l *commandLine) disconnectCommand() *cobra.Command {
	var joining app.Joining
	command := l.clientCommand(
		"disconnect",
		"Remove Sextant from a coding agent",
		&joining,
		func(command *cobra.Command, driver app.Driver) (string, error) {
			return driver.DisconnectAgent(command.Context(), joining)
		},
	)
	command.Flags().StringVar(&joining.Name, "name", "", "remove only the entry called `NAME`")
	return command
}
