package tools

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// The tools of the profile eclipse have the names and shapes of the Eclipse MCP Server's.
// They only present what package code does for the native ones.

type eclipseProjects struct {
	Projects []eclipseProject `json:"projects"`
}

type eclipseProject struct {
	Name     string   `json:"name"`
	Open     bool     `json:"open"`
	Natures  []string `json:"natures"`
	Location string   `json:"location"`
}

var buildNatures = map[string]string{
	"maven":  "org.eclipse.m2e.core.maven2Nature",
	"gradle": "org.eclipse.buildship.core.gradleprojectnature",
}

var eclipseListProjects = New(Spec{
	Name: "eclipse_list_projects", Title: "List projects", Toolset: "code", Profile: Eclipse, Annotations: reads,
	Description: "Lists the workspace's projects. Each Java module is a project.",
}, func(ctx context.Context, call *Call, _ struct{}) (eclipseProjects, error) {
	w, err := call.eclipse(ctx)
	list := eclipseProjects{[]eclipseProject{}}
	for _, r := range w {
		for _, part := range r.parts {
			row := eclipseProject{part.Name, r.Status().Open, []string{}, part.Path}
			if part.HasSources {
				row.Natures = append(row.Natures, "org.eclipse.jdt.core.javanature")
			}
			nature := buildNatures[part.Nature]
			if nature != "" {
				row.Natures = append(row.Natures, nature)
			}
			list.Projects = append(list.Projects, row)
		}
	}
	return list, err
})

type eclipseProblemsArguments struct {
	Severity string `json:"severity" enum:"error,warning,info,all" default:"error" doc:"Only this one"`
	inWorkspace
	PathPrefix string `json:"pathPrefix" doc:"Only workspace paths that begin with this, such as /app/src"`
	limited
	Refresh bool `json:"refresh" default:"true" doc:"false repeats the last result"`
}

type eclipseProblems struct {
	counted
	UpToDate  bool             `json:"upToDate"`
	AutoBuild bool             `json:"autoBuild"`
	Problems  []eclipseProblem `json:"problems"`
	completeness
}

type eclipseProblem struct {
	Path     string `json:"path"`
	Project  string `json:"project"`
	Line     int    `json:"line"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Type     string `json:"type"`
	rank     lang.Severity
}

func markerType(file string) string {
	switch {
	case filepath.Ext(file) == ".java":
		return "org.eclipse.jdt.core.problem"
	case filepath.Base(file) == "pom.xml":
		return "org.eclipse.m2e.core.maven2Problem"
	}
	return "org.eclipse.core.resources.problemmarker"
}

var eclipseGetProblems = New(Spec{
	Name: "eclipse_get_problems", Title: "Get problems", Toolset: "code", Profile: Eclipse, Annotations: reads,
	Description: "Compile errors and warnings of the workspace as it is on disk now, errors first.",
}, func(ctx context.Context, call *Call, args eclipseProblemsArguments) (result eclipseProblems, err error) {
	w, err := call.eclipse(ctx)
	if err == nil && args.Project != "" {
		var only *repository
		only, _, err = w.named(args.Project)
		w = eclipseWorkspace{only}
	} else if err == nil && len(w) == 0 {
		err = fault.New(fault.NotFound, "the workspace has no project").WithHint("Ask the user to add one in Sextant's window.")
	}
	if err != nil {
		return result, err
	}
	var rows []eclipseProblem
	result.UpToDate = true
	result.AutoBuild = true
	result.completeness, err = call.each(ctx, w, func(r *repository) (code.Completeness, error) {
		only := func(file string) bool {
			project, path := r.place(file)
			return project == cmp.Or(args.Project, project) &&
				(strings.HasPrefix(path, args.PathPrefix) || strings.HasPrefix(path[1:], args.PathPrefix))
		}
		found, err := code.FindProblems(ctx, r.Project, code.ProblemSearch{
			Filter: code.Filter{Only: only}, Severity: args.Severity, Cached: !args.Refresh,
		})
		for _, p := range found.List {
			project, path := r.place(p.Path)
			rows = append(rows, eclipseProblem{
				Path:     path,
				Project:  project,
				Line:     p.At.Line,
				Severity: p.Severity.String(),
				Message:  p.Message,
				Type:     markerType(p.Path),
				rank:     p.Severity,
			})
		}
		result.UpToDate = result.UpToDate && found.UpToDate
		return code.Completeness{Gaps: found.Gaps}, err
	})
	slices.SortStableFunc(rows, func(a, b eclipseProblem) int { return cmp.Compare(a.rank, b.rank) })
	result.Problems, result.counted = limit(rows, args.limited)
	return result, err
})

type inEclipseFile struct {
	Path string `json:"path" required:"true" doc:"The file's workspace path, such as /app/src/com/example/Main.java"`
}

func (c *Call) eclipseFile(ctx context.Context, in inEclipseFile) (*repository, string, error) {
	w, err := c.eclipse(ctx)
	if err != nil {
		return nil, "", err
	}
	return w.file(in.Path)
}

type eclipseEdited struct {
	Path    string `json:"path"`
	Changed bool   `json:"changed"`
}

var eclipseFormat = New(Spec{
	Name: "eclipse_format", Title: "Format", Toolset: "edit", Profile: Eclipse, Annotations: tidies,
	Description: "Formats a Java file with its project's settings, and writes it.",
}, func(ctx context.Context, call *Call, args inEclipseFile) (eclipseEdited, error) {
	r, file, err := call.eclipseFile(ctx, args)
	if err != nil {
		return eclipseEdited{}, err
	}
	done, err := code.Format(ctx, r.Project, file, code.EditOptions{})
	return eclipseEdited{r.pathOf(text.Canonical(file)), done.Changes != nil}, err
})

type eclipseImportsArguments struct {
	inEclipseFile
	ResolveAmbiguous bool `json:"resolveAmbiguous" default:"false" doc:"Use the first candidate, instead of failing"`
}

type eclipseImports struct {
	eclipseEdited
	ImportsAdded   int              `json:"importsAdded"`
	ImportsRemoved int              `json:"importsRemoved"`
	Ambiguous      []lang.Ambiguity `json:"ambiguous"`
}

var eclipseOrganizeImports = New(Spec{
	Name:        "eclipse_organize_imports",
	Title:       "Organize imports",
	Toolset:     "edit",
	Profile:     Eclipse,
	Annotations: tidies,
	Description: "Adds a Java file's missing imports, removes unused ones, sorts them in the project's order, and writes " +
		"it. An ambiguous name is an error that lists the candidates.",
}, func(ctx context.Context, call *Call, args eclipseImportsArguments) (eclipseImports, error) {
	r, file, err := call.eclipseFile(ctx, args.inEclipseFile)
	if err != nil {
		return eclipseImports{}, err
	}
	done, imports, err := code.OrganizeImports(ctx, r.Project, file, args.ResolveAmbiguous, code.EditOptions{})
	return eclipseImports{
		eclipseEdited{
			r.pathOf(text.Canonical(file)),
			done.Changes != nil,
		},
		len(imports.Added),
		len(imports.Removed),
		append([]lang.Ambiguity{}, imports.Ambiguous...),
	}, err
})

type eclipseContext struct {
	HasActiveEditor bool `json:"hasActiveEditor"`
	*eclipseEditor
}

type eclipseEditor struct {
	Title   string `json:"title"`
	Path    string `json:"path"`
	Project string `json:"project"`
	Dirty   bool   `json:"dirty"`
	*cursor
}

var eclipseGetEditorContext = New(Spec{
	Name: "eclipse_get_editor_context", Title: "Get editor context", Toolset: "code", Profile: Eclipse, Annotations: reads,
	Description: `Gets the file, cursor and selection in the user's editor. Call it when they say "this" or "here".`,
}, func(ctx context.Context, call *Call, _ struct{}) (eclipseContext, error) {
	s, held, hint, err := call.look(ctx, inProject{})
	if err != nil || hint != "" {
		return eclipseContext{}, err
	}
	r, _, err := call.eclipseFile(ctx, inEclipseFile{s.project.Root})
	if err != nil {
		return eclipseContext{}, err
	}
	shown := &eclipseEditor{Title: filepath.Base(s.Path), Dirty: held.Dirty, cursor: cursorOf(held)}
	shown.Project, shown.Path = r.place(s.Path)
	if shown.cursor != nil {
		shown.CursorOffset = held.UTF16Offset(held.Cursor) // As in the matches of a search.
	}
	return eclipseContext{true, shown}, nil
})
