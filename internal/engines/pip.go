package engines

import (
	"context"
	"path/filepath"
	"slices"

	"sextant/internal/proc"
)

// Pip installs a wheel, at the program's version. Nothing is built.
type Pip struct{ Package string }

// pipLauncher runs an interpreter's pip, or else the one that its ensurepip carries.
const pipLauncher = `import glob, importlib.util, os, runpy, sys
del sys.path[0]
if not importlib.util.find_spec("pip"):
    import ensurepip
    sys.path[:0] = glob.glob(os.path.join(glob.escape(ensurepip.__path__[0]), "_bundled", "pip-*.whl"))
runpy.run_module("pip", run_name="__main__", alter_sys=True)`

func (p Pip) follow(ctx context.Context, j *job) (string, error) {
	launch := []string{"-c", pipLauncher}
	python, ok := j.pythonWithPip(ctx, launch)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if !ok {
		return "", unavailableError("there is no Python with pip (on Debian and Ubuntu, install python3-venv)")
	}
	j.begin(ctx, "with pip")
	target := filepath.Join(j.folder, "pip")
	args := append(slices.Clone(launch),
		"install", "--target", target, "--only-binary", ":all:", "--no-deps", "--no-input", "--disable-pip-version-check",
		p.Package+"=="+j.program.Version,
	)
	return target, j.run(ctx, python, args, "PIP_USER=false", "PIP_REQUIRE_VIRTUALENV=false")
}

func (j *job) pythonWithPip(ctx context.Context, launch []string) (string, bool) {
	for _, name := range []string{"python3", "python", "py"} {
		for _, python := range proc.LookPathAll(name, j.env) {
			spec := proc.Spec{Path: python, Args: slices.Concat(launch, []string{"--version"}), Dir: j.folder, Env: j.env}
			if _, err := proc.Output(ctx, spec); err == nil {
				return python, true
			}
		}
	}
	return "", false
}
