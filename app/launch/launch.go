// Package launch runs Sextant, with the tools that another module adds. See docs/extending.md.
package launch

import (
	"fmt"
	"os"

	"sextant/app/cli"
	"sextant/internal/backend/builtin"
	"sextant/tools"
)

// Main runs the command that the program's arguments name, and exits. Call it from
// func main, as the tray needs that goroutine. The build tag nogui leaves the tray out.
func Main(added ...tools.Tool) {
	all, err := tools.CatalogueWith(added)
	if err != nil {
		fmt.Fprintf(os.Stderr, "sextant: %v\n", err)
		os.Exit(1)
	}
	build := cli.Build{Languages: builtin.Languages(), AddLanguage: builtin.Add, Tools: all, Desktop: desktop}
	os.Exit(cli.Main(build, os.Args[1:]))
}
