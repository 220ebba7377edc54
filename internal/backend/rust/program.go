package rust

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
)

// ProgramJob implements lang.Launcher. It takes a binary or an example by its name or its root file.
func (e *engine) ProgramJob(_ context.Context, request lang.ProgramRequest) (lang.Job, error) {
	failure := fault.New(fault.NotFound, "%q is not a binary or an example of the project", request.Name).
		WithHint("Pass one of the candidates as `program`.")
	for index, w := range e.loaded() {
		for _, p := range w.Packages {
			for _, t := range p.Targets {
				if t.Kind[0] != "bin" && t.Kind[0] != "example" {
					continue
				}
				if t.Name != request.Name && t.Path != request.Path {
					failure.Candidates = append(failure.Candidates, t.Name)
					continue
				}
				if request.Mode != lang.RunMode {
					return nil, fault.New(fault.Unsupported, "Sextant has no %s mode for Rust", request.Mode).WithHint("Omit `mode`.")
				}
				flags := []string{
					"--manifest-path", p.Manifest, "--" + t.Kind[0] + "=" + t.Name, "--features=" + strings.Join(t.Features, ","),
				}
				cargo := proc.Spec{Path: e.toolchain.cargo, Dir: w.Root,
					Env: slices.Concat(e.toolchain.variables(index), request.Template.Env)}
				return e.programJob(w, cargo, slices.Concat(flags, request.Template.RuntimeArgs), request.Template), nil
			}
		}
	}
	return nil, failure
}

func (e *engine) programJob(w workspace, cargo proc.Spec, flags []string, template lang.Template) lang.Job {
	return func(ctx context.Context, monitor lang.Monitor) error {
		cargo.Args = slices.Concat([]string{"build", "--quiet"}, flags)
		if built, err := e.compile(ctx, monitor, w, cargo); !built {
			return err
		}
		cargo.Args = slices.Concat([]string{"run", "--quiet"}, flags, []string{"--"}, template.Args)
		cargo.Dir = cmp.Or(template.Dir, cargo.Dir)
		monitor.Launched()
		return proc.Stream(ctx, cargo, monitor.Stdout(), monitor.Stderr())
	}
}
