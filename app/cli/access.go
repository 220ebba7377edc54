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
	var alsoRepair bool
	regenerate := &cobra.Command{
		Use:   "regenerate",
		Short: "Replace the token; agents configured by hand need `sextant repair`",
		Args:  cobra.NoArgs,
		RunE: l.withDriver(func(command *cobra.Command, _ []string, driver app.Driver) error {
			place := token.Place(store)
			if place != token.Nowhere && place != token.InKeyring && place != token.InFile {
				return misuse("--store must be keyring or file, not %q", store)
			}
			if err := driver.Regenerate(command.Context(), place); err != nil {
				return err
			}
			printf(command, "The old token no longer works.\n")
			if alsoRepair {
				return repair(command, driver, nil)
			}
			return reportAffected(command, driver)
		}),
	}
	regenerate.Flags().
		StringVar(&store, "store", "", "store the new token in `PLACE` (keyring or file) instead of the current store")
	regenerate.Flags().BoolVar(&alsoRepair, "repair", false, "also give the new token to agents that were configured by hand")
	_ = regenerate.RegisterFlagCompletionFunc(
		"store", cobra.FixedCompletions([]string{"keyring", "file"}, cobra.ShellCompDirectiveNoFileComp),
	)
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
func (l *commandLine) folderCommand(
	name, short string,
	act func(*cobra.Command, app.Driver, string) (string, error),
) *cobra.Command {
	return &cobra.Command{
		Use:               name + " DIR",
		Short:             short,
		Args:              takes(1, "one folder"),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: l.withDriver(func(command *cobra.Command, arguments []string, driver app.Driver) error {
			// An unset shell variable must not select the working folder.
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
