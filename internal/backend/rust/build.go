package rust

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"sextant/internal/backend/rust/testrun"
	"sextant/internal/lang"
	"sextant/internal/proc"
)

func (e *engine) BuildJob(_ context.Context, clean bool) (lang.Job, error) {
	workspaces := e.loaded()
	return func(ctx context.Context, monitor lang.Monitor) error {
		monitor.AddProblems(e.Setup.BuildProblems...)
		for i, w := range workspaces {
			spec := proc.Spec{Path: e.toolchain.cargo, Dir: w.Root, Env: e.toolchain.variables(i)}
			var packages []string
			for _, p := range w.Packages {
				packages = append(packages, "--package", p.ID)
			}
			spec.Args = append([]string{"clean"}, packages...)
			if clean {
				if err := proc.Stream(ctx, spec, monitor.Stdout(), monitor.Stderr()); err != nil {
					return err
				}
			}
			spec.Args = append([]string{"build", "--all-targets", "--keep-going"}, packages...)
			if _, err := e.compile(ctx, monitor, w, spec); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// compile runs a cargo command that only builds, and reports its errors and warnings.
func (e *engine) compile(ctx context.Context, monitor lang.Monitor, w workspace, spec proc.Spec) (build testrun.Build, err error) {
	if err := e.invalidateEdited(); err != nil {
		return build, err
	}
	spec.Args = append(spec.Args, "--message-format=json")
	seen, explained := map[lang.Problem]bool{}, false
	var messages []message
	var output strings.Builder
	err = proc.Stream(ctx, spec, &output, monitor.Stderr())
	for line := range strings.Lines(output.String()) {
		var m message
		_ = json.Unmarshal([]byte(line), &m) // A macro may print anything.
		messages = append(messages, m)
		if m.Executable != "" {
			build.Executables = append(build.Executables, testrun.Executable{Path: m.Executable, RootFile: m.Target.Path})
		}
		problem, located := e.problem(w, m)
		if located && !seen[problem] {
			seen[problem] = true
			explained = explained || problem.Severity == lang.Error
			monitor.AddProblems(problem)
		}
	}
	exit, failed := errors.AsType[*proc.ExitError](err)
	if failed && !explained {
		monitor.AddProblems(unplacedFailure(w, messages, exit))
	}
	if failed {
		return build, nil
	}
	build.Succeeded = err == nil
	return build, err
}
