package testrun

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// ProgramJob returns a job that runs a script. TypeScript goes through the project's tsx, or else is left to Node.js.
func (p Project) ProgramJob(script string, request lang.ProgramRequest) lang.Job {
	return func(ctx context.Context, monitor lang.Monitor) error {
		spec, err := nodejs.Command(ctx, p.Engines)
		if err != nil {
			return err
		}
		if strings.Contains(filepath.Ext(script), "ts") {
			spec = p.withTsx(spec, filepath.Dir(script))
		}
		template := request.Template
		spec.Args = slices.Concat(spec.Args, template.RuntimeArgs, []string{script}, template.Args)
		spec.Dir = cmp.Or(template.Dir, p.Root)
		spec.Env = append(spec.Env, template.Env...)
		monitor.Launched()
		if request.Mode != lang.DebugMode {
			return proc.Stream(ctx, spec, monitor.Stdout(), monitor.Stderr())
		}
		r := &testRun{root: p.Root, monitor: monitor}
		scratch := r.pluginDir(0)
		if err := r.writePlugins(invocation{runner: &runner{}}, scratch); err != nil {
			return err
		}
		return r.debug(ctx, withDebugAdapter(spec, scratch))
	}
}

// withTsx has Node.js load the tsx and the tsconfig.json that are nearest to a folder, if there is a tsx.
// Left alone, it would look for both from the working folder.
func (p Project) withTsx(spec proc.Spec, dir string) proc.Spec {
	tsx := nodejs.FindPackage(dir, "tsx")
	if tsx == "" {
		return spec
	}
	spec.Args = append(spec.Args, "--import="+text.URI(filepath.Join(tsx, "dist", "loader.mjs")))
	for ; text.Within(p.Root, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if config := filepath.Join(dir, "tsconfig.json"); text.Exists(config) {
			spec.Env = append(spec.Env, "TSX_TSCONFIG_PATH="+config)
			break
		}
	}
	return spec
}
