package cli

import (
	"os"

	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/server"
)

func (l *commandLine) stdioCommand() *cobra.Command {
	var relay bool
	var flags toolFlags
	command := &cobra.Command{
		Use:   "stdio",
		Short: "Serve MCP on stdin and stdout",
		Long: "Serve MCP on stdin and stdout. Calls go to the running server, also after it restarts. With none\n" +
			"running, or with a flag that chooses tools or projects, this process serves them itself.",
		Args: cobra.NoArgs,
		RunE: l.withOptions(func(command *cobra.Command, _ []string, options app.Options) error {
			if relay && flags.chooseTools() {
				return misuse("with --relay, the running server's settings choose the projects and the tools")
			}
			if err := flags.apply(command, &options.Overrides); err != nil {
				return err
			}
			pipes := server.Pipes{Input: os.Stdin, Output: os.Stdout}
			pipes.Folder, _ = os.Getwd() // A client in a folder that is gone has no root.
			// Whatever a library or an added tool prints must not reach the client.
			os.Stdout = os.Stderr
			surviveClosedTerminal()
			hasOwnSettings := flags.chooseTools() || flags.format != ""
			if _, err := options.Folders.Endpoint().Read(); relay || err == nil && !hasOwnSettings {
				return app.Relay(command.Context(), options, pipes)
			}
			return app.ServePipes(command.Context(), options, pipes)
		}),
	}
	command.Flags().BoolVar(&relay, "relay", false, "never serve in this process: while the server is off, calls return an error")
	l.addToolFlags(command, &flags)
	return command
}
