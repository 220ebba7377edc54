package golang

import (
	"context"
	_ "embed"
	"fmt"
	goversion "go/version"
	"path/filepath"
	"regexp"

	"sextant/internal/backend/golang/testrun"
	"sextant/internal/backend/selftest"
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
	Recipes: []engines.Recipe{engines.Conda{Package: "go-nocgo"}, goArchive},
	Advice:  "Install Go 1.21 or later, from https://go.dev/dl.",
}

var goArchive = engines.ArchiveUnder("https://go.dev/dl/go1.26.3.", engines.Archive{
	"darwin/amd64":  {URL: "darwin-amd64.tar.gz", SHA256: "278d580b32e299fe4a9c990fcf2d02acfe538c7e551a6ee18f9c7164573d2c63"},
	"darwin/arm64":  {URL: "darwin-arm64.tar.gz", SHA256: "875cf54a15311eee2c99b9dd67c68c4a49351d489ab622bf2cfd28c8f2078d3c"},
	"linux/amd64":   {URL: "linux-amd64.tar.gz", SHA256: "2b2cfc7148493da5e73981bffbf3353af381d5f93e789c82c79aff64962eb556"},
	"linux/arm64":   {URL: "linux-arm64.tar.gz", SHA256: "9d89a3ea57d141c2b22d70083f2c8459ba3890f2d9e818e7e933b75614936565"},
	"windows/amd64": {URL: "windows-amd64.zip", SHA256: "20d2ceafb4ed41b96b879010927b28bc92a5be57a7c1801ce365a9ca51d3224a"},
	"windows/arm64": {URL: "windows-arm64.zip", SHA256: "95cd63bc6b0da77409ba819215afea9ddf5702c55a3b20af3dd90ea95c7b130c"},
})

// Gopls is the Go language server, for the Go release that is used outside any module.
func Gopls() engines.Program { return withDefaultRelease(baseGopls, goplsFor) }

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

//go:embed selftest.txtar
var sample string

const baseGoplsRelease = "go1.26"

var goplsBuilder = regexp.MustCompile(`(?m)^go: (?:devel )?(go[\d.]+)`)

// goplsFor returns the gopls for a release. gopls parses and checks types with the standard library that it was built
// with, so each later release builds its own.
func goplsFor(r release) engines.Program {
	p := baseGopls
	p.SelfTest = selftest.Of(Language, sample)
	if !r.isAfter(baseGoplsRelease) {
		return p
	}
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
