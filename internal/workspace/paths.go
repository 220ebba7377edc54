package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/git"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// File is a path that a call may ask about.
type File struct {
	// Path is absolute, and free of symbolic links if it is in the project.
	Path string
	// Language is nil for a file of no known language.
	Language *lang.Language
	// Library is set for a file outside the project. Only its engine may read it.
	Library bool
}

// Absolute reads a path argument: absolute, a file URI, relative to the project, or /<project name>/….
func (p *Project) Absolute(written string) string {
	path, absolute := absolutePath(written)
	if !absolute {
		path = filepath.Join(p.Root, written)
		// An agent may write the separators of another system.
		if other := filepath.Join(p.Root, strings.ReplaceAll(written, `\`, "/")); !exists(path) && exists(other) {
			path = other
		}
	} else if rest, found := p.withoutName(path); found && !exists(path) && !p.Contains(text.Canonical(path)) {
		path = filepath.Join(p.Root, rest)
	}
	return path
}

// File resolves a path argument. It refuses one that leads outside the project and its libraries.
func (p *Project) File(written string) (File, error) {
	path, languages := p.Absolute(written), p.languages
	if language := languages.ofLibrary(path); language != nil && (!exists(path) || !p.Contains(text.Canonical(path))) {
		return File{Path: path, Language: language, Library: true}, nil
	}
	canonical := text.Canonical(path)
	language := languages.byExtension[filepath.Ext(canonical)]
	if !p.Contains(canonical) {
		if language == nil || language.Start == nil || p.Contains(path) {
			return File{}, p.outside(path)
		}
		// It may be in a dependency that the build takes from a folder nearby.
		return File{Path: canonical, Language: language, Library: true}, nil
	}
	top := p.Folders().Of(canonical)
	if top != p.Root && language != nil && language.IsSingleRoot() {
		return File{}, fault.New(fault.OutsideProject, "%s is in a joined folder, and the engine for %s supports only one "+
			"folder at a time", written, language.Title).
			WithHint("Pass %s as `project`.", top)
	}
	if slices.Contains(strings.Split(text.Relative(top, canonical), "/"), ".git") {
		return File{}, fault.New(fault.OutsideProject, "%s is part of git's own data", written).WithHint("Name a source file.")
	}
	for dir := filepath.Dir(canonical); len(dir) > len(top); dir = filepath.Dir(dir) {
		if git.IsLinkedWorktree(dir) {
			return File{}, fault.New(fault.OutsideProject, "%s is in a git worktree, which is a project of its own", written).
				WithHint("Pass its absolute path, %s, and leave out `project`.", canonical)
		}
	}
	return File{Path: canonical, Language: language}, nil
}

// withoutName returns what follows /<project name> in path.
func (p *Project) withoutName(path string) (string, bool) {
	return strings.CutPrefix(filepath.ToSlash(path)+"/", "/"+p.Name()+"/")
}

func (p *Project) outside(path string) error {
	return fault.New(fault.OutsideProject, "%s leads outside the project at %s and its libraries", path, p.Root).
		WithHint("Name a file inside the project, or a library path from an earlier result.")
}

// Pattern makes a glob or a path prefix relative to the project, if it is written
// in one of the other forms that a path may have.
func (p *Project) Pattern(written string) string {
	if path, absolute := absolutePath(written); absolute {
		rest, named := p.withoutName(path)
		switch canonical := text.Canonical(path); {
		case text.Within(p.Root, canonical):
			rest = text.Relative(p.Root, canonical)
		case p.Contains(canonical):
			return filepath.ToSlash(canonical)
		case !named:
			return filepath.ToSlash(path)
		}
		rest = strings.TrimSuffix(rest, "/")
		if strings.HasSuffix(written, "/") && rest != "" && rest != "." {
			rest += "/"
		}
		written = rest
	}
	if written == "." {
		return ""
	}
	return p.respell(strings.TrimPrefix(filepath.ToSlash(written), "./"))
}

// respell gives the part of a relative pattern that exists the case and Unicode form that it has on disk.
// Where the disk ignores those, the pattern would otherwise name a file and match none.
func (p *Project) respell(pattern string) string {
	trimmed := strings.TrimSuffix(pattern, "/")
	stored := text.Relative(p.Root, text.Canonical(filepath.Join(p.Root, trimmed)))
	if !text.SameName(stored, trimmed) {
		return pattern
	}
	return stored + pattern[len(trimmed):]
}
