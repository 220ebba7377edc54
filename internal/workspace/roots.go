package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/git"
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
		return "", fault.New(fault.NotFound, "the folder %s does not exist", absolute).
			WithHint("Check the path, or remove the project.")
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
		if slices.Contains(w.config.Projects, dir) || git.IsTop(dir) {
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
	repository := git.MainWorktree(root)
	return repository != "" && directly(repository)
}
