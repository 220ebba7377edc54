package testrun

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/run/reporter"
	"sextant/internal/text"
)

//go:embed helpers/*.py
var helpers embed.FS

// These are exit codes of pytest.
const (
	usageError = 4
	noTests    = 5
)

// A plan is what the helpers are told.
type plan struct {
	Mode    lang.Mode       `json:"mode"`
	Root    string          `json:"root"`
	Args    []string        `json:"args"`
	Tests   []string        `json:"tests"`
	Within  map[string]bool `json:"within"`
	Sources []string        `json:"sources"`
	// Tool is the folder of coverage.py or debugpy, and Coverage the file for what was measured.
	Tool     string `json:"tool"`
	Coverage string `json:"coverage"`
	// Port and Token are for the debuggee, and Limits bound what it shows.
	Port   int    `json:"port"`
	Token  string `json:"token"`
	Limits [3]int `json:"limits"`
}

// Project is what a job needs to know of a Python project.
type Project struct {
	Root string
	// DataDir holds the caches that are kept outside the project.
	DataDir string
	Engines *engines.Manager
	// Interpreter is the project's Python, or "" if none was found.
	Interpreter string
	// ToolsDir holds the programs of its virtual or conda environment. It is "" for a system's Python.
	ToolsDir string
	// Sources are the Python files under Root.
	Sources []string
	// LibraryRoot matches a path up to the folder from which a library is imported.
	LibraryRoot *regexp.Regexp
}

// A job is one run of tests, or of the build.
type job struct {
	Project
	monitor  lang.Monitor
	template lang.Template
	// broken is set once a file has failed to compile.
	broken bool
}

func (project Project) requirePython() error {
	if project.Interpreter == "" {
		return fault.New(fault.EngineMissing, "no Python was found for the project").
			WithHint("Install Python, and create a .venv in the project.")
	}
	return nil
}

// runnable returns the sources that Python can run, which stubs are not.
func (project Project) runnable() []string {
	return append([]string{}, slices.DeleteFunc(slices.Clone(project.Sources), func(path string) bool { return filepath.Ext(path) != ".py" })...)
}

// BuildJob compiles each source in memory, so there is nothing to clean.
func (project Project) BuildJob() (lang.Job, error) {
	p := plan{Mode: "build", Sources: project.runnable()}
	return func(ctx context.Context, monitor lang.Monitor) error {
		return (&job{Project: project, monitor: monitor}).run(ctx, project.Root, p)
	}, project.requirePython()
}

// TestJob plans a run of pytest for each root directory that the selection touches.
func (project Project) TestJob(request lang.TestRequest) (lang.Job, error) {
	invocations := project.invocations(request.Selection)
	base := plan{Mode: request.Mode, Root: project.Root}
	if rootDirs := NewRootDirs(project.Root); request.Mode == lang.CoverageMode {
		base.Sources = slices.DeleteFunc(
			project.runnable(),
			func(path string) bool { return rootDirs.IsTest(path) || filepath.Base(path) == "conftest.py" },
		)
	}
	return func(ctx context.Context, monitor lang.Monitor) error {
		if program, needed := map[lang.Mode]engines.Program{lang.CoverageMode: Coverage, lang.DebugMode: Debugpy}[request.Mode]; needed {
			found, err := project.Engines.Ensure(ctx, program)
			base.Tool = found.Path
			if err != nil {
				return err
			}
		}
		j := &job{Project: project, monitor: monitor, template: request.Template}
		for n, i := range invocations {
			p, dir := base, cmp.Or(request.Template.Dir, i.dir)
			p.Tests = i.tests
			p.Within = i.within
			p.Coverage = filepath.Join(monitor.Scratch(), fmt.Sprint("coverage", n))
			p.Args = slices.Concat(
				[]string{"-p", "sextant_pytest", "--color=no", "-o", "cache_dir=" + filepath.Join(monitor.Scratch(), "cache")},
				i.arguments(dir),
				request.Template.Args,
			)
			err := j.run(ctx, dir, p)
			if request.Mode == lang.CoverageMode && ctx.Err() == nil && !j.broken {
				j.readCoverage(p.Coverage, dir)
			}
			if err != nil || j.broken {
				return err
			}
		}
		return nil
	}, project.requirePython()
}

// command writes out the helpers with their plan.
func (j *job) command(ctx context.Context, dir string, p plan) (proc.Spec, error) {
	folder, err := os.MkdirTemp(j.monitor.Scratch(), "")
	if err != nil {
		return proc.Spec{}, err
	}
	written, err := json.Marshal(p)
	err = errors.Join(err, os.CopyFS(folder, helpers), j.forgetBytecode())
	folder = filepath.Join(folder, "helpers")
	err = errors.Join(err, os.WriteFile(filepath.Join(folder, "plan.json"), written, 0o600))

	env := slices.Clone(j.Engines.Environ(ctx))
	if j.ToolsDir != "" {
		env = engines.PrependPath(env, j.ToolsDir)
	}
	env = slices.Concat(
		env,
		[]string{"PYTHONUNBUFFERED=1", "HYPOTHESIS_STORAGE_DIRECTORY=" + filepath.Join(j.DataDir, "hypothesis")},
		j.template.Env,
	)
	env = append(env, "PYTHONPYCACHEPREFIX="+j.bytecode(), "PYTHONDONTWRITEBYTECODE=", "PYDEVD_DISABLE_FILE_VALIDATION=1",
		"PYTHONPATH="+strings.Join(append(filepath.SplitList(proc.Getenv(env, "PYTHONPATH")), folder), string(filepath.ListSeparator)))
	args := []string{"-m", "sextant_main"}
	if p.Mode == "build" {
		args = []string{filepath.Join(folder, "sextant_main.py")} // Nothing of the project is to be imported.
	}
	return proc.Spec{Path: j.Interpreter, Args: slices.Concat(j.template.RuntimeArgs, args), Dir: dir, Env: env}, err
}

func (j *job) bytecode() string { return filepath.Join(j.DataDir, "bytecode") }

// forgetBytecode keeps only that of libraries. Python trusts bytecode whose source has the same size and second.
func (j *job) forgetBytecode() error {
	mirror := func(path string) string { return filepath.Join(j.bytecode(), path[len(filepath.VolumeName(path)):]) }
	var dirs []string
	err := filepath.WalkDir(j.bytecode(), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case !entry.IsDir():
			return os.Remove(path)
		case text.Within(path, mirror(j.Root)):
		case strings.HasSuffix(path, "-packages"), !text.Within(mirror(j.Root), path) &&
			(path == mirror(j.Engines.Dir()) || j.LibraryRoot.MatchString(filepath.ToSlash(path[len(j.bytecode()):])+"/")):
			return fs.SkipDir
		}
		dirs = append(dirs, path)
		return nil
	})
	for _, dir := range slices.Backward(dirs) {
		_ = os.Remove(dir) // Only an empty one goes.
	}
	return err
}

// isInstalled tells a file of an environment, which may lie inside the project.
func isInstalled(path string) bool { return strings.Contains(filepath.ToSlash(path), "-packages/") }

// run runs one Python process.
func (j *job) run(ctx context.Context, dir string, p plan) error {
	var failure error
	ended, failed := false, false
	events, err := reporter.Open(func(event reporter.Event) {
		switch event.Kind {
		case "missing":
			failure = fault.New(fault.EngineMissing, "pytest is not installed in the project's Python, %s", text.Relative(j.Root, j.Interpreter)).
				WithHint("Install it there with the project's other dependencies, preferably in a .venv in the project. It also runs unittest tests.")
		case "old":
			failure = fault.New(fault.Unsupported, "Sextant runs tests with %s", event.Message).
				WithHint("Upgrade it, or use the project's own test command.")
		case "broken":
			failure = errors.New(event.Message)
		case "ended":
			ended = true
		case "problem":
			j.broken = true
		}
		failed = failed || event.Outcome == lang.Failed || event.Outcome == lang.Errored
		for i, frame := range event.Frames {
			event.Frames[i].Library = isInstalled(frame.Path)
		}
		event.Tell(j.monitor)
	})
	if err != nil {
		return err
	}
	start := func(ctx context.Context, p plan) error {
		spec, err := j.command(ctx, dir, p)
		if err != nil {
			return err
		}
		spec.Env = append(spec.Env, events.Variable())
		return proc.Stream(ctx, spec, j.monitor.Stdout(), j.monitor.Stderr())
	}
	if p.Mode == lang.DebugMode {
		err = j.debug(ctx, p, start)
	} else {
		err = start(ctx, p)
	}
	lost := events.Close()
	exit, exited := errors.AsType[*proc.ExitError](err)
	switch {
	case failure != nil || lost != nil:
		return cmp.Or(failure, lost)
	case !exited:
		return err
	case j.broken, ended && (failed || exit.Code == noTests), failed && exit.Code == usageError:
		return nil
	case exit.Code == usageError && exit.Tail != "":
		return fault.New(fault.InvalidArgument, "pytest cannot start: %s", exit.Tail).
			WithHint("Fix the pytest configuration or the `config`, or install the plugin that they need.")
	default:
		return fmt.Errorf("its process ended: %w", err)
	}
}

func (j *job) readCoverage(path, dir string) {
	var files []struct {
		Path                string
		Statements, Missing []int
		// Branches has the number of a line's ways on, and of those that were taken.
		Branches map[int][2]int
	}
	content, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(content, &files) != nil {
		j.monitor.Missed(lang.Gap{Path: dir, Reason: "the pytest process exited before it reported coverage"})
	}
	for _, file := range files {
		lines := map[int]lang.LineCoverage{}
		for _, number := range file.Statements {
			_, missed := slices.BinarySearch(file.Missing, number)
			lines[number] = lang.LineCoverage{
				Hit:      !missed,
				Missed:   missed,
				Branches: file.Branches[number][0],
				Taken:    file.Branches[number][1],
			}
		}
		j.monitor.Covered(lang.FileCoverage{Path: file.Path, Lines: lines})
	}
}
