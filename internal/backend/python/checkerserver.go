package python

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"sextant/internal/backend/generic"
	"sextant/internal/git"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/proc"
	"sextant/internal/progress"
	"sextant/internal/safe"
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
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	safe.Go(func() { watchWork(ctx, running.Process(), cancel) })
	v.Problems, err = running.ProblemsIn(ctx, paths)
	if err != nil {
		return verdict{}, cmp.Or(context.Cause(ctx), err)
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

// A checker may be silent for minutes while it works. One that is idle instead, or never ends, must become a gap
// before the whole engine is taken for stalled.
const (
	workInterval   = 5 * time.Second
	maxIdleChecker = 30 * time.Second
	maxCheck       = 10 * time.Minute
)

// watchWork reports a process's use of the processor as progress, until ctx ends.
func watchWork(ctx context.Context, process *proc.Process, giveUp context.CancelCauseFunc) {
	var used, idle time.Duration
	for range maxCheck / workInterval {
		select {
		case <-ctx.Done():
			return
		case <-time.After(workInterval):
		}
		now := process.CPUTime()
		idle += workInterval
		if (now - used).Abs() > workInterval/100 {
			idle = 0
			progress.Step(ctx)
		}
		if idle >= maxIdleChecker {
			giveUp(fmt.Errorf("it was idle for %s, and did not answer", idle))
		}
		used = now
	}
	giveUp(fmt.Errorf("it did not finish in %s", maxCheck))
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
	// Older pyrights answer nothing until they are told to read their settings. The next request reports a dead server.
	_ = running.Notify("workspace/didChangeConfiguration", lsp.Object{"settings": nil})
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
	options.OnProcess = func(process *proc.Process, _ string) { options.OnHelper(process) }
	options.Files = make([]watch.Change, len(sources))
	for i, path := range sources {
		options.Files[i] = watch.Change{Path: path, Kind: watch.Created}
	}
	return options
}
