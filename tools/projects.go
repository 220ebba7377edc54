package tools

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// maxModules bounds the modules that a project's entry names.
const maxModules = 100

type listProjectsArguments struct {
	inProject
	paging
}

type projectList struct {
	Projects []projectRow `json:"projects"`
	page
	Hint string `json:"hint,omitempty"`
}

type projectRow struct {
	Name        string      `json:"name"`
	Location    string      `json:"location"`
	Folders     []string    `json:"folders,omitempty"`
	Open        bool        `json:"open"`
	State       string      `json:"state"`
	Pinned      bool        `json:"pinned,omitempty"`
	Languages   []string    `json:"languages"`
	Natures     []string    `json:"natures"`
	Modules     []moduleRow `json:"modules"`
	MoreModules int         `json:"moreModules,omitempty"`
	Engines     []engineRow `json:"engines"`
	Gaps        []gap       `json:"gaps,omitempty"`
	Error       string      `json:"error,omitempty"`
}

type moduleRow struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

type engineRow struct {
	Language string `json:"language"`
	Name     string `json:"name"`
	Version  string `json:"version,omitempty"`
	State    string `json:"state"`
	Progress string `json:"progress,omitempty"`
	Error    string `json:"error,omitempty"`
}

var listProjects = New(Spec{
	Name: "list_projects", Title: "List projects", Toolset: "code", Annotations: reads,
	Description: "Lists the projects with their languages, modules and engine states.",
}, func(ctx context.Context, call *Call, args listProjectsArguments) (projectList, error) {
	var list projectList
	_, untrusted := call.env.Workspace.OpenRoots(ctx, call.env.Roots)
	projects := call.env.Workspace.Projects()
	if args.Project != "" {
		project, err := call.resolve(ctx, workspace.Selector{Project: args.Project, Passive: true})
		if err != nil {
			return list, err
		}
		projects = []*workspace.Project{project}
	}
	if len(untrusted) > 0 {
		list.Hint = "Your folder is not trusted. Ask the user to run: " + workspace.TrustCommand(untrusted[0])
	} else if len(projects) == 0 {
		list.Hint = "A project opens when a call names an absolute path in a trusted folder. Pass yours as `project`."
	}
	var err error
	list.Projects, list.page, err = paginate(args.paging, projects, list,
		func(project *workspace.Project) any { return project.Root },
		func(project *workspace.Project) projectRow { return describeProject(ctx, project) })
	return list, err
})

// foldersOf returns all the folders of a joined project, and none for any other.
func foldersOf(status workspace.ProjectStatus) []string {
	if len(status.Joined) == 0 {
		return nil
	}
	return append([]string{status.Root}, status.Joined...)
}

func engineRows(status workspace.ProjectStatus) []engineRow {
	rows := []engineRow{}
	for _, engine := range status.Engines {
		rows = append(rows, engineRow{engine.Language, engine.Name, engine.Version, engine.State, engine.Progress, engine.Error})
	}
	return rows
}

func describeProject(ctx context.Context, project *workspace.Project) projectRow {
	modules, err := project.Modules(ctx)
	status := project.Status()
	row := projectRow{
		Name:        status.Name,
		Location:    status.Root,
		Open:        status.Open,
		State:       status.State,
		Pinned:      status.Pinned,
		Folders:     foldersOf(status),
		Languages:   append([]string{}, status.Languages...),
		Natures:     []string{},
		Modules:     []moduleRow{},
		MoreModules: max(len(modules)-maxModules, 0),
		Engines:     engineRows(status),
	}
	if err != nil {
		row.Error = fault.From(err).Error()
	}
	slices.SortStableFunc(modules, func(a, b lang.Module) int { return strings.Compare(a.Path, b.Path) })
	for _, module := range modules {
		if !slices.Contains(row.Natures, module.Nature) {
			row.Natures = append(row.Natures, module.Nature)
		}
		if len(row.Modules) < maxModules {
			row.Modules = append(row.Modules, moduleRow{Name: module.Name, Path: text.Relative(project.Root, module.Path)})
		}
	}
	row.Gaps = gapRows(project.Root, status.LoadGaps)
	return row
}
