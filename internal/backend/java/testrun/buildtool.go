package testrun

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/progress"
	"sextant/internal/run/reporter"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// runWithBuildTool has Maven or Gradle run batches, which are all of one build.
func (r *testRun) runWithBuildTool(ctx context.Context, agents *jvmAgents, batches []*batch) error {
	var needs []string
	for _, b := range batches {
		needs = append(needs, b.needs...)
		for _, set := range b.closure() {
			agents.measure(set, set.Unit.Running.Classes)
			if set.HasKotlin {
				agents.measure(set, set.Unit.Kotlin.Classes)
			}
		}
	}
	slices.Sort(needs)
	unit := batches[0].Unit
	spec, err := r.Importer.Command(ctx, unit)
	if err != nil {
		return err
	}
	reason := fmt.Sprintf("running %s, because of %s", r.relative(unit.Top), strings.Join(slices.Compact(needs), ", "))
	progress.Report(ctx, "%s", reason)
	fmt.Fprintf(r.monitor.Stdout(), "[sextant] %s\n", reason)
	spec.Args = append(spec.Args, r.toolArgs...)
	arguments := slices.Concat(r.Template.RuntimeArgs, agents.arguments)
	if unit.Tool() == "gradle" {
		return r.runWithGradle(ctx, spec, arguments, batches)
	}
	return r.runWithMaven(ctx, spec, arguments, batches)
}

func (r *testRun) runWithGradle(ctx context.Context, spec proc.Spec, arguments []string, batches []*batch) error {
	script, err := r.Kit.GradleScript("tests.gradle")
	if err != nil {
		return err
	}
	spec.Args = append(spec.Args, "--init-script", script, "--continue")
	tasks := map[string][]string{}
	environment := map[string]string{}
	for _, b := range batches {
		task := b.Unit.Running.Task
		if task == "" {
			r.monitor.AddGaps(lang.Gap{Path: b.Unit.BuildFile, Reason: "no test task runs " + b.Unit.Name})
		} else if r.All || b.names != nil {
			spec.Args = append(spec.Args, task)
			tasks[task] = []string{}
		}
		for _, name := range b.names {
			if !r.All && task != "" {
				tasks[task] = append(tasks[task], strings.Replace(name, "#", ".", 1))
			}
		}
	}
	for _, entry := range r.Template.Env {
		name, value, _ := strings.Cut(entry, "=")
		environment[name] = value
	}
	file := filepath.Join(r.monitor.Scratch(), "request.json")
	request, _ := json.Marshal(map[string]any{ // It holds only strings.
		"tasks":       tasks,
		"arguments":   append([]string{}, arguments...),
		"environment": environment,
		"directory":   r.Template.Dir,
		"measures":    r.Mode == lang.CoverageMode,
	})
	if err := os.WriteFile(file, request, 0o600); err != nil || len(tasks) == 0 {
		return err
	}
	log := &buildLog{run: r, file: batches[0].Unit.Top}
	events, err := reporter.Open(func(event reporter.Event) {
		log.tested.Store(true)
		r.forward(event, batches[0].SourceSet)
	})
	if err != nil {
		return err
	}
	spec.Env = append(spec.Env, events.Variable(), "SEXTANT_REQUEST="+file)
	err = log.follow(ctx, spec, func(string) {})
	reporterErr := events.Close()
	return errors.Join(log.finish(err), reporterErr)
}

var (
	surefireStart = regexp.MustCompile(`^(?:\[INFO\] )?Running ([\pL_$][\pL\d_$.]*)$`)
	surefireEnd   = regexp.MustCompile(`^(?:\[\w+\] )?Tests run: \d+`)
)

func (r *testRun) runWithMaven(ctx context.Context, spec proc.Spec, arguments []string, batches []*batch) error {
	spec.Env = append(spec.Env, r.Template.Env...)
	spec.Args = append(
		spec.Args,
		"test",
		"-Dmaven.test.failure.ignore=true",
		"-DtrimStackTrace=false",
		"-Dsurefire.failIfNoSpecifiedTests=false",
		"-DfailIfNoTests=false",
	)
	if !r.All {
		var modules, names []string
		for _, b := range batches {
			modules = append(modules, filepath.ToSlash(text.Relative(spec.Dir, filepath.Dir(b.Unit.BuildFile))))
			names = append(names, b.names...)
		}
		spec.Args = append(
			spec.Args,
			"--projects",
			strings.Join(modules, ","),
			"--also-make",
			"-Dtest="+cmp.Or(strings.Join(names, ","), "None"),
		)
	}
	if r.Mode == lang.CoverageMode {
		spec.Args = append(spec.Args, "-Djacoco.skip=true") // A second agent would fail.
	}
	if len(arguments) > 0 {
		// Unlike argLine, this is added whatever the project has set.
		for n, arg := range arguments {
			// Surefire takes either quote. The single one passes mvn.cmd untouched.
			quote := `'`
			if strings.Contains(arg, `'`) {
				quote = `"`
			}
			arguments[n] = quote + arg + quote
		}
		spec.Args = append(spec.Args, "-Dmaven.surefire.debug=-Dsextant=true "+strings.Join(arguments, " "))
	}
	reports := &surefireReports{run: r, stamps: map[string]watch.Stamp{}, reported: map[string]int{}}
	for _, set := range r.SourceSets {
		if set.Unit.Top == batches[0].Unit.Top && set.Unit.Running.Reports != "" {
			reports.sets = append(reports.sets, set)
		}
	}
	reports.each(func(*SourceSet, string) bool { return true })
	log := &buildLog{run: r, file: batches[0].Unit.Top}
	running := ""
	err := log.follow(ctx, spec, func(line string) {
		class := surefireStart.FindStringSubmatch(line)
		if class != nil {
			log.tested.Store(true)
			running = class[1]
			progress.Report(ctx, "running %s", running)
		} else if surefireEnd.MatchString(line) {
			reports.each(reports.read)
			if strings.Contains(line, "Time elapsed") {
				running = ""
			}
		}
	})
	reports.each(reports.read)
	if running != "" {
		r.monitor.Started(idOf(running, onlyMethod(batches, running))) // Its JVM ended before it did.
	}
	return log.finish(err)
}

// onlyMethod returns the one method of a class that is to run, or "". Surefire announces only classes.
func onlyMethod(batches []*batch, class string) string {
	var methods []string
	for _, b := range batches {
		for _, name := range b.names {
			if owner, method, _ := strings.Cut(name, "#"); owner == class {
				methods = append(methods, method)
			}
		}
	}
	if len(methods) != 1 {
		return ""
	}
	return methods[0]
}
