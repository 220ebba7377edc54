package workspace

import (
	"cmp"
	"context"
	"slices"

	"sextant/internal/edit"
	"sextant/internal/editor"
	"sextant/internal/engines"
	"sextant/internal/fault"
	"sextant/internal/git"
)

// FindEdit returns an edit that was applied, with its project, which must still be trusted.
// If the call names a project, the edit must be one of it.
func (w *Workspace) FindEdit(ctx context.Context, id, named string) (*Project, edit.Edit, error) {
	applied, err := w.journal.Find(id)
	if err != nil {
		return nil, applied, err
	}
	project, err := w.Resolve(ctx, Selector{Project: cmp.Or(named, applied.Root)})
	if err == nil && project.Root != applied.Root {
		err = fault.New(fault.InvalidArgument, "that edit was made in %s, and not in %s", applied.Root, project.Root).
			WithHint("Leave `project` out.")
	}
	for _, folder := range applied.Joined {
		if err == nil && !project.Contains(folder) {
			err = fault.New(fault.Conflict, "that edit also changed %s, which is no longer joined to the project", folder).
				WithHint("Join them again with manage_project.")
		}
	}
	return project, applied, err
}

// Journal is the record of the edits in all projects.
func (w *Workspace) Journal() *edit.Journal { return w.journal }

// InterruptedEdits returns the edits that were neither finished nor rolled back, in any project.
func (w *Workspace) InterruptedEdits() []edit.Interrupted { return w.journal.Interrupted() }

// DismissEdit ends the reports of an interrupted edit.
func (w *Workspace) DismissEdit(id string) error {
	defer w.options.OnChange()
	return w.journal.Dismiss(id)
}

// BeginEdit waits for the project's write lock. The next refresh also looks for the writes that Watchman cannot report,
// since an edit that overlooks one breaks the build.
func (p *Project) BeginEdit(ctx context.Context) (*edit.Tx, error) {
	defer p.workspace.options.OnChange() // It may have found an interrupted edit.
	tx, err := p.workspace.journal.Begin(ctx, p.Folders()...)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.watcher != nil {
		p.watcher.RequestScan()
	}
	return tx, err
}

// Bounds says where the project may be written.
func (p *Project) Bounds() edit.Bounds {
	return edit.Bounds{Root: p.Root, Joined: p.Folders()[1:], IsOtherProject: p.IsOtherProject}
}

// Editors are those that are attached, whatever they show.
func (p *Project) Editors() *editor.Hub { return p.workspace.editors }

// Programs returns the manager that finds and installs external programs.
func (p *Project) Programs() *engines.Manager { return p.workspace.options.Engines }

// requireUnambiguousWorktree refuses to guess the project of a write where a repository has several work
// trees: a client's roots can lag behind an agent that has moved to another.
func requireUnambiguousWorktree(project *Project, err error) (*Project, error) {
	if err != nil {
		return nil, err
	}
	top := git.Top(project.Root)
	if top == "" || tooWide(top) {
		return project, nil
	}
	trees := slices.DeleteFunc(git.Worktrees(top), func(tree string) bool { return !git.IsTop(tree) })
	if len(trees) == 1 {
		return project, nil
	}
	for i, tree := range trees {
		trees[i] = tree + project.Root[len(top):]
	}
	return nil, fault.New(fault.Ambiguous, "the repository has %d worktrees, so an edit must specify one", len(trees)).
		WithHint("Pass the one that you work in as `project`, or an absolute `path`.").WithCandidates(trees)
}
