package workspace

import (
	"context"
	"slices"

	"sextant/internal/lang"
)

// minorShare leaves out a language with under a tenth as many files as the project's main one, such as its few scripts.
const minorShare = 10

// Anticipate starts the engines of the trusted projects among the roots of a client that has just connected, and
// returns when they are ready or ctx ends. The client may never call, so this installs nothing, offers no folder for
// trust, does not keep a running engine awake, and leaves half of the memory budget to the projects that are in use.
func (w *Workspace) Anticipate(ctx context.Context, roots []string) {
	projects, _ := w.OpenRoots(ctx, func(context.Context) []string { return roots })
	for _, project := range onePerGroup(projects) {
		if ctx.Err() == nil && w.hasMemoryToSpare() {
			project.anticipate(ctx)
		}
	}
}

func (w *Workspace) hasMemoryToSpare() bool {
	w.mu.Lock()
	budget := w.config.MemoryBudget
	w.mu.Unlock()
	if budget == 0 {
		return true
	}
	var used int64
	for _, project := range w.Projects() {
		if project.isActive() {
			used += w.measure(project)
		}
	}
	return used <= budget/2
}

func (p *Project) anticipate(connection context.Context) {
	ctx, cancel := context.WithCancel(p.warmingContext(ByConnection))
	defer cancel()
	defer context.AfterFunc(connection, cancel)()
	startable := func(view *View) []*lang.Language {
		most := 0
		for _, language := range view.Languages() {
			most = max(most, view.counts[language.Name])
		}
		return slices.DeleteFunc(view.Languages(), func(language *lang.Language) bool {
			return view.counts[language.Name]*minorShare < most || !p.isStopped(language) || ctx.Err() != nil
		})
	}
	_ = p.withEngines(ctx, startable, func(*Snapshot) {}) // Failures show in the project's status.
}

// isStopped is false for an engine that has failed, which only a call tries again.
func (p *Project) isStopped(language *lang.Language) bool {
	return !slices.ContainsFunc(p.allSupervisors(), func(supervisor *engineSupervisor) bool {
		state, _ := supervisor.currentState()
		return supervisor.language == language && state.name != Stopped && state.name != Missing
	})
}

// allowsInstall stops a worker that no call has asked for, since its engine would lack what it wants to install.
func (worker *engineWorker) allowsInstall() bool {
	worker.supervisor.mu.Lock()
	defer worker.supervisor.mu.Unlock()
	if !worker.wanted {
		worker.cancel(nil)
	}
	return worker.wanted
}
