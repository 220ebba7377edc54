package java

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/backend/java/build"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/progress"
	"sextant/internal/text"
)

// keptRuns covers an edit that is checked, withdrawn and then written, with one run of the processors.
const keptRuns = 3

// A processorRun is the outcome of a unit's annotation processors for one state of the sources. It never changes.
type processorRun struct {
	fingerprint uint64
	// resources are those that the processors read.
	resources stamps
	files     generatedFiles
	markers   []marker
	// shortfall says why files may be missing or old, if they may.
	shortfall string
	// failed is set if the cause is not in the sources.
	failed bool
	// jdk is the one that ran them.
	jdk string
}

// A processorHistory is what Sync remembers of a unit's processors.
type processorHistory struct {
	// runs has the latest first.
	runs []*processorRun
	// annotations are those that the processors take, and path is where they were found.
	annotations []string
	path        string
}

// runProcessors brings the generated sources of every unit up to date, each after those that it depends on.
func (e *engine) runProcessors(ctx context.Context) error {
	runs := map[string]*processorRun{}
	for _, plan := range e.processorPlans(e.current.Load()) {
		name := plan.name
		s := e.current.Load()
		p := s.project(name)
		if p == nil {
			continue
		}
		run, err := e.process(ctx, s, p, plan)
		if err != nil {
			return err
		}
		if run != nil {
			runs[name] = run
			if err := e.publish(ctx, name, run.files); err != nil {
				return err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.published)) {
		if runs[name] == nil && !strings.HasSuffix(name, stubsSuffix) {
			if err := e.publish(ctx, name, nil); err != nil {
				return err
			}
		}
	}
	e.amend(func(s *snapshot) { s.processed = runs })
	return nil
}

// process returns nil for a project in which no processor has anything to do.
func (e *engine) process(ctx context.Context, s *snapshot, p *project, plan processorPlan) (*processorRun, error) {
	hasOwnProcessors := slices.ContainsFunc(plan.folders, func(dir string) bool {
		return text.Exists(filepath.Join(dir, build.ProcessorService))
	})
	if !plan.inJars && !hasOwnProcessors {
		return nil, nil
	}
	history := e.histories[p.name]
	if history == nil {
		history = &processorHistory{}
		e.histories[p.name] = history
	}
	fingerprint := e.fingerprint(s, p, plan.needed)
	for i, run := range history.runs {
		if run.fingerprint == fingerprint && !run.resources.changed() {
			history.runs = slices.Insert(slices.Delete(history.runs, i, i+1), 0, run)
			return run, nil
		}
	}
	request := hostRequest{Path: plan.path, Names: p.unit.Processing.Names}
	if !hasOwnProcessors && (len(request.Names) == 0 || len(plan.folders) == 0) {
		if applies, err := e.processorsApply(ctx, s, p, history, request); err != nil || !applies {
			return nil, err
		}
	}
	if err := e.compile(ctx, plan.needed); err != nil {
		return nil, err
	}
	request.Options = javacOptions(p.unit, plan.jdk, slices.Concat(p.unit.Running.Resources, plan.classpath))
	run, err := e.runHost(ctx, s, p, request)
	if err != nil {
		return nil, err
	}
	run.fingerprint = fingerprint
	if run.shortfall != "" && len(history.runs) > 0 {
		// Without the earlier files, each use of them would be one more error.
		files := maps.Clone(history.runs[0].files)
		maps.Copy(files, run.files)
		run.files = files
	}
	history.runs = slices.Insert(history.runs[:min(len(history.runs), keptRuns-1)], 0, run)
	return run, nil
}

// fingerprint sums up all that a project's processors see, but for what they wrote themselves.
func (e *engine) fingerprint(s *snapshot, p *project, needed []string) uint64 {
	var sum maphash.Hash
	sum.SetSeed(seed)
	_, _ = fmt.Fprint(&sum, s.generation, p.unit.Arguments, p.unit.Processing) // A hash takes all that is written.
	for _, other := range s.projects {
		if other != p && !slices.Contains(needed, other.name) {
			continue
		}
		for _, path := range other.files {
			if other != p || !e.isProcessorOutput(path) {
				_, _ = sum.WriteString(path)
				maphash.WriteComparable(&sum, s.Lookup(path).digest)
			}
		}
	}
	return sum.Sum64()
}

// processorsApply reports whether a source may have an annotation that the processors take.
func (e *engine) processorsApply(
	ctx context.Context, s *snapshot, p *project, history *processorHistory, request hostRequest,
) (bool, error) {
	if path := fmt.Sprint(s.generation, request); history.path != path {
		reply, err := e.hosts.ask(ctx, e.compilerJDK(p.unit), request)
		if err != nil || reply.Failure != "" {
			return true, err // The run itself says what is wrong.
		}
		history.path = path
		history.annotations = reply.Annotations
	}
	for _, annotation := range history.annotations {
		name := strings.TrimSuffix(annotation, ".*")
		word := name[strings.LastIndexAny(name, "./")+1:]
		if word == "*" || slices.ContainsFunc(p.files, func(path string) bool { return s.Lookup(path).mentions(word) }) {
			return true, nil
		}
	}
	return false, nil
}

// compile has the server write the classes of some projects, with the members that Lombok adds.
func (e *engine) compile(ctx context.Context, names []string) error {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return e.current.Load().project(name) == nil })
	if len(names) == 0 {
		return nil
	}
	if err := e.mirrorLock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.mirrorLock.Release(1)
	return e.ask(ctx, "compile", lsp.Object{"names": names}, nil)
}

// runHost runs a project's processors on its copies in the mirror.
func (e *engine) runHost(ctx context.Context, s *snapshot, p *project, request hostRequest) (*processorRun, error) {
	progress.Report(ctx, "running the annotation processors of %s", p.unit.Name)
	request.Files = []string{}
	for copied, original := range s.originals {
		if strings.HasPrefix(copied, "/"+p.name+"/") && !e.isProcessorOutput(original) && !s.Lookup(original).isModuleInfo() {
			request.Files = append(request.Files, filepath.Join(e.mirror, copied))
		}
	}
	slices.Sort(request.Files)
	run := &processorRun{jdk: e.compilerJDK(p.unit), resources: stamps{}, files: generatedFiles{}}
	if len(request.Files) == 0 {
		return run, nil
	}
	request.Resources = p.unit.Running.Resources
	request.Output = filepath.Join(e.options.DataDir, "processing")
	if err := os.RemoveAll(request.Output); err != nil {
		return nil, err
	}
	reply, err := e.hosts.ask(ctx, run.jdk, request)
	if err != nil {
		return nil, err
	}
	for _, path := range reply.Inputs {
		run.resources.note(path)
	}
	for _, message := range reply.Messages {
		m := marker{Project: p.name, Message: message.Text, Offset: message.Offset, Severity: lang.Warning, byProcessor: true}
		if message.File != "" {
			m.File = "/" + text.Relative(e.mirror, message.File)
		}
		if message.Error {
			m.Severity = lang.Error
			run.shortfall = "stopped at an error"
		}
		run.markers = append(run.markers, m)
	}
	run.failed = reply.Failure != ""
	if run.failed {
		run.shortfall = "failed (" + text.Cut(strings.Join(strings.Fields(reply.Failure), " "), maxReasonLength) + ")"
	} else if !reply.Ran {
		run.shortfall = "do not run while a source has a syntax error or repeats a class"
	}
	run.files, err = readGenerated(request.Output)
	return run, err
}

// resourcesChanged reports whether a file that a processor read, and that is no source, has changed.
func (s *snapshot) resourcesChanged() bool {
	for _, run := range s.processed {
		if run.resources.changed() {
			return true
		}
	}
	return false
}
