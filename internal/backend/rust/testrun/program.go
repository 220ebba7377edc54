package testrun

import (
	"cmp"
	"context"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/proc"
)

// ProgramJob plans a build and a run of the binary or example that has a root file, and that flags name to cargo.
func (w Workspace) ProgramJob(rootFile string, flags []string, request lang.ProgramRequest) lang.Job {
	template := request.Template
	flags = slices.Concat([]string{"--quiet"}, w.profileFlags(request.Mode), flags, template.RuntimeArgs)
	return func(ctx context.Context, monitor lang.Monitor) error {
		tools, err := w.toolsFor(ctx, request.Mode)
		if err != nil {
			return err
		}
		cargo := w.Cargo
		cargo.Env = slices.Concat(cargo.Env, template.Env)
		cargo.Args = append([]string{"build"}, flags...)
		build, err := w.Compile(ctx, monitor, cargo)
		if !build.Succeeded {
			return err
		}
		cargo.Args = append([]string{"run"}, flags...)
		cargo.Dir = cmp.Or(template.Dir, cargo.Dir)
		monitor.Launched()
		if request.Mode == lang.DebugMode {
			return tools.debug(ctx, monitor, cargo, build.executableOf(rootFile), template.Args, monitor.Stdout())
		}
		cargo.Args = slices.Concat(cargo.Args, []string{"--"}, template.Args)
		return proc.Stream(ctx, cargo, monitor.Stdout(), monitor.Stderr())
	}
}
