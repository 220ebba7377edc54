package tools

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// eclipseLanguage is the one whose modules are the profile's projects.
const eclipseLanguage = "java"

// An eclipseWorkspace shows all projects as Eclipse would: each module is a project, and a path is /<project>/….
type eclipseWorkspace []*repository

// A repository is one of Sextant's projects. The names of its parts are unique in the workspace.
type repository struct {
	*workspace.Project
	parts code.Parts
}

func (c *Call) eclipse(ctx context.Context) (w eclipseWorkspace, err error) {
	_, untrusted := c.env.Workspace.OpenRoots(ctx, c.env.Roots)
	if len(c.env.Workspace.Projects()) == 0 && untrusted != nil {
		_, err := c.project(ctx, inProject{Project: untrusted[0]}) // It builds the error, and notifies the user.
		return nil, err
	}
	taken := map[string]int{}
	for _, project := range c.env.Workspace.Projects() {
		parts, err := code.PartsOf(ctx, project, eclipseLanguage)
		if fault.Is(err, fault.NotFound) {
			continue // Its folder is gone.
		} else if err != nil {
			return nil, err
		}
		w = append(w, &repository{project, parts})
		for _, part := range parts {
			taken[part.Name]++
		}
	}
	for _, r := range w {
		for i, part := range r.parts {
			if taken[part.Name] > 1 {
				part.Name = path.Join(r.Name(), text.Relative(r.Root, part.Path))
			}
			r.parts[i].Name = strings.ReplaceAll(part.Name, "/", "-")
		}
	}
	return w, nil
}

// place returns a file's project and workspace path. For a library's class, that is its archive.
func (r *repository) place(file string) (project, workspacePath string) {
	archive, _, packed := strings.Cut(filepath.ToSlash(file), "!/")
	if packed && strings.HasSuffix(file, ".class") {
		return "", filepath.FromSlash(archive)
	}
	at := r.parts.IndexOf(file)
	if at < 0 {
		return "", file
	}
	return r.parts[at].Name, path.Join("/", r.parts[at].Name, text.Relative(r.parts[at].Path, file))
}

func (r *repository) pathOf(file string) string {
	_, workspacePath := r.place(file)
	return workspacePath
}

func (w eclipseWorkspace) named(name string) (*repository, int, error) {
	var names []string
	for _, r := range w {
		for i, part := range r.parts {
			names = append(names, part.Name)
			if part.Name == name {
				return r, i, nil
			}
		}
	}
	return nil, 0, fault.New(fault.NotFound, "no project is named %q", name).
		WithHint("Call eclipse_list_projects for the project names.").
		WithCandidates(names)
}

// file reads a workspace path, or an absolute one.
func (w eclipseWorkspace) file(written string) (*repository, string, error) {
	name, rest, _ := strings.Cut(strings.TrimPrefix(filepath.ToSlash(written), "/"), "/")
	r, at, err := w.named(name)
	if err == nil {
		return r, filepath.Join(r.parts[at].Path, filepath.FromSlash(rest)), nil
	}
	for _, r := range slices.Backward(w) {
		if filepath.IsAbs(written) && text.Within(r.Root, text.Canonical(written)) {
			return r, written, nil
		}
	}
	return nil, "", err
}

// inWorkspace is what the profile's searches share.
type inWorkspace struct {
	Project string `json:"project" doc:"A name from eclipse_list_projects; by default the whole workspace"`
}

type limited struct {
	MaxResults int `json:"maxResults" range:"1,2000" default:"200" doc:"Maximum number of results"`
}

type counted struct {
	Total     int  `json:"total"`
	Truncated bool `json:"truncated"`
}

func limit[R any](rows []R, most limited) ([]R, counted) {
	return append([]R{}, rows[:min(len(rows), most.MaxResults)]...), counted{len(rows), len(rows) > most.MaxResults}
}

// A probe queries one repository, and keeps the results in the files that within accepts.
type probe func(r *repository, within func(path string) bool) (code.Completeness, error)

// search queries each repository that has Java, or one project's repository for what is on its class path. A
// type that is not found is an error only if no repository has it.
func (c *Call) search(ctx context.Context, in inWorkspace, ask probe) (completeness, error) {
	w, err := c.eclipse(ctx)
	if err != nil {
		return completeness{}, err
	}
	within := func(string) bool { return true }
	if in.Project != "" {
		r, at, err := w.named(in.Project)
		if err == nil && r.parts[at].HasSources {
			within, err = r.parts.Visible(ctx, r.Project, eclipseLanguage, at)
		} else if err == nil {
			err = fault.New(fault.InvalidArgument, "%s is not a Java project", in.Project).
				WithHint("Name one with the Java nature, or leave `project` out.")
		}
		if err != nil {
			return completeness{}, err
		}
		w = eclipseWorkspace{r}
	}
	w = slices.DeleteFunc(w, func(r *repository) bool {
		return !slices.ContainsFunc(r.parts, func(p code.Part) bool { return p.HasSources })
	})
	if len(w) == 0 {
		return completeness{}, fault.New(fault.NotFound, "the workspace has no Java project").
			WithHint("Ask the user to add one in Sextant's window.")
	}
	return c.each(ctx, w, func(r *repository) (code.Completeness, error) { return ask(r, within) })
}

// each reports a failed repository as a gap, unless all fail. An untrusted client folder is a gap too.
func (c *Call) each(ctx context.Context, w eclipseWorkspace, ask func(*repository) (code.Completeness, error)) (completeness, error) {
	var all code.Completeness
	var failure error
	_, untrusted := c.env.Workspace.OpenRoots(ctx, c.env.Roots)
	for _, root := range untrusted {
		all.Gaps = append(all.Gaps, lang.Gap{
			Path:   root,
			Reason: "your folder is not trusted, so it is not in the workspace; ask the user to run: " + workspace.TrustCommand(root),
		})
	}
	answered := false
	for _, r := range w {
		covered, err := ask(r)
		switch {
		case err == nil:
			answered = true
		case fault.Is(err, fault.NotFound):
			unknown := *fault.From(err)
			if failure == nil {
				failure = unknown.WithHint("%s", strings.ReplaceAll(unknown.Hint, "search_symbols", "eclipse_search_types"))
			}
			// The type may be unknown there only because a module did not load.
			covered = code.Completeness{}
			for _, gap := range r.Status().LoadGaps {
				covered.Gaps = append(covered.Gaps, lang.Gap{Path: r.Absolute(gap.Path), Reason: gap.Reason})
			}
		default:
			failure = err
			covered.Gaps = []lang.Gap{{Path: r.Root, Reason: fault.From(err).Error()}}
		}
		for _, gap := range covered.Gaps {
			gap.Path = r.pathOf(gap.Path)
			all.Gaps = append(all.Gaps, gap)
		}
		if covered.Hint != "" {
			all.Hint = covered.Hint
		}
	}
	if answered {
		failure = nil
	}
	return completenessOf(noRoot, all), failure
}

// noRoot contains no path, so paths stay absolute.
const noRoot = "\x00"
