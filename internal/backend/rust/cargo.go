package rust

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// A workspace is what cargo metadata says of one, with only the packages inside the project.
type workspace struct {
	Root     string `json:"workspace_root"`
	Packages []crate
}

// A crate is a package of cargo's.
type crate struct {
	ID, Name, Edition string
	Manifest          string `json:"manifest_path"`
	Targets           []target
	// Dependencies have a Path if they are taken from a folder.
	Dependencies []struct{ Path string }
}

type target struct {
	Name     string
	Kind     []string
	Path     string   `json:"src_path"`
	Features []string `json:"required-features"`
	// Test and Doctest say what cargo test runs of it.
	Test, Doctest bool
}

func (c *crate) dir() string { return filepath.Dir(c.Manifest) }

func (c *crate) hasRoot(path string) bool {
	return slices.ContainsFunc(c.Targets, func(t target) bool { return t.Path == path })
}

// hasOwnHarness reports whether a target's tests are a program that knows none of the usual flags. Only the manifest says.
func (c *crate) hasOwnHarness(t target) bool {
	var manifest map[string]any
	content, _ := os.ReadFile(c.Manifest) // Cargo reports what is wrong with it.
	_ = toml.Unmarshal(content, &manifest)
	entries, _ := manifest[t.Kind[0]].([]any)
	return slices.ContainsFunc(entries, func(entry any) bool {
		fields, _ := entry.(map[string]any)
		return fields["name"] == t.Name && fields["harness"] == false
	})
}

// runsInBuild reports whether a file is part of a build script or a procedural macro, which the server runs once.
func (c *crate) runsInBuild(path string) bool {
	return slices.ContainsFunc(c.Targets, func(t target) bool {
		return slices.Contains(t.Kind, "custom-build") && t.Path == path ||
			slices.Contains(t.Kind, "proc-macro") && text.Within(filepath.Dir(t.Path), path)
	})
}

// packageOf returns the innermost package around a file, or nil.
func (e *engine) packageOf(path string) (found *crate) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, w := range e.workspaces {
		for i, p := range w.Packages {
			if text.Within(p.dir(), path) && (found == nil || len(p.Manifest) > len(found.Manifest)) {
				found = &w.Packages[i]
			}
		}
	}
	return found
}

// workspaces reads each manifest that no workspace so far holds, and copies the lock files.
func (t toolchain) workspaces(ctx context.Context, startOptions lang.StartOptions) (all []workspace, broken []lang.Problem, _ error) {
	var manifests []string
	for _, file := range startOptions.Files {
		if filepath.Base(file.Path) == manifestName {
			manifests = append(manifests, file.Path)
		}
	}
	slices.Sort(manifests)
	slices.SortStableFunc(manifests, func(a, b string) int { return len(a) - len(b) })
	held := map[string]bool{}
	for _, manifest := range manifests {
		if held[manifest] {
			continue
		}
		output, err := proc.Output(ctx, proc.Spec{
			Path: t.cargo,
			Args: []string{"metadata", "--format-version=1", "--no-deps"},
			Dir:  filepath.Dir(manifest),
			Env:  t.variables(len(all)),
		})
		if exit, failed := errors.AsType[*proc.ExitError](err); failed {
			problem := manifestProblem(manifest, exit.Tail)
			if !slices.ContainsFunc(broken, func(p lang.Problem) bool { return p.Path == problem.Path }) {
				broken = append(broken, problem)
			}
			continue
		}
		var w workspace
		if err == nil {
			err = json.Unmarshal(output, &w)
		}
		if err == nil {
			err = t.copyLockFile(w, len(all))
		}
		if err != nil {
			return nil, nil, err
		}
		w.Packages = slices.DeleteFunc(w.Packages, func(p crate) bool { return !text.Within(startOptions.Root, p.Manifest) })
		for _, p := range w.Packages {
			held[p.Manifest] = true
		}
		all = append(all, w)
	}
	return all, broken, nil
}

func (t toolchain) copyLockFile(w workspace, index int) error {
	if err := os.MkdirAll(filepath.Dir(t.lockFile(index)), 0o700); err != nil {
		return err
	}
	content, err := os.ReadFile(filepath.Join(w.Root, "Cargo.lock"))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return errors.Join(err, os.WriteFile(t.lockFile(index), content, 0o600))
}

var (
	manifestPlace = regexp.MustCompile(`--> (.*Cargo\.toml):(\d+):(\d+)`)
	firstError    = regexp.MustCompile(`(?ms)^error: (.*)`)
)

// manifestProblem reads what cargo printed when it failed in a manifest's folder.
func manifestProblem(manifest, output string) lang.Problem {
	problem := lang.Problem{Path: manifest, At: text.Position{Line: 1, Column: 1}, Code: "cargo"}
	if match := firstError.FindStringSubmatch(output); match != nil {
		output = match[1]
	}
	if match := manifestPlace.FindStringSubmatch(output); match != nil {
		problem.Path = text.Absolute(filepath.Dir(manifest), match[1])
		problem.At.Line, _ = strconv.Atoi(match[2]) // They are digits.
		problem.At.Column, _ = strconv.Atoi(match[3])
		output, _, _ = strings.Cut(output, "-->")
		if document, err := text.ReadFile(problem.Path, ""); err == nil {
			problem.Text = document.Excerpt(problem.At)
		}
	}
	problem.Message = text.Cut(strings.Join(strings.Fields(output), " "), 600)
	return problem
}
