package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/app/control"
	"sextant/internal/fault"
	"sextant/internal/safe"
)

func (l *commandLine) trayCommand() *cobra.Command {
	var background bool
	command := &cobra.Command{
		Use:   "sextant",
		Short: "Serve what an IDE knows about your code to coding agents, over MCP",
		Long: "Sextant serves what an IDE knows about your code to coding agents, over MCP.\n\n" +
			"With no command it starts the tray app, or raises the window of the one that is running.",
		RunE: l.withOptions(func(command *cobra.Command, _ []string, options app.Options) error {
			return l.runTray(command, options, background)
		}),
	}
	command.Flags().BoolVar(&background, "background", false, "open no window, as at login")
	return command
}

func (l *commandLine) runTray(command *cobra.Command, options app.Options, background bool) error {
	desktop := l.build.Desktop
	if desktop == nil {
		return fault.New(fault.Unsupported, "this build has no tray app").WithHint("Run `sextant serve`.")
	}
	// Raising the window of a running app needs no display of our own.
	if _, running := control.Running(options.Folders.State); !running {
		if err := desktop.Available(); err != nil {
			return err
		}
	}
	options.OnInstall = nil
	controller, err := app.Start(options, app.Tray)
	if taken := new(control.TakenError); errors.As(err, &taken) && taken.Owner.Mode == string(app.Tray) {
		command.PrintErrf("%v.\n", taken)
		if background {
			return nil
		}
		return app.Remote(options.Folders.State).Raise(command.Context())
	} else if err != nil {
		return explainTaken(err)
	}
	defer controller.Close()
	surviveClosedTerminal()
	ctx, quit := context.WithCancel(command.Context())
	defer quit()
	safe.Go(func() {
		select {
		case <-controller.QuitRequested():
			quit()
		case <-ctx.Done():
		}
	})
	desktop.Run(ctx, controller, !background && (options.Folders.MarkLaunched() || !desktop.HasTray()))
	return nil
}

func explainTaken(err error) error {
	if errors.As(err, new(*control.TakenError)) {
		return fault.New(fault.Conflict, "%v", err).
			WithHint("Use that one (`sextant status` describes it), stop it, or give this one its own --home.")
	}
	return err
}
