package testrun

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/lldb"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
)

// builtInTarget matches the targets that CMake and CTest add.
var builtInTarget = regexp.MustCompile(`^(edit_cache|rebuild_cache|test|install|list_install_components|package|package_source|` +
	`ALL_BUILD|ZERO_CHECK|RUN_TESTS|INSTALL|PACKAGE|(Continuous|Experimental|Nightly)\w*)$`)

// targetNames lists the folder's targets of every kind, as it was last generated.
func (f Folder) targetNames() (names []string) {
	content, _ := os.ReadFile(filepath.Join(f.Dir, "CMakeFiles", "TargetDirectories.txt")) // Without it there are none.
	for line := range strings.Lines(string(content)) {
		dir := strings.TrimSpace(line)
		name := strings.TrimSuffix(filepath.Base(dir), ".dir")
		if filepath.Base(filepath.Dir(dir)) != "install" && !builtInTarget.MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}

// ProgramJob plans a build and a run of an executable target, by default in root.
func (p Project) ProgramJob(root string, request lang.ProgramRequest) (lang.Job, error) {
	failure := fault.New(fault.NotFound, "%q is not a CMake target of the project", request.Name).
		WithHint("Pass the name of an add_executable as `program`. If it is new, call build first.")
	for _, folder := range p.Folders {
		names := folder.targetNames()
		if slices.Contains(names, request.Name) {
			request.Template.Dir = cmp.Or(request.Template.Dir, root)
			return func(ctx context.Context, monitor lang.Monitor) error {
				return p.runProgram(ctx, monitor, folder, request)
			}, nil
		}
		failure.Candidates = append(failure.Candidates, names...)
	}
	return nil, failure
}

// withoutConsole keeps a build's output from that of the program.
type withoutConsole struct{ lang.Monitor }

func (withoutConsole) Stdout() io.Writer { return io.Discard }

func (p Project) runProgram(ctx context.Context, monitor lang.Monitor, folder Folder, request lang.ProgramRequest) error {
	if err := folder.askForCodeModel(ctx, p.Env); err != nil {
		return err
	}
	if built, err := p.build(ctx, withoutConsole{monitor}, folder, false, request.Name); !built || err != nil {
		return err
	}
	path, err := folder.executableOf(request.Name)
	if err != nil {
		return err
	}
	spec := proc.Spec{Path: path, Args: request.Template.Args, Dir: request.Template.Dir, Env: slices.Concat(p.Env, request.Template.Env)}
	if request.Mode != lang.DebugMode {
		monitor.Launched()
		return proc.Stream(ctx, spec, monitor.Stdout(), monitor.Stderr())
	}
	adapter, err := lldb.Find(ctx, p.Engines)
	if err != nil {
		return err
	}
	if !hasDebugInfo(path) {
		return folder.noDebugInfo(path)
	}
	launch := lldb.Launch{
		Adapter: proc.Spec{Path: adapter, Dir: spec.Dir, Env: spec.Env}, Program: path, Args: spec.Args,
		Stdout: monitor.Stdout(), Stderr: monitor.Stderr(),
	}
	monitor.Launched()
	return launch.Run(ctx, monitor)
}
