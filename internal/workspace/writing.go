package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"sextant/internal/edit"
	"sextant/internal/editor"
	"sextant/internal/engines"
	"sextant/internal/fault"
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
		err = fault.New(fault.InvalidArgument, "that edit was made in %s, and not in %s", applied.Root, project.Root).WithHint("Leave `project` out.")
	}
	for _, folder := range applied.Joined {
		if err == nil && !project.Holds(folder) {
			err = fault.New(fault.Conflict, "that edit also changed %s, which is no longer joined to the project", folder).WithHint("Join them again with manage_project.")
		}
	}
	return project, applied, err
}

// BeginEdit waits for the project's turn to be edited.
func (p *Project) BeginEdit(ctx context.Context) (*edit.Turn, error) {
	return p.workspace.journal.Begin(ctx, p.Folders()...)
}

// Bounds says where the project may be written.
func (p *Project) Bounds() edit.Bounds {
	return edit.Bounds{Root: p.Root, Joined: p.Folders()[1:], Foreign: p.IsOtherProject}
}

// Editors are those that are attached, whatever they show.
func (p *Project) Editors() *editor.Hub { return p.workspace.editors }

// Engines finds the programs that no language server stands for.
func (p *Project) Engines() *engines.Manager { return p.workspace.options.Engines }

// certain refuses to guess the project of a write where a repository has several work
// trees: a client's roots can lag behind an agent that has moved to another.
func certain(project *Project, err error) (*Project, error) {
	if err != nil {
		return nil, err
	}
	top := project.Root
	for !exists(filepath.Join(top, ".git")) {
		if tooWide(top) {
			return project, nil
		}
		top = filepath.Dir(top)
	}
	common := filepath.Join(top, ".git")
	if gitDir := gitDirOf(top); gitDir != "" {
		if common = gitDir; isLinkedWorktree(top) {
			common = filepath.Dir(filepath.Dir(gitDir))
		}
	}
	trees := []string{top}
	if isLinkedWorktree(top) && filepath.Base(common) == ".git" {
		trees = append(trees, filepath.Dir(common))
	}
	entries, _ := os.ReadDir(filepath.Join(common, "worktrees")) // Most repositories have none.
	for _, entry := range entries {
		if link := pathInFile(filepath.Join(common, "worktrees", entry.Name(), "gitdir"), ""); link != "" && exists(link) && filepath.Dir(link) != top {
			trees = append(trees, filepath.Dir(link))
		}
	}
	if len(trees) == 1 {
		return project, nil
	}
	for i, tree := range trees {
		trees[i] = tree + project.Root[len(top):]
	}
	return nil, fault.New(fault.Ambiguous, "the repository has %d work trees, and a write must say which one it means", len(trees)).
		WithHint("Pass the one that you work in as `project`, or an absolute `path`.").WithCandidates(trees)
}
