package golang

import (
	"regexp"

	"sextant/internal/backend/golang/testrun"
	"sextant/internal/engines"
)

// Go is the go command, which gopls runs to load packages.
var Go = engines.Program{
	Name:           "go",
	Title:          "Go",
	Language:       "go",
	Version:        "1.26.3",
	PreferExisting: true,
	// From 1.21 on, the go command fetches a newer toolchain when one is needed.
	Tested: engines.Range{Min: "1.21"},
	Probe: engines.Executable{
		Name:    "go",
		Args:    []string{"version"},
		Env:     []string{"GOTOOLCHAIN=local"},
		Version: regexp.MustCompile(`^go version (?:devel )?go(\d[\w.]*)`),
	},
	Command: "go",
	Homes: []string{
		"$GOROOT", "/usr/local/go", "$ProgramFiles/Go", "~/sdk/go*", "~/.local/go",
		"/opt/homebrew/opt/go", "/usr/local/opt/go", "/home/linuxbrew/.linuxbrew/opt/go",
		"~/.local/share/mise/installs/go/*", "~/.asdf/installs/golang/*/go", "/usr/lib/go-*", "/snap/go/current",
	},
	// The build without cgo needs no compilers from conda-forge.
	Recipes: []engines.Recipe{engines.Conda{Package: "go-nocgo"}},
}

// Gopls is the Go language server.
var Gopls = engines.Program{
	Name:     "gopls",
	Title:    "gopls",
	Language: "go",
	Version:  "0.23.0",
	Tested:   engines.Range{Min: "0.23", Below: "0.24"},
	Probe: engines.Executable{
		Name:    "gopls",
		Args:    []string{"version"},
		Version: regexp.MustCompile(`gopls v?(\S+)`),
	},
	Command: "gopls",
	Homes: []string{
		"$GOBIN", "$GOPATH/bin", "~/go/bin",
		"/opt/homebrew/opt/gopls", "/usr/local/opt/gopls", "/home/linuxbrew/.linuxbrew/opt/gopls",
		"~/.local/share/nvim/mason/packages/gopls", "$LOCALAPPDATA/nvim-data/mason/packages/gopls",
	},
	Recipes: []engines.Recipe{engines.GoInstall{Toolchain: Go, Package: "golang.org/x/tools/gopls"}},
}

// Delve is the Go debugger.
var Delve = testrun.Delve(Go)
