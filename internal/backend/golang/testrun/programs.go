package testrun

import (
	"regexp"

	"sextant/internal/engines"
)

// DelvePackage is the import path of Delve's command.
const DelvePackage = "github.com/go-delve/delve/cmd/dlv"

// Delve returns the Go debugger, which toolchain builds when it is installed.
func Delve(toolchain engines.Program) engines.Program {
	return engines.Program{
		Name:     "dlv",
		Title:    "Delve",
		Language: "go",
		Version:  "1.27.2",
		Optional: true,
		Tested:   engines.Range{Min: "1.26", Below: "1.28"},
		Probe: engines.Executable{
			Name:    "dlv",
			Args:    []string{"version"},
			Version: regexp.MustCompile(`Version: (\d[\d.]*)`),
		},
		Command: "dlv",
		Homes: []string{
			"$GOBIN",
			"$GOPATH/bin",
			"~/go/bin",
			"/opt/homebrew/opt/delve",
			"/usr/local/opt/delve",
			"~/.local/share/nvim/mason/packages/delve",
		},
		Recipes: []engines.Recipe{engines.GoInstall{Toolchain: toolchain, Package: DelvePackage}},
	}
}
