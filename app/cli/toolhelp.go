package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/tools"
)

func (l *commandLine) toolsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tools",
		Short: "List the tools that `sextant call` takes, and which are off",
		Args:  cobra.NoArgs,
		RunE: l.withOptions(func(command *cobra.Command, _ []string, options app.Options) error {
			controller := app.Open(options)
			defer controller.Close()
			table := newTable(command.OutOrStdout())
			table.row("TOOLSET", "TOOL", "", "DOES")
			for _, set := range controller.Toolsets(controller.State().Settings) {
				for _, tool := range set.Tools {
					state := "off"
					if tool.On {
						state = "on"
					}
					table.row(set.Name, tool.Name, state, tool.Purpose())
				}
			}
			return table.Flush()
		}),
	}
}

// helpWithTool has `call TOOL --help` describe that tool.
func (l *commandLine) helpWithTool(command *cobra.Command) {
	usual := command.HelpFunc()
	command.SetHelpFunc(func(command *cobra.Command, arguments []string) {
		name := command.Flags().Arg(0)
		at := slices.IndexFunc(l.build.Tools, func(tool tools.Tool) bool { return tool.Name == name })
		if at >= 0 {
			printToolHelp(command, l.build.Tools[at])
			return
		}
		if name != "" {
			l.helpFailure = app.UnknownTool(l.build.Tools, name)
			return
		}
		usual(command, arguments)
	})
}

func printToolHelp(command *cobra.Command, tool tools.Tool) {
	printf(command, "%s\n\nUsage:\n  sextant call %s [key=value...]\n\nToolset: %s (%s)\n\nArguments:\n",
		tool.Description, tool.Name, tool.Toolset, tool.Effect())
	var schema struct {
		Required   []string
		Properties map[string]struct {
			Type, Description string
			Enum              []string
			Default           any
		}
	}
	_ = json.Unmarshal(tool.InputSchema(), &schema) // It is our own.
	table := newTable(command.OutOrStdout())
	for _, name := range tool.ArgumentNames() {
		argument := schema.Properties[name]
		value := map[string]string{"string": "TEXT", "integer": "N", "boolean": "true|false", "array": "TEXT…"}[argument.Type]
		if argument.Enum != nil {
			value = strings.Join(argument.Enum, "|")
		}
		about := argument.Description
		if slices.Contains(schema.Required, name) {
			about += " (required)"
		} else if argument.Default != nil {
			about += fmt.Sprintf(" (default %v)", argument.Default)
		}
		table.row("  "+name+"="+value, strings.TrimSpace(about))
	}
	_ = table.Flush() // Help has no way to fail.
}
