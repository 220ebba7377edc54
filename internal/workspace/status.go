package workspace

import (
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// The states of a project.
const (
	// Active means that an engine runs.
	Active = "active"
	// Dormant means that the files are watched, and no engine runs.
	Dormant = "dormant"
	// Closed means that the project is not even watched. Any call opens it.
	Closed = "closed"
)

// ProjectStatus is what is known of a project without asking an engine.
type ProjectStatus struct {
	Name, Root, State string
	// Added is set for a project that the user added, rather than one that opened by itself.
	Added  bool
	Open   bool
	Pinned bool
	// Joined are the other folders of a joined project.
	Joined []string
	// Watch is the method that last found its changes. It is empty while the project is closed.
	Watch watch.Method
	// Error says why the project cannot be opened.
	Error string
	// Languages are those with an engine. They are known once the project has been open.
	Languages []string
	Engines   []EngineStatus
	// Errors and Warnings are as of the last time that problems were asked for,
	// if Counted.
	Errors, Warnings int
	Counted          bool
	// Runs counts the tests and builds that are in progress.
	Runs int
	// Memory is the resident size of the engines in bytes.
	Memory int64
	// LoadGaps have paths relative to Root.
	LoadGaps []lang.Gap
}

// EngineStatus is the state of one language's engine.
type EngineStatus struct {
	Language, Name, Version string
	// State is Stopped, Starting, Ready, Failed or Missing.
	State    string
	Progress string
	// Error says why it failed or is missing, and what to do.
	Error string
	PID   int
}

// Status describes every project. It never waits for an engine.
func (w *Workspace) Status() []ProjectStatus {
	var all []ProjectStatus
	for _, project := range w.Projects() {
		all = append(all, project.Status())
	}
	return all
}

// Status describes the project. It never waits for an engine.
func (p *Project) Status() ProjectStatus {
	status := ProjectStatus{
		Name:   p.Name(),
		Root:   p.Root,
		State:  Closed,
		Added:  p.isAdded(),
		Pinned: p.isPinned(),
		Joined: p.Folders()[1:],
	}
	p.mu.Lock()
	counts, failure := p.counts, p.failure
	status.Open, status.Runs = p.tracker != nil, len(p.tasks)
	if status.Open {
		status.Watch = p.tracker.Method()
	}
	p.mu.Unlock()
	if _, err := CheckRoot(p.Root); err != nil {
		failure = err
	}
	if failure != nil {
		status.Error = failure.Error()
	}
	if p.isActive() {
		status.State = Active
	} else if status.Open {
		status.State = Dormant
	}
	states := map[*lang.Language]engineState{}
	for _, supervisor := range p.allSupervisors() {
		states[supervisor.language], _ = supervisor.currentState()
	}
	for _, language := range p.languages.present(counts) {
		if language.Start == nil {
			continue
		}
		state, started := states[language]
		if !started {
			state.name = Stopped
		}
		status.add(language, state)
	}
	return status
}

func (s *ProjectStatus) add(language *lang.Language, state engineState) {
	engine := EngineStatus{
		Language: language.Name,
		Name:     language.EngineName,
		Version:  state.version,
		State:    state.name,
		Progress: state.progress,
	}
	if state.err != nil {
		engine.Error = state.err.Error()
	}
	if state.process != nil {
		engine.PID = state.process.PID()
	}
	s.Memory += state.memory()
	if state.engine != nil {
		for _, gap := range state.engine.LoadGaps() {
			s.LoadGaps = append(s.LoadGaps, lang.Gap{Path: text.Relative(s.Root, gap.Path), Reason: gap.Reason})
		}
	}
	s.Counted = state.counted && (s.Counted || len(s.Engines) == 0)
	s.Errors += state.errors
	s.Warnings += state.warnings
	s.Languages = append(s.Languages, language.Name)
	s.Engines = append(s.Engines, engine)
}
