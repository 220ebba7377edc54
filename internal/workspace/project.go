package workspace

import (
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/watch"
)

// Project is a root folder with any mix of languages.
type Project struct {
	// Root is absolute and free of symbolic links.
	Root      string
	workspace *Workspace
	languages languageTable

	mu sync.Mutex // Guards the fields below.
	// tracker is nil until the first call, and while the project sleeps.
	tracker *watch.Tracker
	// counts and failure are the outcome of the latest refresh.
	counts  map[string]int
	failure error
	slots   map[*lang.Language]*slot
	closed  bool
	memos   map[any]any
	tasks   []*task
}

func newProject(workspace *Workspace, root string) *Project {
	return &Project{Root: root, workspace: workspace, languages: *workspace.languages.Load(), slots: map[*lang.Language]*slot{}, memos: map[any]any{}}
}

// Name is the folder's name, with its parent's when another project has the same.
func (p *Project) Name() string { return p.workspace.nameOf(p.Root) }

// Memo returns the one value of type T that belongs to the project, starting as zero.
// It lets a higher layer keep state that lives exactly as long as the project does.
func Memo[T any](p *Project) *T {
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
	return slices.ContainsFunc(p.allSlots(), (*slot).running)
}

func (p *Project) allSlots() []*slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	var slots []*slot
	for _, language := range p.languages.all {
		if slot := p.slots[language]; slot != nil {
			slots = append(slots, slot)
		}
	}
	return slots
}

func (p *Project) errStopped() error {
	return fault.New(fault.EngineFailed, "the project at %s was closed during the call", p.Root).WithHint("Call again.")
}

// refresh compares the project with the disk, opening it if need be.
func (p *Project) refresh() (*watch.Tracker, error) {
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
		if tracker = p.wake(); tracker == nil {
			return nil, p.errStopped()
		}
	}
	err := tracker.Refresh()
	if errors.Is(err, watch.ErrTooManyFiles) {
		err = fault.New(fault.Unsupported, "%s is over the limit of %d source files for a project", p.Root, MaxSourceFiles).
			WithHint("Have the user add the part that you work on as a project of its own.")
	} else if err != nil {
		err = fault.New(fault.NotFound, "cannot read the project: %v", err).WithHint("Check that the folder exists and can be read.")
	}
	p.noteRefresh(tracker.Counts(), err)
	return tracker, err
}

func (p *Project) wake() *watch.Tracker {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tracker == nil && !p.closed {
		p.tracker = watch.New(p.Root, p.languages.rules(filepath.Join(p.workspace.options.CacheDir, "watch")))
	}
	return p.tracker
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

// slotFor returns the slot of a language, unless the project has slept since
// tracker was its own.
func (p *Project) slotFor(language *lang.Language, tracker *watch.Tracker) (*slot, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tracker != tracker {
		return nil, p.errStopped()
	}
	if p.slots[language] == nil {
		p.slots[language] = newSlot(p, language, tracker)
	}
	return p.slots[language], nil
}

func (p *Project) stopEngines(discardIndex bool) {
	var group sync.WaitGroup
	for _, slot := range p.allSlots() {
		group.Go(func() { slot.stop(discardIndex) })
	}
	group.Wait()
}

// sleep ends the background work, the engines and the watching until the next call.
func (p *Project) sleep() {
	p.endTasks()
	p.mu.Lock()
	tracker, slots := p.tracker, p.slots
	p.tracker, p.slots = nil, map[*lang.Language]*slot{}
	p.mu.Unlock()
	if tracker == nil {
		return
	}
	var group sync.WaitGroup
	for _, slot := range slots {
		group.Go(slot.retire)
	}
	group.Wait()
	tracker.Close()
	p.workspace.options.OnChange()
}

func (p *Project) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.sleep()
}
