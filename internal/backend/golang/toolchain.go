package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	gobuild "go/build"
	"io"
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
	path     string
	env      []string
	settings struct{ GOOS, GOARCH, GOROOT, GOFLAGS, GOVERSION, CGO_ENABLED string } //nolint:revive // They are the variables' names.
	context  gobuild.Context
}

var (
	tagsFlag     = regexp.MustCompile(`(?:^|\s)--?tags=(\S*)`)
	minorVersion = regexp.MustCompile(`go1\.(\d+)`)
)

func findToolchain(ctx context.Context, manager *engines.Manager, dir string) (*toolchain, error) {
	found, err := manager.Ensure(ctx, Go)
	if err != nil {
		return nil, err
	}
	t := &toolchain{path: found.Path, env: engines.PrependPath(manager.Environ(ctx), filepath.Dir(found.Path))}
	// In the module's folder the answer is that of the toolchain that it asks for.
	// If that cannot be had, loading the packages says so.
	spec := proc.Spec{
		Path: t.path,
		Args: []string{"env", "-json", "GOOS", "GOARCH", "GOROOT", "GOFLAGS", "GOVERSION", "CGO_ENABLED"},
		Dir:  dir,
		Env:  t.env,
	}
	output, err := proc.Output(ctx, spec)
	if err != nil {
		spec.Env = append(slices.Clone(t.env), "GOTOOLCHAIN=local", "GOWORK=off")
		output, err = proc.Output(ctx, spec)
		if err != nil {
			return nil, err
		}
	}
	if err := json.Unmarshal(output, &t.settings); err != nil {
		return nil, fmt.Errorf("reading the output of go env: %w", err)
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

func (t *toolchain) standardLibrary() string { return filepath.Join(t.settings.GOROOT, "src") }

func (t *toolchain) isStandard(importPath string) bool {
	return filepath.IsLocal(importPath) &&
		slices.ContainsFunc(sourcesIn(filepath.Join(t.standardLibrary(), importPath)), func(path string) bool { return !isTest(path) })
}

// listStandard lists the standard library from within, so that it does not depend
// on whether the project's modules load.
func (t *toolchain) listStandard(ctx context.Context) ([]*listedPackage, error) {
	command := proc.Spec{
		Path: filepath.Join(t.settings.GOROOT, "bin", "go"), Dir: t.standardLibrary(),
		Env: append(slices.Clone(t.env), "GOWORK=off", "GOTOOLCHAIN=local", "GOFLAGS="),
	}
	if _, err := proc.LookPath(command.Path, t.env); err != nil {
		command.Path = t.path // Some distributions keep the command elsewhere.
	}
	return list(ctx, command, "-find", "std", "builtin")
}
