package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/git"
	"sextant/internal/text"
)

// A path that does not exist must not select the project around it. It may be that of a removed worktree,
// and the call would then read, or change, the main checkout.

// maxRemoved bounds the removed projects that are remembered.
const maxRemoved = 1000

// worktreeFolders are where agents and people keep worktrees inside the main checkout.
var worktreeFolders = []string{"/.claude/worktrees", "/.worktrees"}

// rememberRemoved notes the root of a project whose folder has gone. The caller holds mu.
func (w *Workspace) rememberRemoved(root string) {
	w.removed = append(w.removed[max(len(w.removed)+1-maxRemoved, 0):], root)
}

// removedRoot returns the folder at or above a path that was a project or a worktree and no longer is, or "".
func (w *Workspace) removedRoot(path string) string {
	path = text.Canonical(path)
	var tops []string
	for _, project := range w.Projects() { // This also notes those that have just gone.
		if text.Within(project.Root, path) && !git.IsTop(project.Root) && project.isAdded() {
			return ""
		}
		tops = append(tops, git.Top(project.Root))
	}
	w.mu.Lock()
	former := slices.Clone(w.removed)
	w.mu.Unlock()
	if !exists(path) {
		for _, top := range append(tops, git.Top(path)) {
			if top != "" {
				former = append(former, git.Worktrees(top)...)
			}
		}
	}
	for dir := path; dir != filepath.Dir(dir) && !git.IsTop(dir); dir = filepath.Dir(dir) {
		if slices.Contains(former, dir) && !exists(dir) || isWorktreePlace(dir) {
			return dir
		}
	}
	return ""
}

func isWorktreePlace(dir string) bool {
	parent := filepath.ToSlash(filepath.Dir(dir))
	named := slices.ContainsFunc(worktreeFolders, func(folder string) bool { return strings.HasSuffix(parent, folder) })
	return named && !isRegular(dir)
}

func errRemoved(root string) *fault.Error {
	if exists(root) {
		return fault.New(fault.NotFound, "%s is not a git worktree; it may have been removed", root)
	}
	return fault.New(fault.NotFound, "%s does not exist; it may be a worktree that was removed", root)
}

// checkProjectPath fails unless an absolute path may select a project. With mayBeNew, it need not exist yet.
func (w *Workspace) checkProjectPath(path string, mayBeNew bool) error {
	if project := w.byPrefix(path); project != nil && w.holding(path) == nil {
		path = project.Absolute(path)
	}
	if root := w.removedRoot(path); root != "" {
		return w.withProjects(errRemoved(root))
	}
	if mayBeNew || exists(path) {
		return nil
	}
	return fault.New(fault.NotFound, "%s does not exist", path).
		WithHint("Check the path. To select a project, pass its name or an existing path inside it as `project`.").
		WithCandidates(namesOf(w.Projects()))
}

// staticPart returns the folder above the first wildcard of a glob, or the path itself if it exists or has none.
func staticPart(path string) string {
	at := strings.IndexAny(path, "*?[{")
	if at < 0 || exists(path) {
		return path
	}
	return filepath.Dir(path[:at+1])
}

// checkRoots fails if one of a client's roots was a project, or lies in one, and no longer exists. Any other root that
// does not exist here may be in a container, and is ignored.
func (w *Workspace) checkRoots(roots []string) error {
	for _, root := range roots {
		path, absolute := absolutePath(root)
		if !absolute {
			continue
		}
		w.mu.Lock()
		enclosed := w.rootOf(text.Canonical(path)) != ""
		w.mu.Unlock()
		if err := w.checkProjectPath(path, !enclosed); err != nil {
			return fault.New(fault.NotFound, "the client's working folder cannot be used: %s", fault.From(err).Message).
				WithHint("Pass `project` with the absolute path of the checkout that you mean.").WithCandidates(namesOf(w.Projects()))
		}
	}
	return nil
}
