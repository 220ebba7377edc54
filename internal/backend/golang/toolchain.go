package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	gobuild "go/build"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/engines"
	"sextant/internal/proc"
)

// A toolchain is the go command, with the settings under which the user builds.
type toolchain struct {
	path string
	env  []string
	// settings are those of the build with the newest release.
	settings goSettings
	// releases has the one that the go command chooses for each build.
	releases map[*build]release
	context  gobuild.Context
}

type goSettings struct {
	release
	GOOS, GOARCH, GOFLAGS, CGO_ENABLED string //nolint:revive // They are the variables' names.
}

var (
	tagsFlag     = regexp.MustCompile(`(?:^|\s)--?tags=(\S*)`)
	versionLine  = regexp.MustCompile(`(?m)^\s*(?:go|toolchain)\s+\S+`)
	minorVersion = regexp.MustCompile(`go1\.(\d+)`)
)

func findToolchain(ctx context.Context, manager *engines.Manager, l *layout) (*toolchain, error) {
	found, err := manager.Ensure(ctx, Go)
	if err != nil {
		return nil, err
	}
	t := &toolchain{path: found.Path, env: engines.PrependPath(manager.Environ(ctx), filepath.Dir(found.Path))}
	if err := t.readSettings(ctx, l); err != nil {
		return nil, err
	}
	// -mod=mod would let loading rewrite go.mod.
	t.settings.GOFLAGS = strings.ReplaceAll(t.settings.GOFLAGS, "-mod=mod", "-mod=readonly")
	t.env = append(t.env, "GOFLAGS="+t.settings.GOFLAGS)
	t.context = gobuild.Context{
		GOOS: t.settings.GOOS, GOARCH: t.settings.GOARCH, Compiler: "gc", CgoEnabled: t.settings.CGO_ENABLED == "1",
		ToolTags: gobuild.Default.ToolTags,
	}
	if tags := tagsFlag.FindStringSubmatch(t.settings.GOFLAGS); tags != nil {
		t.context.BuildTags = strings.Split(tags[1], ",")
	}
	if version := minorVersion.FindStringSubmatch(t.settings.GOVERSION); version != nil {
		latest, _ := strconv.Atoi(version[1]) // It is all digits.
		for minor := 1; minor <= latest; minor++ {
			t.context.ReleaseTags = append(t.context.ReleaseTags, fmt.Sprintf("go1.%d", minor))
		}
	}
	return t, nil
}

// readSettings asks the go command once for each Go version that a build file names.
func (t *toolchain) readSettings(ctx context.Context, l *layout) (err error) {
	if len(l.builds) == 0 {
		t.settings, err = t.settingsFor(ctx, proc.Spec{Path: t.path, Dir: l.root, Env: t.env})
		return err
	}
	t.releases = map[*build]release{}
	known := map[string]goSettings{}
	for _, b := range l.builds {
		content, _ := os.ReadFile(b.file) // The go command reports a file that cannot be read.
		wanted := string(bytes.Join(versionLine.FindAll(content, -1), nil))
		settings, asked := known[wanted]
		if !asked {
			settings, err = t.settingsFor(ctx, t.command(b))
			if err != nil {
				return err
			}
			known[wanted] = settings
		}
		t.releases[b] = settings.release
		if t.settings.GOROOT == "" || settings.isAfter(t.settings.name()) {
			t.settings = settings
		}
	}
	return nil
}

// settingsFor falls back to the go command's own release. Loading the packages then says what could not be had.
func (t *toolchain) settingsFor(ctx context.Context, spec proc.Spec) (settings goSettings, err error) {
	names := []string{"GOOS", "GOARCH", "GOROOT", "GOFLAGS", "GOVERSION", "CGO_ENABLED"}
	if goEnv(ctx, spec, &settings, names...) == nil {
		return settings, nil
	}
	spec.Env = append(slices.Clone(t.env), "GOTOOLCHAIN=local", "GOWORK=off")
	err = goEnv(ctx, spec, &settings, names...)
	return settings, err
}

// goEnv reads some of the go command's variables into a struct.
func goEnv(ctx context.Context, command proc.Spec, into any, names ...string) error {
	command.Args = append([]string{"env", "-json"}, names...)
	output, err := proc.Output(ctx, command)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(output, into); err != nil {
		return fmt.Errorf("reading the output of go env: %w", err)
	}
	return nil
}

// command returns a run of the go command in a build.
func (t *toolchain) command(b *build, args ...string) proc.Spec {
	return proc.Spec{Path: t.path, Args: args, Dir: b.dir(), Env: append(slices.Clone(t.env), "GOWORK="+b.gowork())}
}

// matches reports whether a file's name and build constraints suit this machine.
func (t *toolchain) matches(file string, content []byte) bool {
	context := t.context
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
	matched, err := context.MatchFile(filepath.Split(file))
	return matched || err != nil // The compiler reports a malformed file.
}

func (t *toolchain) standardLibrary() string { return t.settings.standardLibrary() }

// standardLibraries returns that of each build's release.
func (t *toolchain) standardLibraries() []string {
	dirs := []string{t.standardLibrary()}
	for _, r := range t.releases {
		if !slices.Contains(dirs, r.standardLibrary()) {
			dirs = append(dirs, r.standardLibrary())
		}
	}
	return dirs
}

// releaseOf returns the release that builds a module, which may be nil.
func (t *toolchain) releaseOf(m *module) release {
	if m == nil {
		return t.settings.release
	}
	return t.releases[m.build]
}

func (t *toolchain) isStandard(importPath string) bool {
	return filepath.IsLocal(importPath) &&
		slices.ContainsFunc(sourcesIn(filepath.Join(t.standardLibrary(), importPath)), func(path string) bool { return !isTest(path) })
}

// listStandard lists the standard library from within, so that it does not depend
// on whether the project's modules load.
func (t *toolchain) listStandard(ctx context.Context) ([]*listedPackage, error) {
	command := proc.Spec{
		Path: filepath.Join(t.settings.GOROOT, "bin", "go"), Dir: t.standardLibrary(),
		Env: append(slices.Clone(t.env), "GOWORK=off", "GOTOOLCHAIN=local", "GOFLAGS=", "GOROOT="+t.settings.GOROOT),
	}
	if _, err := proc.LookPath(command.Path, t.env); err != nil {
		command.Path = t.path // Some distributions keep the command elsewhere.
	}
	return list(ctx, command, "-find", "std", "builtin")
}
