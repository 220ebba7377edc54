package golang

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/watch"
)

// maxSingleLoads is the number of new files above which listing all packages is
// quicker than listing those of each.
const maxSingleLoads = 6

func (e *engine) Sync(ctx context.Context, changes []watch.Change) (bool, error) {
	if err := e.syncing.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer e.syncing.Release(1)
	external, err := e.externalInputs.changes()
	if err != nil {
		return false, err
	}
	listed := e.packages.Load()
	changed, err := e.apply(ctx, append(changes, external...))
	if err == nil && e.packages.Load() != listed {
		_, err = e.apply(ctx, nil) // The new listing may have more untracked packages.
	}
	return changed, err
}

// apply updates the index and gopls, and reports whether there was anything to tell.
func (e *engine) apply(ctx context.Context, changes []watch.Change) (bool, error) {
	if e.buildFiles.Edited(changes, isBuildFile) != nil || e.cached.full() {
		return false, lang.ErrRestart
	}
	old := e.index.Load()
	next, changes, err := e.indexed(ctx, old, changes)
	if err != nil {
		return false, err
	}
	if err := e.goIndex.note(changes, old, next); err != nil {
		return false, err
	}
	reload := e.externalInputs.noteAssets(next) || e.changedDuringLoad
	if len(changes) == 0 && !reload {
		e.index.Store(next)
		return false, nil
	}
	defer e.diagnosticsCache.Store(new(lang.DiagnosticsCache))
	e.syncs.Add(1)
	defer e.syncs.Add(1)
	e.index.Store(next)
	var events []watch.Change
	var unloaded []string
	rewired := false
	for _, change := range changes {
		before := old.files[change.Path]
		after := next.files[change.Path]
		rewired = rewired || !listedAlike(before, after)
		unsaved, err := e.syncOverlay(change, before, after)
		if err != nil {
			return false, err
		}
		if unsaved {
			continue
		}
		events = append(events, change)
		if after != nil && after.excludedReason == "" && (before == nil || before.excludedReason != "" || before.packageName != after.packageName) {
			unloaded = append(unloaded, change.Path)
			reload = reload || e.suppliesImport(old, after)
		}
		reload = reload || e.layout.isLibrary(change.Path) && change.Kind != watch.Changed
	}
	if reload || rewired {
		e.reloads.Add(1)
	}
	reloads := reload || len(unloaded) > maxSingleLoads
	if reloads {
		unloaded = nil
		for _, b := range e.layout.builds {
			events = append(events, watch.Change{Path: filepath.Join(b.dir(), reloadFile), Kind: watch.Created})
		}
	}
	if err := e.DidChangeWatchedFiles(events); err != nil {
		return false, err
	}
	// An event alone does not make gopls load a new package. A request about the file does, whatever its answer.
	for _, path := range unloaded {
		if _, err := lsp.Hover.Try(ctx, e, lsp.PositionParams{DocumentParams: lsp.InFile(path)}); err != nil {
			return false, err
		}
	}
	if reload || rewired {
		if err := e.awaitLoad(ctx); err != nil {
			return false, err
		}
	}
	return true, e.relist(ctx, changes, next, reloads)
}

// suppliesImport reports whether a file is the first of a package that was already imported.
func (e *engine) suppliesImport(old *index, f *file) bool {
	dir := filepath.Dir(f.path)
	isSibling := func(other *file) bool {
		isImportable := other.packageName == f.packageName || other.packageName != "main" && other.path != f.path
		return other.excludedReason == "" && !isTest(other.path) && isImportable
	}
	if isTest(f.path) || slices.ContainsFunc(old.filesIn(dir), isSibling) {
		return false
	}
	importPath := e.layout.importPath(dir)
	return slices.ContainsFunc(old.Sorted, func(other *file) bool { return slices.Contains(other.imports, importPath) })
}

// listedAlike reports whether a change leaves gopls no reason to run the go command.
func listedAlike(a, b *file) bool {
	return a != nil && b != nil && a.packageName == b.packageName && a.excludedReason == b.excludedReason && slices.Equal(a.imports, b.imports) &&
		slices.Equal(a.embeds, b.embeds)
}

// awaitLoad has gopls list the packages now, so that we know whether files changed meanwhile. The go command may have
// read one half written. gopls would keep that listing, since it compares only the imports of the texts that it has
// read itself.
func (e *engine) awaitLoad(ctx context.Context) error {
	if err := e.Execute(ctx, "gopls.packages", nil, lsp.Object{"Files": []string{}}); err != nil && !lsp.IsResponseError(err) {
		return err
	}
	e.changedDuringLoad = e.hasPendingChanges()
	return nil
}

// relist asks the go command again when the libraries or the failures may differ.
func (e *engine) relist(ctx context.Context, changes []watch.Change, ix *index, reloaded bool) error {
	listed := e.packages.Load()
	importsNew := func(change watch.Change) bool {
		f := ix.files[change.Path]
		return f != nil && f.excludedReason == "" &&
			slices.ContainsFunc(f.imports, func(path string) bool { return !listed.known[path] && !e.toolchain.isStandard(path) })
	}
	inLibrary := func(change watch.Change) bool { return e.layout.isLibrary(change.Path) }
	deletesPackage := func(change watch.Change) bool {
		dir := filepath.Dir(change.Path)
		return change.Kind == watch.Deleted &&
			!slices.ContainsFunc(ix.Sorted, func(f *file) bool { return filepath.Dir(f.path) == dir && !isTest(f.path) })
	}
	if !reloaded && len(listed.failures) == 0 && len(listed.cutShort) == 0 &&
		!slices.ContainsFunc(changes, func(c watch.Change) bool { return importsNew(c) || inLibrary(c) || deletesPackage(c) }) {
		return nil
	}
	relisted, err := e.listPackages(ctx)
	if err != nil {
		return err
	}
	e.packages.Store(relisted)
	walksFurther := len(listed.cutShort) > 0 && !maps.Equal(listed.cutShort, relisted.cutShort)
	if walksFurther || len(relisted.unloaded) < len(listed.unloaded) {
		return lang.ErrRestart // gopls does not retry a load that failed.
	}
	return nil
}
