package engines

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/proc"
	"sextant/internal/progress"
)

// Recipe is a way to install a program: GoInstall, NPM, Pip, UV, Rustup, Conda, Homebrew or Archive.
type Recipe interface {
	// route says what following it would take on this machine, or why that is impossible. It uses no network.
	route(ctx context.Context, j *job) (route, error)
	// follow installs the program and returns a location for its Probe. It may return one with an error too.
	follow(ctx context.Context, j *job) (location string, err error)
}

// A route is how a recipe gets its files. Recipes are tried in this order.
type route int

const (
	viaUsersClient route = iota
	viaDownload
	viaNewClient
)

// unavailableError says why a recipe has nothing for this machine. Unlike a failure, it is no sign of a policy.
type unavailableError string

func (e unavailableError) Error() string { return string(e) }

// job is what a recipe works with.
type job struct {
	manager *Manager
	program Program
	folder  string
	env     []string
}

func (m *Manager) newJob(ctx context.Context, p Program) *job {
	return &job{manager: m, program: p, folder: m.folder(p), env: m.Environ(ctx)}
}

// scratch is for temporary files. It lies in the program's folder so that the
// next install clears it after a crash.
func (j *job) scratch() string { return filepath.Join(j.folder, "scratch") }

type routedRecipe struct {
	recipe Recipe
	route  route
}

// plan lists the recipes that this machine can follow, best first, and says why it cannot follow the others.
func (j *job) plan(ctx context.Context) (possible []routedRecipe, reasons []string) {
	for _, recipe := range j.program.Recipes {
		route, err := recipe.route(ctx, j)
		if err != nil {
			reasons = append(reasons, err.Error())
			continue
		}
		possible = append(possible, routedRecipe{recipe, route})
	}
	slices.SortStableFunc(possible, func(a, b routedRecipe) int { return int(a.route - b.route) })
	return possible, reasons
}

// obstacle says why no recipe can be followed on this machine, or is nil.
func (j *job) obstacle(ctx context.Context) error {
	possible, reasons := j.plan(ctx)
	if len(possible) > 0 {
		return nil
	}
	return joinReasons(reasons)
}

func joinReasons(reasons []string) error {
	if len(reasons) == 0 {
		return errors.New("there is no install recipe for it")
	}
	return errors.New(strings.Join(reasons, ", and "))
}

// install follows recipes until one gives a usable copy. After a client has failed it tries only the user's other
// clients, and downloads nothing by itself: the failure may be enforcing the user's mirror or policy.
func (j *job) install(ctx context.Context) (Found, error) {
	possible, reasons := j.plan(ctx)
	var failures []string
	refused := false
	for _, next := range possible {
		if refused && next.route != viaUsersClient {
			break
		}
		found, err := j.manager.newJob(ctx, j.program).attempt(ctx, next.recipe)
		if err == nil || ctx.Err() != nil {
			return found, err
		}
		_, unavailable := errors.AsType[unavailableError](err)
		refused = refused || !unavailable
		failures = append(failures, err.Error())
	}
	if refused {
		return Found{}, joinReasons(failures)
	}
	return Found{}, joinReasons(append(failures, reasons...))
}

// attempt follows a recipe in an empty folder, and judges it by what arrived: a client's wrapper may fail after the
// client has done its work, as pyenv's does when it cannot get its lock.
func (j *job) attempt(ctx context.Context, recipe Recipe) (Found, error) {
	if err := j.manager.discard(j.program); err != nil {
		return Found{}, err
	}
	if err := os.MkdirAll(j.scratch(), 0o755); err != nil {
		return Found{}, err
	}
	location, failure := recipe.follow(ctx, j)
	if exit, exited := errors.AsType[*proc.ExitError](failure); failure != nil && (!exited || exit.Code < 0 || location == "") {
		return Found{}, failure
	}
	if err := os.RemoveAll(j.scratch()); err != nil {
		return Found{}, err
	}
	found, err := j.manager.accept(ctx, j.program, candidate{location, FromInstall}, j.env)
	if err == nil {
		err = j.program.Probe.try(ctx, found, j.env)
	}
	switch {
	case err == nil:
		return found, writeReceipt(j.folder, location)
	case failure != nil:
		return Found{}, failure
	default:
		return Found{}, unavailableError(fmt.Sprintf("the download in %s is not usable: %v", location, err))
	}
}

// routeThrough is the route of a recipe whose client is another program.
func (j *job) routeThrough(ctx context.Context, client Program) (route, error) {
	if _, err := j.manager.Find(ctx, client); err == nil {
		return viaUsersClient, nil
	}
	if err := j.manager.newJob(ctx, client).obstacle(ctx); err != nil {
		return 0, fmt.Errorf("there is no %s (%w)", client.Title, err)
	}
	return viaNewClient, nil
}

// provide installs a program that the recipe needs.
func (j *job) provide(ctx context.Context, client Program) (Found, error) {
	found, err := j.manager.Install(ctx, client)
	if err != nil {
		// Its hint is dropped, since our own follows.
		return Found{}, errors.New(fault.From(err).Message)
	}
	return found, nil
}

// begin announces an attempt. It names no version, since only some sources have the program's pinned one.
func (j *job) begin(ctx context.Context, how string) {
	j.manager.announce("Installing %s %s.", j.program.Title, how)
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

// client finds a package client by its names on PATH, or else in its homes. It returns "" if there is none.
func (j *job) client(names, homes []string) string {
	for _, name := range names {
		if path, err := proc.LookPath(name, j.env); err == nil {
			return path
		}
	}
	for _, place := range expandAll(homes, j.env) {
		if path, err := exec.LookPath(place); err == nil {
			return path
		}
	}
	return ""
}
