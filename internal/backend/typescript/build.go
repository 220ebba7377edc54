package typescript

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"

	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// BuildJob runs the build scripts of the outermost packages that have one, each after those that it depends on. With
// none, it has the compiler check each configuration.
func (e *engine) BuildJob(_ context.Context, clean bool) (lang.Job, error) {
	ordered := e.project.inDependencyOrder()
	scripted := slices.DeleteFunc(slices.Clone(ordered), func(dir string) bool {
		return nodejs.ManifestIn(dir).Scripts["build"] == "" || e.uncheckedAround(dir) != ""
	})
	dirs := slices.DeleteFunc(slices.Clone(scripted), func(dir string) bool {
		return slices.ContainsFunc(scripted, func(outer string) bool { return outer != dir && text.Within(outer, dir) })
	})
	if len(dirs) > 0 {
		return func(ctx context.Context, monitor lang.Monitor) error { return e.runScripts(ctx, monitor, dirs, clean) }, nil
	}
	configs := slices.DeleteFunc(slices.Clone(e.project.settings), func(path string) bool {
		return !isStandardConfig(path) || e.uncheckedAround(filepath.Dir(path)) != ""
	})
	if len(configs) == 0 {
		return nil, fault.New(fault.Unsupported, "the project has neither a build script nor a tsconfig.json").
			WithHint("Call get_problems to check the sources.")
	}
	slices.SortStableFunc(configs, func(a, b string) int {
		return slices.Index(ordered, e.project.packageOf(a)) - slices.Index(ordered, e.project.packageOf(b))
	})
	return func(ctx context.Context, monitor lang.Monitor) error {
		for _, config := range configs {
			spec := e.compilerFor(filepath.Dir(config))
			args := []string{"--project", config, "--noEmit", "--incremental", "--tsBuildInfoFile", filepath.Join(monitor.Scratch(), "info")}
			if settings := readConfig(config, filepath.Dir(config), 0); settings != nil && len(settings.References) > 0 {
				args = []string{"--build", config} // A project is checked against the output of those that it references.
			}
			if _, err := compile(ctx, monitor, config, withArgs(spec, append(args, "--pretty", "false")...)); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// compilerFor returns the command that checks a folder: its own vue-tsc or tsc, or else the engine's.
func (e *engine) compilerFor(dir string) proc.Spec {
	spec := e.Setup.Process
	spec.Args = nil
	spec.Dir = e.Options.Root
	if e.toolchain.isNative() {
		return spec
	}
	ours := filepath.Join(e.toolchain.compiler, "bin", "tsc")
	return withArgs(spec, cmp.Or(nodejs.ScriptOf(dir, "vue-tsc", "vue-tsc"), nodejs.ScriptOf(dir, "typescript", "tsc"), ours))
}

func (e *engine) runScripts(ctx context.Context, monitor lang.Monitor, dirs []string, clean bool) error {
	spec, err := nodejs.Command(ctx, e.Options.Programs)
	if err != nil {
		return err
	}
	spec.Path = "npm"
	for _, spec.Dir = range dirs {
		scripts := []string{"build"}
		if clean && nodejs.ManifestIn(spec.Dir).Scripts["clean"] != "" {
			scripts = []string{"clean", "build"}
		}
		for _, script := range scripts {
			spec.Args = []string{"run", script}
			if built, err := compile(ctx, monitor, filepath.Join(spec.Dir, "package.json"), spec); !built {
				return err
			}
		}
	}
	return nil
}

// compile reports the compiler's errors in a program's output. A failure without any is a problem of the file that set it up.
func compile(ctx context.Context, monitor lang.Monitor, origin string, spec proc.Spec) (built bool, err error) {
	explained := false
	lines, flush := proc.EachLine(func(line string) {
		if found := compilerError.FindStringSubmatch(colour.ReplaceAllString(line, "")); found != nil {
			problem := lang.Problem{
				Path:    text.Absolute(spec.Dir, found[1]),
				At:      text.ParsePosition(found[2], found[3]),
				Code:    found[4],
				Message: found[5],
			}
			if found[1] == "" || !text.Exists(problem.Path) {
				problem.Path = origin
				problem.At = text.ParsePosition("", "")
				problem.Message = found[0]
			}
			explained = true
			monitor.AddProblems(problem)
		}
	})
	err = proc.Stream(ctx, spec, io.MultiWriter(lines, monitor.Stdout()), monitor.Stderr())
	flush()
	if _, failed := errors.AsType[*proc.ExitError](err); !failed {
		return err == nil, err
	}
	if !explained {
		monitor.AddProblems(lang.Problem{Path: origin, At: text.ParsePosition("", ""), Message: nodejs.WithoutStack(err.Error())})
	}
	return false, nil
}

var colour = regexp.MustCompile("\x1b\\[[\\d;]*m")
