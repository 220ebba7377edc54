// Sextant serves what an IDE knows about code to coding agents, over MCP.
package main

import (
	"os"

	"sextant/app/cli"
	"sextant/internal/lang/builtin"
	"sextant/tools"
)

func main() {
	build := cli.Build{Languages: builtin.Languages(), AddLanguage: builtin.Add, Tools: tools.Catalogue(), Desktop: desktop}
	os.Exit(cli.Main(build, os.Args[1:]))
}
