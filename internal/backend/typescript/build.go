package typescript

import (
	"context"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
)

// BuildJob runs the build scripts of the outermost packages that have one. With none, it has the compiler check each configuration.
func (e *engine) BuildJob(_ context.Context, clean bool) (lang.Job, error) {
	p := readProject(e.Options)
	var dirs []string
	for _, dir := range slices.Sorted(maps.Keys(p.packages)) {
		if nodejs.ManifestIn(dir).Scripts["build"] != "" &&
			!slices.ContainsFunc(dirs, func(outer string) bool { return text.Within(outer, dir) }) {
			dirs = append(dirs, dir)
		}
	}
	if dirs != nil {
		return func(ctx context.Context, monitor lang.Monitor) error { return e.runScripts(ctx, monitor, dirs, clean) }, nil
	}
	configs := slices.DeleteFunc(p.settings, func(path string) bool {
		return !isConfig(path) || strings.Count(filepath.Base(path), ".") > 1
	})
	if len(configs) == 0 {
		return nil, fault.New(fault.Unsupported, "the project has neither a build script nor a tsconfig.json").
			WithHint("Call get_problems to check the sources.")
	}
	return func(ctx context.Context, monitor lang.Monitor) error {
		for _, config := range configs {
			spec := e.Setup.Process
			spec.Args = []string{
				"--project",
				config,
				"--noEmit",
				"--pretty",
				"false",
				"--incremental",
				"--tsBuildInfoFile",
				filepath.Join(monitor.Scratch(), "info"),
			}
			if _, err := compile(ctx, monitor, config, spec); err != nil {
				return err
			}
		}
		return nil
	}, nil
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
