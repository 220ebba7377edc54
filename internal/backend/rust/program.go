package rust

import (
	"context"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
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
				flags := []string{
					"--manifest-path", p.Manifest, "--" + t.Kind[0] + "=" + t.Name, "--features=" + strings.Join(t.Features, ","),
				}
				return e.runsIn(index, w).ProgramJob(t.Path, flags, request), nil
			}
		}
	}
	return nil, failure
}
