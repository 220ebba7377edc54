package workspace

import (
	"context"
	"path/filepath"
	"slices"

	"sextant/internal/git"
	"sextant/internal/lang"
)

// LanguageOf returns the language that a file's name tells, or nil.
func (p *Project) LanguageOf(path string) *lang.Language {
	return p.languages.byExtension[filepath.Ext(path)]
}

// IsOtherProject reports whether a folder inside the project is a git worktree,
// which is a project of its own.
func (p *Project) IsOtherProject(dir string) bool {
	return !slices.Contains(p.Folders(), dir) && git.IsLinkedWorktree(dir)
}

// Environ returns the environment in which the user's programs are found and run.
func (p *Project) Environ(ctx context.Context) []string {
	return p.workspace.options.Engines.Environ(ctx)
}
