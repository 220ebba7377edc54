package generic

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/progress"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// Engine is one running server. Its exported members are for the hooks of a Server.
type Engine struct {
	*lsp.Client
	Options lang.StartOptions
	Setup   Setup
	server  *ServerSpec

	current   atomic.Pointer[snapshot]
	documents documents
	published lsp.DiagnosticsStore
	// requests has one unit held by each request, and all of them while the server has a text that is not the disk's.
	requests *semaphore.Weighted
	clock    processorClock
	// seen holds the paths of the library files that the server has pointed to.
	seen *lru.Cache[string, struct{}]
	// libraries holds the library files that were last used, with their outlines.
	libraries *lru.Cache[string, *file]

	indexingLibraries sync.Once // Guards catalogue.
	libraryIndex      map[string][]string

	checking *semaphore.Weighted // Guards checked.
	checked  *[]lang.Problem

	// The fields below belong to Sync.
	buildFiles  watch.Digests
	fingerprint string
}

var capabilities = lsp.Object{
	"workspace": lsp.Object{
		"configuration": true, "workspaceFolders": true, "didChangeWatchedFiles": lsp.Object{"dynamicRegistration": true},
		"applyEdit": true, "workspaceEdit": lsp.Object{"documentChanges": true}, "fileOperations": lsp.Object{"willRename": true},
	},
	"window": lsp.Object{"workDoneProgress": true},
	"textDocument": lsp.Object{
		"documentSymbol":     lsp.Object{"hierarchicalDocumentSymbolSupport": true},
		"definition":         lsp.Object{"linkSupport": true},
		"diagnostic":         lsp.Object{"dynamicRegistration": true},
		"publishDiagnostics": lsp.Object{"versionSupport": true},
		"hover":              lsp.Object{"contentFormat": []string{"markdown"}},
		"codeAction": lsp.Object{
			"codeActionLiteralSupport": lsp.Object{"codeActionKind": lsp.Object{"valueSet": []string{"quickfix", "source"}}},
		},
	},
}

// Start runs a server for a project.
func Start(ctx context.Context, server *ServerSpec, startOptions lang.StartOptions) (*Engine, error) {
	e := &Engine{
		Options: startOptions, server: server, buildFiles: watch.Digests{},
		requests: semaphore.NewWeighted(allRequests), checking: semaphore.NewWeighted(1),
		seen: newCache[struct{}](maxSeenLibraries), libraries: newCache[*file](maxLibraryOutlines),
	}
	e.buildFiles.Edited(startOptions.Files, e.isBuildFile)
	var err error
	e.Setup, err = server.Prepare(ctx, startOptions)
	if err != nil {
		return nil, err
	}
	e.noteFingerprint()
	e.Client, err = lsp.Start(lsp.Options{
		Name: server.Language.EngineName, Process: e.Setup.Process, Settings: e.Setup.Settings,
		Diagnostics: &e.published, OnNotification: e.Setup.OnNotification,
	})
	if err != nil {
		return nil, err
	}
	e.documents.Documents = lsp.NewDocuments[usage](e.Client, server.languageID)
	startOptions.OnProcess(e.Process(), e.Setup.Version)
	progress.Report(ctx, "loading the project")
	offered := maps.Clone(capabilities)
	if e.Setup.Experimental != nil {
		offered["experimental"] = e.Setup.Experimental
	}
	err = e.Initialize(ctx, []string{cmp.Or(e.Setup.Workspace, startOptions.Root)}, offered, e.Setup.Options)
	for path, content := range e.Setup.Overlays {
		err = cmp.Or(err, e.documents.overlay(path, content))
	}
	if err == nil {
		err = e.applyChanges(ctx, &snapshot{}, startOptions.Files)
	}
	if err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// Sync restarts the server when the build changes, since few servers follow that reliably.
func (e *Engine) Sync(ctx context.Context, changes []watch.Change) (bool, error) {
	if e.buildFiles.Edited(changes, e.isBuildFile) != nil || e.noteFingerprint() {
		return false, lang.ErrRestart
	}
	var events []watch.Change
	for _, change := range changes {
		// A server passes over events beyond its root, and would go on resolving imports as before.
		if e.Options.Folders().Of(change.Path) != e.Options.Root && change.Kind != watch.Changed {
			return false, lang.ErrRestart
		}
		if e.isSource(change.Path) {
			events = append(events, change)
		}
	}
	if len(events) == 0 {
		return false, nil
	}
	if e.server.WatchesFolders {
		events = append(e.folderEvents(events), events...)
	}
	if err := e.DidChangeWatchedFiles(events); err != nil {
		return false, err
	}
	return true, e.applyChanges(ctx, e.current.Load(), changes)
}

// applyChanges gives the server the new text of its open files, which hide the disk.
func (e *Engine) applyChanges(ctx context.Context, old *snapshot, changes []watch.Change) error {
	changed := map[string]*file{}
	// Deletions come first, so that a moved file is never there twice.
	for _, change := range slices.SortedStableFunc(slices.Values(changes), func(a, b watch.Change) int { return int(b.Kind - a.Kind) }) {
		if !e.isSource(change.Path) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		changed[change.Path] = nil
		var document *text.Document
		pinned := false
		if change.Kind != watch.Deleted {
			var f *file
			f, document = e.scan(change.Path)
			if e.generatedFrom(change.Path) == "" {
				changed[change.Path] = f
				pinned = e.server.MaxOpenFiles == 0
			}
		}
		if e.server.CloseOnChange && !pinned {
			document = nil
		}
		if err := e.documents.update(change.Path, document, pinned); err != nil {
			return err
		}
	}
	next := e.nextSnapshot(old, changed)
	next.isTest = sync.OnceValue(e.testClassifier)
	e.current.Store(next)
	return nil
}

func (e *Engine) isSource(path string) bool {
	return slices.Contains(e.server.Language.Extensions, filepath.Ext(path))
}

func (e *Engine) generatedFrom(path string) string {
	if e.Setup.Generated == nil || !text.Within(e.Options.Root, path) {
		return ""
	}
	return e.Setup.Generated(path)
}

func (e *Engine) isBuildFile(path string) bool {
	return e.server.Language.IsBuildFile != nil && e.server.Language.IsBuildFile(path)
}

func (e *Engine) noteFingerprint() (differs bool) {
	if e.Setup.Fingerprint == nil {
		return false
	}
	before := e.fingerprint
	e.fingerprint = e.Setup.Fingerprint()
	return e.fingerprint != before
}

// LoadGaps returns the gaps of every answer.
func (e *Engine) LoadGaps() []lang.Gap {
	gaps := slices.Clone(e.Setup.Gaps)
	for _, problem := range e.Setup.BuildProblems {
		gaps = append(gaps, brokenBuild(problem))
	}
	return gaps
}

func brokenBuild(problem lang.Problem) lang.Gap {
	return lang.Gap{Path: problem.Path, Reason: "some project settings are ignored until this is fixed: " + problem.Message}
}

// modules takes each folder with a marker for a module.
func (s *ServerSpec) modules(_ string, files []string) []lang.Module {
	var modules []lang.Module
	for _, path := range files {
		module := lang.Module{Name: filepath.Base(filepath.Dir(path)), Path: filepath.Dir(path), Nature: s.Language.Name}
		if slices.Contains(s.Language.Markers, filepath.Base(path)) && !slices.Contains(modules, module) {
			modules = append(modules, module)
		}
	}
	return modules
}

// require fails if the server lacks a capability that a question cannot do without.
func (e *Engine) require(capability, what string) error {
	if e.Offers(capability) {
		return nil
	}
	return fault.New(fault.Unsupported, "%s cannot %s", e.server.Language.EngineName, what).
		WithHint("Use search_text or your own file tools for this.")
}
