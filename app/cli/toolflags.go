package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/internal/workspace"
	"sextant/tools"
)

// toolFlags say what is served in one run. serve and stdio share them.
type toolFlags struct {
	format, profile                   string
	projects, toolsets, knownToolsets []string
}

func (l *commandLine) addToolFlags(command *cobra.Command, f *toolFlags) {
	f.knownToolsets = append(tools.Toolsets(l.build.Tools), "all")
	command.Flags().StringArrayVar(&f.projects, "project", nil, "add and trust the project in `DIR`; may be repeated")
	command.Flags().StringSliceVar(&f.toolsets, "toolsets", nil, "serve this comma-separated `LIST` of toolsets, or all")
	f.addFormat(command)
	command.Flags().
		StringVar(&f.profile, "profile", "", "offer the tools of this `PROFILE`, native or eclipse, instead of the one in the settings")
	_ = command.MarkFlagDirname("project")
	for flag, choices := range map[string][]string{"profile": tools.Profiles, "toolsets": f.knownToolsets} {
		_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
}

func (f *toolFlags) addFormat(command *cobra.Command) {
	command.Flags().
		StringVar(&f.format, "format", "", "write results in this `FORMAT`, json, toon or text, instead of the one in the settings")
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(tools.Formats, cobra.ShellCompDirectiveNoFileComp))
}

func (f *toolFlags) chooseTools() bool {
	return f.profile != "" || f.projects != nil || f.toolsets != nil
}

func (f *toolFlags) apply(command *cobra.Command, overrides *app.Overrides) error {
	for _, name := range f.toolsets {
		name = strings.TrimSpace(name)
		if !slices.Contains(f.knownToolsets, name) {
			return misuse("there is no toolset %q; choose from %s", name, strings.Join(f.knownToolsets, ", "))
		}
		overrides.Toolsets = append(overrides.Toolsets, name)
	}
	overrides.Format = f.format
	if command.Flags().Changed("format") && !slices.Contains(tools.Formats, f.format) {
		return misuse("there is no format %q; choose from %s", f.format, strings.Join(tools.Formats, ", "))
	}
	overrides.Profile = f.profile
	if command.Flags().Changed("profile") && !slices.Contains(tools.Profiles, f.profile) {
		return misuse("there is no profile %q; choose from %s", f.profile, strings.Join(tools.Profiles, ", "))
	}
	for _, dir := range f.projects {
		if dir == "" {
			return misuse("--project needs a folder")
		}
		root, err := workspace.CheckRoot(dir)
		if err != nil {
			return err
		}
		overrides.Projects = append(overrides.Projects, root)
	}
	return nil
}
