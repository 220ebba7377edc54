package cli

import (
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/prefs"
	"sextant/server/token"
)

func (l *commandLine) serveCommand() *cobra.Command {
	var port int
	var flags toolFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the server in the foreground, with no GUI",
		Long:  "Run the server in the foreground, with no GUI. Flags apply to this run only.",
		Args:  cobra.NoArgs,
		RunE: l.withOptions(func(command *cobra.Command, _ []string, options app.Options) error {
			if command.Flags().Changed("port") {
				if port != 0 && (port < prefs.MinPort || port > prefs.MaxPort) {
					return misuse("--port must be from %d to %d, or 0 for a free one, not %d", prefs.MinPort, prefs.MaxPort, port)
				}
				options.Overrides.Port = &port
			}
			if err := flags.apply(command, &options.Overrides); err != nil {
				return err
			}
			return serve(command, options)
		}),
	}
	command.Flags().IntVar(&port, "port", 0, "listen on port `N` instead of the one in the settings; 0 picks a free one")
	l.addToolFlags(command, &flags)
	return command
}

// serve fails if the server cannot start. Once it has been up, a later failure is printed and waited out, as the next
// edit of the settings may fix it.
func serve(command *cobra.Command, options app.Options) error {
	controller, err := app.Start(options, app.Serve)
	if err != nil {
		return explainTaken(err)
	}
	defer controller.Close()
	surviveClosedTerminal()

	failed := make(chan error, 1)
	var up bool
	var said []string
	controller.Watch(func(state app.State) {
		if !up && state.Server.Phase == app.Failed {
			select {
			case failed <- state.Server.Problem:
			default:
			}
			return
		}
		if !up && state.Server.Phase == app.Listening {
			up = true
			for _, root := range options.Overrides.Projects {
				controller.Warm(root)
			}
		}
		news := serveMessages(state)
		for _, line := range news {
			if !slices.Contains(said, line) {
				command.PrintErrln(line)
			}
		}
		said = news
	})
	select {
	case err := <-failed:
		return err
	case <-controller.QuitRequested():
		return nil
	case <-command.Context().Done():
		return nil
	}
}

// serveMessages returns what to print about a state for a user at the terminal.
func serveMessages(state app.State) (lines []string) {
	switch state.Server.Phase {
	case app.Waiting:
		return []string{state.Server.Summary()}
	case app.Listening:
		lines = append(
			lines,
			state.Server.Summary(),
			"To connect an agent, run `sextant connect claude`, or another client listed in `sextant connect --help`.",
		)
		if len(state.Projects) == 0 && len(state.Settings.TrustedFolders) == 0 {
			lines = append(lines, "No folder is trusted, so agents can open no project. Allow one with `sextant trust DIR`.")
		}
		if state.Token.Place == token.InFile {
			lines = append(lines, "Token: "+state.TokenPlace())
		}
	}
	for _, trouble := range state.Troubles() {
		lines = append(lines, trouble.Subject+": "+trouble.Message)
	}
	for _, root := range state.Refused {
		lines = append(lines, refusalNote(root))
	}
	return lines
}

// surviveClosedTerminal makes a write to a closed stderr fail instead of ending
// the process, which would leave endpoint.json behind. Ignoring the signal
// would do that too, but the engines would inherit it.
func surviveClosedTerminal() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
