// Package git reads a repository. Its work trees and ignore rules come from its own files, so they need no git
// program. Only Run and Head run one.
package git

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sextant/internal/text"
)

// IsTop reports whether a folder is the top of a work tree.
func IsTop(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// Top returns the top of the nearest work tree at or above a path, or "".
func Top(path string) string {
	for ; !IsTop(path); path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return ""
		}
	}
	return path
}

// linkedDir returns the administrative folder that dir's .git file points to, or "".
func linkedDir(dir string) string {
	return pathInFile(filepath.Join(dir, ".git"), "gitdir:")
}

// adminDir returns the folder with a work tree's HEAD.
func adminDir(top string) string {
	return cmp.Or(linkedDir(top), filepath.Join(top, ".git"))
}

// HeadMoved returns when the last commit, checkout or reset was made in the work tree that holds a path.
// It is zero where there is no reflog.
func HeadMoved(path string) time.Time {
	top := Top(path)
	if top == "" {
		return time.Time{}
	}
	info, err := os.Stat(filepath.Join(adminDir(top), "logs", "HEAD"))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// MayBeSparse reports whether the work tree that holds a path has the patterns of a sparse checkout.
func MayBeSparse(path string) bool {
	top := Top(path)
	return top != "" && text.Exists(filepath.Join(adminDir(top), "info", "sparse-checkout"))
}

// Superproject returns the work tree of which dir is a submodule, or "".
func Superproject(dir string) string {
	super := Top(filepath.Dir(dir))
	if super == "" || super == dir {
		return ""
	}
	modules, _ := os.ReadFile(filepath.Join(super, ".gitmodules")) // Without it there are no submodules.
	for line := range strings.Lines(string(modules)) {
		key, value, _ := strings.Cut(line, "=")
		if strings.TrimSpace(key) == "path" && filepath.Join(super, strings.Trim(value, "\" \t\r\n")) == dir {
			return super
		}
	}
	return ""
}

// IsLinkedWorktree tells a git worktree from a submodule, which has no commondir.
func IsLinkedWorktree(dir string) bool {
	gitDir := linkedDir(dir)
	return gitDir != "" && (text.Exists(filepath.Join(gitDir, "commondir")) || filepath.Base(filepath.Dir(gitDir)) == "worktrees")
}

// MainWorktree returns the main work tree of which dir is a git worktree, or "".
// The repository must point back to dir: anyone can write a .git file that
// claims to belong to a trusted repository.
func MainWorktree(dir string) string {
	gitDir := linkedDir(dir)
	if gitDir == "" || pathInFile(filepath.Join(gitDir, "gitdir"), "") != filepath.Join(dir, ".git") {
		return ""
	}
	common := pathInFile(filepath.Join(gitDir, "commondir"), "")
	if common == "" || filepath.Dir(gitDir) != filepath.Join(common, "worktrees") {
		return ""
	}
	if filepath.Base(common) == ".git" {
		return filepath.Dir(common)
	}
	return common // A bare repository.
}

// Worktrees returns the work trees that a repository lists, top first. Some may have been deleted since.
func Worktrees(top string) []string {
	common := adminDir(top)
	trees := []string{top}
	if IsLinkedWorktree(top) {
		common = filepath.Dir(filepath.Dir(common))
		if filepath.Base(common) == ".git" {
			trees = append(trees, filepath.Dir(common))
		}
	}
	entries, _ := os.ReadDir(filepath.Join(common, "worktrees")) // Most repositories have none.
	for _, entry := range entries {
		link := pathInFile(filepath.Join(common, "worktrees", entry.Name(), "gitdir"), "")
		if link != "" && filepath.Dir(link) != top {
			trees = append(trees, filepath.Dir(link))
		}
	}
	return trees
}

// pathInFile reads one of git's small files that hold a path after a prefix.
func pathInFile(file, prefix string) string {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 8192 {
		return ""
	}
	content, err := os.ReadFile(file)
	path, found := strings.CutPrefix(string(content), prefix)
	path = filepath.FromSlash(strings.TrimSpace(path))
	if err != nil || !found || path == "" {
		return ""
	}
	return text.Canonical(text.Absolute(filepath.Dir(file), path))
}
