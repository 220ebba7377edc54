package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/text"
)

// CheckRoot returns the canonical path of a folder that can be a project.
func CheckRoot(dir string) (string, error) {
	absolute, err := filepath.Abs(expandHome(dir))
	if err != nil {
		return "", err
	}
	root := text.Canonical(absolute)
	info, err := os.Stat(root)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fault.New(fault.NotFound, "the folder %s does not exist", absolute).WithHint("Check the path, or remove the project.")
	case err != nil:
		return "", fault.New(fault.InvalidArgument, "%v", err).WithHint("Check the folder's path and permissions.")
	case !info.IsDir():
		return "", fault.New(fault.InvalidArgument, "%s is not a folder", absolute).WithHint("Name the project's root folder.")
	case tooWide(root):
		return "", fault.New(fault.InvalidArgument, "%s cannot be a project: it is the home folder or the root of a file system", root).
			WithHint("Name the folder of one repository.")
	}
	return root, nil
}

func tooWide(dir string) bool {
	home, err := os.UserHomeDir()
	return filepath.Dir(dir) == dir || err == nil && text.Canonical(home) == dir
}

func expandHome(path string) string {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, path[1:])
		}
	}
	return path
}

// rootOf returns the root of the project that holds a canonical path: its nearest
// git work tree or added project, else its outermost marker, else "". The caller holds mu.
func (w *Workspace) rootOf(path string) string {
	outermost := ""
	for dir := path; !tooWide(dir); dir = filepath.Dir(dir) {
		if slices.Contains(w.config.Projects, dir) || exists(filepath.Join(dir, ".git")) {
			return dir
		}
		if w.languages.Load().hasMarker(dir) {
			outermost = dir
		}
	}
	return outermost
}

// trusts reports whether the build scripts under root may run. The caller holds mu.
func (w *Workspace) trusts(root string) bool {
	directly := func(dir string) bool {
		return slices.Contains(w.config.Projects, dir) ||
			slices.ContainsFunc(w.config.TrustedFolders, func(folder string) bool { return text.Within(folder, dir) })
	}
	if directly(root) {
		return true
	}
	repository := repositoryOf(root)
	return repository != "" && directly(repository)
}

// gitDirOf returns the administrative folder that dir's .git file points to, or "".
func gitDirOf(dir string) string {
	return pathInFile(filepath.Join(dir, ".git"), "gitdir:")
}

// isLinkedWorktree tells a git worktree from a submodule, which has no commondir.
func isLinkedWorktree(dir string) bool {
	gitDir := gitDirOf(dir)
	return gitDir != "" && (exists(filepath.Join(gitDir, "commondir")) || filepath.Base(filepath.Dir(gitDir)) == "worktrees")
}

// repositoryOf returns the main work tree of which dir is a git worktree, or "".
// The repository must point back to dir: anyone can write a .git file that
// claims to belong to a trusted repository.
func repositoryOf(dir string) string {
	gitDir := gitDirOf(dir)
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

// pathInFile reads one of git's small files that hold a path after a prefix.
func pathInFile(file, prefix string) string {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 8192 {
		return ""
	}
	content, err := os.ReadFile(file)
	path, found := strings.CutPrefix(string(content), prefix)
	if path = filepath.FromSlash(strings.TrimSpace(path)); err != nil || !found || path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return text.Canonical(path)
}
