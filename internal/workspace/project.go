package workspace

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"sextant/internal/fault"
	"sextant/internal/git"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/internal/syntax"
	"sextant/internal/textindex"
	"sextant/internal/watch"
)

// Project is a root folder with any mix of languages.
type Project struct {
	// Root is absolute and free of symbolic links.
	Root      string
	workspace *Workspace
	languages languageTable
	// group has the roots of the projects that are joined, this one among them, or is nil. It changes only
	// under both Workspace.mu and mu, and each change increments groupGeneration.
	group           atomic.Pointer[[]string]
	groupGeneration atomic.Int64
	ignores         atomic.Pointer[git.Ignores]

	mu sync.Mutex // Guards the fields below.
	// tracker is nil until the first call, and while the project is closed.
	tracker *watch.Tracker
	// texts and watcher are closed and made anew along with tracker.
	texts   *textindex.Index
	watcher *watch.Watcher
	// counts and failure are the outcome of the latest refresh.
	counts      map[string]int
	failure     error
	supervisors map[*lang.Language]*engineSupervisor
	closed      bool
	memos       map[any]any
	tasks       []*task
	notices     []string
	// staleIndexes has the languages whose next engine reads the build again. With true, it starts from an empty data folder.
	staleIndexes map[*lang.Language]bool
	saves        saveSchedule
	// used is when the idle time began.
	used time.Time
	// calls counts the holds, and working what engines do for calls.
	calls, working int
	// callsEnded, if anyone waits for that, is closed when calls comes to 0.
	callsEnded chan struct{}
	// warming is the context of Warm, or nil.
	warming     context.Context
	stopWarming context.CancelFunc
}

func newProject(workspace *Workspace, root string) *Project {
	return &Project{
		Root: root, workspace: workspace, languages: *workspace.languages.Load(),
		supervisors: map[*lang.Language]*engineSupervisor{}, memos: map[any]any{}, staleIndexes: map[*lang.Language]bool{},
	}
}

// Name is the folder's name, with its parent's when another project has the same.
func (p *Project) Name() string { return p.workspace.nameOf(p.Root) }

// State returns the one value of type T that belongs to the project, starting as zero.
// It lets a higher layer keep state that lives exactly as long as the project does.
func State[T any](p *Project) *T {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := (*T)(nil)
	if p.memos[key] == nil {
		p.memos[key] = new(T)
	}
	value, _ := p.memos[key].(*T)
	return value
}

func (p *Project) isAdded() bool {
	p.workspace.mu.Lock()
	defer p.workspace.mu.Unlock()
	return slices.Contains(p.workspace.config.Projects, p.Root)
}

func (p *Project) isActive() bool {
	return slices.ContainsFunc(p.allSupervisors(), (*engineSupervisor).running)
}

func (p *Project) allSupervisors() []*engineSupervisor {
	p.mu.Lock()
	defer p.mu.Unlock()
	var supervisors []*engineSupervisor
	for _, language := range p.languages.all {
		if supervisor := p.supervisors[language]; supervisor != nil {
			supervisors = append(supervisors, supervisor)
		}
	}
	return supervisors
}

func (p *Project) errStopped() error {
	return fault.New(fault.EngineFailed, "the project at %s was closed during the call", p.Root).WithHint("Call again.")
}

// refresh compares the project with the disk, opening it if need be.
func (p *Project) refresh(trigger Trigger) (*View, error) {
	p.mu.Lock()
	if p.closed {
		p.mu.Unlock()
		return nil, p.errStopped()
	}
	tracker := p.tracker
	p.mu.Unlock()
	if tracker == nil {
		if _, err := CheckRoot(p.Root); err != nil {
			p.noteRefresh(nil, err)
			return nil, err
		}
		tracker = p.watch(trigger)
		if tracker == nil {
			return nil, p.errStopped()
		}
	}
	err := p.explain(tracker.Refresh())
	view := p.newView(tracker)
	p.noteRefresh(view.counts, err)
	return view, err
}

// explain returns the failure of a refresh as an error for the user.
func (p *Project) explain(err error) error {
	_, unavailable := errors.AsType[*watch.UnavailableError](err)
	switch {
	case err == nil:
		return nil
	case unavailable:
		return fault.New(fault.Unsupported, "%v", err).
			WithHint("Ask the user to fix that, or to start Sextant without %s.", watch.Variable)
	case errors.Is(err, watch.ErrTooManyFiles):
		return fault.New(fault.Unsupported, "%s is over the limit of %d source files for a project", p.Root, MaxSourceFiles).
			WithHint("Ask the user to add the part that you work on as a separate project.")
	default:
		return fault.New(fault.NotFound, "cannot read the project: %v", err).
			WithHint("Check that the folder exists and can be read.")
	}
}

func (p *Project) watch(trigger Trigger) *watch.Tracker {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tracker == nil && !p.closed {
		p.watcher = watch.NewWatcher(p.workspace.options.Watch, p.Environ)
		p.tracker = p.newTracker(p.watcher)
		p.texts = p.newTextIndex()
		p.used = time.Now()
		p.record("opened", trigger, "its files are watched")
		p.workspace.scheduleEviction(evictionDelay)
	}
	return p.tracker
}

func (p *Project) newTextIndex() *textindex.Index {
	return textindex.New(textindex.Options{
		Folders: p.Folders(),
		SkipDir: holdsNoText,
		Grammar: p.GrammarOf,
		Watcher: p.watcher,
		Log:     p.workspace.options.Log,
	})
}

// GrammarOf returns the grammar of a source file, or nil.
func (p *Project) GrammarOf(path string) *syntax.Grammar {
	if language := p.LanguageOf(path); language != nil {
		return language.GrammarOf(path)
	}
	return nil
}

func (p *Project) noteRefresh(counts map[string]int, err error) {
	p.mu.Lock()
	changed := len(counts) != len(p.counts) || (err == nil) != (p.failure == nil)
	p.counts, p.failure = counts, err
	p.mu.Unlock()
	if changed {
		p.workspace.options.OnChange()
	}
}

// supervisorFor returns the supervisor of a language, unless the project has closed since
// tracker was its own.
func (p *Project) supervisorFor(language *lang.Language, tracker *watch.Tracker) (*engineSupervisor, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tracker != tracker {
		return nil, p.errStopped()
	}
	if p.supervisors[language] == nil {
		p.supervisors[language] = newSupervisor(p, language, tracker)
	}
	return p.supervisors[language], nil
}

func (p *Project) stopEngines() {
	var group safe.Background
	for _, supervisor := range p.allSupervisors() {
		group.Go(supervisor.stop)
	}
	group.Wait()
}

// stopUntilNextCall stops the background work, the engines and the watching until the next call, whatever is in
// flight. It reports whether the project was open.
func (p *Project) stopUntilNextCall() bool {
	p.endTasks()
	p.mu.Lock()
	finish := p.detach()
	p.mu.Unlock()
	return finish()
}

// stopAndLog is end, with an entry in the lifecycle log.
func (p *Project) stopAndLog(trigger Trigger, detail string) {
	if p.stopUntilNextCall() {
		p.record(Closed, trigger, detail)
	}
}

// close ends the project for good.
func (p *Project) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.stopUntilNextCall()
}
