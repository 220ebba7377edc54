package tools

import (
	"context"
	"slices"
	"time"

	"sextant/internal/fault"
	"sextant/internal/safe"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// everyProject is the value of `project` that means all that are listed.
const everyProject = "*"

type manageArguments struct {
	Action  string   `json:"action" required:"true" enum:"open,close,sleep,pin,unpin,sync,reload,restart" doc:"open starts the engines; sleep stops them; close also stops watching files; pin prevents sleep; sync rescans every file; reload reimports the build; restart also rebuilds the indexes"`
	Project string   `json:"project" doc:"Project name, any absolute path in it, or * for all. Usually inferred."`
	Folders []string `json:"folders" doc:"With open: repositories to join as one project, so that Java, Go and Python references and refactorings cross them. Pass just one to unjoin it."`
}

type managed struct {
	Projects []managedRow `json:"projects"`
	Hint     string       `json:"hint,omitempty"`
}

type managedRow struct {
	Name     string      `json:"name"`
	Location string      `json:"location"`
	Folders  []string    `json:"folders,omitempty"`
	State    string      `json:"state"`
	Pinned   bool        `json:"pinned"`
	MemoryMB int64       `json:"memoryMB"`
	Engines  []engineRow `json:"engines"`
	Gaps     []gap       `json:"gaps,omitempty"`
	// Error says why the action failed for one of several projects, or for one of several engines.
	Error string `json:"error,omitempty"`
}

var manageProject = New(Spec{
	Name:        "manage_project",
	Title:       "Manage a project",
	Toolset:     "projects",
	Annotations: Annotations{Idempotent: true},
	Description: "Start, stop, pin or reload the engines of a trusted project, or join several repositories. " +
		"Any call wakes a project and sees the disk as it is. Changes no file and no setting.",
}, func(ctx context.Context, call *Call, args manageArguments) (managed, error) {
	projects, err := call.managedProjects(ctx, args)
	if err != nil {
		return managed{}, err
	}
	failures := make([]error, len(projects))
	var group safe.WaitGroup
	for i, project := range projects {
		group.Go(func() { failures[i] = manage(ctx, project, args.Action) })
	}
	group.Wait()
	result := managed{Projects: []managedRow{}}
	for i, project := range projects {
		status := project.Status()
		row := managedRow{
			Name:     status.Name,
			Location: status.Root,
			Folders:  foldersOf(status),
			State:    status.State,
			Pinned:   status.Pinned,
			MemoryMB: status.Memory >> 20,
			Engines:  engineRows(status),
			Gaps:     gapRows(status.Root, status.LoadGaps),
		}
		err := failures[i]
		engineFailure := fault.Is(err, fault.EngineMissing, fault.EngineFailed)
		switch {
		case err == nil:
		case fault.Is(err, fault.NotReady):
			// Repeating a restart, as that error advises, would start it over.
			result.Hint = "Engines are still starting. The action open, or any query, waits for them."
		case args.Project != everyProject && (status.State != workspace.Active || !engineFailure):
			return managed{}, err
		default:
			row.Error = fault.From(err).Error()
		}
		result.Projects = append(result.Projects, row)
	}
	return result, nil
})

func (c *Call) managedProjects(ctx context.Context, args manageArguments) ([]*workspace.Project, error) {
	if len(args.Folders) > 0 {
		return c.join(ctx, args)
	}
	if args.Project == everyProject {
		return c.env.Workspace.Projects(), nil
	}
	project, err := c.resolve(ctx, workspace.Selector{Project: args.Project, Passive: true})
	return []*workspace.Project{project}, err
}

// join returns the project that is to be opened: the one that the call names, or else the first folder's.
func (c *Call) join(ctx context.Context, args manageArguments) ([]*workspace.Project, error) {
	if args.Action != "open" || args.Project == everyProject {
		return nil, fault.New(fault.InvalidArgument, "`folders` requires the action open, and cannot be used with project *").
			WithHint("Pass `action` open and `folders` alone.")
	}
	folders := args.Folders
	if args.Project != "" {
		named, err := c.project(ctx, inProject{args.Project})
		if err != nil {
			return nil, err
		}
		others := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
			project, _ := c.project(ctx, inProject{folder}) // Joining reports what is wrong with it.
			return project == named && folder != ""
		})
		folders = append([]string{named.Root}, others...)
	}
	members, err := c.env.Workspace.Join(ctx, folders, c.env.Roots, workspace.ByAgent)
	if err != nil {
		return nil, err
	}
	return members[:1], nil
}

func manage(ctx context.Context, project *workspace.Project, action string) error {
	const by = workspace.ByAgent
	switch action {
	case "close":
		return project.Shut(ctx, by)
	case "sleep":
		return project.Sleep(ctx, by)
	case "unpin":
		return project.Pin(false, by)
	case "sync":
		return project.Sync(ctx, by)
	case "reload", "restart":
		return project.Reload(ctx, by, action == "restart")
	case "pin":
		if err := project.Pin(true, by); err != nil {
			return err
		}
	}
	return project.Wake(ctx, by)
}

type lifecycleLogArguments struct {
	Project string `json:"project" doc:"Project name, or any absolute path in it. By default all."`
	paging
}

type lifecycleLog struct {
	Events []eventRow `json:"events"`
	page
}

type eventRow struct {
	Time    string `json:"time"`
	Project string `json:"project"`
	Event   string `json:"event"`
	Trigger string `json:"trigger"`
	Detail  string `json:"detail"`
}

var getLifecycleLog = New(Spec{
	Name: "get_lifecycle_log", Title: "Get the lifecycle log", Toolset: "projects", Annotations: reads,
	Description: "Lists when and why projects opened, woke, slept and closed, newest first. Does not wake projects.",
}, func(ctx context.Context, call *Call, args lifecycleLogArguments) (log lifecycleLog, err error) {
	events := call.env.Workspace.Events()
	if args.Project != "" && args.Project != everyProject {
		// A project that has left the list is still known to the log by its root.
		root := text.Canonical(args.Project)
		if !slices.ContainsFunc(events, func(event workspace.Event) bool { return event.Root == root }) {
			project, err := call.resolve(ctx, workspace.Selector{Project: args.Project, Passive: true})
			if err != nil {
				return log, err
			}
			root = project.Root
		}
		events = slices.DeleteFunc(events, func(event workspace.Event) bool { return event.Root != root })
	}
	log.Events, log.page, err = paginate(args.paging, events, log,
		func(event workspace.Event) any { return event.Number },
		func(event workspace.Event) eventRow {
			return eventRow{event.Time.Format(time.RFC3339), event.Root, event.Kind, string(event.Trigger), event.Detail}
		})
	return log, err
})
