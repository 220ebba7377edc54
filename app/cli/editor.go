package cli

import (
	"github.com/spf13/cobra"

	"sextant/app"
)

func (l *commandLine) editorCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "editor",
		Short: "Attach an editor, which runs this command as a language server",
		Long: "Attach an editor, which runs this command as a language server on stdin and stdout. Agents then see its " +
			"open files.\nFor Neovim and VS Code, install the plugin instead, which adds the cursor, saving and commands.",
		Args: cobra.NoArgs,
		RunE: l.withOptions(func(command *cobra.Command, _ []string, options app.Options) error {
			app.LinkEditor(command.Context(), options, command.InOrStdin(), command.OutOrStdout())
			return nil
		}),
	}
	// Some editors add this to every language server's command.
	command.Flags().Bool("stdio", true, "")
	_ = command.Flags().MarkHidden("stdio")
	command.AddCommand(&cobra.Command{
		Use:       "install neovim|vscode",
		Short:     "Install the plugin for Neovim, or for VS Code, Cursor and Windsurf",
		Args:      takes(1, "the name of one editor: neovim or vscode"),
		ValidArgs: []string{"neovim", "vscode"},
		RunE: l.withOptions(func(command *cobra.Command, arguments []string, options app.Options) error {
			controller := app.Open(options)
			defer controller.Close()
			done, err := controller.InstallPlugin(command.Context(), arguments[0])
			if err == nil {
				printf(command, "%s\n", done)
				app.Remote(options.Folders.State).Refresh(command.Context())
			}
			return err
		}),
	})
	return command
}
