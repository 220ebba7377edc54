package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/prefs"
	"sextant/server/token"
)

func (l *commandLine) tokenCommand() *cobra.Command {
	show := &cobra.Command{
		Use:   "show",
		Short: "Print the token",
		Args:  cobra.NoArgs,
		RunE: l.withDriver(func(command *cobra.Command, _ []string, driver app.Driver) error {
			secret, err := driver.Token(command.Context())
			if err == nil {
				printf(command, "%s\n", secret)
			}
			return err
		}),
	}
	var store string
	regenerate := &cobra.Command{
		Use:   "regenerate",
		Short: "Replace the token, which cuts off every connected agent",
		Args:  cobra.NoArgs,
		RunE: l.withDriver(func(command *cobra.Command, _ []string, driver app.Driver) error {
			place := token.Place(store)
			if place != token.Nowhere && place != token.InKeyring && place != token.InFile {
				return misuse("--store must be keyring or file, not %q", store)
			}
			if err := driver.Regenerate(command.Context(), place); err != nil {
				return err
			}
			printf(command, "The old token no longer works. Connect your agents again: `sextant connect claude --http --print`.\n")
			return nil
		}),
	}
	regenerate.Flags().StringVar(&store, "store", "", "keep the new token in this `PLACE`, keyring or file, instead of where the old one was")
	_ = regenerate.RegisterFlagCompletionFunc("store", cobra.FixedCompletions([]string{"keyring", "file"}, cobra.ShellCompDirectiveNoFileComp))
	return group("token", "Show or replace the bearer token", show, regenerate)
}

func (l *commandLine) trustCommand() *cobra.Command {
	return l.folderCommand("trust", "Let agents open the projects in a folder, which runs their build scripts",
		func(command *cobra.Command, driver app.Driver, dir string) (string, error) {
			return "Agents may now open the projects in %s.\n", driver.Trust(command.Context(), dir)
		})
}

func (l *commandLine) untrustCommand() *cobra.Command {
	return l.folderCommand("untrust", "Stop trusting a folder, and close its projects",
		func(command *cobra.Command, driver app.Driver, dir string) (string, error) {
			return "%s is no longer trusted.\n", driver.Untrust(command.Context(), dir)
		})
}

// folderCommand is a command that acts on one folder. The action returns the
// format of what to print when it succeeds.
func (l *commandLine) folderCommand(name, short string, act func(*cobra.Command, app.Driver, string) (string, error)) *cobra.Command {
	return &cobra.Command{
		Use:               name + " DIR",
		Short:             short,
		Args:              takes(1, "one folder"),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: l.withDriver(func(command *cobra.Command, arguments []string, driver app.Driver) error {
			// An unset shell variable must not come to mean the working folder.
			if arguments[0] == "" {
				return misuse("the folder's name is empty")
			}
			dir, err := filepath.Abs(prefs.Expand(arguments[0]))
			if err != nil {
				return err
			}
			done, err := act(command, driver, dir)
			if err == nil {
				printf(command, done, dir)
			}
			return err
		}),
	}
}

func (l *commandLine) connectCommand() *cobra.Command {
	var overHTTP, printOnly bool
	var name string
	command := &cobra.Command{
		Use:       "connect claude --http --print",
		Short:     "Print the command that connects Claude Code",
		Long:      "Print the command that connects Claude Code. It holds the token, and can be run any number of times.",
		Args:      takes(1, "the name of one client: claude"),
		ValidArgs: []string{"claude"},
		RunE: l.withOptions(func(command *cobra.Command, arguments []string, options app.Options) error {
			if arguments[0] != "claude" {
				return misuse("there is no client %q, only claude; give any other the URL from `sextant status` and the token from `sextant token show`", arguments[0])
			}
			if !overHTTP || !printOnly {
				return misuse("run `sextant connect claude --http --print`, and then the command that it prints")
			}
			driver := app.Connect(options)
			defer driver.Close()
			line, err := driver.ClaudeCommand(command.Context(), name)
			if err != nil {
				return err
			}
			printf(command, "%s\n", line)
			if _, err := options.Folders.Endpoint().Read(); err != nil {
				command.PrintErrln("The server is not listening yet. Choose Enable server in the tray app, or run `sextant serve`.")
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&overHTTP, "http", false, "connect over HTTP, with the token")
	command.Flags().BoolVar(&printOnly, "print", false, "print the command, and change nothing")
	command.Flags().StringVar(&name, "name", "", "register the server under this `NAME`, and not as sextant or, under that profile, eclipse")
	return command
}
