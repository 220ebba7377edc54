package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"sextant/internal/lang"
	"sextant/internal/savedindex"
	"sextant/internal/watch"
)

// savedState is what a supervisor knows of its language's saved index.
type savedState struct {
	mu sync.Mutex // Guards the fields below.
	// index is nil if the file, which had the stamp, is missing or of no use to the owner.
	index *savedindex.Index
	owner string
	stamp watch.Stamp
	// current says whether the index was of the tracker's files at the checkpoint, if compared is set.
	compared, current bool
	checkpoint        watch.Checkpoint
}

func (p *Project) savedPath(language *lang.Language) string {
	return filepath.Join(p.indexDir(), language.Name+".saved")
}

// savedOwner stands for the settings that an index is saved under.
func (s *engineSupervisor) savedOwner() string {
	return fmt.Sprintf("%q %q %q", s.project.Folders(), s.language.EngineName, s.project.Programs().Overrides())
}

// trackedFiles returns the language's sources and build files as of the last refresh.
func (s *engineSupervisor) trackedFiles() []watch.Change {
	cursor := s.tracker.FollowFromStart(categoriesOf(s.language)...)
	defer cursor.Close()
	return cursor.Take()
}

// loadSaved returns the saved index, current or not, or nil. The caller holds saved.mu.
func (s *engineSupervisor) loadSaved() *savedindex.Index {
	path := s.project.savedPath(s.language)
	stamp, owner := watch.StampOf(path), s.savedOwner()
	if stamp != s.saved.stamp || owner != s.saved.owner {
		s.saved.stamp, s.saved.owner = stamp, owner
		s.saved.index = savedindex.Load(path, owner)
		s.saved.compared = false
	}
	return s.saved.index
}

// currentSaved returns the saved index if it is of the files as of the last refresh, or else nil.
func (s *engineSupervisor) currentSaved(ctx context.Context) *savedindex.Index {
	s.saved.mu.Lock()
	index := s.loadSaved()
	if index != nil && (!s.saved.compared || !s.tracker.IsAt(s.saved.checkpoint)) {
		s.saved.checkpoint = s.tracker.Checkpoint()
		s.saved.current = index.IsCurrent(s.trackedFiles())
		s.saved.compared = true
	}
	current := index != nil && s.saved.current
	s.saved.mu.Unlock()
	if !current || !index.Basis().Holds(s.project.Programs().Environ(ctx)) {
		return nil
	}
	return index
}

func (s *engineSupervisor) savedOutline(path, key string) ([]lang.Symbol, []lang.Gap, bool) {
	s.saved.mu.Lock()
	index := s.loadSaved()
	s.saved.mu.Unlock()
	return index.OutlineWithKey(path, key)
}

// AcceptSaved lets Open return at once if an engine is not ready and its saved index is current. Query then answers
// from that what it can, and waits for the engine for the rest. It suits a call that only reads, and
// whose questions use no optional interface of an engine.
func (v *View) AcceptSaved() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.acceptsSaved = true
}

// openSaved returns nil if the engine is to be asked. Otherwise finish starts it, so that it does not slow the answer.
func (v *View) openSaved(ctx context.Context, supervisor *engineSupervisor) *Snapshot {
	v.mu.Lock()
	accepts := v.acceptsSaved && !v.finished
	v.mu.Unlock()
	if state, _ := supervisor.currentState(); !accepts || state.name == Ready {
		return nil
	}
	index := supervisor.currentSaved(ctx)
	if index == nil {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.toWake = append(v.toWake, supervisor)
	return &Snapshot{Language: supervisor.language, engine: savedindex.Engine{Index: index}, live: supervisor.snapshot}
}

// wake starts the engine without waiting for it.
func (s *engineSupervisor) wake() {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	_, _ = s.ensureWorker(ended) // The call that needs the engine hears of a failure.
}

// querySaved is Query for a snapshot of a saved index.
func querySaved[T any](ctx context.Context, s *Snapshot, key Key, question func(context.Context, lang.Engine) (T, error)) (T, error) {
	value, err := question(ctx, s.engine)
	if !errors.Is(err, savedindex.ErrNotSaved) {
		return value, err
	}
	live, err := s.live(ctx)
	if err != nil {
		return *new(T), err
	}
	return Query(ctx, live, key, question)
}
