package engines

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"sextant/internal/proc"
)

// Pip installs a wheel, at the program's version. Nothing is built.
type Pip struct{ Package string }

// pipLauncher runs an interpreter's pip, or else the one that its ensurepip carries. Unlike the pip command
// and `-m pip`, it does not make pyenv's shim take its lock.
const pipLauncher = `import glob, importlib.util, os, runpy, sys
del sys.path[0]
if not importlib.util.find_spec("pip"):
    import ensurepip
    sys.path[:0] = glob.glob(os.path.join(glob.escape(ensurepip.__path__[0]), "_bundled", "pip-*.whl"))
runpy.run_module("pip", run_name="__main__", alter_sys=True)`

func (Pip) route(ctx context.Context, j *job) (route, error) {
	if j.pythonWithPip(ctx) == "" {
		return 0, errors.New("there is no Python with pip")
	}
	return viaUsersClient, nil
}

func (p Pip) follow(ctx context.Context, j *job) (string, error) {
	j.begin(ctx, "with pip")
	target := filepath.Join(j.folder, "pip")
	return target, j.run(ctx, j.pythonWithPip(ctx), []string{
		"-c", pipLauncher,
		"install", "--target", target, "--only-binary", ":all:", "--no-deps", "--no-input", "--disable-pip-version-check",
		p.Package + "==" + j.program.Version,
	}, "PIP_USER=false", "PIP_REQUIRE_VIRTUALENV=false")
}

func (j *job) pythons() []string {
	return slices.Concat(proc.LookPathAll("python3", j.env), proc.LookPathAll("python", j.env), proc.LookPathAll("py", j.env))
}

// pythonWithPip returns "" if there is none.
func (j *job) pythonWithPip(ctx context.Context) string {
	for _, python := range j.pythons() {
		spec := proc.Spec{Path: python, Args: []string{"-c", pipLauncher, "--version"}, Dir: filepath.Dir(python), Env: j.env}
		if _, err := j.manager.outputs.get(ctx, spec); err == nil {
			return python
		}
	}
	return ""
}
