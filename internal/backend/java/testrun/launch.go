package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"sextant/internal/backend/java/build"
	"sextant/internal/backend/java/helpers"
	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/run/reporter"
	"sextant/internal/text"
)

// vintage runs JUnit 4 on the platform, and has the oldest API that our runner needs.
var vintage = []string{"org.junit.vintage:junit-vintage-engine:5.10.5", "org.junit.platform:junit-platform-launcher:1.10.5"}

var testLibrary = regexp.MustCompile(`^(junit-[a-z-]+|junit|org\.junit|testng)[-_](\d[\w.-]*)\.jar$`)

// platformOf returns the artifacts that a class path lacks to run on the JUnit Platform, or why it cannot.
func platformOf(classpath []string) (missing []string, reason string) {
	versions := map[string]string{}
	for _, entry := range classpath {
		parts := testLibrary.FindStringSubmatch(filepath.Base(entry))
		if parts != nil {
			versions[strings.TrimPrefix(parts[1], "org.")] = parts[2]
		}
	}
	platform := versions["junit-platform-commons"]
	switch {
	case versions["testng"] != "":
		return nil, "TestNG"
	case platform != "":
		if versions["junit-platform-launcher"] == "" {
			missing = append(missing, "org.junit.platform:junit-platform-launcher:"+platform)
		}
		api := versions["junit-jupiter-api"]
		if api != "" && versions["junit-jupiter-engine"] == "" {
			missing = append(missing, "org.junit.jupiter:junit-jupiter-engine:"+api)
		}
		return missing, ""
	case engines.Range{Min: "4.12"}.Contains(versions["junit"]):
		return vintage, ""
	default:
		return nil, "the lack of JUnit 4.12 or later"
	}
}

// A classSnapshot is a copy of the server's classes from when a job was planned. The server goes on compiling
// while the job runs.
type classSnapshot struct {
	dir    string
	errors []lang.Problem
}

func (c *classSnapshot) discard() { _ = os.RemoveAll(c.dir) }

func (c *classSnapshot) classes(set *SourceSet) string { return filepath.Join(c.dir, set.Name) }

func (c *classSnapshot) processed(set *SourceSet) string {
	return filepath.Join(c.dir, ".processed", set.Name)
}

func (r *testRun) compile(ctx context.Context, batches []*batch) (*classSnapshot, error) {
	var sets []*SourceSet
	for _, b := range batches {
		for _, set := range b.closure() {
			if !slices.Contains(sets, set) {
				sets = append(sets, set)
			}
		}
	}
	problems, err := r.problemsIn(ctx, sets)
	c := &classSnapshot{}
	for _, problem := range problems {
		if problem.Severity == lang.Error {
			c.errors = append(c.errors, problem)
		}
	}
	if err != nil || c.errors != nil || sets == nil {
		return c, err
	}
	c.dir, err = os.MkdirTemp("", "sextant-classes-")
	if err != nil {
		return nil, err
	}
	runtime.AddCleanup(c, func(dir string) { _ = os.RemoveAll(dir) }, c.dir) // A job that is refused never runs.
	for _, set := range sets {
		for from, to := range map[string]string{set.ClassesDir: c.classes(set), set.ProcessedDir: c.processed(set)} {
			err := os.CopyFS(to, os.DirFS(from))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
	}
	for n, unit := range r.Units {
		isNeeded := func(b *batch) bool {
			return slices.ContainsFunc(b.needed(), func(entry string) bool { return slices.Contains(unit.Outputs, entry) })
		}
		if unit.Running.Copies != nil && slices.ContainsFunc(batches, isNeeded) {
			if err := r.copyResources(unit.Running, c.resources(n)); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

// needed is the class path as the build has it.
func (s *SourceSet) needed() []string {
	return slices.Concat(s.Unit.Outputs, s.Unit.RuntimeClasspath())
}

// classpath puts our copies and the resources in the place of the build's outputs.
func (r *testRun) classpath(c *classSnapshot, b *batch) (entries []string) {
	for _, set := range b.closure() {
		entries = append(entries, c.classes(set))
		if text.Exists(c.processed(set)) {
			entries = append(entries, c.processed(set))
		}
		if set.Unit.Tool() == "" {
			for _, root := range set.Unit.Roots {
				entries = append(entries, root.Dir) // Eclipse keeps resources among the sources.
			}
		}
	}
	for _, entry := range b.needed() {
		if at := r.producerOf(entry); at >= 0 {
			if len(r.Units[at].Running.Copies) > 0 {
				entries = append(entries, c.resources(at))
			}
			entries = append(entries, r.Units[at].Running.Resources...)
		} else if build.IsArchive(entry) {
			entries = append(entries, entry)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(entries, func(entry string) bool {
		defer func() { seen[entry] = true }()
		return seen[entry]
	})
}

// fewClasses is the most for which a JVM uses only the C1 compiler, which starts faster but slows a long run down.
const fewClasses = 3

// launch runs a batch on the JUnit Platform.
func (r *testRun) launch(ctx context.Context, agents *jvmAgents, c *classSnapshot, b *batch) error {
	if b.names == nil {
		return nil
	}
	fetch := func(artifacts []string) ([]string, error) {
		if artifacts == nil {
			return nil, nil
		}
		return r.Importer.Fetch(ctx, artifacts...)
	}
	missing, _ := platformOf(b.Unit.RuntimeClasspath())
	platform, err := fetch(missing)
	runner, runnerErr := r.Kit.JUnit(ctx, func() ([]string, error) { return fetch(vintage) })
	err = cmp.Or(err, runnerErr)
	if err != nil {
		return cannotFetch("the JUnit Platform", err)
	}
	running := b.Unit.Running
	jdk := r.jdkFor(b.SourceSet)
	baseDir := r.baseDir(b.SourceSet)
	args := append(r.jvmArgs(b.SourceSet), "-ea", "-Dbasedir="+baseDir)
	if len(b.names) <= fewClasses {
		args = append(args, "-XX:TieredStopAtLevel=1")
	}
	names := filepath.Join(r.monitor.Scratch(), "tests")
	if err := os.WriteFile(names, []byte(strings.Join(b.names, "\n")), 0o600); err != nil {
		return err
	}
	entries := slices.Concat(r.classpath(c, b), platform, []string{runner})
	classpath, err := classpathArgs(runtime.GOOS, build.Version(jdk), r.monitor.Scratch(), entries)
	if err != nil {
		return err
	}
	for _, set := range b.closure() {
		agents.measure(set, c.classes(set))
	}
	events, err := reporter.Open(func(event reporter.Event) { r.forward(event, b.SourceSet) })
	if err != nil {
		return err
	}
	spec := proc.Spec{
		Path: helpers.Java(jdk),
		Dir:  cmp.Or(r.Template.Dir, running.Dir, baseDir),
		Env:  slices.Concat(r.Kit.Env, assignments("", running.Environment), r.Template.Env, []string{events.Variable()}),
		Args: slices.Concat(
			args,
			running.Arguments,
			splitArgLine(running.ArgLine),
			assignments("-D", running.Properties),
			r.Template.RuntimeArgs,
			agents.arguments,
			classpath,
			[]string{"sextant.junit.Runner", names},
		),
	}
	err = proc.Stream(ctx, spec, r.monitor.Stdout(), r.monitor.Stderr())
	if exit, ok := errors.AsType[*proc.ExitError](err); ok {
		err = fmt.Errorf("its process ended with status %d. %s", exit.Code, exit.Tail)
	}
	return errors.Join(err, events.Close())
}

func cannotFetch(what string, cause error) error {
	return fault.New(fault.EngineMissing, "%s could not be fetched: %v", what, cause).
		WithHint("Sextant downloads it from Maven's repositories, using the user's settings.xml.")
}

func assignments(prefix string, values map[string]string) (list []string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		list = append(list, prefix+name+"="+values[name])
	}
	return list
}

var (
	argument = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
	quoted   = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
)

// splitArgLine reads Surefire's argLine.
func splitArgLine(line string) []string {
	arguments := argument.FindAllString(line, -1)
	for i, written := range arguments {
		arguments[i] = quoted.ReplaceAllString(written, "$1$2")
	}
	return arguments
}
