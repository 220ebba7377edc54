package engines

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/proc"
	"sextant/internal/progress"
)

// Recipe is a way to install a program: Conda, Homebrew, GoInstall, NPM, Pip or Archive.
type Recipe interface {
	// follow installs the program and returns a location for its Probe.
	follow(ctx context.Context, j *job) (location string, err error)
}

// unavailableError says why this machine cannot follow a recipe.
type unavailableError string

func (e unavailableError) Error() string { return string(e) }

// job is what a recipe works with.
type job struct {
	manager *Manager
	program Program
	folder  string
	env     []string
}

// scratch is for temporary files. It lies in the program's folder so that the
// next install clears it after a crash.
func (j *job) scratch() string { return filepath.Join(j.folder, "scratch") }

// followFirstRecipe does not go on to the next recipe when one fails: a client
// that refuses may be enforcing the user's mirror or policy.
func (j *job) followFirstRecipe(ctx context.Context) (string, error) {
	var reasons []string
	for _, recipe := range j.program.Recipes {
		location, err := recipe.follow(ctx, j)
		reason, unavailable := errors.AsType[unavailableError](err)
		if !unavailable {
			return location, err
		}
		reasons = append(reasons, string(reason))
	}
	if len(reasons) == 0 {
		return "", errors.New("there is no install recipe for it")
	}
	return "", errors.New(strings.Join(reasons, ", and "))
}

func (j *job) begin(ctx context.Context, how string) {
	j.manager.announce("Installing %s %s %s.", j.program.Title, j.program.Version, how)
	j.report(ctx, how)
}

func (j *job) report(ctx context.Context, detail string) {
	progress.Report(ctx, "Installing %s: %.120s", j.program.Title, detail)
}

var (
	terminalEscape = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)
	word           = regexp.MustCompile(`\pL{2}`)
)

// run runs a package client, and reports the lines of its output that have
// words in them.
func (j *job) run(ctx context.Context, client string, args []string, variables ...string) error {
	spec := proc.Spec{Path: client, Args: args, Dir: j.folder, Env: setVariables(j.env, variables...)}
	return proc.Lines(ctx, spec, func(line string) {
		line = strings.Join(strings.Fields(terminalEscape.ReplaceAllString(line, "")), " ")
		j.manager.options.Log.Debug("install output", "program", j.program.Name, "line", line)
		if word.MatchString(line) {
			j.report(ctx, line)
		}
	})
}

// client finds a package client by its names on PATH, or else in its homes.
func (j *job) client(names, homes []string) (string, bool) {
	for _, name := range names {
		if path, err := proc.LookPath(name, j.env); err == nil {
			return path, true
		}
	}
	for _, place := range expandAll(homes, j.env) {
		if path, err := exec.LookPath(place); err == nil {
			return path, true
		}
	}
	return "", false
}

// Conda installs a conda-forge package, at the program's version.
type Conda struct {
	Package string
	// With are more packages, of the same version.
	With []string
	// NoDeps leaves out dependencies that Sextant provides in another way.
	NoDeps bool
}

func (c Conda) follow(ctx context.Context, j *job) (string, error) {
	client, ok := j.client([]string{"micromamba", "mamba", "conda"}, []string{
		"$MAMBA_EXE", "$CONDA_EXE", "~/.local/bin/micromamba", "~/miniforge3/condabin/conda*", "~/miniconda3/condabin/conda*",
	})
	if !ok {
		return "", unavailableError("there is no conda-forge client (micromamba, mamba or conda)")
	}
	j.begin(ctx, "from conda-forge with "+filepath.Base(client))
	prefix := filepath.Join(j.folder, "conda")
	args := []string{"create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	if c.NoDeps {
		args = append(args, "--no-deps")
	}
	for _, name := range c.With {
		args = append(args, name+"=="+j.program.Version)
	}
	// The variable keeps our folder out of the user's list of environments.
	// Only conda has it: mamba lists the folder regardless.
	return prefix, j.run(ctx, client, append(args, c.Package+"=="+j.program.Version), "CONDA_REGISTER_ENVS=false")
}

// Homebrew installs a formula, in Homebrew's own folder. Formulas cannot be
// pinned, so it is used only when the version on offer is in the tested range.
type Homebrew struct{ Formula string }

func (h Homebrew) follow(ctx context.Context, j *job) (string, error) {
	brew, ok := j.client([]string{"brew"}, []string{"$HOMEBREW_PREFIX/bin/brew"})
	if !ok {
		return "", unavailableError("there is no Homebrew")
	}
	var info struct {
		Formulae []struct{ Versions struct{ Stable string } }
	}
	output, err := proc.Output(ctx, proc.Spec{Path: brew, Args: []string{"info", "--json=v2", "--formula", h.Formula}, Env: j.env})
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil || json.Unmarshal(output, &info) != nil || len(info.Formulae) == 0 {
		return "", unavailableError("Homebrew does not offer " + h.Formula)
	}
	if offered := info.Formulae[0].Versions.Stable; !j.program.Tested.Contains(offered) {
		return "", unavailableError(fmt.Sprintf("Homebrew's %s is the untested version %s", h.Formula, offered))
	}
	j.begin(ctx, "with Homebrew")
	if err := j.run(ctx, brew, []string{"install", "--formula", h.Formula}, "HOMEBREW_NO_INSTALL_CLEANUP=1"); err != nil {
		return "", err
	}
	prefix, err := proc.Output(ctx, proc.Spec{Path: brew, Args: []string{"--prefix", h.Formula}, Env: j.env})
	return strings.TrimSpace(string(prefix)), err
}

// GoInstall builds a Go package, at the program's version.
type GoInstall struct {
	// Toolchain is the go command, which is installed first if need be.
	Toolchain Program
	// GOROOT names the installation to build with, where that may not be the go command's own.
	GOROOT  string
	Package string
}

func (g GoInstall) follow(ctx context.Context, j *job) (string, error) {
	toolchain, err := j.manager.Install(ctx, g.Toolchain)
	if err != nil {
		// Its hint is dropped, since our own follows.
		return "", errors.New(fault.From(err).Message)
	}
	// Only a distribution's own Go, which is then the go command, lacks this file.
	if command, err := exec.LookPath(filepath.Join(g.GOROOT, "bin", "go")); g.GOROOT != "" && err == nil {
		toolchain.Path = command
		j.env = setVariables(j.env, "GOROOT="+g.GOROOT, "GOTOOLCHAIN=local")
	}
	j.begin(ctx, "with go install")
	bin := filepath.Join(j.folder, "bin")
	// What the user has set for their own builds, such as vendoring or another
	// target system, must not apply to this one.
	return bin, j.run(ctx, toolchain.Path, []string{"install", "-v", g.Package + "@v" + j.program.Version},
		"GOBIN="+bin, "GOTMPDIR="+j.scratch(), "GOFLAGS=-buildvcs=false", "GO111MODULE=on", "GOWORK=off",
		"GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
}

// NPM installs a package from the npm registry, at the program's version. No install
// script runs.
type NPM struct {
	// Node provides npm, and is installed first if need be.
	Node    Program
	Package string
	// With are more packages, each with its version: name@1.2.3.
	With []string
	// Within is a glob for the folder of the program in node_modules, for a probe that does not look there.
	Within string
}

func (n NPM) follow(ctx context.Context, j *job) (string, error) {
	node, err := j.manager.Install(ctx, n.Node)
	if err != nil {
		return "", errors.New(fault.From(err).Message)
	}
	j.env = PrependPath(j.env, filepath.Dir(node.Path))
	npm, ok := j.client([]string{"npm"}, nil)
	if !ok {
		return "", unavailableError("there is no npm")
	}
	j.begin(ctx, "with npm")
	prefix := filepath.Join(j.folder, "npm")
	err = j.run(ctx, npm, append([]string{
		"install", "--prefix", prefix, "--cache", j.scratch(), "--global=false", "--include=optional",
		"--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", n.Package + "@" + j.program.Version,
	}, n.With...))
	location := filepath.Join(prefix, "node_modules")
	if found, _ := fs.Glob(os.DirFS(location), n.Within); n.Within != "" && found != nil {
		location = filepath.Join(location, found[0])
	}
	return location, err
}
