package workspace

import (
	"context"
	"errors"
	"sync"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/proc"
	"sextant/internal/progress"
	"sextant/internal/safe"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// A run is the goroutine that owns an engine: it starts it, feeds it changes one
// batch at a time, restarts it when a change demands that, and closes it. The work
// belongs to no call, so a call that gives up leaves nothing half applied.
type run struct {
	slot   *slot
	ctx    context.Context
	cancel context.CancelCauseFunc
	// requests takes a channel for each call that waits at the barrier.
	requests chan chan *Session
	trials   chan trial
	done     chan struct{}
	err      error // Set before done is closed.
}

func startRun(slot *slot) *run {
	ctx, cancel := context.WithCancelCause(context.Background())
	r := &run{slot: slot, cancel: cancel, requests: make(chan chan *Session), trials: make(chan trial), done: make(chan struct{})}
	r.ctx = progress.With(ctx, func(message string) {
		if ctx.Err() == nil {
			slot.update(func(state *engineState) { state.progress = message })
		}
	})
	safe.Go(func() {
		err := slot.engineFault(safe.Call(r.live))
		r.err = err
		if stall, stalled := errors.AsType[stallError](context.Cause(ctx)); stalled {
			err = stall.reason
			r.err = err
			slot.stalls.Add(1)
			slot.project.leaveNotice(stall.reason.Message + ".")
		} else if ctx.Err() != nil {
			r.err = fault.New(fault.EngineFailed, "%s was stopped during the call", slot.language.EngineName).WithHint("Call again.")
			err = nil
		}
		cancel(nil)
		slot.ended(err)
		close(r.done)
	})
	return r
}

func (r *run) live() error {
	data, err := claimDataDir(r.slot.project, r.slot.language, r.slot.project.takeStaleIndex(r.slot.language))
	if err != nil {
		return err
	}
	defer data.release()
	var waiting chan *Session
	for {
		if waiting, err = r.serve(data.path, waiting); !errors.Is(err, lang.ErrRestart) {
			return err
		}
	}
}

// serve runs one engine. It returns the call that is still waiting when the engine
// asks for a restart.
func (r *run) serve(dataDir string, waiting chan *Session) (_ chan *Session, ending error) {
	slot, options := r.slot, r.slot.project.workspace.options
	slot.update(func(state *engineState) { *state = engineState{name: Starting, version: state.version} })
	cursor := slot.tracker.FollowFromStart(classesOf(slot.language)...)
	defer cursor.Close()
	log := options.Log.With("project", slot.project.Root, "language", slot.language.Name)
	log.Info("engine starting")
	disk, started := &text.Disk{}, sync.OnceFunc(slot.project.work())
	defer started()
	var joined []string
	if slot.language.Joins {
		joined = slot.project.Folders()[1:]
	}
	engine, err := r.start(lang.Launch{
		Root: slot.project.Root, Joined: joined, DataDir: dataDir, Files: cursor.Take(), Tracker: slot.tracker, Disk: disk, Engines: options.Engines, Log: log,
		Behind: func() bool { return slot.tracker.Refresh() != nil || cursor.Pending() },
		OnProcess: func(process *proc.Process, version string) {
			slot.update(func(state *engineState) { state.process, state.version = process, version })
		},
	})
	started()
	if err != nil {
		return waiting, err
	}
	defer func() {
		// Otherwise the dead engine stays in the state, which tells a new call to wait for the next run.
		if errors.Is(ending, lang.ErrRestart) {
			slot.update(func(state *engineState) { state.engine = nil })
		}
		engine.Close()
	}()
	log.Info("engine ready")
	slot.update(func(state *engineState) { state.name, state.progress, state.engine = Ready, "", engine })
	session := newSession(r, engine, newGate())
	for {
		if waiting == nil {
			select {
			case waiting = <-r.requests:
			case t := <-r.trials:
				if err := r.try(t, session, disk); err != nil {
					return nil, err
				}
				continue
			case <-engine.Done():
				return nil, engine.Err()
			case <-r.ctx.Done():
				return nil, r.ctx.Err()
			}
		}
		changed, err := r.sync(engine, cursor.Take())
		if err != nil {
			return waiting, err
		}
		if changed {
			session.abandon()
			session = newSession(r, engine, session.gate)
			slot.update(func(state *engineState) { state.progress = "" })
		}
		waiting <- session
		waiting = nil
	}
}

// exclusively runs work that the calls wait behind.
func exclusively[T any](ctx context.Context, r *run, doing string, work func(context.Context) (T, error)) (T, error) {
	a := newActivity(doing)
	r.slot.updateQuietly(func(state *engineState) { state.activity = a })
	defer r.slot.updateQuietly(func(state *engineState) { state.activity = nil })
	return supervise(ctx, r, a, work)
}

func (r *run) start(launch lang.Launch) (lang.Engine, error) {
	return exclusively(r.ctx, r, starting, func(ctx context.Context) (lang.Engine, error) {
		engine, err := r.slot.language.Start(ctx, launch)
		if err == nil && ctx.Err() != nil {
			engine.Close() // The run may have stopped waiting for it.
			return nil, ctx.Err()
		}
		return engine, err
	})
}

func (r *run) sync(engine lang.Engine, changes []watch.Change) (changed bool, err error) {
	return exclusively(r.ctx, r, syncing, func(ctx context.Context) (bool, error) { return engine.Sync(ctx, changes) })
}
