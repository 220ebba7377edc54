package edit

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"sextant/internal/fault"
	"sextant/internal/text"
)

// Bounds say where an edit may write: below the root, and never in git's own data.
type Bounds struct {
	// Root is absolute and free of symbolic links.
	Root string
	// Joined are more folders, below which it may write in the same way.
	Joined []string
	// IsOtherProject reports whether a folder below the root belongs to another project. It may be nil.
	IsOtherProject func(dir string) bool
}

// maxDepth bounds the work for one path, since each of its folders is checked.
const maxDepth = 100

// gitFolder matches the spellings that some file system takes for .git.
var gitFolder = regexp.MustCompile(`(?i)^(\.git|git~1)[. ]*(:.*)?$`)

func (b Bounds) name(path string) string { return nameIn(b.Root, path) }

// nameIn returns a path as a change has it.
func nameIn(root, path string) string { return filepath.ToSlash(text.Relative(root, path)) }

func (b Bounds) folders() text.Folders { return append(text.Folders{b.Root}, b.Joined...) }

// rootOf returns the root, or the joined folder that holds a path.
func (b Bounds) rootOf(path string) string { return b.folders().Of(path) }

// follow returns where a path leads.
func (b Bounds) follow(path string) (string, error) {
	path, err := b.resolveParent(path)
	if err != nil {
		return "", err
	}
	return text.Canonical(path), nil
}

// resolveParent resolves the links among a path's folders.
func (b Bounds) resolveParent(path string) (string, error) {
	path = filepath.Clean(path)
	if b.folders().Contain(path) && b.hasGitComponent(path) {
		return "", b.inGit(path)
	}
	return filepath.Join(text.Canonical(filepath.Dir(path)), filepath.Base(path)), nil
}

func (b Bounds) hasGitComponent(path string) bool {
	return slices.ContainsFunc(strings.Split(nameIn(b.rootOf(path), path), "/"), gitFolder.MatchString)
}

func (b Bounds) inGit(path string) error {
	return fault.New(fault.OutsideProject, "%s is part of git's own data, which is never written", b.name(path)).
		WithHint("Nothing was written. Name a source file.")
}

// checkWritable fails unless the very path may be written.
func (b Bounds) checkWritable(path string) error {
	dir, top := filepath.Dir(path), b.rootOf(path)
	switch {
	case path == top:
		return fault.New(fault.InvalidArgument, "the project's own folder cannot be moved, deleted or written").
			WithHint("Name a file or a folder inside it.")
	case strings.Count(text.Relative(top, path), "/") > maxDepth:
		return fault.New(fault.InvalidArgument, "%s is more than %d folders deep", text.Cut(b.name(path), 100), maxDepth).
			WithHint("Nothing was written. Choose a shorter path.")
	case !text.Within(top, dir) || text.Canonical(dir) != dir:
		return fault.New(fault.OutsideProject, "%s is not inside the project at %s", path, b.Root).
			WithHint("Nothing was written. Only files inside the project can be changed.")
	case b.hasGitComponent(path) || text.Within(text.Canonical(filepath.Join(top, ".git")), path):
		return b.inGit(path)
	case !utf8.ValidString(path) || strings.ContainsRune(path, 0):
		return fault.New(fault.InvalidArgument, "%q is not a path that can be written", b.name(path)).WithHint("Use a name in UTF-8.")
	}
	for ; b.IsOtherProject != nil && len(dir) > len(top); dir = filepath.Dir(dir) {
		if b.IsOtherProject(dir) {
			return fault.New(fault.OutsideProject, "%s is in a git worktree, which is a project of its own", b.name(path)).
				WithHint("Nothing was written. Pass %s as `project` to change it.", dir)
		}
	}
	return nil
}

func (b Bounds) unreadable(path string, err error) error {
	return fault.New(fault.InvalidArgument, "cannot read %s: %v", b.name(path), cause(err)).
		WithHint("Check its path and permissions.")
}

// cause leaves out the path of a system's error, which may be a temporary file's.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
