package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/app/autostart"
)

func (l *commandLine) autostartCommand() *cobra.Command {
	action := func(name, short string, change func(autostart.Item) error) *cobra.Command {
		return &cobra.Command{
			Use: name, Short: short, Args: cobra.NoArgs,
			RunE: l.withOptions(func(command *cobra.Command, _ []string, options app.Options) error {
				item := options.LoginItem()
				if change != nil {
					if err := change(item); err != nil {
						return err
					}
					app.Remote(options.Folders.State).Refresh(command.Context())
				}
				if item.Enabled() {
					printf(command, "on (%s)\n", item.Location())
				} else {
					printf(command, "off\n")
				}
				return nil
			}),
		}
	}
	enable := func(item autostart.Item) error {
		if l.build.Desktop == nil {
			item.Arguments[slices.Index(item.Arguments, "--background")] = "serve"
		}
		return item.Enable()
	}
	what := "the tray app"
	if l.build.Desktop == nil {
		what = "the server"
	}
	on := action("on", "Start "+what+" at login", enable)
	if l.build.Desktop == nil {
		on.PostRun = func(command *cobra.Command, _ []string) {
			command.PrintErrln(
				"`sextant serve` will start when you log in to a desktop. With no desktop, have your service manager run it.",
			)
		}
	}
	return group("autostart", "Start "+what+" at login, or not", on,
		action("off", "Do not start "+what+" at login", autostart.Item.Disable),
		action("status", "Say whether "+what+" starts at login", nil),
	)
}
