package testrun

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/backend/java/build"
	"sextant/internal/backend/java/helpers"
	"sextant/internal/lang"
	"sextant/internal/proc"
)

const jacocoVersion = "0.8.14"

// jvmAgents are what a mode adds to each JVM of a run.
type jvmAgents struct {
	arguments []string
	// measured are the source sets whose coverage counts, and classes their folders.
	measured []*SourceSet
	classes  []string
}

func (agents *jvmAgents) measure(set *SourceSet, classes string) {
	isMain := func(root build.Root) bool { return !root.Test }
	isTests := len(set.Unit.Roots) > 0 && !slices.ContainsFunc(set.Unit.Roots, isMain)
	if !isTests && classes != "" && !slices.Contains(agents.classes, classes) {
		agents.measured = append(agents.measured, set)
		agents.classes = append(agents.classes, classes)
	}
}

// withAgents runs the tests in the run's mode.
func (r *testRun) withAgents(ctx context.Context, tests func(context.Context, *jvmAgents) error) error {
	switch r.Mode {
	case lang.CoverageMode:
		return r.withCoverage(ctx, tests)
	case lang.DebugMode:
		return r.withDebugger(ctx, tests)
	default:
		return tests(ctx, &jvmAgents{})
	}
}

func (r *testRun) withCoverage(ctx context.Context, tests func(context.Context, *jvmAgents) error) error {
	jars, err := r.Importer.Fetch(
		ctx, "org.jacoco:org.jacoco.agent:"+jacocoVersion+":runtime", "org.jacoco:org.jacoco.core:"+jacocoVersion,
	)
	if err != nil {
		return cannotFetch("JaCoCo", err)
	}
	// The agent's options end at a comma or an equals sign, which the engines' folder may have.
	agent := filepath.Join(r.monitor.Scratch(), "agent.jar")
	data := filepath.Join(r.monitor.Scratch(), "jacoco.exec")
	content, err := os.ReadFile(filepath.Join(filepath.Dir(jars[0]), "org.jacoco.agent-"+jacocoVersion+"-runtime.jar"))
	err = errors.Join(err, os.WriteFile(agent, content, 0o600))
	if err != nil {
		return err
	}
	// Instrumenting the libraries too would double the time of a short run.
	var includes []string
	for _, f := range r.Sources {
		parts := strings.Split(f.Package, ".")
		pattern := strings.TrimPrefix(strings.Join(parts[:min(len(parts), 2)], ".")+".*", ".")
		if !slices.Contains(includes, pattern) {
			includes = append(includes, pattern)
		}
	}
	option := "-javaagent:" + agent + "=destfile=" + data + ",includes=" + strings.Join(includes, ":")
	agents := &jvmAgents{arguments: []string{option}}
	failure := tests(ctx, agents)
	if _, err := os.Stat(data); err == nil && ctx.Err() == nil {
		if err := r.readCoverage(ctx, jars, data, agents); err != nil {
			r.monitor.AddGaps(lang.Gap{Path: r.Root, Reason: "JaCoCo's data cannot be read: " + err.Error()})
		}
	}
	return failure
}

func (r *testRun) readCoverage(ctx context.Context, jars []string, data string, agents *jvmAgents) error {
	kit := r.Kit
	classes, err := kit.JaCoCo(ctx, jars)
	if err != nil {
		return err
	}
	classpath := strings.Join(append(slices.Clip(jars), classes), string(os.PathListSeparator))
	args := []string{"-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", classpath, "sextant.jacoco.Lines", data}
	output, err := proc.Output(ctx, proc.Spec{Path: helpers.Java(kit.JDK), Env: kit.Env, Args: append(args, agents.classes...)})
	files := map[string]map[int]lang.LineCoverage{}
	for row := range strings.Lines(string(output)) {
		var folder, number, ran, missed int
		var line lang.LineCoverage
		if _, err := fmt.Sscan(row, &folder, &number, &ran, &missed, &line.Branches, &line.Taken); err != nil {
			continue // The JVM may print warnings of its own.
		}
		key := strings.TrimPrefix(strings.TrimSpace(strings.SplitN(row, " ", 7)[6]), "/")
		path := r.sourceOf(key, agents.measured[folder:folder+1])
		if path != "" && !r.isTest[path] {
			line.Hit, line.Missed = ran > 0, missed > 0
			if files[path] == nil {
				files[path] = map[int]lang.LineCoverage{}
			}
			files[path][number] = line
		}
	}
	for path, lines := range files {
		r.monitor.Covered(lang.FileCoverage{Path: path, Lines: lines})
	}
	return err
}
