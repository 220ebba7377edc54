package testrun

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"sextant/internal/backend/java/build"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// A batch is the tests of one source set, which share a JVM.
type batch struct {
	*SourceSet
	// names are binary class names, each with #method unless it runs whole.
	names []string
	// needs says why only the unit's own build can run them, if that is so.
	needs []string
}

// A testRun is one job.
type testRun struct {
	*Project
	lang.TestRequest
	monitor lang.Monitor
	// byKey maps "package/Name.java" to the source.
	byKey map[string]string
	// isTest marks the test sources, by path.
	isTest map[string]bool
	// toolArgs are the caller's for Maven or Gradle.
	toolArgs []string
	// buildFailed is set once a build has failed.
	buildFailed bool
}

func (project *Project) newTestRun(request lang.TestRequest) *testRun {
	r := &testRun{Project: project, TestRequest: request, byKey: map[string]string{}, isTest: map[string]bool{}}
	for _, f := range project.Sources {
		if !f.IsBuilt {
			continue
		}
		r.isTest[f.Path] = f.IsTest
		key := strings.TrimPrefix(strings.ReplaceAll(f.Package, ".", "/")+"/"+filepath.Base(f.Path), "/")
		if _, ok := r.byKey[key]; ok {
			r.byKey[r.ownerOf(f.Path).Name+"/"+key] = f.Path
		} else {
			r.byKey[key] = f.Path
		}
	}
	return r
}

// sourceOf finds a file by its package and name. Where several source sets have one, it prefers those in near.
func (r *testRun) sourceOf(key string, near []*SourceSet) string {
	for _, set := range near {
		path := r.byKey[set.Name+"/"+key]
		if path != "" {
			return path
		}
	}
	return r.byKey[key]
}

// jvmOption matches the arguments of a caller that are for the tests' JVM. The others are for Maven or Gradle.
var jvmOption = regexp.MustCompile(`^(?:-[DX]|-(?:ea|da|javaagent)\b|--add-\w+=|--enable-preview)`)

// TestJob plans a run of the selected tests, and copies the classes of those that run without their build.
func (project *Project) TestJob(ctx context.Context, request lang.TestRequest) (lang.Job, error) {
	r := project.newTestRun(request)
	for _, arg := range request.Args {
		if jvmOption.MatchString(arg) {
			r.Template.RuntimeArgs = append(slices.Clip(r.Template.RuntimeArgs), arg)
		} else {
			r.toolArgs = append(r.toolArgs, arg)
		}
	}
	batches, err := r.batches(ctx)
	if err != nil {
		return nil, err
	}
	// A build that runs some of its tests runs all that are selected.
	var direct []*batch
	var tops []string
	for _, b := range batches {
		if b.needs != nil && !slices.Contains(tops, b.Unit.Top) {
			tops = append(tops, b.Unit.Top)
		}
	}
	for _, b := range batches {
		if !slices.Contains(tops, b.Unit.Top) {
			direct = append(direct, b)
		}
	}
	return r.jobAfterCompiling(ctx, direct, func(ctx context.Context, compiled *classSnapshot) error {
		return r.withAgents(ctx, func(ctx context.Context, agents *jvmAgents) error {
			for _, top := range tops {
				ofBuild := slices.DeleteFunc(slices.Clone(batches), func(b *batch) bool { return b.Unit.Top != top })
				err := r.runWithBuildTool(ctx, agents, ofBuild)
				if err != nil || r.buildFailed {
					return err
				}
			}
			for _, b := range direct {
				if err := r.launch(ctx, agents, compiled, b); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// jobAfterCompiling copies the classes of some batches now. Its job reports their errors, or else runs.
func (r *testRun) jobAfterCompiling(
	ctx context.Context, batches []*batch, run func(context.Context, *classSnapshot) error,
) (lang.Job, error) {
	compiled, err := r.compile(ctx, batches)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, monitor lang.Monitor) error {
		defer compiled.discard()
		r.monitor = monitor
		if compiled.errors != nil {
			monitor.AddProblems(compiled.errors...)
			return nil
		}
		monitor.AddGaps(r.Gaps...)
		return run(ctx, compiled)
	}, nil
}

// memberCase matches the case that names a nested class or a method, which may be inherited.
var memberCase = regexp.MustCompile(`^((?:[.$][\pL_][\pL\d_]*)*?)(?:[#.]([\pL_$][\pL\d_$]*))?(?:\(\))?(\[.*)?$`)

func (r *testRun) batches(ctx context.Context) (batches []*batch, err error) {
	tests, _, err := r.Engine.Tests(ctx)
	if err != nil {
		return nil, err
	}
	batchOf := func(path string) *batch {
		owner := r.ownerOf(path)
		at := slices.IndexFunc(batches, func(b *batch) bool { return b.SourceSet == owner })
		if at < 0 {
			at = len(batches)
			batches = append(batches, &batch{SourceSet: owner, needs: r.needsOf(owner)})
		}
		return batches[at]
	}
	for _, path := range r.Files {
		batchOf(path) // One with a syntax error may show no test.
	}
	for _, test := range tests {
		_, whole := slices.BinarySearch(r.Files, test.Path)
		if test.Group && (r.All || whole) {
			// One file runs whatever it is called. Of more, those run that the build would.
			b := batchOf(test.Path)
			if len(r.Files) == 1 || b.Unit.Running.Takes(test.Handle) {
				b.names = append(b.names, test.Handle)
			}
		}
	}
	for _, b := range batches {
		if r.All {
			b.names = append(b.names, r.unlistedClasses(b, tests)...)
		}
	}
	for _, test := range r.Tests {
		parts := memberCase.FindStringSubmatch(test.Case)
		if parts == nil || !test.Group && parts[1]+parts[2] != "" {
			return nil, fault.New(fault.NotFound, "no test matches %q", test.ID+test.Case).
				WithHint("Call list_tests to see the available tests.")
		}
		name := test.Handle + strings.ReplaceAll(parts[1], ".", "$")
		if parts[2] != "" {
			name += "#" + parts[2]
		}
		b := batchOf(test.Path)
		b.names = append(b.names, name)
	}
	for _, b := range batches {
		if b.needs != nil && r.Runner == lang.DirectRunner {
			return nil, fault.New(fault.Unsupported, "the tests of %s cannot run directly, because of %s",
				b.Unit.Name, strings.Join(b.needs, ", ")).
				WithHint("Omit `runner`.")
		}
		if b.needs != nil && b.Unit.Tool() == "" {
			return nil, fault.New(fault.Unsupported, "the tests of %s need a Maven or Gradle build, because of %s",
				b.Unit.Name, strings.Join(b.needs, ", ")).
				WithHint("Run them with the project's own command.")
		}
	}
	return batches, nil
}

// unlistedClasses returns those that the build would offer to JUnit, though their text shows no test. A library's
// annotation or engine may find some.
func (r *testRun) unlistedClasses(b *batch, listed []lang.Test) (names []string) {
	hasTests := map[string]bool{}
	for _, test := range listed {
		hasTests[test.Path] = true
	}
	for _, source := range r.Sources {
		stem, isJava := strings.CutSuffix(filepath.Base(source.Path), ".java")
		name := strings.TrimPrefix(source.Package+"."+stem, ".")
		_, isOwn := slices.BinarySearch(b.Files, source.Path)
		if isOwn && isJava && source.DeclaresOneClass && source.IsTest && !hasTests[source.Path] && b.Unit.Running.Takes(name) {
			names = append(names, name)
		}
	}
	return names
}

// needsOf names why the build is to run a source set's tests. The direct runner, if it is asked for, does without what
// it can, and says so.
func (r *testRun) needsOf(s *SourceSet) []string {
	needs := r.compilingNeeds(s)
	if r.Runner == lang.DirectRunner && needs != nil {
		reason := "the direct runner leaves out " + strings.Join(needs, ", ")
		r.Gaps = append(slices.Clip(r.Gaps), lang.Gap{Path: cmp.Or(s.Unit.BuildFile, r.Root), Reason: reason})
		needs = nil
	}
	if s.needsKotlin() && r.Runner == lang.DirectRunner {
		needs = append(needs, "Kotlin")
	}
	if _, reason := platformOf(s.Unit.RuntimeClasspath()); reason != "" {
		needs = append(needs, reason)
	}
	if r.toolArgs != nil {
		needs = append(needs, "the argument "+r.toolArgs[0])
	}
	if r.Runner == lang.BuildRunner {
		needs = append(needs, "the argument `runner`")
	}
	return needs
}

// compilingNeeds names what the server's compiler cannot stand in for.
func (r *testRun) compilingNeeds(s *SourceSet) (needs []string) {
	for _, entry := range s.needed() {
		if at := r.producerOf(entry); at >= 0 {
			needs = append(needs, r.Units[at].Needs()...)
		}
	}
	if s.needsKotlin() {
		needs = append(needs, "Kotlin")
	}
	for _, other := range s.closure() {
		if other.ProcessorsFailed {
			needs = append(needs, "annotation processors that fail outside the build")
		}
		if other.ProvidesServices && other.Unit.Tool() != "" {
			needs = append(needs, "the services of a module")
		}
	}
	slices.Sort(needs)
	return slices.Compact(needs)
}

// BuildJob plans a run of each Maven or Gradle build. For other source sets it reports the server's problems.
func (project *Project) BuildJob(ctx context.Context, clean bool) (lang.Job, error) {
	r := project.newTestRun(lang.TestRequest{})
	var tops []build.Unit
	var plain []*SourceSet
	for _, set := range r.SourceSets {
		if set.Unit.Tool() == "" && !set.Loose {
			plain = append(plain, set)
		} else if !set.Loose && !slices.ContainsFunc(tops, func(unit build.Unit) bool { return unit.Top == set.Unit.Top }) {
			tops = append(tops, set.Unit)
		}
	}
	problems, err := r.problemsIn(ctx, plain)
	if len(tops) == 0 {
		problems = append(problems, r.Engine.BuildProblems()...)
	}
	return func(ctx context.Context, monitor lang.Monitor) error {
		r.monitor = monitor
		monitor.AddProblems(problems...)
		monitor.AddGaps(r.Gaps...)
		for _, top := range tops {
			if err := r.build(ctx, top, clean); err != nil {
				return err
			}
		}
		return nil
	}, err
}

// build has Maven or Gradle compile the whole build of a unit.
func (r *testRun) build(ctx context.Context, top build.Unit, clean bool) error {
	spec, err := r.Importer.Command(ctx, top)
	if err != nil {
		return err
	}
	if clean {
		spec.Args = append(spec.Args, "clean")
	}
	spec.Args = append(spec.Args, map[string]string{"maven": "test-compile", "gradle": "testClasses"}[top.Tool()])
	log := &buildLog{run: r, file: top.Top}
	started := time.Now()
	exit := log.follow(ctx, spec, func(string) {})
	if err := log.finish(exit); err != nil || exit != nil {
		return err
	}
	_ = r.Importer.NoteBuilt(top, started) // Without it, a gap may stay.
	return nil
}

// problemsIn has the server compile, and returns what it finds in some source sets.
func (r *testRun) problemsIn(ctx context.Context, sets []*SourceSet) ([]lang.Problem, error) {
	if len(sets) == 0 {
		return nil, nil
	}
	problems, err := r.Engine.Problems(ctx, false)
	return slices.DeleteFunc(problems.List, func(problem lang.Problem) bool {
		return !slices.Contains(sets, r.ownerOf(problem.Path)) &&
			!slices.ContainsFunc(sets, func(set *SourceSet) bool { return set.Unit.BuildFile == problem.Path })
	}), err
}

func (r *testRun) relative(path string) string { return text.Relative(r.Root, path) }
