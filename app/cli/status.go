package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

func (l *commandLine) statusCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "status",
		Short: "Show what is running",
		Args:  cobra.NoArgs,
		RunE: l.withDriver(func(command *cobra.Command, _ []string, driver app.Driver) error {
			state, err := driver.Status(command.Context())
			if err != nil {
				return err
			}
			if !asJSON {
				return printStatus(command.OutOrStdout(), state)
			}
			return printJSON(command, state)
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func printStatus(out io.Writer, state app.State) error {
	table := newTable(out)
	if state.Mode == "" {
		table.row("Sextant", state.Version+", not running. Start it with `sextant` or `sextant serve`.")
	} else {
		table.row("Sextant", fmt.Sprintf("%s (%s, process %d)", state.Version, state.Mode, state.PID))
		table.row("Server", state.Server.Summary())
	}
	table.row("URL", state.Server.URL)
	table.row("Token", state.TokenPlace())
	table.row("Settings", state.Files.Settings)
	table.row("Logs", state.Files.Logs)
	if state.Watch != "" { // An older instance does not say.
		table.row("Watch", state.Watch)
	}
	table.row("Trusted", cmp.Or(strings.Join(state.Settings.TrustedFolders, "\n"), "No folders. Add one with `sextant trust DIR`."))
	for _, project := range state.Projects {
		lines := []string{project.Root, project.Facts()}
		if project.Watch != "" {
			lines = append(lines, "watch: "+project.Watch)
		}
		for _, engine := range project.Engines {
			if engine.Progress != "" {
				lines = append(lines, engine.Progress)
			}
		}
		table.row("Project", strings.Join(lines, "\n"))
	}
	for _, agent := range state.Agents {
		if agent.Connected {
			table.row("Agent", agent.Title+" · "+agent.File+"\n"+agent.Standing())
		}
	}
	for _, run := range state.ActiveRuns() {
		table.row("Run", printable(fmt.Sprintf("%s · %s · %s · %s", run.ID, run.Title(), run.Project, run.Outcome)))
	}
	if state.Settings.ReadOnly {
		table.row("Read-only", "Agents cannot edit or run anything.")
	}
	for _, editor := range state.Editors {
		table.row("Editor", editor.Name+" · "+editor.Facts())
	}
	for _, root := range state.Refused {
		table.row("Refused", refusalNote(root))
	}
	for _, trouble := range state.Troubles() {
		table.row(app.Sentence(string(trouble.Level)), trouble.Subject+": "+trouble.Message)
	}
	return table.Flush()
}

func refusalNote(root string) string {
	return "An agent asked for a folder that is not trusted. To allow it, run: " + workspace.TrustCommand(root)
}

func (l *commandLine) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the setup, and show how to fix problems",
		Args:  cobra.NoArgs,
		RunE: l.withDriver(func(command *cobra.Command, _ []string, driver app.Driver) error {
			findings, err := app.Diagnose(command.Context(), driver)
			if err != nil {
				return err
			}
			table := newTable(command.OutOrStdout())
			levels := map[app.Level]int{}
			for _, finding := range findings {
				table.row(string(finding.Level), finding.Subject, finding.Message)
				levels[finding.Level]++
			}
			if err := table.Flush(); err != nil {
				return err
			}
			printf(command, "\n%s and %s.\n", text.Count(levels[app.Broken], "problem"), text.Count(levels[app.Warning], "warning"))
			if levels[app.Broken] > 0 {
				return errReported
			}
			return nil
		}),
	}
}

// table lines up columns. The last may hold several lines.
type table struct{ *tabwriter.Writer }

func newTable(out io.Writer) table { return table{tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)} }

func (t table) row(cells ...string) {
	last := len(cells) - 1
	cells[last] = strings.NewReplacer("\t", " ", "\n", "\n"+strings.Repeat("\t", last)).Replace(cells[last])
	fmt.Fprintln(t, strings.Join(cells, "\t"))
}
