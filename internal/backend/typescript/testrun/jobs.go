package testrun

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/backend/typescript/nodejs"
	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/run/reporter"
	"sextant/internal/text"
)

//go:embed plugins
var plugins embed.FS

// Project is what a job needs to know of a project.
type Project struct {
	Root    string
	Engines *engines.Manager
	// Tests lists all the tests, as lang.Tester does.
	Tests func(context.Context) ([]lang.Test, []lang.Gap, error)
	// NamePattern matches the full names of what a selected test stands for. It is "" for a whole file.
	NamePattern func(lang.Test) string
	// TitlePattern matches only its own title.
	TitlePattern func(lang.Test) string
}

// An invocation is one process of a runner. A pattern holds for all its files, so each pattern has its own.
type invocation struct {
	*runner
	files []string
	// pattern is "" for all the tests of the files.
	pattern string
	// discover leaves finding the files to the runner.
	discover bool
	// listed are the ids of the chosen tests that the sources show.
	listed []string
	// titles are the patterns of the chosen tests' own titles.
	titles []string
}

// invocations puts an outer folder's before those inside it.
func (p Project) invocations(ctx context.Context, chosen lang.Selection) ([]invocation, []lang.Gap, error) {
	all, unlisted, err := p.Tests(ctx)
	if err != nil {
		return nil, nil, err
	}
	if chosen.All {
		chosen.Tests = all
	} else {
		unlisted = nil
	}
	leaves := map[string][]string{}
	for _, test := range all {
		if !test.Group {
			leaves[test.Path] = append(leaves[test.Path], test.ID)
		}
	}
	patterns := map[string][]string{}
	titles := map[string][]string{}
	for _, test := range chosen.Tests {
		patterns[test.Path] = append(patterns[test.Path], p.NamePattern(test))
		titles[test.Path] = append(titles[test.Path], p.TitlePattern(test))
	}
	for _, path := range chosen.Files {
		patterns[path] = []string{""}
	}
	var list []invocation
	runners := NewRunners(p.Root)
	rootRunner := runners.in(p.Root)
	if chosen.All && rootRunner != nil && rootRunner.configured {
		list = append(list, invocation{runner: rootRunner, discover: true})
	}
	for _, path := range slices.Sorted(maps.Keys(patterns)) {
		next := invocation{runner: runners.of(path)}
		if next.runner == nil {
			continue
		}
		next.discover = chosen.All && next.configured
		if !slices.Contains(patterns[path], "") {
			next.pattern = "^ ?(?:" + strings.Join(patterns[path], "|") + ")$"
		}
		at := slices.IndexFunc(list, func(other invocation) bool {
			return other.runner == next.runner && other.pattern == next.pattern
		})
		if at < 0 {
			at = len(list)
			list = append(list, next)
		}
		list[at].files = append(list[at].files, path)
		list[at].listed = append(list[at].listed, leaves[path]...)
		list[at].titles = append(list[at].titles, titles[path]...)
	}
	slices.SortStableFunc(list, func(a, b invocation) int { return strings.Compare(a.dir, b.dir) })
	return list, unlisted, nil
}

// A testRun is one job.
type testRun struct {
	lang.TestRequest
	root    string
	node    proc.Spec
	engines *engines.Manager
	monitor lang.Monitor
	// ran holds the files that a runner has started.
	ran map[string]bool
	// buildFailed is set once a source has failed to compile.
	buildFailed bool
}

// TestJob plans the processes that run a selection.
func (p Project) TestJob(ctx context.Context, request lang.TestRequest) (lang.Job, error) {
	invocations, unlisted, err := p.invocations(ctx, request.Selection)
	if err != nil {
		return nil, err
	}
	if invocations == nil {
		return nil, fault.New(fault.Unsupported, "no package of the project has tests for a runner that Sextant knows: %s", Supported).
			WithHint("Use the project's own test command.")
	}
	return func(ctx context.Context, monitor lang.Monitor) error {
		node, err := nodejs.Command(ctx, p.Engines)
		if err != nil {
			return err
		}
		r := &testRun{TestRequest: request, root: p.Root, node: node, engines: p.Engines, monitor: monitor, ran: map[string]bool{}}
		if err := r.runAll(ctx, invocations); err != nil {
			return err
		}
		monitor.AddGaps(slices.DeleteFunc(unlisted, func(gap lang.Gap) bool { return r.ran[gap.Path] })...)
		return nil
	}, nil
}

// runAll makes a gap of a package whose runner cannot start, unless none can.
func (r *testRun) runAll(ctx context.Context, invocations []invocation) error {
	var startErr error
	for n, i := range invocations {
		// An outer runner may have run the packages inside it as its projects.
		left := slices.DeleteFunc(slices.Clone(i.files), func(path string) bool { return r.ran[path] })
		if len(left) < len(i.files) {
			i.files = left
			i.discover = false
			if len(left) == 0 {
				continue
			}
		}
		err := r.run(ctx, i, r.pluginDir(n))
		if cause, ok := errors.AsType[*fault.Error](err); ok {
			startErr = cmp.Or(startErr, err)
			r.monitor.AddGaps(lang.Gap{Path: i.dir, Reason: "its tests did not run: " + cause.Message})
		} else if err != nil || r.buildFailed {
			return err
		}
	}
	if len(r.ran) > 0 {
		return nil
	}
	if startErr != nil {
		return startErr
	}
	return fault.New(fault.NotFound, "the settings of %s exclude all the selected files", invocations[0].name).
		WithHint("Check their include patterns. A launch configuration can select another config file with --config.")
}

// pluginDir is a folder in which Vite does not transform our plugins, and a step does not enter them.
func (r *testRun) pluginDir(n int) string {
	return filepath.Join(r.monitor.Scratch(), "node_modules", strconv.Itoa(n))
}

func (r *testRun) run(ctx context.Context, i invocation, scratch string) error {
	spec, err := r.command(i, scratch)
	if err == nil {
		err = r.writePlugins(i, scratch)
	}
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	handler := &eventHandler{run: r, invocation: i, stop: stop, openFiles: map[string]int{}, running: map[string]string{}}
	listener, err := reporter.Open(handler.handle)
	if err != nil {
		return err
	}
	spec.Env = append(spec.Env, listener.Variable())
	if r.Mode == lang.DebugMode && i.name != mocha {
		spec = withDebugAdapter(spec, scratch)
	}
	if r.Mode == lang.DebugMode {
		err = r.debug(running, spec)
	} else {
		err = proc.Stream(running, spec, r.monitor.Stdout(), r.monitor.Stderr())
	}
	reporterErr := listener.Close()
	if r.buildFailed || reporterErr != nil {
		return reporterErr
	}
	err = handler.finish(ctx, err)
	if err == nil && r.Mode == lang.CoverageMode && len(handler.openFiles) > 0 {
		return r.reportCoverage(ctx, i, scratch)
	}
	return err
}

// writePlugins writes the plugins into a new folder, with the job that they read.
func (r *testRun) writePlugins(i invocation, scratch string) error {
	if i.discover {
		i.files = nil
	}
	settings := map[string]any{"root": r.root, "files": i.files, "pattern": i.pattern, "runner": i.name, "listed": i.listed}
	job, _ := json.Marshal(settings)         // It has only strings.
	sources, _ := fs.Sub(plugins, "plugins") // The name is valid.
	if err := os.CopyFS(scratch, sources); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(scratch, "job.json"), job, 0o600)
}

func (r *testRun) command(i invocation, scratch string) (spec proc.Spec, err error) {
	packageDir := nodejs.FindPackage(i.dir, i.name)
	if packageDir == "" && i.name != nodeTest {
		manifest := text.Relative(r.root, filepath.Join(i.dir, "package.json"))
		return spec, fault.New(fault.NotFound, "%s is not installed for %s", i.name, manifest).
			WithHint("Install the project's dependencies into node_modules, for example with `npm install`.")
	}
	var args []string
	switch i.name {
	case mocha:
		args = r.mochaArgs(i, scratch)
	case nodeTest:
		args = r.nodeTestArgs(i, scratch)
	case jest:
		args = r.withCommonOptions(i, filepath.Join(packageDir, "bin", "jest.js"), r.jestOptions(i, scratch))
	case vitest:
		args, err = r.vitestOptions(i, packageDir, scratch)
		args = r.withCommonOptions(i, filepath.Join(packageDir, "vitest.mjs"), args)
	}
	spec = proc.Spec{
		Path: r.node.Path,
		Args: slices.Concat(i.nodeArgs, r.Template.RuntimeArgs, args),
		Dir:  cmp.Or(r.Template.Dir, i.dir),
		Env:  slices.Concat(r.node.Env, i.env, r.Template.Env),
	}
	if r.Mode == lang.CoverageMode && i.lacksCoverage() {
		spec.Env = append(spec.Env, "NODE_V8_COVERAGE="+filepath.Join(scratch, "v8"))
	}
	return spec, err
}

// withCommonOptions completes the command line of Vitest or Jest.
func (r *testRun) withCommonOptions(i invocation, program string, options []string) []string {
	// A runner that bails out ends as usual, and does not say which tests it left.
	options = append(options, "--bail=0")
	if i.pattern != "" {
		options = append(options, "--testNamePattern="+i.pattern)
	}
	if r.Mode == lang.DebugMode {
		options = append(options, debugOptions[i.name]...)
	}
	for _, more := range [][]string{r.Args, r.Template.Args, i.args} {
		options = withOptions(options, more)
	}
	return append([]string{program}, options...)
}

// withOptions adds the options that are not there yet, as a runner refuses one that comes twice. It
// leaves out the words before them, which in a launch configuration are the runner's command and its files.
func withOptions(options, more []string) []string {
	nameOf := func(word string) string {
		name, _, _ := strings.Cut(word, "=")
		long := map[string]string{"-b": "--bail", "-c": "--config", "-i": "--runInBand", "-t": "--testNamePattern"}
		return cmp.Or(long[name], name)
	}
	all, keeping := slices.Clone(options), false
	for _, word := range more {
		if strings.HasPrefix(word, "-") {
			name := nameOf(word)
			keeping = !strings.HasPrefix(name, "--watch") && !strings.HasPrefix(name, "--inspect") &&
				!slices.ContainsFunc(options, func(other string) bool { return nameOf(other) == name })
		}
		if keeping {
			all = append(all, word)
		}
	}
	return all
}

func (r *testRun) vitestOptions(i invocation, packageDir, scratch string) ([]string, error) {
	version := nodejs.ManifestIn(packageDir).Version
	if !(engines.Range{Min: "3"}).Contains(version) {
		return nil, fault.New(fault.Unsupported, "Sextant runs Vitest 3 and later, and the project has %s", version).
			WithHint("Use the project's own test command.")
	}
	options := []string{
		"run",
		"--reporter=default",
		"--reporter=" + filepath.Join(scratch, "vitest.mjs"),
		"--passWithNoTests",
		"--no-cache",
		"--api=false",
		"--ui=false",
	}
	if r.Mode != lang.CoverageMode {
		return append(options, "--coverage.enabled=false"), nil
	}
	has := func(provider string) bool {
		return nodejs.FindPackage(i.dir, "@vitest/coverage-"+provider) != "" ||
			nodejs.FindPackage(text.Canonical(packageDir), "@vitest/coverage-"+provider) != ""
	}
	if !has("v8") && !has("istanbul") {
		return nil, fault.New(fault.NotFound, "Vitest has no coverage provider in this project").
			WithHint("Add @vitest/coverage-v8@%s to its development dependencies.", version)
	}
	if !has("v8") {
		options = append(options, "--coverage.provider=istanbul")
	}
	return append(
		options,
		"--coverage.enabled",
		"--coverage.reporter=json",
		"--coverage.reportOnFailure",
		"--coverage.thresholds.autoUpdate=false",
		"--coverage.reportsDirectory="+filepath.Join(scratch, "coverage"),
	), nil
}

func (r *testRun) jestOptions(i invocation, scratch string) []string {
	options := []string{"--reporters=default", "--reporters=" + filepath.Join(scratch, "jest.cjs")}
	if r.Mode == lang.CoverageMode {
		options = append(
			options,
			"--coverageReporters=json",
			"--coverageThreshold={}",
			"--coverageDirectory="+filepath.Join(scratch, "coverage"),
		)
	}
	coverage := "--coverage=" + strconv.FormatBool(r.Mode == lang.CoverageMode)
	// Watchman would start a daemon that outlives the run.
	options = append(options, coverage, "--watchman=false", "--passWithNoTests")
	if !i.discover {
		options = slices.Concat(options, []string{"--runTestsByPath"}, i.files)
	}
	return options
}
