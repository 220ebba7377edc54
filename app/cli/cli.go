// Package cli is the command line. Each command parses its arguments, asks the
// controller, and prints: results on stdout, everything else on stderr.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/app/folders"
	"sextant/internal/config"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/watch"
	"sextant/tools"
)

// Build is what this binary was made with.
type Build struct {
	Languages []lang.Language
	// AddLanguage makes a language of an entry of the setting languageServers.
	AddLanguage func(config.ServerConfig) (lang.Language, error)
	Tools       []tools.Tool
	// Desktop is nil in a build with no GUI.
	Desktop Desktop
}

// Desktop shows the tray and the window.
type Desktop interface {
	// Available fails if there is no display.
	Available() error
	// HasTray reports whether an icon in the tray would be seen.
	HasTray() bool
	// Run returns when the user quits or ctx ends. It needs the main goroutine.
	Run(ctx context.Context, controller *app.Controller, showWindow bool)
}

// The exit statuses.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// errReported fails a command that has already printed why.
var errReported = errors.New("reported")

// exitError ends a command that has printed its message with another status than 1.
type exitError int

func (e exitError) Error() string { return fmt.Sprint("exit status ", int(e)) }

// usageError is a mistake in the arguments.
type usageError struct{ error }

func misuse(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// commandLine is what the commands share.
type commandLine struct {
	build Build
	home  string
	// ran is set once the arguments have passed cobra's checks.
	ran bool
	// helpFailure is set if help was asked for about something that does not exist.
	helpFailure error
}

// Main runs the command that the arguments name, and returns the exit status.
func Main(build Build, arguments []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()
	// A second signal ends a shutdown that is stuck.
	context.AfterFunc(ctx, stop)

	line := &commandLine{build: build}
	root := line.rootCommand()
	root.SetArgs(arguments)
	command, err := root.ExecuteContextC(ctx)
	if line.helpFailure != nil {
		err = line.helpFailure
		line.ran = true
	}
	if status, isStatus := errors.AsType[exitError](err); isStatus {
		return int(status)
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case errors.Is(err, errReported):
		return exitFailure
	case !line.ran || errors.As(err, new(usageError)):
		root.PrintErrf("sextant: %v\nSee `%s --help`.\n", err, command.CommandPath())
		return exitUsage
	}
	if problem := new(fault.Error); errors.As(err, &problem) && problem.Hint != "" {
		root.PrintErrf("sextant: %s\n%s\n", problem.Message, problem.Hint)
	} else {
		root.PrintErrf("sextant: %v\n", err)
	}
	return exitFailure
}

func stopSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Under nohup the user has asked us to outlive the terminal.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

func (l *commandLine) rootCommand() *cobra.Command {
	// On Windows the tray app is started by a double click, which cobra would refuse.
	cobra.MousetrapHelpText = ""
	root := l.trayCommand()
	root.Version = app.Version
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetVersionTemplate("sextant {{.Version}}\n")
	root.PersistentFlags().StringVar(&l.home, "home", "", "keep Sextant's files under `DIR`, as "+folders.HomeVariable+" does")
	_ = root.MarkPersistentFlagDirname("home")
	root.AddCommand(
		l.serveCommand(),
		l.stdioCommand(),
		l.callCommand(),
		l.statusCommand(),
		l.doctorCommand(),
		l.toolsCommand(),
		l.changesCommand(),
		l.undoCommand(),
		l.dismissCommand(),
		l.runsCommand(),
		l.logsCommand(),
		l.quitCommand(),
		l.repairCommand(),
		l.hookCommand(),
		&cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, Run: func(command *cobra.Command, _ []string) {
			printf(command, "sextant %s\n", app.Version)
		}},
		l.tokenCommand(),
		l.trustCommand(),
		l.untrustCommand(),
		l.connectCommand(),
		l.disconnectCommand(),
		l.enginesCommand(),
		l.autostartCommand(),
		l.editorCommand(),
	)
	return root
}

type runner = func(command *cobra.Command, arguments []string) error

// withOptions gives a command the options of the home that it acts on.
func (l *commandLine) withOptions(run func(*cobra.Command, []string, app.Options) error) runner {
	return func(command *cobra.Command, arguments []string) error {
		l.ran = true
		options := l.options()
		options.OnInstall = func(message string) { command.PrintErrln(message) }
		var err error
		if l.home != "" {
			options.Folders, err = folders.Under(l.home)
		} else {
			options.Folders, err = folders.FromEnvironment()
		}
		if err == nil {
			options.Watch, err = watch.ParseMethod(os.Getenv(watch.Variable))
		}
		if err != nil {
			return err
		}
		return run(command, arguments, options)
	}
}

func (l *commandLine) options() app.Options {
	return app.Options{Languages: l.build.Languages, AddLanguage: l.build.AddLanguage, Tools: l.build.Tools}
}

// withDriver gives a command the running instance's controller, or one of its own.
func (l *commandLine) withDriver(run func(*cobra.Command, []string, app.Driver) error) runner {
	return l.withOptions(func(command *cobra.Command, arguments []string, options app.Options) error {
		driver := app.Connect(options)
		defer driver.Close()
		return run(command, arguments, driver)
	})
}

// group is a command that only holds others. Left to cobra, a misspelt one
// would print the help and succeed.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return misuse("%s needs a subcommand", name) },
	}
	parent.AddCommand(commands...)
	return parent
}

// takes checks the number of arguments, and names them when it is wrong.
func takes(count int, what string) cobra.PositionalArgs {
	return func(command *cobra.Command, arguments []string) error {
		if len(arguments) != count {
			return misuse("%s takes %s", command.Name(), what)
		}
		return nil
	}
}

func printf(command *cobra.Command, format string, args ...any) {
	fmt.Fprintf(command.OutOrStdout(), format, args...)
}

func printJSON(command *cobra.Command, value any) error {
	encoder := json.NewEncoder(command.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printable keeps an agent's text from moving a terminal's cursor.
func printable(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, line)
}
