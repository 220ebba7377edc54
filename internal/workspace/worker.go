package workspace

import (
	"context"
	"errors"
	"slices"
	"sync"

	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/progress"
	"sextant/internal/safe"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// An engineWorker is the goroutine that owns an engine: it starts it, feeds it changes one batch at a time, restarts it
// when a change demands that, and closes it. The work belongs to no call, so a call that gives up leaves nothing half
// applied.
type engineWorker struct {
	supervisor *engineSupervisor
	ctx        context.Context
	cancel     context.CancelCauseFunc
	// requests takes a channel for each call that waits at the barrier.
	requests        chan chan *Snapshot
	overlayRequests chan overlayRequest
	done            chan struct{}
	err             error // Set before done is closed.
	// wanted is set once more than a client's connection has asked for the engine. The supervisor's mutex guards it.
	wanted bool
}

func startWorker(supervisor *engineSupervisor) *engineWorker {
	ctx, cancel := context.WithCancelCause(context.Background())
	worker := &engineWorker{
		supervisor:      supervisor,
		cancel:          cancel,
		requests:        make(chan chan *Snapshot),
		overlayRequests: make(chan overlayRequest),
		done:            make(chan struct{}),
	}
	worker.ctx = progress.With(engines.WithInstallGate(ctx, worker.allowsInstall), func(message string) {
		if ctx.Err() == nil {
			supervisor.update(func(state *engineState) { state.progress = message })
		}
	})
	safe.Go(func() {
		err := supervisor.engineFault(safe.Call(worker.loop))
		worker.err = err
		if stall, stalled := errors.AsType[stallError](context.Cause(ctx)); stalled {
			err = stall.reason
			worker.err = err
			supervisor.stalls.Add(1)
			supervisor.project.leaveNotice(stall.reason.Message + ".")
		} else if ctx.Err() != nil {
			worker.err = fault.New(fault.EngineFailed, "%s was stopped during the call", supervisor.language.EngineName).WithHint("Call again.")
			err = nil
		}
		cancel(nil)
		supervisor.ended(err)
		close(worker.done)
	})
	return worker
}

func (worker *engineWorker) loop() error {
	project, language := worker.supervisor.project, worker.supervisor.language
	discard, reload := project.takeStaleIndex(language)
	data, err := claimDataDir(project, language, discard)
	if err != nil {
		return err
	}
	defer data.release()
	var waiting chan *Snapshot
	for restarts := 1; ; restarts++ {
		unserved := waiting
		waiting, err = worker.serve(data.path, reload, waiting)
		if !errors.Is(err, lang.ErrRestart) {
			return err
		}
		if waiting == nil || waiting != unserved {
			restarts = 1
		}
		if restarts == maxRestarts {
			return fault.New(fault.EngineFailed, "%s had to restart %d times in a row, because build files or library folders keep changing",
				worker.supervisor.language.EngineName, restarts).
				WithHint("Wait for the install or the generator that writes them, and call again.")
		}
	}
}

// maxRestarts bounds the restarts that one call waits through. Each is progress, so watchProgress would never end them.
const maxRestarts = 5

// serve runs one engine. It returns the call that is still waiting when the engine
// asks for a restart.
func (worker *engineWorker) serve(dataDir string, reload bool, waiting chan *Snapshot) (_ chan *Snapshot, cause error) {
	supervisor, options := worker.supervisor, worker.supervisor.project.workspace.options
	supervisor.update(func(state *engineState) { *state = engineState{name: Starting, version: state.version} })
	cursor := supervisor.tracker.FollowFromStart(categoriesOf(supervisor.language)...)
	defer cursor.Close()
	log := options.Log.With("project", supervisor.project.Root, "language", supervisor.language.Name)
	log.Info("engine starting")
	disk := &text.Disk{}
	started := sync.OnceFunc(supervisor.project.beginWork())
	defer started()
	var joined []string
	if supervisor.language.SupportsMultiRoot {
		joined = supervisor.project.Folders()[1:]
	}
	engine, err := worker.start(lang.StartOptions{
		Root:              supervisor.project.Root,
		Joined:            joined,
		DataDir:           dataDir,
		Reload:            reload,
		SavedOutline:      supervisor.savedOutline,
		Files:             cursor.Take(),
		Tracker:           supervisor.tracker,
		Disk:              disk,
		Programs:          options.Engines,
		Log:               log,
		HasPendingChanges: func() bool { return supervisor.tracker.Refresh() != nil || cursor.Pending() },
		OnProcess: func(process *proc.Process, version string) {
			supervisor.update(func(state *engineState) { state.process, state.version = process, version })
		},
		OnHelper: func(process *proc.Process) {
			supervisor.update(func(state *engineState) { state.addHelper(process) })
		},
	})
	started()
	if err != nil {
		return waiting, err
	}
	defer func() {
		// Otherwise the dead engine stays in the state, which tells a new call to wait for the next worker.
		if errors.Is(cause, lang.ErrRestart) {
			supervisor.update(func(state *engineState) { state.engine = nil })
		}
		engine.Close()
	}()
	log.Info("engine ready")
	supervisor.update(func(state *engineState) { state.name, state.progress, state.engine = Ready, "", engine })
	snapshot := newSnapshot(worker, engine, newOverlayLock())
	for {
		if waiting == nil {
			select {
			case waiting = <-worker.requests:
			case request := <-worker.overlayRequests:
				if err := worker.serveOverlay(request, snapshot, disk); err != nil {
					return nil, err
				}
				continue
			case <-engine.Done():
				return nil, engine.Err()
			case <-worker.ctx.Done():
				return nil, worker.ctx.Err()
			}
		}
		changes := cursor.Take()
		changed, err := worker.sync(engine, changes)
		if err != nil {
			return waiting, err
		}
		if slices.ContainsFunc(changes, watch.Change.IsBehindLink) {
			return waiting, lang.ErrRestart
		}
		if changed {
			snapshot.abandon()
			snapshot = newSnapshot(worker, engine, snapshot.lock)
			supervisor.update(func(state *engineState) { state.progress = "" })
		}
		waiting <- snapshot
		waiting = nil
	}
}

// exclusively runs work that the calls wait behind.
func exclusively[T any](ctx context.Context, worker *engineWorker, doing string, work func(context.Context) (T, error)) (T, error) {
	a := newActivity(doing)
	worker.supervisor.updateQuietly(func(state *engineState) { state.activity = a })
	defer worker.supervisor.updateQuietly(func(state *engineState) { state.activity = nil })
	return watchProgress(ctx, worker, a, work)
}

func (worker *engineWorker) start(launch lang.StartOptions) (lang.Engine, error) {
	return exclusively(worker.ctx, worker, starting, func(ctx context.Context) (lang.Engine, error) {
		engine, err := worker.supervisor.language.Start(ctx, launch)
		if err == nil && ctx.Err() != nil {
			engine.Close() // The worker may have stopped waiting for it.
			return nil, ctx.Err()
		}
		return engine, err
	})
}

func (worker *engineWorker) sync(engine lang.Engine, changes []watch.Change) (changed bool, err error) {
	return exclusively(worker.ctx, worker, syncing, func(ctx context.Context) (bool, error) { return engine.Sync(ctx, changes) })
}
