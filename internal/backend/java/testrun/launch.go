package testrun

import (
	"archive/zip"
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
	"sync"

	"sextant/internal/backend/java/build"
	"sextant/internal/backend/java/helpers"
	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/run/reporter"
)

// vintage runs JUnit 4 on the platform, and has the oldest API that our runner needs.
var vintage = []string{"org.junit.vintage:junit-vintage-engine:5.10.5", "org.junit.platform:junit-platform-launcher:1.10.5"}

var testLibrary = regexp.MustCompile(`^(junit-[a-z-]+|junit|org\.junit|testng)[-_](\d[\w.-]*)\.jar$`)

// platformOf returns the artifacts that a class path lacks to run on the JUnit Platform, or why it cannot.
func platformOf(classpath []string) (lacking []string, reason string) {
	versions := map[string]string{}
	for _, entry := range classpath {
		if parts := testLibrary.FindStringSubmatch(filepath.Base(entry)); parts != nil {
			versions[strings.TrimPrefix(parts[1], "org.")] = parts[2]
		}
	}
	switch platform := versions["junit-platform-commons"]; {
	case versions["testng"] != "":
		return nil, "TestNG"
	case platform != "":
		if versions["junit-platform-launcher"] == "" {
			lacking = append(lacking, "org.junit.platform:junit-platform-launcher:"+platform)
		}
		if api := versions["junit-jupiter-api"]; api != "" && versions["junit-jupiter-engine"] == "" {
			lacking = append(lacking, "org.junit.jupiter:junit-jupiter-engine:"+api)
		}
		return lacking, ""
	case engines.Range{Min: "4.12"}.Contains(versions["junit"]):
		return vintage, ""
	default:
		return nil, "the lack of JUnit 4.12 or later"
	}
}

// processors remembers of each jar whether it has an annotation processor.
var processors sync.Map

// isProcessor leaves out Lombok, which the server runs itself.
func isProcessor(jar string) bool {
	known, asked := processors.Load(jar)
	if !asked {
		known = false
		if archive, err := zip.OpenReader(jar); err == nil {
			known = !strings.HasPrefix(filepath.Base(jar), "lombok-") &&
				slices.ContainsFunc(
					archive.File,
					func(f *zip.File) bool { return f.Name == "META-INF/services/javax.annotation.processing.Processor" },
				)
			_ = archive.Close()
		}
		processors.Store(jar, known)
	}
	return known == true
}

// compiled is the server's classes as they were when a job was planned. It compiles on while the job runs.
type compiled struct {
	dir    string
	errors []lang.Problem
}

func (c *compiled) discard() { _ = os.RemoveAll(c.dir) }

func (c *compiled) classes(p *SourceSet) string { return filepath.Join(c.dir, p.Name) }

func (r *testRun) compile(ctx context.Context, batches []*batch) (*compiled, error) {
	var projects []*SourceSet
	for _, b := range batches {
		projects = append(
			projects,
			slices.DeleteFunc(b.closure(), func(p *SourceSet) bool { return slices.Contains(projects, p) })...)
	}
	problems, err := r.problemsIn(ctx, projects)
	c := &compiled{}
	for _, problem := range problems {
		if problem.Severity == lang.Error {
			c.errors = append(c.errors, problem)
		}
	}
	if err != nil || c.errors != nil || projects == nil {
		return c, err
	}
	c.dir, err = os.MkdirTemp("", "sextant-classes-")
	if err != nil {
		return nil, err
	}
	runtime.AddCleanup(c, func(dir string) { _ = os.RemoveAll(dir) }, c.dir) // A job that is refused never runs.
	for _, p := range projects {
		if err := os.CopyFS(
			c.classes(p),
			os.DirFS(p.ClassesDir),
		); err != nil &&
			!errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return c, nil
}

// classpath puts our copies and the resources in the place of the build's outputs.
func (r *testRun) classpath(c *compiled, b *batch) (entries []string) {
	for _, p := range b.closure() {
		entries = append(entries, c.classes(p))
		if p.Unit.Tool() == "" {
			for _, root := range p.Unit.Roots {
				entries = append(entries, root.Dir) // Eclipse keeps resources among the sources.
			}
		}
	}
	needed := slices.Concat(b.Unit.Outputs, b.Unit.RuntimeClasspath())
	for _, entry := range needed {
		// A unit may have resources and no source.
		if at := slices.IndexFunc(r.Units, func(unit build.Unit) bool { return slices.Contains(unit.Outputs, entry) }); at >= 0 {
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

// fewClasses is up to how many a JVM starts in its quick way, which would slow a long run down.
const fewClasses = 3

// launch runs a batch on the JUnit Platform.
func (r *testRun) launch(ctx context.Context, i *jvmAgents, c *compiled, b *batch) error {
	if b.names == nil {
		return nil
	}
	fetch := func(artifacts []string) ([]string, error) {
		if artifacts == nil {
			return nil, nil
		}
		return r.Importer.Fetch(ctx, artifacts...)
	}
	lacking, _ := platformOf(b.Unit.RuntimeClasspath())
	platform, err := fetch(lacking)
	runner, runnerErr := r.Kit.JUnit(ctx, func() ([]string, error) { return fetch(vintage) })
	if err = cmp.Or(err, runnerErr); err != nil {
		return cannotFetch("the JUnit Platform", err)
	}
	jdk, running := r.Importer.UserJDK(), b.Unit.Running
	if build.Version(jdk) < b.Level {
		jdk = r.Kit.JDK
	}
	home := r.Root
	if b.Unit.BuildFile != "" {
		home = filepath.Dir(b.Unit.BuildFile)
	}
	args := []string{"-ea", "-XX:-UsePerfData", "-Duser.home=" + r.Importer.Home(), "-Dbasedir=" + home}
	if len(b.names) <= fewClasses {
		args = append(args, "-XX:TieredStopAtLevel=1")
	}
	if slices.Contains(b.Unit.Arguments, "--enable-preview") {
		args = append(args, "--enable-preview")
	}
	names, classpath := filepath.Join(
		r.monitor.Scratch(),
		"tests",
	), strings.Join(
		slices.Concat(r.classpath(c, b), platform, []string{runner}),
		string(os.PathListSeparator),
	)
	if err := os.WriteFile(names, []byte(strings.Join(b.names, "\n")), 0o600); err != nil {
		return err
	}
	// A class path can be longer than a command line may be.
	located := []string{"-cp", classpath}
	if build.Version(jdk) > 8 {
		located = []string{"@" + filepath.Join(r.monitor.Scratch(), "classpath")}
		if err := os.WriteFile(
			located[0][1:],
			[]byte(`-cp "`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(classpath)+`"`),
			0o600,
		); err != nil {
			return err
		}
	}
	for _, p := range b.closure() {
		i.measure(p, c.classes(p))
	}
	events, err := reporter.Open(func(event reporter.Event) { r.forward(event, b.SourceSet) })
	if err != nil {
		return err
	}
	spec := proc.Spec{
		Path: helpers.Java(
			jdk,
		),
		Dir: cmp.Or(r.Template.Dir, running.Dir, home),
		Env: slices.Concat(r.Kit.Env, assignments("", running.Environment), r.Template.Env, []string{events.Variable()}),
		Args: slices.Concat(
			args,
			running.Arguments,
			splitLine(running.ArgLine),
			assignments("-D", running.Properties),
			r.Template.RuntimeArgs,
			i.arguments,
			located,
			[]string{"sextant.junit.Runner", names},
		),
	}
	err = proc.Stream(ctx, spec, r.monitor.Stdout(), r.monitor.Stderr())
	if exit, failed := errors.AsType[*proc.ExitError](err); failed {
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

// splitLine reads Surefire's argLine.
func splitLine(line string) []string {
	arguments := argument.FindAllString(line, -1)
	for i, written := range arguments {
		arguments[i] = quoted.ReplaceAllString(written, "$1$2")
	}
	return arguments
}
