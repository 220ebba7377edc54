package python

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// A project is the folders of a repository that hold Python packages.
type project struct {
	root string
	// dirs begins with root.
	dirs []string
	// declaredRoots are the folders from which the settings say that packages are imported.
	declaredRoots []string
}

func readProject(startOptions lang.StartOptions) project {
	p := project{root: startOptions.Root, dirs: []string{startOptions.Root}}
	for _, file := range startOptions.Files {
		dir := filepath.Dir(file.Path)
		if slices.Contains(markers, filepath.Base(file.Path)) && !slices.Contains(p.dirs, dir) &&
			isProject(dir) {
			p.dirs = append(p.dirs, dir)
		}
	}
	for _, folder := range startOptions.Joined {
		if !slices.Contains(p.dirs, folder) &&
			slices.ContainsFunc(startOptions.Files, func(file watch.Change) bool { return text.Within(folder, file.Path) }) {
			p.dirs = append(p.dirs, folder)
		}
	}
	p.declaredRoots = declaredRoots(p.dirs, startOptions.Files)
	return p
}

// isProject does not take a package's module named setup for a project's.
func isProject(dir string) bool {
	return slices.ContainsFunc(markers, func(marker string) bool { return text.Exists(filepath.Join(dir, marker)) }) &&
		!text.Exists(filepath.Join(dir, "__init__.py"))
}

// environments returns the interpreters of the virtual environments in the project, the likeliest first.
func (p project) environments() []string {
	var interpreters []string
	for _, dir := range p.dirs {
		names := []string{".venv", "venv"}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !entry.Type().IsRegular() && !slices.Contains(names, entry.Name()) {
				names = append(names, entry.Name())
			}
		}
		for _, name := range names {
			home := filepath.Join(dir, name)
			if text.Exists(filepath.Join(home, "pyvenv.cfg")) ||
				text.Exists(filepath.Join(home, "conda-meta")) {
				interpreters = append(interpreters, interpreterIn(home))
			}
		}
	}
	return interpreters
}

func interpreterIn(home string) string {
	for _, name := range []string{"Scripts/python.exe", "python.exe"} {
		if text.Exists(filepath.Join(home, name)) {
			return filepath.Join(home, name)
		}
	}
	return filepath.Join(home, "bin", "python")
}

// An environment is a Python with its packages.
type environment struct {
	interpreter string
	// executable is what interpreter runs, if that is a shim.
	executable string
	// paths are the folders from which it imports, and outside those of them that the tracker does not see.
	paths, outside []string
	version        string
	builtInModules []string
	gaps           []lang.Gap
}

// packageDir returns the folder of an installed package, or "".
func (env environment) packageDir(name string) string {
	for _, path := range env.paths {
		if dir := filepath.Join(path, name); strings.HasSuffix(path, "-packages") && text.Exists(dir) {
			return dir
		}
	}
	return ""
}

// tools returns the folder of the programs of a virtual or conda environment, or "" for a system's Python.
func (env environment) tools() string {
	dir := filepath.Dir(env.interpreter)
	if text.Exists(filepath.Join(dir, "conda-meta")) {
		return filepath.Join(dir, "Scripts")
	} else if home := filepath.Dir(dir); env.interpreter != "" && isEnvironment(home) {
		return dir
	}
	return ""
}

const describeInterpreter = `import sys; del sys.path[0]; import json
print(json.dumps([sys.path, "%d.%d" % sys.version_info[:2], sys.builtin_module_names, sys.executable]))`

// findEnvironment takes the project's own, then the one that Poetry or Pipenv keeps for
// it, then the one that is active, and then the Python on PATH.
func (p project) findEnvironment(ctx context.Context, variables []string) environment {
	var env environment
	candidates := p.environments()
	if len(candidates) > 1 {
		env.gaps = append(env.gaps, lang.Gap{
			Path: filepath.Dir(filepath.Dir(candidates[1])), Reason: "the project has several Python environments, and only " +
				text.Relative(p.root, candidates[0]) + " is used",
		})
	}
	for lock, command := range map[string][]string{"poetry.lock": {"poetry", "env", "info", "--path"}, "Pipfile": {"pipenv", "--venv"}} {
		if len(candidates) == 0 && text.Exists(filepath.Join(p.root, lock)) {
			if home, err := proc.Output(ctx, proc.Spec{Path: command[0], Args: command[1:], Dir: p.root, Env: variables}); err == nil {
				candidates = append(candidates, interpreterIn(strings.TrimSpace(string(home))))
			}
		}
	}
	own := len(candidates)
	for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
		if home := proc.Getenv(variables, variable); home != "" {
			candidates = append(candidates, interpreterIn(home))
		}
	}
	candidates = slices.Concat(candidates, proc.LookPathAll("python3", variables), proc.LookPathAll("python", variables))
	for i, interpreter := range candidates {
		output, err := proc.Output(ctx, proc.Spec{
			Path: interpreter,
			Args: []string{"-B", "-c", describeInterpreter},
			Dir:  p.root,
			Env:  variables,
		})
		if err == nil && json.Unmarshal(output, &[]any{&env.paths, &env.version, &env.builtInModules, &env.executable}) == nil {
			env.interpreter = interpreter
			break
		}
		if i < own {
			env.gaps = append(env.gaps, lang.Gap{
				Path:   interpreter,
				Reason: "the project's Python does not start, so its packages are unknown; recreate the environment",
			})
		}
	}
	for i, path := range env.paths {
		env.paths[i] = text.Canonical(path)
		if !text.Within(p.root, env.paths[i]) || strings.HasSuffix(path, "-packages") {
			env.outside = append(env.outside, path) // Installing a package changes the folder's own stamp.
		}
	}
	return env
}

// broken returns what is wrong with the files that the engines take their settings from. They only log that.
func (p project) broken() []lang.Problem {
	var problems []lang.Problem
	for _, dir := range p.dirs {
		for _, name := range []string{"pyproject.toml", "ty.toml", "pyrightconfig.json"} {
			problem := lang.Problem{Path: filepath.Join(dir, name), At: text.Position{Line: 1, Column: 1}, Code: "settings"}
			document, err := text.ReadFile(problem.Path, "")
			if err != nil {
				continue
			}
			if filepath.Ext(name) == ".toml" {
				err = toml.Unmarshal([]byte(document.Text), new(map[string]any))
			} else {
				_, err = hujson.Parse([]byte(document.Text))
			}
			if located, ok := errors.AsType[*toml.DecodeError](err); ok {
				problem.At.Line, problem.At.Column = located.Position()
				problem.Text = document.Excerpt(problem.At)
			}
			if err != nil {
				problem.Message = err.Error()
				problems = append(problems, problem)
			}
		}
	}
	return problems
}

func isEnvironment(dir string) bool {
	return text.Exists(filepath.Join(dir, "pyvenv.cfg")) || text.Exists(filepath.Join(dir, "conda-meta"))
}
