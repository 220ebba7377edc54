package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/internal/engines"
	"sextant/internal/progress"
)

func (l *commandLine) enginesCommand() *cobra.Command {
	var languages []string
	for _, language := range l.build.Languages {
		if len(language.Programs) > 0 {
			languages = append(languages, language.Name)
		}
	}
	complete := cobra.FixedCompletions(languages, cobra.ShellCompDirectiveNoFileComp)
	var optional bool
	install := &cobra.Command{
		Use:   "install [LANGUAGE...]",
		Short: "Install what the languages need, in Sextant's own folder",
		Long: "Install what the languages need, in Sextant's own folder. The default is all languages.\n" +
			"The name of one engine from `sextant engines list` installs only that.",
		ValidArgsFunction: complete,
		RunE: l.withOptions(func(command *cobra.Command, names []string, options app.Options) error {
			programs, err := programsFor(options, names, optional)
			if err != nil {
				return err
			}
			defer app.Remote(options.Folders.State).Refresh(command.Context())
			return withEngines(command, options, programs, installEach)
		}),
	}
	install.Flags().BoolVar(&optional, "optional", false, "also install what only some projects need")
	list := &cobra.Command{
		Use:               "list [LANGUAGE...]",
		Short:             "Show each engine's version and location, or what is missing",
		ValidArgsFunction: complete,
		RunE: l.withOptions(func(command *cobra.Command, names []string, options app.Options) error {
			programs, err := programsFor(options, names, true)
			if err != nil {
				return err
			}
			return withEngines(command, options, programs, nil)
		}),
	}
	return group("engines", "List or install the language servers", list, install)
}

// programsFor also knows the languages that the settings add.
func programsFor(options app.Options, names []string, optional bool) ([]engines.Program, error) {
	settings, _, err := options.Folders.Settings().Load()
	if err != nil {
		return nil, err
	}
	return options.With(settings).ProgramsFor(names, optional)
}

// withEngines does the work, if there is any, and then lists the programs.
func withEngines(command *cobra.Command, options app.Options, programs []engines.Program,
	work func(*cobra.Command, *app.Controller, []engines.Program) error,
) (err error) {
	controller := app.Open(options)
	defer controller.Close()
	// The settings may name other copies than those that would be listed.
	if problem := controller.State().SettingsProblem; problem != nil {
		return problem
	}
	if work != nil {
		err = work(command, controller, programs)
	}
	table := newTable(command.OutOrStdout())
	table.row("LANGUAGE", "ENGINE", "VERSION", "WHERE")
	for _, engine := range controller.Engines(command.Context()) {
		switch {
		case !slices.ContainsFunc(programs, func(p engines.Program) bool { return p.Name == engine.Name }):
		case engine.Problem != nil:
			table.row(engine.Language, engine.Name, "missing", engine.Problem.Error())
		case engine.Warning != "":
			table.row(engine.Language, engine.Name, engine.Version, engine.Path+" ("+engine.Source+")\n"+engine.Warning)
		default:
			table.row(engine.Language, engine.Name, engine.Version, engine.Path+" ("+engine.Source+")")
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return err
}

// installEach continues after a failure, so that one language does not hold up another.
func installEach(command *cobra.Command, controller *app.Controller, programs []engines.Program) (failure error) {
	ctx := progress.With(command.Context(), progressPrinter(command.ErrOrStderr()))
	for _, program := range programs {
		if err := controller.Install(ctx, program.Name); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			command.PrintErrf("sextant: %v\n", err)
			failure = errReported
		}
	}
	return failure
}
