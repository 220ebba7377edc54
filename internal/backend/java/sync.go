package java

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"sextant/internal/backend/java/build"
	"sextant/internal/backend/java/kotlin"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/progress"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// A failed import may be the network's fault, so it is tried again, ever less often.
const (
	firstRetry = time.Minute
	lastRetry  = 30 * time.Minute
	// maxReasonLength keeps a build tool's verbosity out of every answer.
	maxReasonLength = 400
)

func (e *engine) Sync(ctx context.Context, changes []watch.Change) (bool, error) {
	edited := e.buildFiles.Edited(changes, e.isBuildInput)
	if e.wantedLombok && slices.ContainsFunc(edited, func(path string) bool { return filepath.Base(path) == lombokConfig }) {
		return false, lang.ErrRestart // Lombok caches its settings.
	}
	replaced := e.libraries.archives.changed()
	reread := len(edited) > 0 || replaced || e.inputs.changed() || !e.retryAt.IsZero() && time.Now().After(e.retryAt)
	relink := reread || e.libraries.folders.changed()
	old := e.current.Load()
	if len(changes) == 0 && !relink {
		// The inputs of generators and processors are no sources, so the tracker does not follow them.
		if !old.resourcesChanged() && slices.Equal(old.gaps[len(old.buildGaps):], e.generationGaps(old)) {
			return false, nil
		}
		return true, e.runProcessors(ctx)
	}
	next, err := rescan(ctx, e.options.Disk, old, changes)
	if err != nil {
		return false, err
	}
	usesLombok := func(change watch.Change) bool {
		f := next.Lookup(change.Path)
		return f != nil && f.usesLombok
	}
	if !e.wantedLombok && slices.ContainsFunc(changes, usesLombok) {
		return false, lang.ErrRestart // Lombok can only be loaded with the JVM.
	}
	moved := hasMoved(old, next, changes)
	if moved {
		reread = reread || e.report.Lacks(e.options.Folders(), e.withKotlin(next.paths))
	}
	if reread {
		if err := e.readBuild(ctx, next); err != nil {
			return false, err
		}
	}
	if replaced {
		e.libraryChanges++
	}
	if relink {
		e.libraries.forget()
	}
	if moved || reread || relink {
		next.layout = arrange(e.options.Folders(), e.report, next.Index, next.paths)
	}
	if err := e.apply(ctx, old, next, replaced); err != nil {
		return true, err
	}
	return true, e.runProcessors(ctx)
}

// hasMoved reports whether some changes alter where files belong in the mirror.
func hasMoved(old, next *snapshot, changes []watch.Change) bool {
	return slices.ContainsFunc(changes, func(change watch.Change) bool {
		before := old.Lookup(change.Path)
		after := next.Lookup(change.Path)
		return change.Kind != watch.Changed || before != nil && (before.packageName != after.packageName || before.readErr != after.readErr)
	})
}

// SupportsOverlay accepts any change, as the server sees nothing but the mirror.
func (e *engine) SupportsOverlay([]watch.Change) bool { return true }

// isBuildInput reports whether a tracked file describes the build.
func (e *engine) isBuildInput(path string) bool {
	return !isSource(path) && !kotlin.IsSource(path) && !e.isByProduct(path)
}

func (e *engine) readBuild(ctx context.Context, next *snapshot) error {
	inputs := stamps{}
	for _, path := range e.options.Tracker.Files("java", "kotlin", "groovy") {
		relative := "/" + text.Relative(e.options.Folders().Of(path), path)
		if (strings.Contains(relative, "/buildSrc/") || strings.Contains(relative, "/build-logic/")) &&
			!e.isByProduct(path) {
			inputs.note(path)
		}
	}
	imported, err := e.importBuild(ctx, e.withKotlin(next.paths), inputs)
	if err != nil {
		return err
	}
	e.report, e.basis = imported.Report, imported.Basis
	e.addGeneratedRoots(e.report)
	for _, path := range e.report.Inputs {
		inputs.note(path)
	}
	e.inputs = inputs
	if len(e.report.Failures) == 0 {
		e.retryAt, e.retryAfter = time.Time{}, 0
	} else {
		e.retryAfter = min(max(2*e.retryAfter, firstRetry), lastRetry)
		e.retryAt = time.Now().Add(e.retryAfter)
	}
	return nil
}

// apply has the server load the next snapshot, and then makes that the current one. With newLibraries, it reads the
// jars again even if their names are the same.
func (e *engine) apply(ctx context.Context, old, next *snapshot, newLibraries bool) error {
	next.configurations = old.configurations
	next.generation = old.generation
	next.failures = e.report.Failures
	next.buildGaps = old.buildGaps
	next.settings = old.settings
	next.basis = e.basis
	if next.layout != old.layout {
		next.configurations, next.buildGaps = e.configure(next.layout)
		next.settings = settingsOf(next.configurations)
		next.buildGaps = slices.Concat(e.failureGaps(), e.joinGaps(next.layout), next.buildGaps)
	}
	next.gaps = next.buildGaps
	if err := e.mirrorLock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.mirrorLock.Release(1)
	touched, err := e.writeMirror(old, next)
	if err != nil {
		return err
	}
	if newLibraries || !reflect.DeepEqual(old.configurations, next.configurations) {
		next.generation++
		progress.Report(ctx, "indexing the sources and libraries")
		request := lsp.Object{"projects": next.configurations, "files": touched, "names": next.irregularCopies()}
		if err = e.ask(ctx, "configure", request, nil); err == nil {
			err = e.keepIndexes(ctx)
		}
	} else if len(touched) > 0 {
		err = e.ask(ctx, "refresh", lsp.Object{"files": touched}, nil)
	}
	e.current.Store(next)
	return err
}

// irregularCopies returns those whose types the compiler finds only through the server's index.
func (s *snapshot) irregularCopies() []string {
	copies := []string{}
	for _, f := range s.Sorted {
		if at := s.places[f.path]; at != nil && !f.isRegular {
			copies = append(copies, at.copies...)
		}
	}
	return copies
}

func (e *engine) failureGaps() []lang.Gap {
	var gaps []lang.Gap
	for _, failure := range e.report.Failures {
		if slices.ContainsFunc(gaps, func(gap lang.Gap) bool { return gap.Path == failure.File }) {
			continue
		}
		consequence := "the build was imported only in part, so names may not resolve until this is fixed: "
		if len(e.report.Unread) > 0 &&
			!slices.ContainsFunc(e.report.Units, func(unit build.Unit) bool { return unit.BuildFile == failure.File }) {
			consequence = "the build could not be imported, so its sources are not compiled until this is fixed: "
		}
		gaps = append(gaps, lang.Gap{
			Path:   failure.File,
			Reason: consequence + text.Cut(strings.Join(strings.Fields(failure.Message), " "), maxReasonLength),
		})
	}
	if e.lombokErr != nil {
		gaps = append(gaps, lang.Gap{
			Path: e.options.Root,
			Reason: "Lombok could not be downloaded, so its generated members are missing; restart the project to try again: " + text.Cut(
				e.lombokErr.Error(), maxReasonLength,
			),
		})
	}
	return gaps
}

func (e *engine) isByProduct(path string) bool {
	return build.InOutput(e.options.Folders().Of(path), path)
}
