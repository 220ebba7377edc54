package java

import (
	"context"
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"sextant/internal/backend/java/build"
	"sextant/internal/backend/java/helpers"
	"sextant/internal/backend/java/kotlin"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/progress"
	"sextant/internal/safe"
	"sextant/internal/text"
	"sextant/internal/watch"
	"sextant/internal/wordindex"
)

// An engine is one jdtls with the mirror of a project.
type engine struct {
	*lsp.Client
	options  lang.StartOptions
	kit      helpers.Kit
	importer *build.Importer
	// mirror is the server's workspace.
	mirror string
	// generated has a folder for what each project's annotation processors write.
	generated string
	hosts     *processorHosts
	version   string
	// formatted is the last result of a build's formatter. fetched has the jars whose sources were asked for.
	formatted atomic.Pointer[formatting]
	fetched   sync.Map
	// mirrorLock is held to write the mirror, and to build it. A build that misses a file stops and drops its project's
	// problems, and one of a newer mirror names files that the snapshot lacks.
	mirrorLock *semaphore.Weighted
	// wantedLombok is set if the project used Lombok at the start, and lombokErr if it could not be had.
	wantedLombok bool
	lombokErr    error
	current      atomic.Pointer[snapshot]
	kotlin       *kotlin.Model
	stubs        atomic.Pointer[stubIndex]
	// missingArchive is where the server is to archive its classes, if it is to.
	missingArchive atomic.Pointer[string]

	// syncLock is held by Sync, and by a debugger that needs more stubs. It guards the fields below.
	syncLock sync.Mutex
	// evaluating has the ports of the debuggers for which all of Kotlin has stubs. hasNewStubs is set until the next Sync.
	evaluating  []int
	hasNewStubs bool

	report     *build.Report
	basis      lang.Basis
	buildFiles watch.Digests
	inputs     stamps
	libraries  *libraries
	// plans are those for the layout plannedFor.
	plans      []processorPlan
	plannedFor *layout
	histories  map[string]*processorHistory
	published  map[string]generatedFiles
	retryAt    time.Time
	retryAfter time.Duration
	// kotlinFiles has for each Kotlin source the value of kotlinChanges at its last change.
	kotlinFiles                   map[string]int
	kotlinChanges, libraryChanges int
	stubGaps                      []lang.Gap
}

// A snapshot is the project as the server has loaded it. It changes only by caching results.
type snapshot struct {
	*layout
	// The word index has the sources.
	wordindex.Index[*file]
	// paths are those of the sources and the build files, sorted.
	paths          []string
	configurations []configuration
	// generation counts the configurations, on which the parsing of a file depends.
	generation int
	// settings stands for the options in the configurations, and basis for the build's inputs outside the project.
	settings [sha256.Size]byte
	basis    lang.Basis
	// rescanned are the files that changed since the snapshot before.
	rescanned []string
	failures  []build.Failure
	// processed has the latest run of each project's annotation processors.
	processed map[string]*processorRun
	// gaps are those of every answer. They are buildGaps, and those about generated code.
	gaps, buildGaps []lang.Gap
	problems        *lang.DiagnosticsCache
}

func start(ctx context.Context, startOptions lang.StartOptions) (lang.Engine, error) {
	kit, version, err := findKit(ctx, startOptions)
	if err != nil {
		return nil, err
	}
	e := &engine{
		options:    startOptions,
		kit:        kit,
		mirror:     filepath.Join(startOptions.DataDir, "workspace"),
		generated:  filepath.Join(text.Canonical(startOptions.DataDir), "generated"),
		hosts:      &processorHosts{kit: kit, dir: startOptions.DataDir, running: map[string]*proc.Process{}},
		version:    version,
		histories:  map[string]*processorHistory{},
		published:  map[string]generatedFiles{},
		mirrorLock: semaphore.NewWeighted(1),
		importer: &build.Importer{
			Root:    startOptions.Root,
			Joined:  startOptions.Joined,
			DataDir: startOptions.DataDir,
			Kit:     kit,
			Engines: startOptions.Programs,
			Gradle:  Gradle,
		},
		buildFiles: watch.Digests{},
		libraries:  newLibraries(kit.Dir, version),
	}
	e.kotlin = &kotlin.Model{
		Dir: filepath.Join(text.Canonical(startOptions.DataDir), "kotlin"), Root: startOptions.Root,
		Disk: startOptions.Disk, Importer: e.importer, OnHelper: startOptions.OnHelper,
	}
	e.kotlinFiles = map[string]int{}
	e.stubs.Store(&stubIndex{})
	e.options.Files, _ = e.takeKotlin(startOptions.Files)
	if err := e.load(ctx, version); err != nil {
		if e.Client != nil {
			e.Close()
		}
		return nil, err
	}
	return mixed{e}, nil
}

func (e *engine) load(ctx context.Context, version string) error {
	// The server is killed rather than shut down, so what it left cannot be trusted.
	if err := errors.Join(os.RemoveAll(e.mirror), os.RemoveAll(e.generated), e.kotlin.Open()); err != nil {
		return err
	}
	e.buildFiles.Edited(e.options.Files, e.isBuildInput)
	next, err := rescan(ctx, e.options.Disk, &snapshot{}, e.options.Files)
	if err != nil {
		return err
	}
	lombok := ""
	e.wantedLombok = next.usesLombok()
	if e.wantedLombok {
		progress.Report(ctx, "fetching Lombok")
		lombok, e.lombokErr = e.importer.Lombok(ctx)
		if e.lombokErr != nil {
			lombok = ""
		}
	}
	group, both := safe.WithContext(ctx)
	group.Go(func() error { return e.startServer(both, version, lombok) })
	group.Go(func() error { return e.readBuild(both, next) })
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	next.layout = arrange(e.options.Folders(), e.report, next.Index, next.paths)
	if err := e.apply(ctx, &snapshot{layout: &layout{}}, next, true); err != nil {
		return err
	}
	if err := e.runProcessors(ctx); err != nil {
		return err
	}
	return mixed{e}.syncKotlin(ctx)
}

func (e *engine) Close() {
	e.hosts.close()
	e.kotlin.Close()
	e.Client.Close()
}

// amend replaces the current snapshot by a changed copy, whose gaps about generated code are found anew.
func (e *engine) amend(change func(*snapshot)) {
	next := *e.current.Load()
	change(&next)
	next.gaps = slices.Concat(next.buildGaps, e.generationGaps(&next))
	next.problems = new(lang.DiagnosticsCache)
	e.current.Store(&next)
}

func (s *snapshot) usesLombok() bool {
	return slices.ContainsFunc(s.Sorted, func(f *file) bool { return f.usesLombok })
}

func (e *engine) LoadGaps() []lang.Gap { return slices.Clone(e.current.Load().gaps) }
