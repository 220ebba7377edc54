package java

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/java/build"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// A batch is the tests of one unit, which share a JVM.
type batch struct {
	*project
	// names are binary class names, each with #method unless it runs whole.
	names []string
	// needs says why only the unit's own build can run them, if that is so.
	needs []string
}

// A testRun is one job.
type testRun struct {
	*snapshot
	engine *engine
	lang.TestRequest
	monitor lang.Monitor
	// byKey maps "package/Name.java" to the source.
	byKey map[string]string
	// broken is set once a build has failed.
	broken bool
}

func (e *engine) newTestRun(request lang.TestRequest) *testRun {
	r := &testRun{snapshot: e.current.Load(), engine: e, TestRequest: request, byKey: map[string]string{}}
	for _, f := range r.sources(func(f *file) bool { return r.places[f.path].unbuilt == "" }) {
		key := strings.TrimPrefix(strings.ReplaceAll(f.packageName, ".", "/")+"/"+filepath.Base(f.path), "/")
		if _, taken := r.byKey[key]; taken {
			r.byKey[r.ownerOf(f.path).name+"/"+key] = f.path
		} else {
			r.byKey[key] = f.path
		}
	}
	return r
}

// sourceOf finds a file by its package and name. Where several units have one, it prefers that of the near ones.
func (r *testRun) sourceOf(key string, near []*project) string {
	for _, p := range near {
		if path := r.byKey[p.name+"/"+key]; path != "" {
			return path
		}
	}
	return r.byKey[key]
}

func (s *snapshot) ownerOf(path string) *project {
	for _, p := range s.projects {
		if _, holds := slices.BinarySearch(p.files, path); holds {
			return p
		}
	}
	return &project{}
}

func (e *engine) TestJob(ctx context.Context, request lang.TestRequest) (lang.Job, error) {
	r := e.newTestRun(request)
	batches, err := r.batches(ctx)
	if err != nil {
		return nil, err
	}
	// A build that runs some of its tests runs all that are selected.
	var direct []*batch
	var tops []string
	for _, b := range batches {
		if b.needs != nil && !slices.Contains(tops, b.unit.Top) {
			tops = append(tops, b.unit.Top)
		}
	}
	for _, b := range batches {
		if !slices.Contains(tops, b.unit.Top) {
			direct = append(direct, b)
		}
	}
	compiled, err := r.compile(ctx, direct)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, monitor lang.Monitor) error {
		defer compiled.discard()
		r.monitor = monitor
		if compiled.errors != nil {
			monitor.Found(compiled.errors...)
			return nil
		}
		monitor.Missed(r.gaps...)
		return r.instrumented(ctx, func(ctx context.Context, i *jvmAgents) error {
			for _, top := range tops {
				if err := r.throughBuild(
					ctx,
					i,
					slices.DeleteFunc(slices.Clone(batches), func(b *batch) bool { return b.unit.Top != top }),
				); err != nil ||
					r.broken {
					return err
				}
			}
			for _, b := range direct {
				if err := r.launch(ctx, i, compiled, b); err != nil {
					return err
				}
			}
			return nil
		})
	}, nil
}

// inside matches the case that names a nested class or a method, which may be inherited.
var inside = regexp.MustCompile(`^((?:[.$][\pL_][\pL\d_]*)*?)(?:[#.]([\pL_$][\pL\d_$]*))?(?:\(\))?(\[.*)?$`)

func (r *testRun) batches(ctx context.Context) (batches []*batch, err error) {
	tests, _, err := r.engine.Tests(ctx)
	if err != nil {
		return nil, err
	}
	batchOf := func(path string) *batch {
		owner := r.ownerOf(path)
		at := slices.IndexFunc(batches, func(b *batch) bool { return b.project == owner })
		if at < 0 {
			at, batches = len(batches), append(batches, &batch{project: owner, needs: r.needs(owner)})
		}
		return batches[at]
	}
	for _, path := range r.Files {
		batchOf(path) // One with a syntax error may show no test.
	}
	for _, test := range tests {
		if _, whole := slices.BinarySearch(r.Files, test.Path); test.Group && (r.All || whole) {
			// One file runs whatever it is called. Of more, those run that the build would.
			if b := batchOf(test.Path); len(r.Files) == 1 || b.unit.Running.Takes(test.Handle) {
				b.names = append(b.names, test.Handle)
			}
		}
	}
	for _, test := range r.Tests {
		parts, name := inside.FindStringSubmatch(test.Case), test.Handle
		if parts == nil || !test.Group && parts[1]+parts[2] != "" {
			return nil, fault.New(fault.NotFound, "no test matches %q", test.ID+test.Case).WithHint("Call list_tests to see the " +
				"available tests.")
		}
		name += strings.ReplaceAll(parts[1], ".", "$")
		if parts[2] != "" {
			name += "#" + parts[2]
		}
		batchOf(test.Path).names = append(batchOf(test.Path).names, name)
	}
	for _, b := range batches {
		if b.needs != nil && b.unit.Tool() == "" {
			return nil, fault.New(fault.Unsupported, "the tests of %s need a Maven or Gradle build, because of %s",
				b.unit.Name, strings.Join(b.needs, ", ")).
				WithHint("Run them with the project's own command.")
		}
	}
	return batches, nil
}

// closure returns a unit and those on its class path when it runs.
func (s *snapshot) closure(p *project) []*project {
	projects := []*project{p}
	for _, entry := range classpathOf(p.unit) {
		if other := s.producer(entry); other != nil && !slices.Contains(projects, other) {
			projects = append(projects, other)
		}
	}
	return projects
}

func classpathOf(unit build.Unit) []string {
	return slices.Concat(unit.Running.Classpath, unit.Classpath)
}

// needs names what the compiler of the server and the JUnit Platform cannot stand in for.
func (s *snapshot) needs(p *project) (needs []string) {
	for _, other := range s.closure(p) {
		needs = append(
			needs,
			slices.DeleteFunc(slices.Clone(other.unit.Generators), func(name string) bool { return name == "annotation processors" })...)
		needs = append(needs, other.unit.Running.Needs...)
		if other.unit.Tool() == "maven" && slices.ContainsFunc(other.unit.Classpath, isProcessor) {
			needs = append(needs, "an annotation processor")
		}
		if slices.ContainsFunc(
			other.files,
			func(path string) bool { return s.Lookup(path).isModuleInfo() && s.Lookup(path).mentions("provides") },
		) &&
			other.unit.Tool() != "" {
			needs = append(needs, "the services of a module")
		}
	}
	if _, reason := platformOf(classpathOf(p.unit)); reason != "" {
		needs = append(needs, reason)
	}
	slices.Sort(needs)
	return slices.Compact(needs)
}

func (e *engine) BuildJob(ctx context.Context, clean bool) (lang.Job, error) {
	r := e.newTestRun(lang.TestRequest{})
	var tops []build.Unit
	var plain []*project
	for _, p := range r.projects {
		if p.unit.Tool() == "" && !p.loose {
			plain = append(plain, p)
		} else if !p.loose && !slices.ContainsFunc(tops, func(unit build.Unit) bool { return unit.Top == p.unit.Top }) {
			tops = append(tops, p.unit)
		}
	}
	problems, err := r.problemsIn(ctx, plain)
	if len(tops) == 0 {
		problems = append(problems, e.newReader().buildProblems()...)
	}
	return func(ctx context.Context, monitor lang.Monitor) error {
		r.monitor = monitor
		monitor.Found(problems...)
		monitor.Missed(r.gaps...)
		for _, top := range tops {
			spec, err := e.importer.Command(ctx, top)
			if err != nil {
				return err
			}
			if clean {
				spec.Args = append(spec.Args, "clean")
			}
			spec.Args = append(spec.Args, map[string]string{"maven": "test-compile", "gradle": "testClasses"}[top.Tool()])
			log := &buildLog{run: r, file: top.Top}
			if err := log.conclude(log.follow(ctx, spec, func(string) {})); err != nil {
				return err
			}
		}
		return nil
	}, err
}

// problemsIn has the server compile, and returns what it finds in some units.
func (r *testRun) problemsIn(ctx context.Context, projects []*project) ([]lang.Problem, error) {
	if len(projects) == 0 {
		return nil, nil
	}
	problems, err := r.engine.Problems(ctx, false)
	return slices.DeleteFunc(problems.List, func(problem lang.Problem) bool {
		return !slices.Contains(projects, r.ownerOf(problem.Path)) &&
			!slices.ContainsFunc(projects, func(p *project) bool { return p.unit.BuildFile == problem.Path })
	}), err
}

func (r *testRun) relative(path string) string { return text.Relative(r.engine.launch.Root, path) }
