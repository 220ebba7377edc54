package typescript

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// A linter is one that a project may configure. Only the project's own copy is run.
type linter struct {
	title, npmPackage string
	isConfig          func(name string) bool
	// lint checks the files in the command's folder.
	lint func(ctx context.Context, e *engine, command proc.Spec) ([]lang.Problem, error)
	// fixes returns those for its findings on a line.
	fixes func(ctx context.Context, e *engine, command proc.Spec, path string, line int) ([]lang.Fix, error)
}

var knownLinters = []*linter{eslint, biome}

func isLintConfig(path string) bool {
	return slices.ContainsFunc(knownLinters, func(l *linter) bool { return l.isConfig(filepath.Base(path)) })
}

// linters returns those that the project configures.
func (e *engine) linters(options lang.StartOptions) []generic.Linter {
	e.lintDirs = map[*linter][]string{}
	var configured []generic.Linter
	for _, l := range knownLinters {
		for _, file := range options.Files {
			dir, name := filepath.Dir(file.Path), filepath.Base(file.Path)
			isInManifest := l == eslint && name == "package.json" && nodejs.ManifestIn(dir).ESLintConfig != nil
			if (l.isConfig(name) || isInManifest) && e.project.generated(file.Path) == "" && e.uncheckedAround(dir) == "" {
				e.lintDirs[l] = append(e.lintDirs[l], dir)
			}
		}
		e.lintDirs[l] = slices.Compact(slices.Sorted(slices.Values(e.lintDirs[l])))
		if len(e.lintDirs[l]) > 0 {
			run := func(ctx context.Context, _ *generic.Engine) ([]lang.Problem, string, error) { return e.lint(ctx, l) }
			configured = append(configured, generic.Linter{Name: l.title, Run: run})
		}
	}
	return configured
}

// lintDirOf returns the folder of the configuration that is nearest to a file, or "".
func (e *engine) lintDirOf(l *linter, path string) string {
	for _, dir := range slices.Backward(e.lintDirs[l]) {
		if text.Within(dir, path) {
			return dir
		}
	}
	return ""
}

// lint runs a linter in each folder that configures it, and keeps its findings in the sources that are nearest to that.
func (e *engine) lint(ctx context.Context, l *linter) (findings []lang.Problem, version string, _ error) {
	sources := e.Sources()
	for _, dir := range e.lintDirs[l] {
		command, err := e.ownCommand(ctx, dir, l.title, l.npmPackage)
		if err != nil {
			return nil, "", err
		}
		found, err := l.lint(ctx, e, command)
		if err != nil {
			return nil, "", err
		}
		for _, finding := range found {
			if _, isSource := slices.BinarySearch(sources, finding.Path); isSource && e.lintDirOf(l, finding.Path) == dir {
				findings = append(findings, finding)
			}
		}
		_, version = installedPackage(dir, l.npmPackage)
	}
	return findings, version, nil
}

// Fixes adds those of the project's linters. One that does not run offers none, and get_problems says why.
func (e *engine) Fixes(ctx context.Context, path string, line int) ([]lang.Fix, error) {
	fixes, err := e.Engine.Fixes(ctx, path, line)
	if err != nil {
		return nil, err
	}
	for _, l := range knownLinters {
		dir := e.lintDirOf(l, path)
		if dir == "" {
			continue
		}
		if command, err := e.ownCommand(ctx, dir, l.title, l.npmPackage); err == nil {
			more, _ := l.fixes(ctx, e, command, path, line)
			fixes = append(fixes, more...)
		}
	}
	return fixes, ctx.Err()
}

// ownCommand returns the program of a package that is installed for a folder, to be run there.
func (e *engine) ownCommand(ctx context.Context, dir, title, npmPackage string) (proc.Spec, error) {
	script := nodejs.ScriptOf(dir, npmPackage, filepath.Base(npmPackage))
	if script == "" {
		return proc.Spec{}, fault.New(fault.Unsupported, "the project configures %s, but `%s` is not installed", title, npmPackage).
			WithHint("Run `%s install`.", packageManager(e.project.root, dir))
	}
	command, err := nodejs.Command(ctx, e.Options.Programs)
	command.Args = []string{script}
	command.Dir = dir
	return command, err
}

func withArgs(command proc.Spec, args ...string) proc.Spec {
	command.Args = slices.Concat(command.Args, args)
	return command
}

// linterFailure words the failure of a linter that gave no report.
func linterFailure(err error) error {
	if exit, failed := errors.AsType[*proc.ExitError](err); failed && exit.Tail != "" {
		return errors.New(strings.Join(strings.Fields(nodejs.WithoutStack(exit.Tail)), " "))
	}
	return err
}
