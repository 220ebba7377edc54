package java

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lang/relay"
	"sextant/internal/proc"
	"sextant/internal/progress"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// throughBuild has Maven or Gradle run batches, which are all of one build.
func (r *testRun) throughBuild(ctx context.Context, i *instruments, batches []*batch) error {
	var needs []string
	for _, b := range batches {
		needs = append(needs, b.needs...)
		for _, p := range r.closure(b.project) {
			i.measure(p, p.unit.Running.Classes)
		}
	}
	slices.Sort(needs)
	unit := batches[0].unit
	spec, err := r.engine.importer.Command(ctx, unit)
	if err != nil {
		return err
	}
	reason := fmt.Sprintf("running %s, because of %s", r.relative(unit.Top), strings.Join(slices.Compact(needs), ", "))
	progress.Report(ctx, "%s", reason)
	fmt.Fprintf(r.monitor.Stdout(), "[sextant] %s\n", reason)
	arguments := slices.Concat(r.Template.RuntimeArgs, i.arguments)
	if unit.Tool() == "gradle" {
		return r.throughGradle(ctx, spec, arguments, batches)
	}
	return r.throughMaven(ctx, spec, arguments, batches)
}

func (r *testRun) throughGradle(ctx context.Context, spec proc.Spec, arguments []string, batches []*batch) error {
	script, err := r.engine.kit.GradleTestScript()
	if err != nil {
		return err
	}
	spec.Args = append(spec.Args, "--init-script", script, "--continue")
	tasks, environment := map[string][]string{}, map[string]string{}
	for _, b := range batches {
		task := b.unit.Running.Task
		if task == "" {
			r.monitor.Missed(lang.Gap{Path: b.unit.BuildFile, Reason: "no test task runs " + b.unit.Name})
		} else if r.All || b.names != nil {
			spec.Args, tasks[task] = append(spec.Args, task), []string{}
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
		"tasks": tasks, "arguments": append([]string{}, arguments...), "environment": environment, "directory": r.Template.Dir, "measures": r.Mode == lang.CoverageMode,
	})
	if err := os.WriteFile(file, request, 0o600); err != nil || len(tasks) == 0 {
		return err
	}
	log := &buildLog{run: r, file: batches[0].unit.Top}
	events, err := relay.Open(func(event relay.Event) {
		log.tested.Store(true)
		r.tell(event, batches[0].project)
	})
	if err != nil {
		return err
	}
	spec.Env = append(spec.Env, events.Variable(), "SEXTANT_REQUEST="+file)
	err = log.follow(ctx, spec, func(string) {})
	lost := events.Close()
	return errors.Join(log.conclude(err), lost)
}

var (
	surefireStart = regexp.MustCompile(`^(?:\[INFO\] )?Running ([\pL_$][\pL\d_$.]*)$`)
	surefireEnd   = regexp.MustCompile(`^(?:\[\w+\] )?Tests run: \d+`)
)

func (r *testRun) throughMaven(ctx context.Context, spec proc.Spec, arguments []string, batches []*batch) error {
	spec.Env = append(spec.Env, r.Template.Env...)
	spec.Args = append(spec.Args, "test", "-Dmaven.test.failure.ignore=true", "-DtrimStackTrace=false", "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false")
	if !r.All {
		var modules, names []string
		for _, b := range batches {
			modules, names = append(modules, filepath.ToSlash(text.Relative(spec.Dir, filepath.Dir(b.unit.BuildFile)))), append(names, b.names...)
		}
		spec.Args = append(spec.Args, "--projects", strings.Join(modules, ","), "--also-make", "-Dtest="+cmp.Or(strings.Join(names, ","), "None"))
	}
	if r.Mode == lang.CoverageMode {
		spec.Args = append(spec.Args, "-Djacoco.skip=true") // A second agent would fail.
	}
	if len(arguments) > 0 {
		// Unlike argLine, this is added whatever the project has set.
		for n, written := range arguments {
			quote := map[bool]string{true: `'`, false: `"`}[strings.Contains(written, `"`)]
			arguments[n] = quote + written + quote
		}
		spec.Args = append(spec.Args, "-Dmaven.surefire.debug=-Dsextant=true "+strings.Join(arguments, " "))
	}
	reports := &surefireReports{run: r, stamps: map[string]watch.Stamp{}, told: map[string]int{}}
	for _, p := range r.projects {
		if p.unit.Top == batches[0].unit.Top && p.unit.Running.Reports != "" {
			reports.projects = append(reports.projects, p)
		}
	}
	reports.each(func(*project, string) bool { return true })
	log, running := &buildLog{run: r, file: batches[0].unit.Top}, ""
	err := log.follow(ctx, spec, func(line string) {
		if class := surefireStart.FindStringSubmatch(line); class != nil {
			log.tested.Store(true)
			running = class[1]
			progress.Report(ctx, "running %s", running)
		} else if surefireEnd.MatchString(line) {
			if reports.each(reports.read); strings.Contains(line, "Time elapsed") {
				running = ""
			}
		}
	})
	if reports.each(reports.read); running != "" {
		r.monitor.Started(idOf(running, "")) // Its JVM ended before it did.
	}
	return log.conclude(err)
}

// surefireReports follows the files in which Surefire gives each class's results.
type surefireReports struct {
	run      *testRun
	projects []*project
	stamps   map[string]watch.Stamp
	// told counts the results that each file has given, as a later class may write it anew with more.
	told map[string]int
}

// each visits the reports that are new, until visit accepts them.
func (s *surefireReports) each(visit func(p *project, path string) bool) {
	for _, p := range s.projects {
		entries, _ := os.ReadDir(p.unit.Running.Reports) // There is none before the first run.
		for _, entry := range entries {
			path := filepath.Join(p.unit.Running.Reports, entry.Name())
			if !strings.HasPrefix(entry.Name(), "TEST-") {
				continue
			}
			if stamp := watch.StampOf(path); stamp != s.stamps[path] && visit(p, path) {
				s.stamps[path] = stamp
			}
		}
	}
}

// maxReport is the size of the largest report that is read with what its tests printed.
const maxReport = 32 << 20

// read reports whether the file was whole.
func (s *surefireReports) read(p *project, path string) bool {
	type detail struct {
		Message string `xml:"message,attr"`
		Trace   string `xml:",chardata"`
	}
	var suite struct {
		Cases []struct {
			Name    string  `xml:"name,attr"`
			Class   string  `xml:"classname,attr"`
			Failure *detail `xml:"failure"`
			Error   *detail `xml:"error"`
			Skipped *detail `xml:"skipped"`
			Out     string  `xml:"system-out"`
			Err     string  `xml:"system-err"`
		} `xml:"testcase"`
	}
	content, err := readReport(path)
	if err != nil || xml.Unmarshal(content, &suite) != nil {
		return false
	}
	seen := map[string]int{}
	for _, c := range suite.Cases {
		result := lang.TestResult{Test: idOf(c.Class, c.Name), Outcome: lang.Passed, Output: c.Out + c.Err}
		if seen[result.Test]++; seen[result.Test] <= s.told[path+result.Test] {
			continue
		}
		switch s.told[path+result.Test]++; {
		case c.Failure != nil:
			result.Outcome, result.Trace = lang.Failed, cmp.Or(c.Failure.Trace, c.Failure.Message)
		case c.Error != nil:
			result.Outcome, result.Trace = lang.Errored, cmp.Or(c.Error.Trace, c.Error.Message)
		case c.Skipped != nil:
			result.Outcome, result.Message = lang.Ignored, c.Skipped.Message
		}
		s.run.monitor.Finished(s.run.explained(result, p))
	}
	return true
}

// readReport leaves out what the tests printed where that would take too much memory.
func readReport(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || info.Size() <= maxReport {
		return os.ReadFile(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	var kept []byte
	printing := false
	lines, flush := proc.EachLine(func(line string) {
		trimmed := strings.TrimSpace(line)
		if printing = printing || strings.HasPrefix(trimmed, "<system-out>") || strings.HasPrefix(trimmed, "<system-err>"); !printing {
			kept = append(append(kept, line...), '\n')
		}
		printing = printing && !strings.HasSuffix(trimmed, "</system-out>") && !strings.HasSuffix(trimmed, "</system-err>")
	})
	_, err = file.WriteTo(lines)
	flush()
	return kept, err
}
