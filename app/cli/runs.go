package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/app/control"
	"sextant/internal/fault"
	"sextant/internal/proc"
)

var errNotRunning = fault.New(fault.NotReady, "Sextant is not running").WithHint("Start it with `sextant` or `sextant serve`.")

func (l *commandLine) runsCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "runs",
		Short: "List the test runs, builds and debuggees, or stop one",
		Args:  cobra.NoArgs,
		RunE: l.withOptions(func(command *cobra.Command, _ []string, options app.Options) error {
			runs, err := app.Remote(options.Folders.State).Runs(command.Context())
			switch {
			case err != nil && !errors.Is(err, control.ErrNotRunning):
				return err
			case asJSON:
				return printJSON(command, append([]app.RunState{}, runs...))
			case err != nil:
				command.PrintErrln("Sextant is not running, so there are no runs.")
			case len(runs) == 0:
				command.PrintErrln("There are no runs.")
			}
			table := newTable(command.OutOrStdout())
			for _, run := range runs {
				table.row(run.ID, printable(run.Project), run.Outcome, fmt.Sprintf("%.0f s", run.Seconds), printable(run.Title()))
			}
			return table.Flush()
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.AddCommand(&cobra.Command{
		Use:   "stop ID",
		Short: "End a run and its processes",
		Args:  takes(1, "the id of one run"),
		RunE: l.withOptions(func(command *cobra.Command, ids []string, options app.Options) error {
			err := app.Remote(options.Folders.State).StopRun(command.Context(), ids[0])
			if errors.Is(err, control.ErrNotRunning) {
				return errNotRunning
			} else if err == nil {
				printf(command, "The run %s has ended.\n", ids[0])
			}
			return err
		}),
	})
	return command
}

func (l *commandLine) quitCommand() *cobra.Command {
	var force bool
	command := &cobra.Command{
		Use:   "quit",
		Short: "End the running Sextant",
		Args:  cobra.NoArgs,
		RunE: l.withOptions(func(command *cobra.Command, _ []string, options app.Options) error {
			owner, running := control.Running(options.Folders.State)
			if !running {
				command.PrintErrln("Sextant is not running.")
				return nil
			}
			instance := app.Remote(options.Folders.State)
			runs, err := instance.Runs(command.Context())
			if err != nil {
				return err
			}
			if at := slices.IndexFunc(runs, app.RunState.Active); at >= 0 && !force {
				return fault.New(fault.Busy, "%s is still running in %s", printable(runs[at].Title()), runs[at].Project).
					WithHint("Wait for it, run `sextant runs stop %s`, or quit with --force.", runs[at].ID)
			}
			// It may end before it has answered.
			if err := instance.Quit(command.Context()); err != nil && !fault.Is(err, fault.Timeout) {
				return err
			}
			return awaitExit(command, owner.PID)
		}),
	}
	command.Flags().BoolVar(&force, "force", false, "also when tests, a build or a debuggee are running")
	return command
}

// awaitExit polls, since no system tells us of the end of a process that is not our child.
func awaitExit(command *cobra.Command, pid int) error {
	giveUp := time.After(time.Minute)
	for proc.Alive(pid) {
		select {
		case <-command.Context().Done():
			return command.Context().Err()
		case <-giveUp:
			return fault.New(fault.Timeout, "Sextant (process %d) has not ended", pid).WithHint("`sextant logs` may say why.")
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

func (l *commandLine) logsCommand() *cobra.Command {
	var count uint
	command := &cobra.Command{
		Use:   "logs",
		Short: "Print the end of Sextant's log",
		Args:  cobra.NoArgs,
		RunE: l.withOptions(func(command *cobra.Command, _ []string, options app.Options) error {
			tail, err := options.LogTail(int(min(count, 1<<30)))
			if errors.Is(err, fs.ErrNotExist) {
				command.PrintErrln("There is no log yet. It will be", options.LogFile())
				return nil
			}
			command.PrintErrln(options.LogFile())
			printf(command, "%s", tail)
			return err
		}),
	}
	command.Flags().UintVarP(&count, "lines", "n", 200, "print the last `N` lines")
	return command
}
