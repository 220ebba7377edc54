package golang

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/progress"
	"sextant/internal/safe"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// reloadFile names a file that does not exist. gopls is told that it defines the build, so an event for it makes gopls
// list all packages again.
const reloadFile = "sextant.reload"

// An engine is one gopls process, with an index of the declarations and imports that go/parser finds.
type engine struct {
	*lsp.Client
	disk         *text.Disk
	engines      *engines.Manager
	layout       *layout
	toolchain    *toolchain
	goplsVersion string
	basis        lang.Basis
	// gofmt formats the text of a file as its module's release does.
	gofmt func(path, source string) (string, error)
	// standard lists the standard library when it is first needed, as that would hold up the first answer.
	standard func() ([]*listedPackage, error)
	index    atomic.Pointer[index]
	packages atomic.Pointer[packages]
	// diagnosticsCache is replaced once gopls has been told of a change.
	diagnosticsCache atomic.Pointer[lang.DiagnosticsCache]
	// checked is the last check that no change overlapped. syncs is odd while gopls is being told of one, and reloads
	// counts those that were more than new text in a project's file.
	checked        atomic.Pointer[checkedState]
	syncs, reloads atomic.Int64
	// builtCgo holds, for each cgo package's folder, the state of its sources when it last built.
	builtCgo sync.Map

	// The fields below belong to Sync.
	buildFiles        watch.Digests
	cached            *fileCache
	goIndex           *goIndex
	externalInputs    *externalInputs
	untrackedPackages untrackedPackages
	hasPendingChanges func() bool
	// changedDuringLoad is set if files changed while gopls last listed packages.
	changedDuringLoad bool

	overlays overlays
	// syncing keeps a query from opening a file during Sync. Only Sync holds it across a request.
	syncing *semaphore.Weighted

	published lsp.DiagnosticsStore
	// diagnosing lets one check at a time read what gopls publishes. A query also needs it to open a file, which could
	// have gopls publish only a part of the problems.
	diagnosing *semaphore.Weighted
}

func start(ctx context.Context, startOptions lang.StartOptions) (lang.Engine, error) {
	var paths []string
	for _, change := range startOptions.Files {
		paths = append(paths, change.Path)
	}
	e := &engine{
		disk:              startOptions.Disk,
		engines:           startOptions.Programs,
		buildFiles:        watch.Digests{},
		goIndex:           readGoIndex(startOptions.DataDir),
		hasPendingChanges: startOptions.HasPendingChanges,
		overlays:          overlays{asked: map[string]bool{}},
		syncing:           semaphore.NewWeighted(1),
		diagnosing:        semaphore.NewWeighted(1),
	}
	e.diagnosticsCache.Store(new(lang.DiagnosticsCache))
	e.untrackedPackages.tracker = startOptions.Tracker
	e.buildFiles.Edited(startOptions.Files, isBuildFile)
	e.layout = readLayout(startOptions.Folders(), paths, proc.Getenv(startOptions.Programs.Environ(ctx), "GOWORK"))
	for _, b := range e.layout.builds {
		if err := b.copyWorkFile(startOptions.DataDir); err != nil {
			return nil, err
		}
	}
	var err error
	e.toolchain, err = findToolchain(ctx, startOptions.Programs, e.layout)
	if err != nil {
		return nil, err
	}
	e.toolchain.env = e.goIndex.environ(e.toolchain.env)
	e.standard = onceOnSuccess(func() ([]*listedPackage, error) { return e.toolchain.listStandard(ctx) })
	e.gofmt = func(path, source string) (string, error) {
		return gofmt(ctx, e.toolchain.releaseOf(e.layout.moduleOf(path)), e.toolchain.env, source)
	}
	gopls, err := startOptions.Programs.Ensure(ctx, goplsFor(e.toolchain.settings.release))
	if err != nil {
		return nil, err
	}
	e.goplsVersion = gopls.Version
	e.externalInputs, err = newExternalInputs(e.layout)
	if err != nil {
		return nil, err
	}
	e.basis = e.noteBasis(startOptions.Programs.Environ(ctx))
	// gopls runs `go mod tidy` after each change, which takes seconds and downloads
	// modules. A flag that only tidy reads, and rejects, ends that.
	env := append(slices.Clone(e.toolchain.env), "GOFLAGS="+e.toolchain.settings.GOFLAGS+" -compat=off")
	settings := lsp.Object{
		// Problems asks for diagnostics, so that no other call waits for them.
		"diagnosticsDelay": "1000h",
		"workspaceFiles":   []string{"**/" + reloadFile},
		"directoryFilters": []string{}, "telemetryPrompt": false, "vulncheck": "Off", "staticcheck": false,
		// With these on, completions depend on how much gopls gets done in 100 ms.
		"deepCompletion": false, "completeUnimported": false, "completionBudget": "0s",
	}
	// By default, gopls skips a module that the go.work file above it leaves out.
	folderSettings := func(dir string) any {
		own := maps.Clone(settings)
		if m := e.layout.moduleOf(dir); m != nil {
			own["env"] = lsp.Object{"GOWORK": m.build.gowork()}
		}
		return own
	}
	e.Client, err = lsp.Start(lsp.Options{
		Name: "gopls", Settings: settings, FolderSettings: folderSettings, Diagnostics: &e.published,
		Process: proc.Spec{Path: gopls.Path, Args: []string{"serve"}, Dir: startOptions.DataDir, Env: env},
	})
	if err != nil {
		return nil, err
	}
	e.overlays.Documents = lsp.NewDocuments[purpose](e.Client, func(string) string { return "go" })
	startOptions.OnProcess(e.Process(), gopls.Version)
	if err := e.load(ctx, startOptions, gopls.Path, settings); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func (e *engine) load(ctx context.Context, startOptions lang.StartOptions, gopls string, settings lsp.Object) error {
	progress.Report(ctx, "loading the packages")
	group, ctx := safe.WithContext(ctx)
	group.Go(func() error {
		listed, err := e.listPackages(ctx)
		e.packages.Store(listed)
		return err
	})
	switches := sync.OnceValues(func() (lsp.Object, error) { return analyzerSwitches(ctx, gopls, e.toolchain.env) })
	safe.Go(func() { _, _ = switches() }) // It runs beside the indexing, and is called again for its result.
	group.Go(func() error {
		ix, files, err := e.indexed(ctx, &index{}, startOptions.Files)
		if err != nil {
			return err
		}
		e.index.Store(ix)
		e.cached = newFileCache(slices.Concat(files, e.externalInputs.take()), ix)
		e.externalInputs.noteAssets(ix)
		settings["analyses"], err = switches()
		if err != nil {
			return err
		}
		// gopls finds no nested module by itself, so each build is a folder.
		var folders []string
		for _, b := range e.layout.builds {
			folders = append(folders, b.dir())
		}
		capabilities := lsp.Object{"workspace": lsp.Object{"configuration": true, "workspaceEdit": lsp.EditCapabilities}}
		if err := e.Initialize(ctx, folders, capabilities, settings); err != nil {
			return err
		}
		return e.awaitLoad(ctx)
	})
	return group.Wait()
}
