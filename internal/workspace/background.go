package workspace

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/watch"
)

// ErrStopped is the cause with which background work is ended.
var ErrStopped = errors.New("the server was turned off, or the project closed")

// A task is work that outlasts the call that began it.
type task struct {
	cancel context.CancelCauseFunc
	done   chan struct{}
}

// Background runs work in a goroutine. The project counts as busy until it returns, and
// when the project is removed or the server is turned off, it ends the context and waits for that.
//
// ended gets the work's error, or its panic, once it no longer counts: whoever hears of
// the end from there finds the project's status up to date.
func (p *Project) Background(work func(context.Context) error, ended func(error)) {
	ctx, cancel := context.WithCancelCause(context.Background())
	t := &task{cancel, make(chan struct{})}
	p.mu.Lock()
	p.tasks = append(p.tasks, t)
	if p.closed {
		cancel(ErrStopped)
	}
	p.mu.Unlock()
	p.workspace.options.OnChange()
	safe.Go(func() {
		defer close(t.done)
		defer cancel(nil)
		err := safe.Call(func() error { return work(ctx) })
		if panicked, ok := errors.AsType[*safe.PanicError](err); ok {
			err = fault.New(fault.Internal, "the run failed unexpectedly: %v", panicked.Value).
				WithHint("This is a bug in Sextant; its log has the details.")
		}
		p.mu.Lock()
		p.tasks = slices.DeleteFunc(p.tasks, func(other *task) bool { return other == t })
		p.used = time.Now()
		p.mu.Unlock()
		ended(err)
		p.workspace.scheduleEviction(evictionDelay)
		p.workspace.options.OnChange()
	})
}

func (p *Project) endTasks() {
	p.mu.Lock()
	tasks := slices.Clone(p.tasks)
	p.mu.Unlock()
	for _, t := range tasks {
		t.cancel(ErrStopped)
	}
	for _, t := range tasks {
		<-t.done
	}
}

// ChangeSet tracks the files that have changed since a view. It is safe for concurrent use.
type ChangeSet struct {
	project *Project
	tracker *watch.Tracker
	cursor  *watch.Cursor

	mu      sync.Mutex // Guards the fields below.
	changed map[string]bool
	// countsOutput is set once changes to build output are no longer the run's own.
	countsOutput bool
}

// TrackChanges follows the sources and build files of some languages, until it is closed.
// It leaves out build output until CountOutput is called.
func (v *View) TrackChanges(languages ...*lang.Language) *ChangeSet {
	var classes []string
	for _, language := range languages {
		classes = append(classes, categoriesOf(language)...)
	}
	return &ChangeSet{project: v.Project, tracker: v.tracker, cursor: v.tracker.Follow(classes...), changed: map[string]bool{}}
}

// Changed returns the files that have changed, sorted. That is not known once the project has closed.
func (changes *ChangeSet) Changed(ctx context.Context) (paths []string, known bool) {
	changes.project.mu.Lock()
	known = changes.project.tracker == changes.tracker
	changes.project.mu.Unlock()
	if known {
		_, err := changes.project.refreshContext(ctx)
		known = err == nil
	}
	changes.mu.Lock()
	defer changes.mu.Unlock()
	isOutput := changes.project.outputFiles()
	for _, change := range changes.cursor.Take() {
		if changes.countsOutput || !isOutput(change.Path) {
			changes.changed[change.Path] = true
		}
	}
	return slices.Sorted(maps.Keys(changes.changed)), known
}

// CountOutput has build output count as changed from now on. The ChangeSet may be nil.
func (changes *ChangeSet) CountOutput(ctx context.Context) {
	if changes == nil {
		return
	}
	changes.Changed(ctx) // This takes what has been written so far.
	changes.mu.Lock()
	defer changes.mu.Unlock()
	changes.countsOutput = true
}

// outputFiles returns a predicate for the files that git ignores, or that a language knows as its build's output.
func (p *Project) outputFiles() func(path string) bool {
	rules := p.ignoreRules()
	folders := p.Folders()
	return func(path string) bool {
		return rules.Match(path, false) || slices.ContainsFunc(p.languages.all, func(language *lang.Language) bool {
			return language.IsBuildOutput != nil && language.IsBuildOutput(folders.Of(path), path)
		})
	}
}

// Close stops tracking. The ChangeSet may be nil.
func (changes *ChangeSet) Close() {
	if changes != nil {
		changes.cursor.Close()
	}
}

// NoteProgress says that background work has reached a state that the status shows.
func (p *Project) NoteProgress() { p.workspace.options.OnChange() }
