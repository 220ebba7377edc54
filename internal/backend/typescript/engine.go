package typescript

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// An engine adds to the generic one what depends on the project's toolchain and packages, and runs.
type engine struct {
	*generic.Engine
	configs *configCache
	// The fields below are set by prepare.
	project   *project
	toolchain *toolchain
	// checkedConfigs are those of the project's own checks, and testConfigs those that check only tests.
	checkedConfigs, testConfigs []string
	// links has the paths in node_modules that lead to each of the project's own packages.
	links map[string][]string
	// manifests has, for each of those that is built, a package.json that names its sources instead.
	manifests map[string]string
	// lintDirs has the folders that configure each linter.
	lintDirs map[*linter][]string

	json     jsonImports
	problems atomic.Pointer[lang.DiagnosticsCache]
}

// refresh has the adapter look at the files that it has read and the tracker does not follow.
const refresh lsp.Request[lsp.Object, bool] = "sextant/refresh"

// Sync also restarts the server when a new or deleted file changes how it must be set up.
func (e *engine) Sync(ctx context.Context, changes []watch.Change) (bool, error) {
	cameOrWent := slices.DeleteFunc(slices.Clone(changes), func(change watch.Change) bool { return change.Kind == watch.Changed })
	if slices.ContainsFunc(cameOrWent, e.changesSetup) {
		return false, lang.ErrRestart
	}
	if len(cameOrWent) > 0 && !maps.Equal(e.manifests, e.project.sourceManifests(e.links)) {
		return false, lang.ErrRestart
	}
	isJestConfig := func(change watch.Change) bool { return strings.HasPrefix(filepath.Base(change.Path), "jest.config.") }
	if slices.ContainsFunc(changes, isJestConfig) && !slices.Equal(e.testConfigs, e.project.testConfigs()) {
		return false, lang.ErrRestart
	}
	changed, err := e.Engine.Sync(ctx, changes)
	if err != nil {
		return false, err
	}
	isRefreshed, err := e.refreshUntracked(ctx, cameOrWent)
	if isRefreshed {
		e.Invalidate()
	}
	if changed || isRefreshed {
		e.problems.Store(&lang.DiagnosticsCache{})
	}
	return changed || isRefreshed, err
}

// refreshUntracked shows the server the changes that the generic engine does not, and reports whether any is new.
func (e *engine) refreshUntracked(ctx context.Context, cameOrWent []watch.Change) (bool, error) {
	if !e.toolchain.isNative() {
		return refresh.Send(ctx, e.Client, lsp.Object{})
	}
	if err := e.reportThroughLinks(cameOrWent); err != nil {
		return false, err
	}
	return e.json.report(e.Engine)
}

func (e *engine) changesSetup(change watch.Change) bool {
	isFirstOfKind := isComponent(change.Path) && !slices.Contains(e.toolchain.extensions, filepath.Ext(change.Path))
	return (isFirstOfKind || isLintConfig(change.Path)) && e.project.generated(change.Path) == ""
}

// reportThroughLinks repeats the changes in a package under its paths in node_modules, where the server looked for them.
func (e *engine) reportThroughLinks(changes []watch.Change) error {
	var linked []watch.Change
	for _, change := range changes {
		for dir, links := range e.links {
			for _, link := range links {
				if text.Within(dir, change.Path) {
					linked = append(linked, watch.Change{Path: link + change.Path[len(dir):], Kind: change.Kind})
				}
			}
		}
	}
	if linked == nil {
		return nil
	}
	return e.DidChangeWatchedFiles(linked)
}
