package workspace

import (
	"context"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/git"
	"sextant/internal/text"
)

// Selector is what a call says about its project. Every part is optional.
type Selector struct {
	// Project is a project's name or an absolute path inside it.
	Project string
	// Paths are the call's path arguments as they were written.
	Paths []string
	// NewPaths are those that need not exist, such as that of a file to create.
	NewPaths []string
	// Roots gives the client's folders, as file URIs or paths.
	Roots func(context.Context) []string
	// Writes is set for a call that changes files.
	Writes bool
	// Passive is set for a call that asks about the project's state, and not about its code.
	Passive bool
}

// Resolve returns the project that a call means, opening it if it is trusted.
// That counts as a use of it, unless the call only asks about it.
func (w *Workspace) Resolve(ctx context.Context, selector Selector) (*Project, error) {
	project, err := w.resolve(ctx, selector)
	if err == nil && !selector.Passive {
		project.touch()
	}
	return project, err
}

func (w *Workspace) resolve(ctx context.Context, selector Selector) (*Project, error) {
	// Whatever selects the project, nothing is made in a worktree that has been removed.
	for _, written := range selector.NewPaths {
		if path, absolute := absolutePath(written); absolute {
			if err := w.checkProjectPath(path, true); err != nil {
				return nil, err
			}
		}
	}
	if selector.Project != "" {
		if path, absolute := absolutePath(selector.Project); absolute {
			return w.selectedBy(path, path, false)
		}
		return w.named(ctx, selector)
	}
	for i, written := range slices.Concat(selector.Paths, selector.NewPaths) {
		if path, absolute := absolutePath(written); absolute && (w.languages.Load().ofLibrary(path) == nil || w.holding(path) != nil) {
			return w.selectedBy(w.superprojectOr(path), staticPart(path), i >= len(selector.Paths))
		}
	}
	if selector.Writes {
		return requireUnambiguousWorktree(w.byDefault(ctx, selector))
	}
	return w.byDefault(ctx, selector)
}

// superprojectOr returns the outermost trusted work tree of which a path is in a submodule, or else the path. The
// superproject has uses that the submodule alone lacks. A submodule that was added as a project stays one.
func (w *Workspace) superprojectOr(path string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	for root := w.rootOf(text.Canonical(path)); root != "" && !slices.Contains(w.config.Projects, root); {
		root = git.Superproject(root)
		if root != "" && w.trusts(root) {
			path = root
		}
	}
	return path
}

// selectedBy returns the project of an absolute path, of which the part required must exist unless mayBeNew.
func (w *Workspace) selectedBy(path, required string, mayBeNew bool) (*Project, error) {
	if err := w.checkProjectPath(required, mayBeNew); err != nil {
		return nil, err
	}
	return w.forPath(path)
}

// absolutePath reads a file URI or an absolute path. On Windows it also passes
// "/project/…", which is absolute only elsewhere.
func absolutePath(written string) (string, bool) {
	if path, isURI := text.PathOf(written); isURI {
		return path, true
	}
	written = expandHome(written)
	return filepath.Clean(written), filepath.IsAbs(written) || strings.HasPrefix(written, "/")
}

// holding returns a known project that holds path, or nil.
func (w *Workspace) holding(path string) *Project {
	path = text.Canonical(path)
	for _, project := range w.Projects() {
		if text.Within(project.Root, path) {
			return project
		}
	}
	return nil
}

// byPrefix returns the project named by a path of the form /<project name>/…, or nil.
func (w *Workspace) byPrefix(path string) *Project {
	if exists(path) {
		return nil
	}
	for _, project := range w.Projects() {
		if _, found := project.withoutName(path); found {
			return project
		}
	}
	return nil
}

func (w *Workspace) forPath(path string) (*Project, error) {
	if project := w.byPrefix(path); project != nil && w.holding(path) == nil {
		return project, nil
	}
	project, untrusted := w.open(path)
	if project != nil {
		return project, nil
	}
	// A link in a project that leads elsewhere is an error about that project.
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if through := w.holding(dir); through != nil && !text.Within(through.Root, text.Canonical(path)) {
			return nil, through.outside(path)
		}
	}
	if untrusted != "" {
		return nil, w.refuse(untrusted)
	}
	return nil, fault.New(fault.OutsideProject, "%s is not in a project: it has no git repository or build file at or above it", path).
		WithHint("Name a path inside a project, or have the user add its folder in Sextant's window or with `sextant serve --project`.")
}

// open returns the project that holds path, or else the root that is not trusted, if any.
func (w *Workspace) open(path string) (project *Project, untrusted string) {
	path = text.Canonical(path)
	w.mu.Lock()
	root := w.rootOf(path)
	if root == "" || !w.trusts(root) {
		w.mu.Unlock()
		return nil, root
	}
	_, known := w.projects[root]
	project = w.projectAt(root)
	w.mu.Unlock()
	if !known {
		w.sweepSoon() // A new worktree often follows the removal of an old one.
		w.options.OnChange()
	}
	return project, ""
}

func (w *Workspace) refuse(root string) error {
	w.options.OnUntrusted(root)
	return fault.New(fault.Untrusted, "%s is not trusted, and opening a project runs its build scripts", root).
		WithHint("Ask the user to trust it from Sextant's tray menu, or to run: %s", TrustCommand(root))
}

var plainWord = regexp.MustCompile(`^[\w./:@+-]+$`)

// TrustCommand returns the shell command that trusts a folder.
func TrustCommand(root string) string {
	switch {
	case plainWord.MatchString(root):
	case runtime.GOOS == "windows":
		root = "'" + strings.ReplaceAll(root, "'", "''") + "'" // PowerShell
	default:
		root = "'" + strings.ReplaceAll(root, "'", `'\''`) + "'"
	}
	return "sextant trust " + root
}

// OpenRoots opens the trusted projects among a client's roots. It returns them,
// and the roots of those that are not trusted.
func (w *Workspace) OpenRoots(
	ctx context.Context,
	roots func(context.Context) []string,
) (projects []*Project, untrusted []string) {
	if roots == nil {
		return nil, nil
	}
	for _, root := range roots(ctx) {
		path, absolute := absolutePath(root)
		if !absolute || w.checkProjectPath(path, false) != nil {
			continue
		}
		switch project, refused := w.open(path); {
		case project != nil && !slices.Contains(projects, project):
			projects = append(projects, project)
		case refused != "":
			untrusted = append(untrusted, refused)
		}
	}
	return projects, untrusted
}

// OpenAround opens the trusted project that holds a file, which need not be on disk. It returns nil if there is none.
func (w *Workspace) OpenAround(file string) *Project {
	path, absolute := absolutePath(file)
	if !absolute || w.checkProjectPath(path, true) != nil {
		return nil
	}
	project, _ := w.open(path)
	return project
}

func (w *Workspace) named(ctx context.Context, selector Selector) (*Project, error) {
	matching := func() []*Project {
		return slices.DeleteFunc(w.Projects(), func(project *Project) bool {
			return project.Name() != selector.Project && filepath.Base(project.Root) != selector.Project
		})
	}
	found := matching()
	if len(found) == 0 {
		_, untrusted := w.OpenRoots(ctx, selector.Roots)
		if at := slices.IndexFunc(untrusted, func(root string) bool { return filepath.Base(root) == selector.Project }); at >= 0 {
			return nil, w.refuse(untrusted[at])
		}
		found = matching()
	}
	if len(found) == 0 {
		return nil, w.withProjects(fault.New(fault.NotFound, "no project is named %q", selector.Project))
	}
	if len(found) > 1 {
		return nil, ambiguous(found)
	}
	return found[0], nil
}

func (w *Workspace) byDefault(ctx context.Context, selector Selector) (*Project, error) {
	var roots []string
	if selector.Roots != nil {
		roots = selector.Roots(ctx)
	}
	if err := w.checkRoots(roots); err != nil {
		return nil, err
	}
	projects, untrusted := w.OpenRoots(ctx, func(context.Context) []string { return roots })
	switch {
	case len(projects) > 0:
		return only(projects)
	case len(untrusted) > 0:
		// Answering from another project would look right and be wrong.
		return nil, w.refuse(untrusted[0])
	}
	projects = slices.DeleteFunc(w.Projects(), func(project *Project) bool {
		return !project.isAdded() && !project.isActive()
	})
	if len(projects) == 0 {
		projects = w.Projects()
	}
	if len(projects) == 0 {
		return nil, fault.New(fault.Ambiguous, "the call names no project, and none is open").
			WithHint("Pass `project` with the absolute path of your repository.")
	}
	return only(projects)
}

func only(projects []*Project) (*Project, error) {
	if apart := onePerGroup(projects); len(apart) == 1 {
		return apart[0], nil
	}
	return nil, ambiguous(projects)
}

func ambiguous(projects []*Project) error {
	return fault.New(fault.Ambiguous, "the call could refer to any of %d projects", len(projects)).
		WithHint("Pass `project`: one of the candidates, or an absolute path inside the project.").WithCandidates(namesOf(projects))
}

func (w *Workspace) withProjects(err *fault.Error) error {
	return err.WithHint("Pass the name of an open project, or an absolute path inside a project.").
		WithCandidates(namesOf(w.Projects()))
}

func namesOf(projects []*Project) []string {
	names := make([]string, len(projects))
	for i, project := range projects {
		names[i] = project.Name()
	}
	return names
}
