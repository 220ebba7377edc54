package workspace

import (
	"context"
	"slices"
	"time"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
)

// KeepAlive keeps the project's engines from being put to sleep until release is called. A
// call that comes a moment too late finds them stopping, and waits for new ones.
func (p *Project) KeepAlive() (release func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.calls++
	return func() {
		p.mu.Lock()
		p.calls--
		if p.calls == 0 && p.callsEnded != nil {
			close(p.callsEnded)
			p.callsEnded = nil
		}
		p.mu.Unlock()
		p.workspace.scheduleEviction(evictionDelay)
	}
}

// beginWork marks what an engine does for a call that may have left. It blocks the idle timers, but not an explicit request
// to sleep.
func (p *Project) beginWork() (done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.working++
	p.saves.interrupt()
	return func() {
		p.mu.Lock()
		p.working, p.used = p.working-1, time.Now()
		p.mu.Unlock()
		p.workspace.scheduleEviction(evictionDelay)
	}
}

// touch resets the project's idle time.
func (p *Project) touch() {
	p.mu.Lock()
	p.used = time.Now()
	p.saves.interrupt()
	p.mu.Unlock()
	p.workspace.scheduleEviction(evictionDelay)
}

// busy needs mu held.
func (p *Project) busy() bool { return p.calls > 0 || p.working > 0 || len(p.tasks) > 0 }

// hasLiveEngine is isActive without the engines that are on their way out.
func (p *Project) hasLiveEngine() bool {
	return slices.ContainsFunc(p.allSupervisors(), (*engineSupervisor).live)
}

func (p *Project) memory() (bytes int64) {
	for _, supervisor := range p.allSupervisors() {
		state, _ := supervisor.currentState()
		bytes += state.memory()
	}
	return bytes
}

// signalStop tells the engines to stop, and returns their workers. The caller holds mu, so no call begins meanwhile.
func (p *Project) signalStop() (workers []*engineWorker) {
	p.endWarming()
	for _, supervisor := range p.supervisors {
		if worker := supervisor.cancel(); worker != nil {
			workers = append(workers, worker)
		}
	}
	return workers
}

// sleepIfIdle stops the engines, unless the project has been used since evictIdle found it idle.
func (s idleState) sleepIfIdle(trigger Trigger, detail string) bool {
	s.mu.Lock()
	idle := !s.busy() && s.Project.used.Equal(s.used)
	if idle {
		s.signalStop()
	}
	s.mu.Unlock()
	if idle {
		s.record(Dormant, trigger, detail)
		s.workspace.sweepSoon()
	}
	return idle
}

// closeIfIdle ends the watching, unless the project has been used since evictIdle found it idle.
func (s idleState) closeIfIdle(detail string) {
	finish := func() bool { return false }
	s.mu.Lock()
	if !s.busy() && s.Project.used.Equal(s.used) {
		finish = s.detach()
	}
	s.mu.Unlock()
	if finish() {
		s.record(Closed, ByIdleTime, detail)
		s.workspace.sweepSoon()
	}
}

// detach takes the tracker and the supervisors from the project, so that the next call makes new ones. The
// caller holds mu, and calls finish without it, which ends them and reports whether the project was open.
func (p *Project) detach() (finish func() bool) {
	p.endWarming()
	tracker := p.tracker
	texts := p.texts
	watcher := p.watcher
	supervisors := p.supervisors
	p.tracker = nil
	p.supervisors = map[*lang.Language]*engineSupervisor{}
	return func() bool {
		if tracker == nil {
			return false
		}
		watcher.Close() // First, since a refresh may be waiting for its server.
		var group safe.Background
		for _, supervisor := range supervisors {
			group.Go(supervisor.retire)
		}
		group.Wait()
		tracker.Close()
		texts.Close()
		p.workspace.options.OnChange()
		return true
	}
}

// betweenCalls waits until no call is in flight, and then runs act with mu held. It does not cut a run short.
func (p *Project) betweenCalls(ctx context.Context, act func()) error {
	for {
		p.mu.Lock()
		running, free := len(p.tasks) > 0, p.calls == 0
		if !running && free {
			act()
		} else if p.callsEnded == nil {
			p.callsEnded = make(chan struct{})
		}
		ended := p.callsEnded
		p.mu.Unlock()
		if running {
			return fault.New(fault.Busy, "tests, a build or a debugger are running in %s", p.Name()).
				WithHint("Wait for them, or end them with terminate.")
		} else if free {
			return nil
		}
		select {
		case <-ended:
		case <-ctx.Done():
			return fault.New(fault.Busy, "other calls are still using %s", p.Name()).WithHint("Try again when they have finished.")
		}
	}
}

// stopBetweenCalls returns when the engines are dead, and reports whether there were any.
func (p *Project) stopBetweenCalls(ctx context.Context) (stopped bool, err error) {
	var workers []*engineWorker
	err = p.betweenCalls(ctx, func() { workers = p.signalStop() })
	for _, worker := range workers {
		<-worker.done
	}
	return len(workers) > 0, err
}
