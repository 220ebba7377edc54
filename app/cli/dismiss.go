package cli

import (
	"github.com/spf13/cobra"

	"sextant/app"
)

func (l *commandLine) dismissCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "dismiss ID",
		Short: "Stop reporting an interrupted edit, and keep its files as they are",
		Args:  takes(1, "the id of one interrupted edit"),
		RunE: l.withDriver(func(command *cobra.Command, arguments []string, driver app.Driver) error {
			if err := app.DismissEdit(command.Context(), driver, arguments[0]); err != nil {
				return err
			}
			printf(command, "The edit is no longer reported. No source file was changed.\n")
			return nil
		}),
	}
}
