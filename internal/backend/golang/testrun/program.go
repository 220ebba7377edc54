package testrun

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/proc"
)

// ProgramJob returns a job that builds the main package in a folder, and runs it, by default in root.
func (p Project) ProgramJob(b Build, dir, root string, request lang.ProgramRequest) lang.Job {
	return func(ctx context.Context, monitor lang.Monitor) error {
		r := &testRun{project: p, TestRequest: lang.TestRequest{Mode: request.Mode, Template: request.Template}, monitor: monitor}
		binary := filepath.Join(monitor.Scratch(), "program", filepath.Base(dir)+executableExtension)
		flags := []string{"build", "-o", binary}
		if r.Mode == lang.DebugMode {
			flags = append(flags, debugFlags(b)...)
		}
		if built, err := compile(ctx, monitor, b, r.command(b, flags, dir)); !built {
			return err
		}
		spec := proc.Spec{
			Path: binary, Args: r.Template.Args, Dir: cmp.Or(r.Template.Dir, root),
			Env: slices.Concat(p.Engines.Environ(ctx), r.Template.Env),
		}
		if r.Mode != lang.DebugMode {
			monitor.Launched()
			return proc.Stream(ctx, spec, monitor.Stdout(), monitor.Stderr())
		}
		dlv, err := p.Engines.Ensure(ctx, p.Delve)
		if err != nil {
			return err
		}
		spec.Path = dlv.Path
		spec.Args = slices.Concat([]string{binary, "--"}, spec.Args)
		monitor.Launched()
		return r.runDelve(ctx, spec, monitor.Stdout(), monitor.Stderr())
	}
}

var executableExtension = map[string]string{"windows": ".exe"}[runtime.GOOS]

var (
	// buildFlag matches the flags of go test that are for the compiler, with the ones that take a value as its group.
	buildFlag = regexp.MustCompile(`^--?(?:race|msan|asan|trimpath|buildvcs|(tags|gcflags|ldflags|asmflags|mod|modfile|p|vet))(=|$)`)
	// testFlag matches those that the test binary knows with a prefix.
	testFlag = regexp.MustCompile(`^--?(bench\w*|count|cpu|failfast|fullpath|fuzz\w*|parallel|run|short|shuffle|skip|timeout)(=|$)`)
)

// withArgs sorts a caller's flags of go test into those for the build and those for the test binary, which under
// Delve runs by itself. It drops -v, which would turn off the framing of the events.
func withArgs(template lang.Template, args []string) lang.Template {
	template.Args = slices.Clone(template.Args)
	template.RuntimeArgs = slices.Clone(template.RuntimeArgs)
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch build := buildFlag.FindStringSubmatch(arg); {
		case build != nil && build[1] != "" && build[2] == "" && i+1 < len(args):
			i++
			template.RuntimeArgs = append(template.RuntimeArgs, arg, args[i])
		case build != nil:
			template.RuntimeArgs = append(template.RuntimeArgs, arg)
		case testFlag.MatchString(arg):
			template.Args = append(template.Args, "-test."+strings.TrimLeft(arg, "-"))
		case arg != "-v" && arg != "-args":
			template.Args = append(template.Args, arg)
		}
	}
	return template
}
