package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/internal/fault"
)

func (l *commandLine) changesCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "changes [ID]",
		Short: "List the edits that agents made through Sextant, or print one as a diff",
		Args:  cobra.MaximumNArgs(1),
		RunE: l.withOptions(func(command *cobra.Command, ids []string, options app.Options) error {
			controller := app.Open(options)
			defer controller.Close()
			if len(ids) == 1 {
				patch, err := controller.Patch(ids[0])
				printf(command, "%s", patch)
				return err
			}
			changes := controller.Changes()
			if asJSON {
				return printJSON(command, changes)
			}
			if len(changes) == 0 {
				command.PrintErrln("No agent has changed a file through Sextant yet.")
			}
			for _, change := range changes {
				printf(command, "%s\n", changeLine(change))
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return command
}

func changeLine(change app.Change) string {
	line := change.ID + "  " + change.Summary + " · " + change.Facts()
	switch {
	case change.UndoneBy != "":
		line += " · undone"
	case change.Interrupted:
		line += " · interrupted"
	}
	return printable(line)
}

func (l *commandLine) undoCommand() *cobra.Command {
	var withLater bool
	command := &cobra.Command{
		Use:   "undo ID",
		Short: "Revert one of the edits that `sextant changes` lists",
		Args:  takes(1, "the id of one change"),
		RunE: l.withOptions(func(command *cobra.Command, ids []string, options app.Options) error {
			controller := app.Open(options)
			defer controller.Close()
			defer app.Remote(options.Folders.State).Refresh(command.Context())
			undone := ids
			err := controller.Undo(command.Context(), ids[0])
			if blocked, isBlocked := errors.AsType[*app.BlockedError](err); isBlocked && withLater {
				undone = append(blocked.IDs(), ids[0])
				err = controller.Undo(command.Context(), ids[0], blocked.IDs()...)
			}
			if blocked, isBlocked := errors.AsType[*app.BlockedError](err); isBlocked {
				lines := []string{blocked.Error() + ":"}
				for _, change := range blocked.Later {
					lines = append(lines, "  "+changeLine(change))
				}
				return fault.New(fault.Conflict, "%s", strings.Join(lines, "\n")).
					WithHint("No files were changed. To undo them too, run `sextant undo --later %s`.", ids[0])
			}
			if err == nil {
				printf(command, "Reverted %s.\n", strings.Join(undone, ", "))
			}
			return err
		}),
	}
	command.Flags().BoolVar(&withLater, "later", false, "also undo the later changes that block it")
	return command
}
