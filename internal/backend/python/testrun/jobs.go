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
	testsFailed     = 1
	usageError      = 4
	noTests         = 5
	tooManyWarnings = 6
)

// programFor has the program that a mode needs beside pytest.
var programFor = map[lang.Mode]engines.Program{lang.CoverageMode: Coverage, lang.DebugMode: Debugpy}

// A plan is the input of the helper scripts.
type plan struct {
	Mode lang.Mode `json:"mode"`
	Root string    `json:"root"`
	// Framework is Pytest, Unittest, Django or "program". Script is manage.py, or the program unless that is a Module.
	Framework string `json:"framework"`
	Script    string `json:"script"`
	Module    string `json:"module"`
	// Modules has the file of each module with tests for unittest, and ImportDirs the folders that they are imported from.
	Modules    map[string]string `json:"modules"`
	ImportDirs []string          `json:"importDirs"`
	Args       []string          `json:"args"`
	Tests      []string          `json:"tests"`
	Within     map[string]bool   `json:"within"`
	Sources    []string          `json:"sources"`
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
	// Framework runs the tests. Unless it is Pytest, TestFiles are the sources that have any.
	Framework string
	TestFiles []string
	// ManageScript is set for Django.
	ManageScript string
	// ImportDir, if set, is added to the import path.
	ImportDir string
}

// A job is one run of tests, or of the build.
type job struct {
	Project
	monitor  lang.Monitor
	template lang.Template
	// buildFailed is set once a file has failed to compile.
	buildFailed bool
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
	sources := []string{} // The helpers expect a list, even an empty one.
	for _, path := range project.Sources {
		if filepath.Ext(path) == ".py" {
			sources = append(sources, path)
		}
	}
	return sources
}

// BuildJob compiles each source in memory, so there is nothing to clean.
func (project Project) BuildJob() (lang.Job, error) {
	p := plan{Mode: "build", Sources: project.runnable()}
	return func(ctx context.Context, monitor lang.Monitor) error {
		return (&job{Project: project, monitor: monitor}).run(ctx, project.Root, p)
	}, project.requirePython()
}

// toolFor returns the folder of the program that a mode needs, or "".
func (project Project) toolFor(ctx context.Context, mode lang.Mode) (string, error) {
	program, needsOne := programFor[mode]
	if !needsOne {
		return "", nil
	}
	found, err := project.Engines.Ensure(ctx, program)
	return found.Path, err
}

// TestJob plans a run of unittest or Django, or one of pytest for each root directory that the selection touches.
func (project Project) TestJob(request lang.TestRequest) (lang.Job, error) {
	base := plan{Mode: request.Mode, Root: project.Root, Framework: project.Framework}
	if request.Mode == lang.CoverageMode {
		rootDirs := NewRootDirs(project.Root)
		base.Sources = slices.DeleteFunc(project.runnable(), func(path string) bool {
			return rootDirs.IsTest(path) || filepath.Base(path) == "conftest.py" || slices.Contains(project.TestFiles, path)
		})
	}
	var invocations []*invocation
	if project.Framework == Pytest {
		invocations = project.invocations(request.Selection)
	}
	return func(ctx context.Context, monitor lang.Monitor) (err error) {
		if base.Tool, err = project.toolFor(ctx, request.Mode); err != nil {
			return err
		}
		j := &job{Project: project, monitor: monitor, template: request.Template}
		if project.Framework != Pytest {
			p, dir := project.unittestPlan(base, request)
			return j.test(ctx, dir, p)
		}
		for _, i := range invocations {
			dir := cmp.Or(request.Template.Dir, i.dir)
			p := base
			p.Tests = i.tests
			p.Within = i.within
			cache := filepath.Join(monitor.Scratch(), "cache")
			options := []string{"-p", "sextant_pytest", "--color=no", "-o", "cache_dir=" + cache}
			p.Args = slices.Concat(options, i.arguments(dir), request.Template.Args, request.Args)
			if err := j.test(ctx, dir, p); err != nil || j.buildFailed {
				return err
			}
		}
		return nil
	}, project.requirePython()
}

// test runs one process of tests, and reads what it has measured.
func (j *job) test(ctx context.Context, dir string, p plan) error {
	p.Coverage = filepath.Join(j.monitor.Scratch(), "coverage")
	_ = os.Remove(p.Coverage) // The process before may have left one.
	err := j.run(ctx, dir, p)
	if p.Mode == lang.CoverageMode && ctx.Err() == nil && !j.buildFailed {
		j.readCoverage(p.Coverage, dir)
	}
	if err != nil {
		return &lang.RunnerError{Runner: j.Framework, Err: err}
	}
	return nil
}

// command writes out the helpers with their plan.
func (j *job) command(ctx context.Context, dir string, p plan) (proc.Spec, error) {
	folder, err := os.MkdirTemp(j.monitor.Scratch(), "")
	if err != nil {
		return proc.Spec{}, err
	}
	encoded, err := json.Marshal(p)
	err = errors.Join(err, os.CopyFS(folder, helpers), j.clearBytecode())
	folder = filepath.Join(folder, "helpers")
	err = errors.Join(err, os.WriteFile(filepath.Join(folder, "plan.json"), encoded, 0o600))

	env := slices.Clone(j.Engines.Environ(ctx))
	if j.ToolsDir != "" {
		env = engines.PrependPath(env, j.ToolsDir)
	}
	env = slices.Concat(
		env,
		[]string{"PYTHONUNBUFFERED=1", "HYPOTHESIS_STORAGE_DIRECTORY=" + filepath.Join(j.DataDir, "hypothesis")},
		j.template.Env,
	)
	importPath := append(filepath.SplitList(proc.Getenv(env, "PYTHONPATH")), folder)
	if j.ImportDir != "" {
		importPath = append(importPath, j.ImportDir)
	}
	env = append(env,
		"PYTHONPYCACHEPREFIX="+j.bytecodeDir(),
		"PYTHONDONTWRITEBYTECODE=",
		"PYDEVD_DISABLE_FILE_VALIDATION=1",
		// After so many seconds pydevd would complain of a slow value, in the program's own stderr.
		"PYDEVD_WARN_SLOW_RESOLVE_TIMEOUT=86400",
		"PYDEVD_WARN_EVALUATION_TIMEOUT=86400",
		"PYTHONPATH="+strings.Join(importPath, string(filepath.ListSeparator)),
	)
	args := []string{"-m", "sextant_main"}
	if p.Mode == "build" {
		args = []string{filepath.Join(folder, "sextant_main.py")} // Nothing of the project is to be imported.
	}
	args = slices.Concat(j.template.RuntimeArgs, args)
	return proc.Spec{Path: j.Interpreter, Args: args, Dir: dir, Env: env}, err
}

func (j *job) bytecodeDir() string { return filepath.Join(j.DataDir, "bytecode") }

// clearBytecode deletes all cached bytecode but that of libraries. Python would trust it for an edited source with
// the same size and the same second of modification.
func (j *job) clearBytecode() error {
	mirror := func(path string) string { return filepath.Join(j.bytecodeDir(), path[len(filepath.VolumeName(path)):]) }
	root := mirror(j.Root)
	isLibrary := func(dir string) bool {
		return dir == mirror(j.Engines.Dir()) || j.LibraryRoot.MatchString(filepath.ToSlash(dir[len(j.bytecodeDir()):])+"/")
	}
	var dirs []string
	err := filepath.WalkDir(j.bytecodeDir(), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case !entry.IsDir():
			return os.Remove(path)
		case text.Within(path, root):
		case strings.HasSuffix(path, "-packages"), !text.Within(root, path) && isLibrary(path):
			return fs.SkipDir
		}
		dirs = append(dirs, path)
		return nil
	})
	for _, dir := range slices.Backward(dirs) {
		_ = os.Remove(dir) // This fails unless it is empty.
	}
	return err
}

// isInstalled reports whether a file is part of an environment, which may lie inside the project.
func isInstalled(path string) bool { return strings.Contains(filepath.ToSlash(path), "-packages/") }

// run runs one Python process.
func (j *job) run(ctx context.Context, dir string, p plan) error {
	var failure error
	var ended, failed, reported bool
	events, err := reporter.Open(func(event reporter.Event) {
		switch event.Kind {
		case "missing":
			interpreter := text.Relative(j.Root, j.Interpreter)
			failure = fault.New(fault.EngineMissing, "pytest is not installed in the project's Python, %s", interpreter).
				WithHint("Install it there with the project's other dependencies, preferably in a .venv in the project.")
		case "old":
			failure = fault.New(fault.Unsupported, "Sextant runs tests with %s", event.Message).
				WithHint("Upgrade it, or use the project's own test command.")
		case "broken":
			failure = errors.New(event.Message)
		case "ended":
			ended = true
		case "problem":
			j.buildFailed = true
		}
		reported = reported || event.Test != ""
		failed = failed || event.Outcome == lang.Failed || event.Outcome == lang.Errored
		for i, frame := range event.Frames {
			event.Frames[i].Library = isInstalled(frame.Path)
		}
		event.ReportTo(j.monitor)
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
	reporterErr := events.Close()
	exit, exited := errors.AsType[*proc.ExitError](err)
	switch {
	case failure != nil || reporterErr != nil:
		return cmp.Or(failure, reporterErr)
	case !exited:
		return err
	case j.buildFailed, ended && (failed || exit.Code == noTests), j.Framework == Pytest && failed && exit.Code == usageError:
		return nil
	case j.Framework != Pytest && !reported:
		return fault.New(fault.InvalidArgument, "%s cannot start: %s", j.Framework, exit.Tail).
			WithHint("Fix that, or the `args`, and check that the project's own test command starts.")
	case j.Framework != Pytest: // The other exit codes are pytest's.
		return fmt.Errorf("its process ended: %w", err)
	case ended && (exit.Code == testsFailed || exit.Code >= tooManyWarnings):
		message := fmt.Sprintf("no test failed, but max_warnings or a plugin fails the run with exit code %d; "+
			"call get_console_output for the cause", exit.Code)
		j.monitor.Finished(lang.TestResult{Test: FileID(j.Root, dir), Outcome: lang.Errored, Message: message})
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
		// Branches has the number of each line's branches, and of those that were taken.
		Branches map[int][2]int
	}
	content, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(content, &files) != nil {
		j.monitor.AddGaps(lang.Gap{Path: dir, Reason: "the process exited before it reported coverage"})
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
