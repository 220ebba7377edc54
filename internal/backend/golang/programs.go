package golang

import (
	"context"
	"fmt"
	goversion "go/version"
	"path/filepath"
	"regexp"

	"sextant/internal/backend/golang/testrun"
	"sextant/internal/engines"
	"sextant/internal/proc"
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

// Gopls is the Go language server, for the Go release that is used outside any module.
var Gopls = withDefaultRelease(baseGopls, goplsFor)

// Delve is the Go debugger, likewise.
var Delve = withDefaultRelease(baseDelve, delveFor)

const goplsPackage = "golang.org/x/tools/gopls"

// baseGopls serves every Go up to baseGoplsRelease, which is the oldest that can build it.
var baseGopls = engines.Program{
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
	Recipes: []engines.Recipe{engines.GoInstall{Toolchain: Go, Package: goplsPackage}},
}

const baseGoplsRelease = "go1.26"

var goplsBuilder = regexp.MustCompile(`(?m)^go: (?:devel )?(go[\d.]+)`)

// goplsFor returns the gopls for a release. gopls parses and checks types with the standard library that it was built
// with, so each later release builds its own.
func goplsFor(r release) engines.Program {
	if !r.isAfter(baseGoplsRelease) {
		return baseGopls
	}
	p := baseGopls
	p.Title = r.title() + "'s gopls"
	p.Version = "0.24.0"
	p.Tested = engines.Range{Min: "0.24", Below: "0.25"}
	p.Variant = r.language()
	p.InstallEnv = "GOTOOLCHAIN=" + r.name()
	p.Recipes = []engines.Recipe{engines.GoInstall{Toolchain: Go, GOROOT: r.GOROOT, Package: goplsPackage}}
	p.Probe = engines.Executable{
		Name:    "gopls",
		Args:    []string{"-v", "version"},
		Version: regexp.MustCompile(`gopls v?(\S+)`),
		Check: func(output string) error {
			if built := goplsBuilder.FindStringSubmatch(output); built != nil && r.isAfter(built[1]) {
				return fmt.Errorf("it was built with %s, and cannot read %s", built[1], r.title())
			}
			return nil
		},
	}
	return p
}

var baseDelve = testrun.Delve(Go)

// delveFor returns the Delve for a release. Delve 1.N reads the binaries of Go up to 1.N, whichever Go built it.
func delveFor(r release) engines.Program {
	p := baseDelve
	if !r.isAfter("go" + p.Tested.Min) {
		return p
	}
	p.Tested.Min = goversion.Lang("go" + p.Version)[len("go"):]
	if r.isAfter("go" + p.Version) {
		p.Tested.Below = "" // The user's own may know the release, which ours does not.
	}
	p.Recipes = []engines.Recipe{engines.GoInstall{Toolchain: Go, GOROOT: r.GOROOT, Package: testrun.DelvePackage}}
	return p
}

// withDefaultRelease returns a program that stands for its variant for the go command and GOTOOLCHAIN.
func withDefaultRelease(p engines.Program, variant func(release) engines.Program) engines.Program {
	p.Resolve = func(ctx context.Context, manager *engines.Manager) engines.Program {
		var r release
		if found, err := manager.Find(ctx, Go); err == nil {
			spec := proc.Spec{Path: found.Path, Dir: filepath.Dir(found.Path), Env: manager.Environ(ctx)}
			_ = goEnv(ctx, spec, &r, "GOROOT", "GOVERSION") // Without an answer, the oldest variant is meant.
		}
		return variant(r)
	}
	return p
}
