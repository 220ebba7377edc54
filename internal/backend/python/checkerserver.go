package python

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/semaphore"

	"sextant/internal/backend/generic"
	"sextant/internal/engines"
	"sextant/internal/git"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// A checkerServer is the project's own pyright or ty. It runs as a second language server, from the first check on,
// since their command lines start from nothing each time and cannot see an overlay.
type checkerServer struct {
	title  string
	dir    string
	server *languageServer
	// launch also says whether the project's command line fails on a warning.
	launch func(ctx context.Context, options lang.StartOptions) (setup generic.Setup, failsOnWarning bool, err error)
	covers func(path string, isIgnored bool) bool

	checking       *semaphore.Weighted // Lets one check run at a time, and guards failsOnWarning.
	failsOnWarning bool

	mu      sync.Mutex // Guards the fields below.
	running *generic.Engine
	pending map[string]bool
	closed  bool
}

// findPyright returns nil unless the project installs pyright or basedpyright, from PyPI or from npm.
func findPyright(root, dir string, env environment) projectChecker {
	for _, name := range []string{"basedpyright", "pyright"} {
		homes := []string{filepath.Join(dir, "node_modules", name), filepath.Join(root, "node_modules", name)}
		if wheel := env.packageDir(name); wheel != "" {
			homes = append(homes, wheel, filepath.Join(wheel, "dist"))
		}
		at := slices.IndexFunc(homes, func(home string) bool { return text.Exists(filepath.Join(home, pyrightScript)) })
		settings := pyrightSettings(dir, name)
		if at < 0 || settings == nil {
			continue
		}
		found := engines.Found{Path: homes[at]}
		if version := generic.PackageVersion.FindStringSubmatch(readText(filepath.Join(found.Path, "package.json"))); version != nil {
			found.Version = version[1]
		}
		excluded := slices.Concat(settings.strings("exclude"), settings.strings("ignore"), []string{"**/node_modules", "**/.*"})
		return &checkerServer{
			title: name, dir: dir, server: pyrightServer, checking: semaphore.NewWeighted(1),
			launch: func(ctx context.Context, options lang.StartOptions) (generic.Setup, bool, error) {
				setup, err := pyrightSetup(ctx, options, found, env, nil)
				return setup, settings["failOnWarnings"] == true, err
			},
			covers: func(path string, _ bool) bool { return isSelected(dir, path, settings.strings("include"), excluded) },
		}
	}
	return nil
}

// tyExcluded are the folders that ty leaves out by default, of those in which Sextant sees sources.
var tyExcluded = []string{"**/.direnv", "**/.pants.d", "**/.pytype", "**/__pypackages__", "**/_build", "**/buck-out", "**/dist"}

// findTy returns nil unless the project's environment has ty.
func findTy(dir string, settings table, env environment) projectChecker {
	program, err := proc.LookPath("ty", []string{"PATH=" + env.tools()})
	if env.tools() == "" || err != nil {
		return nil
	}
	src := settings.at("src")
	return &checkerServer{
		title: "ty", dir: dir, server: tyServer, checking: semaphore.NewWeighted(1),
		launch: func(ctx context.Context, options lang.StartOptions) (generic.Setup, bool, error) {
			ask := func(args ...string) (string, error) {
				output, err := proc.Output(ctx, proc.Spec{Path: program, Args: args, Dir: dir, Env: options.Programs.Environ(ctx)})
				return string(output), err
			}
			found := engines.Found{Path: program}
			version, err := ask("--version")
			if match := tyVersion.FindStringSubmatch(version); match != nil {
				found.Version = match[1]
			}
			failsOnWarning, isSet := settings.at("terminal")["error-on-warning"].(bool)
			if !isSet && err == nil {
				// The default changed when this flag was added.
				var help string
				help, err = ask("check", "--help")
				failsOnWarning = strings.Contains(help, "--exit-zero-on-warning")
			}
			return tySetup(ctx, options, found, map[string]any{"environment": tyEnvironment(env, nil)}), failsOnWarning, err
		},
		covers: func(path string, isIgnored bool) bool {
			isIgnored = isIgnored && src["respect-ignore-files"] != false
			return !isIgnored && isSelected(dir, path, src.strings("include"), slices.Concat(tyExcluded, src.strings("exclude")))
		},
	}
}

// isSelected applies globs that start at a folder, and that take in all below a match. With none to include, all
// is included. The last exclusion that matches decides, and one that begins with ! takes a file back.
func isSelected(dir, file string, include, exclude []string) bool {
	name := filepath.ToSlash(text.Relative(dir, file))
	matches := func(glob string) bool {
		glob = path.Clean(filepath.ToSlash(glob))
		return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(path.Join(glob, "**"), name)
	}
	isExcluded := false
	for _, entry := range exclude {
		if glob, isNegated := strings.CutPrefix(entry, "!"); matches(glob) {
			isExcluded = !isNegated
		}
	}
	return text.Within(dir, file) && !isExcluded && (include == nil || slices.ContainsFunc(include, matches))
}

func (c *checkerServer) name() string { return c.title }

func (c *checkerServer) note(changes []watch.Change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, change := range changes {
		if c.pending != nil && isSource(change.Path) {
			c.pending[change.Path] = true
		}
	}
}

func (c *checkerServer) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	if c.running != nil {
		c.running.Close()
	}
}

func (c *checkerServer) check(ctx context.Context, e *engine) (verdict, error) {
	if err := c.checking.Acquire(ctx, 1); err != nil {
		return verdict{}, err
	}
	defer c.checking.Release(1)
	running, err := c.sync(ctx, e)
	if err != nil {
		return verdict{}, err
	}
	v := verdict{covered: map[string]bool{}}
	ignores := git.NewIgnores(e.Options.Folders())
	paths := slices.DeleteFunc(running.Sources(), func(path string) bool { return !c.covers(path, ignores.Match(path, false)) })
	v.Problems, err = running.ProblemsIn(ctx, paths)
	if err != nil {
		return verdict{}, err
	}
	for _, path := range paths {
		v.covered[path] = true
	}
	for i, problem := range v.List {
		v.List[i].Message = withoutDetails(problem.Message)
		if c.failsOnWarning && problem.Severity == lang.Warning {
			v.List[i].Severity = lang.Error
		}
	}
	return v, nil
}

// sync starts the server if it does not run, or else gives it the pending changes.
func (c *checkerServer) sync(ctx context.Context, e *engine) (*generic.Engine, error) {
	c.mu.Lock()
	running, pending := c.running, c.pending
	c.pending = map[string]bool{}
	c.mu.Unlock()
	sources := e.Sources()
	if running == nil || running.Err() != nil {
		return c.start(ctx, e, sources)
	}
	var changes []watch.Change
	known := running.Sources()
	for path := range pending {
		change := watch.Change{Path: path, Kind: watch.Changed}
		if _, exists := slices.BinarySearch(sources, path); !exists {
			change.Kind = watch.Deleted
		} else if _, existed := slices.BinarySearch(known, path); !existed {
			change.Kind = watch.Created
		}
		changes = append(changes, change)
	}
	// The changes have left the queue, so they must all arrive.
	if _, err := running.Sync(context.WithoutCancel(ctx), changes); err != nil {
		running.Close()
		return c.start(ctx, e, sources)
	}
	return running, nil
}

func (c *checkerServer) start(ctx context.Context, e *engine, sources []string) (*generic.Engine, error) {
	spec := c.server.baseSpec()
	spec.Language.EngineName = c.title
	spec.Prepare = func(ctx context.Context, options lang.StartOptions) (setup generic.Setup, err error) {
		setup, c.failsOnWarning, err = c.launch(ctx, options)
		return setup, err
	}
	running, err := generic.Start(ctx, &spec, e.secondaryOptions(c.dir, sources))
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running = running
	if c.closed {
		running.Close()
	}
	return running, running.Err()
}

// secondaryOptions are those of another server than the engine's own.
func (e *engine) secondaryOptions(root string, sources []string) lang.StartOptions {
	options := e.Options
	options.Root = root
	options.Joined = nil
	options.OnProcess = func(*proc.Process, string) {}
	options.Files = make([]watch.Change, len(sources))
	for i, path := range sources {
		options.Files[i] = watch.Change{Path: path, Kind: watch.Created}
	}
	return options
}
