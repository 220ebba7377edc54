package rust

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sextant/internal/backend/generic"
	"sextant/internal/engines"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/text"
	"sextant/internal/watch"
)

type engine struct {
	*generic.Engine
	toolchain toolchain
	// names maps a folder to the crate name that its manifest gives, or to "".
	names sync.Map
	// checking admits one check by cargo at a time.
	checking chan struct{}
	// invalidating keeps one run of cargo from starting while another is still preparing for both.
	invalidating sync.Mutex

	mu         sync.Mutex // Guards the fields below.
	workspaces []workspace
	status     status
	// news is closed when the status changes.
	news chan struct{}
	// edited are the files that have changed since cargo last looked.
	edited []string
}

// A status is what the server last said of its loading.
type status struct {
	Health, Message string
	Quiescent       bool
}

func start(ctx context.Context, language lang.Language, startOptions lang.StartOptions) (lang.Engine, error) {
	e := &engine{checking: make(chan struct{}, 1), news: make(chan struct{})}
	for _, file := range startOptions.Files {
		e.edited = append(e.edited, file.Path) // They may have changed while no engine ran.
	}
	server := generic.ServerSpec{
		Language: language, Prepare: e.prepare,
		Qualifiers: func(root, path string) []string { return []string{e.module(root, path)} },
		Identify:   e.identify, TypeHierarchy: related, Overrides: overrides, TestVerdicts: testModules,
		Editing: generic.Editing{Fixes: e.fixes, Format: e.format},
	}
	started, err := generic.Start(ctx, &server, startOptions)
	if err != nil {
		return nil, err
	}
	e.Engine = started
	if err := e.awaitLoaded(ctx); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func (e *engine) prepare(ctx context.Context, startOptions lang.StartOptions) (setup generic.Setup, err error) {
	var server engines.Found
	e.toolchain, server, err = setUpToolchain(ctx, startOptions)
	if err != nil {
		return setup, err
	}
	e.workspaces, setup.BuildProblems, err = e.toolchain.workspaces(ctx, startOptions)
	if err != nil {
		return setup, err
	}
	if e.usesClippy(startOptions.Root) {
		setup.Linters = []generic.Linter{{Name: "clippy", Run: e.runClippy}}
	}
	manifests := []string{}
	setup.Libraries = []string{e.toolchain.target, e.toolchain.home}
	for _, w := range e.workspaces {
		manifests = append(manifests, filepath.Join(w.Root, manifestName))
	}
	if len(manifests) == 0 && len(setup.BuildProblems) == 0 {
		const reason = "there is no Cargo.toml, so only outlines are available for Rust files"
		setup.Gaps = append(setup.Gaps, lang.Gap{Path: startOptions.Root, Reason: reason})
	}
	cargo := lsp.Object{}
	if source := e.toolchain.source; source != "" {
		// Left to find it, the server would have rustup download it.
		cargo["sysrootSrc"] = source
		setup.Libraries = append(setup.Libraries, source)
	} else {
		cargo["sysroot"] = nil
		setup.Gaps = append(setup.Gaps, lang.Gap{
			Path:   startOptions.Root,
			Reason: "the standard library's source is missing; run `rustup component add rust-src`, or install the package rust-src",
		})
	}
	options := lsp.Object{
		"linkedProjects": manifests, "cargo": cargo, "checkOnSave": false, "cachePriming": lsp.Object{"enable": false},
		"diagnostics": lsp.Object{"enable": false}, "files": lsp.Object{"watcher": "client"},
		"workspace": lsp.Object{"symbol": lsp.Object{"search": lsp.Object{"limit": 2000}}},
	}
	setup.Process = proc.Spec{Path: server.Path, Dir: startOptions.DataDir, Env: e.toolchain.variables(0)}
	setup.Version = server.Version
	setup.Options = options
	setup.Settings = lsp.Sections{"rust-analyzer": options}
	setup.Experimental = lsp.Object{"serverStatusNotification": true}
	setup.OnNotification = e.notified
	return setup, nil
}

func (e *engine) notified(method string, params json.RawMessage) {
	var next status
	if method != "experimental/serverStatus" || json.Unmarshal(params, &next) != nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	close(e.news)
	e.status, e.news = next, make(chan struct{})
}

// awaitLoaded returns when the server has loaded the build. Until then it answers with empty lists.
func (e *engine) awaitLoaded(ctx context.Context) error {
	for {
		// The server tells its status between two messages, so a reply proves that we have the latest.
		if _, err := e.knows(ctx, filepath.Join(e.Options.DataDir, "fence.rs")); err != nil {
			return err
		}
		e.mu.Lock()
		loaded, news := e.status.Quiescent, e.news
		e.mu.Unlock()
		if loaded {
			return nil
		}
		select {
		case <-news:
		case <-e.Done():
			return e.Err()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// knows reports whether the server has a text for a file.
func (e *engine) knows(ctx context.Context, path string) (bool, error) {
	err := e.Call(ctx, "rust-analyzer/viewFileText", lsp.DocumentID{URI: text.URI(path)}, nil)
	if refused, ok := errors.AsType[*lsp.ResponseError](err); ok {
		return refused.ContentModified, nil
	}
	return err == nil, err
}

// targetRoot matches the files that cargo takes for crates without being told.
var targetRoot = regexp.MustCompile(`^(src/(lib|main)\.rs|(src/bin|tests|examples|benches)/[^/]+(\.rs|/main\.rs))$`)

// Sync sends the new texts, which the server takes in order. It reads deletions and
// new crates from the disk in the background, so those are waited for.
func (e *engine) Sync(ctx context.Context, changes []watch.Change) (bool, error) {
	reload := false
	for _, change := range changes {
		p := e.packageOf(change.Path)
		if p == nil || filepath.Ext(change.Path) != ".rs" {
			continue
		}
		relative := filepath.ToSlash(text.Relative(p.dir(), change.Path))
		cameOrWent := change.Kind != watch.Changed
		if p.runsInBuild(change.Path) || relative == "build.rs" || cameOrWent && relative == "src/lib.rs" {
			return false, lang.ErrRestart
		}
		if p.hasRoot(change.Path) && e.usesClippy(e.Options.Root) != (len(e.Setup.Linters) > 0) {
			return false, lang.ErrRestart
		}
		reload = reload || cameOrWent && (targetRoot.MatchString(relative) || p.hasRoot(change.Path))
	}
	// A target that is declared before its file exists breaks the manifest.
	if len(e.Setup.BuildProblems) > 0 && slices.ContainsFunc(changes, func(c watch.Change) bool { return c.Kind == watch.Created }) {
		return false, lang.ErrRestart
	}
	e.mu.Lock()
	for _, change := range changes {
		e.edited = append(e.edited, change.Path)
	}
	e.mu.Unlock()
	changed, err := e.Engine.Sync(ctx, changes)
	if !changed || err != nil {
		return changed, err
	}
	if reload {
		if err := e.reload(ctx); err != nil {
			return false, err
		}
	}
	if err := e.awaitLoaded(ctx); err != nil {
		return false, err
	}
	return true, e.awaitDeleted(ctx, changes)
}

func (e *engine) reload(ctx context.Context) error {
	workspaces, broken, err := e.toolchain.workspaces(ctx, e.Options)
	if err != nil {
		return err
	}
	if len(broken) != len(e.Setup.BuildProblems) {
		return lang.ErrRestart
	}
	e.mu.Lock()
	e.workspaces = workspaces
	e.mu.Unlock()
	return e.Call(ctx, "rust-analyzer/reloadWorkspace", nil, nil)
}

// maxLooks bounds the questions about a deleted file. One or two are usual.
const maxLooks = 2000

func (e *engine) awaitDeleted(ctx context.Context, changes []watch.Change) error {
	for _, change := range changes {
		for looks := 0; change.Kind == watch.Deleted && filepath.Ext(change.Path) == ".rs"; looks++ {
			known, err := e.knows(ctx, change.Path)
			if err != nil {
				return err
			}
			if _, absent := os.Lstat(change.Path); !known || absent == nil {
				break
			}
			if looks == maxLooks {
				return lang.ErrRestart
			}
		}
	}
	return nil
}

// LoadGaps adds what the server could not load, such as a dependency or a build script.
func (e *engine) LoadGaps() []lang.Gap {
	return append(e.Engine.LoadGaps(), e.ailments()...)
}

func (e *engine) ailments() []lang.Gap {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.status.Health == "ok" || len(e.Setup.BuildProblems) > 0 {
		return nil
	}
	return []lang.Gap{
		{Path: e.Options.Root, Reason: "rust-analyzer says: " + text.Cut(strings.Join(strings.Fields(e.status.Message), " "), 400)},
	}
}

// References adds the gaps of what was not loaded, and of the methods that syntax calls.
func (e *engine) References(ctx context.Context, symbol lang.Symbol, libraries bool) ([]lang.Reference, []lang.Gap, error) {
	references, gaps, err := e.Engine.References(ctx, symbol, libraries)
	if implicit.MatchString(symbol.ID) {
		gaps = append(gaps, lang.Gap{
			Path:   symbol.Path,
			Reason: "operators, macros and generic code also call " + symbol.Name + " implicitly, and those calls are not found",
		})
	}
	return references, append(gaps, e.ailments()...), err
}

var implicit = regexp.MustCompile(
	` as (\w+::)*(Drop|Deref(Mut)?|Index(Mut)?|Partial(Eq|Ord)|(Add|Sub|Mul|Div|Rem|Sh[lr]|Bit(And|Or|Xor))(Assign)?|` +
		`Neg|Not|Display|Debug|(Try)?From|FromStr|(Into)?Iterator|Future)\b`,
)

// Hierarchy adds the gaps of what was not loaded.
func (e *engine) Hierarchy(
	ctx context.Context,
	symbol lang.Symbol,
	direction lang.Direction,
) ([]lang.Relative, []lang.Gap, error) {
	relatives, gaps, err := e.Engine.Hierarchy(ctx, symbol, direction)
	return relatives, append(gaps, e.ailments()...), err
}

// Implementations adds the gaps of what was not loaded.
func (e *engine) Implementations(
	ctx context.Context,
	symbol lang.Symbol,
	direction lang.Direction,
) ([]lang.Symbol, []lang.Gap, error) {
	symbols, gaps, err := e.Engine.Implementations(ctx, symbol, direction)
	return symbols, append(gaps, e.ailments()...), err
}
