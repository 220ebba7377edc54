package cli

import (
	"github.com/spf13/cobra"

	"sextant/app"
	"sextant/app/autostart"
	"sextant/internal/fault"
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
			return fault.New(fault.Unsupported, "this build has no tray app to start at login").
				WithHint("Use the full build, or have your service manager run `sextant serve`.")
		}
		return item.Enable()
	}
	return group("autostart", "Start the tray app at login, or not",
		action("on", "Start the tray app at login", enable),
		action("off", "Do not start the tray app at login", autostart.Item.Disable),
		action("status", "Say whether the tray app starts at login", nil),
	)
}
