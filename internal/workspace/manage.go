package workspace

import (
	"context"
	"errors"
	"slices"

	"sextant/internal/atomicfile"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
)

// Wake opens the project and starts its engines, which go on starting if ctx ends first.
func (p *Project) Wake(ctx context.Context, trigger Trigger) error {
	defer p.KeepAlive()()
	return p.withEngines(withTrigger(ctx, trigger), (*View).Languages, func(*Snapshot) {})
}

// Sync compares every file with the disk, whatever the notifications have said, and has the running engines sync what
// differs.
func (p *Project) Sync(ctx context.Context, trigger Trigger) error {
	defer p.KeepAlive()()
	p.mu.Lock()
	tracker := p.tracker
	p.mu.Unlock()
	if tracker != nil {
		tracker.Invalidate()
	}
	running := func(*View) (languages []*lang.Language) {
		for _, supervisor := range p.allSupervisors() {
			if supervisor.live() {
				languages = append(languages, supervisor.language)
			}
		}
		return languages
	}
	err := p.withEngines(withTrigger(ctx, trigger), running, func(*Snapshot) {})
	if err == nil {
		p.record("synced", trigger, "every file was compared with the disk")
	}
	return err
}

func (p *Project) withEngines(ctx context.Context, which func(*View) []*lang.Language, use func(*Snapshot)) error {
	view, err := p.refreshContext(ctx)
	if err != nil {
		return err
	}
	defer view.finish()
	languages := which(view)
	failures := make([]error, len(languages))
	var group safe.WaitGroup
	for i, language := range languages {
		group.Go(func() {
			var snapshot *Snapshot
			snapshot, failures[i] = view.Open(ctx, language)
			if failures[i] == nil {
				use(snapshot)
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

// Warm starts a project's engines in the background and has its problems counted,
// so that the first call finds them ready.
func (w *Workspace) Warm(root string) {
	project, err := w.Known(root)
	if err != nil {
		return
	}
	ctx := project.warmingContext(ByUser)
	safe.Go(func() {
		// Failures show in the project's status.
		_ = project.withEngines(ctx, (*View).Languages, func(snapshot *Snapshot) { _, _ = snapshot.Problems(ctx, false) })
	})
}

// warmingContext ends when the project is put to sleep or closed.
func (p *Project) warmingContext(trigger Trigger) context.Context {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.warming == nil {
		p.warming, p.stopWarming = context.WithCancel(context.Background())
	}
	return withTrigger(p.warming, trigger)
}

// endWarming keeps Warm from starting what has just been stopped. The caller holds mu.
func (p *Project) endWarming() {
	if p.warming != nil {
		p.stopWarming()
		p.warming = nil
	}
}

// Sleep stops the engines once the calls in flight have their answers, and returns when they are dead.
func (p *Project) Sleep(ctx context.Context, trigger Trigger) error {
	if p.isPinned() {
		return fault.New(fault.Conflict, "%s is pinned, which keeps it awake", p.Name()).WithHint("Unpin it first.")
	}
	saving, cancel := context.WithTimeout(ctx, askedSaveLimit)
	defer cancel()
	p.save(saving, false)
	stopped, err := p.stopBetweenCalls(ctx)
	if stopped {
		p.record(Dormant, trigger, "asked to sleep")
	}
	return err
}

// Shut is Sleep that also ends the watching. Any call opens it again.
func (p *Project) Shut(ctx context.Context, trigger Trigger) error {
	if err := p.Sleep(ctx, trigger); err != nil {
		return err
	}
	var finish func() bool
	if err := p.betweenCalls(ctx, func() { finish = p.detach() }); err != nil {
		return err
	}
	if finish() {
		p.record(Closed, trigger, "asked to close")
	}
	return nil
}

// Reload restarts the engines between two calls, so that they reimport the build. With discardIndex they also rebuild
// their indexes.
func (p *Project) Reload(ctx context.Context, trigger Trigger, discardIndex bool) error {
	if _, err := p.stopBetweenCalls(ctx); err != nil {
		return err
	}
	p.noteRestart(trigger, discardIndex)
	return p.Wake(ctx, trigger)
}

// Restart stops a project's engines at once and starts them again in the background, rebuilding their indexes.
func (w *Workspace) Restart(root string) error {
	project, err := w.Known(root)
	if err != nil {
		return err
	}
	project.stopEngines()
	project.noteRestart(ByUser, true)
	w.Warm(root)
	return nil
}

func (p *Project) noteRestart(trigger Trigger, discardIndex bool) {
	p.mu.Lock()
	for _, language := range p.languages.all {
		p.staleIndexes[language] = p.staleIndexes[language] || discardIndex
		_ = atomicfile.Remove(p.savedPath(language)) // If it stays, it is checked as always.
	}
	p.mu.Unlock()
	if discardIndex {
		p.record("restarted", trigger, "the indexes are being rebuilt")
	} else {
		p.record("reloaded", trigger, "the engines reloaded the build")
	}
}

// takeStaleIndex reports, once, that a language's index is to be discarded, or its build to be read again.
func (p *Project) takeStaleIndex(language *lang.Language) (discard, reload bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	discard, reload = p.staleIndexes[language]
	delete(p.staleIndexes, language)
	return discard, reload
}

// Pin keeps the project awake until Sextant exits, or unpins it. The pins of the configuration are the user's, and
// stay.
func (p *Project) Pin(pinned bool, trigger Trigger) error {
	w := p.workspace
	w.mu.Lock()
	configured := slices.Contains(w.config.Pinned, p.Root)
	changed := !configured && w.pins[p.Root] != pinned
	if changed {
		w.pins[p.Root] = pinned
	}
	w.mu.Unlock()
	if configured && !pinned {
		return fault.New(fault.Conflict, "the user has pinned %s", p.Name()).
			WithHint("Only the user can unpin it, in Sextant's window or in the setting pinnedProjects.")
	}
	if changed {
		w.recordPin(p.Root, pinned, trigger)
		w.scheduleEviction(evictionDelay)
		w.options.OnChange()
	}
	return nil
}

func (w *Workspace) recordPin(root string, pinned bool, trigger Trigger) {
	if pinned {
		w.record(root, "pinned", trigger, "it is kept awake")
	} else {
		w.record(root, "unpinned", trigger, "it may sleep again")
	}
}

func (p *Project) isPinned() bool {
	w := p.workspace
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.pins[p.Root] || slices.Contains(w.config.Pinned, p.Root)
}
