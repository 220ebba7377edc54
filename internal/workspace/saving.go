package workspace

import (
	"context"
	"errors"
	"time"

	"sextant/internal/atomicfile"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/savedindex"
)

const (
	// saveDelay is how long a project is idle before its indexes are saved. They are not saved at exit, since a client
	// gives a server no time for that.
	saveDelay = 5 * time.Second
	// saveBackoff times the length of the last save is the least delay, which bounds the share of the processor.
	saveBackoff = 20
	// lastSaveLimit is how long an idle project's sleep waits for its last save, and askedSaveLimit how long a sleep
	// that was asked for does.
	lastSaveLimit  = 3 * time.Minute
	askedSaveLimit = 10 * time.Second
)

// A saveSchedule is the state of a project's saves in the background. Project.mu guards it.
type saveSchedule struct {
	// cancel is set while one runs.
	cancel context.CancelFunc
	// began is of the last that ran to its end, and took of the last such that no sleep followed.
	began time.Time
	took  time.Duration
}

// interrupt keeps a save from slowing a use of the project. A mere look at its state must not, or polling would keep it awake.
func (s *saveSchedule) interrupt() {
	if s.cancel != nil {
		s.cancel()
	}
}

// saveIfDue starts a save in the background, or schedules an eviction pass for when one is due. It reports whether
// one is running. The last save before a sleep has the changes that no call has seen, and the references too.
func (s idleState) saveIfDue(sleepAfter time.Duration) (saving bool) {
	if len(s.savers()) == 0 {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.busy() || s.saves.cancel != nil {
		return s.saves.cancel != nil
	}
	due := s.used.Add(max(saveDelay, saveBackoff*s.saves.took))
	isLast := sleepAfter > 0 && !s.held && time.Since(s.used) >= sleepAfter
	if isLast {
		due = s.used.Add(sleepAfter)
	}
	if !s.saves.began.Before(due) {
		return false
	}
	if left := time.Until(due); left > 0 {
		s.workspace.scheduleEviction(left)
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), lastSaveLimit)
	s.saves.cancel = cancel
	safe.Go(func() {
		defer cancel()
		began := time.Now()
		safe.Do(func() { s.save(ctx, isLast) })
		s.noteSave(ctx, began, isLast)
	})
	return true
}

func (p *Project) noteSave(ctx context.Context, began time.Time, wasLast bool) {
	p.mu.Lock()
	p.saves.cancel = nil
	if !errors.Is(ctx.Err(), context.Canceled) {
		p.saves.began = began
		if !wasLast {
			p.saves.took = time.Since(began)
		}
	}
	p.mu.Unlock()
	p.workspace.scheduleEviction(evictionDelay)
}

// savers returns the workers of the ready engines that can be saved.
func (p *Project) savers() (workers []*engineWorker) {
	for _, supervisor := range p.allSupervisors() {
		supervisor.mu.Lock()
		if _, can := supervisor.state.engine.(lang.Saver); can && supervisor.worker != nil {
			workers = append(workers, supervisor.worker)
		}
		supervisor.mu.Unlock()
	}
	return workers
}

// save brings the saved indexes up to date. It starts no engine and does not count as a use. A failure costs only time.
func (p *Project) save(ctx context.Context, references bool) {
	for _, worker := range p.savers() {
		if err := worker.save(ctx, references); err != nil && ctx.Err() == nil && worker.ctx.Err() == nil {
			p.workspace.options.Log.Warn("the index was not saved", "project", p.Root, "error", err)
		}
	}
}

func (worker *engineWorker) save(ctx context.Context, references bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(worker.ctx, cancel)()
	s := worker.supervisor
	if err := errors.Join(ctx.Err(), s.tracker.Refresh()); err != nil {
		return err
	}
	later := s.tracker.Follow(categoriesOf(s.language)...)
	defer later.Close()
	options := savedindex.Options{Owner: s.savedOwner(), Files: s.trackedFiles()}
	snapshot, err := s.snapshotOf(ctx, worker)
	if err != nil {
		return err
	}
	_, hasReferences := snapshot.engine.(lang.ReferenceSaver)
	options.References = references && hasReferences
	if saved := s.currentSaved(ctx); saved != nil && (saved.HasReferences() || !options.References) {
		return nil
	}
	var content []byte
	err = snapshot.lock.withRead(ctx, func(ctx context.Context) (err error) {
		var ok bool
		content = nil
		options.Basis, ok = snapshot.engine.(lang.Saver).PrepareSave(ctx)
		if ok {
			content, err = savedindex.Encode(ctx, snapshot.engine, options)
		}
		return err
	})
	if err != nil || content == nil {
		return err
	}
	if err := errors.Join(ctx.Err(), snapshot.engine.Err(), s.tracker.Refresh()); err != nil || later.Pending() {
		return err
	}
	s.project.workspace.options.Log.Info("index saved", "project", s.project.Root, "language", s.language.Name, "bytes", len(content))
	return atomicfile.Write(s.project.savedPath(s.language), content, 0o600)
}
