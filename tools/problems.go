package tools

import (
	"context"

	"sextant/internal/code"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// maxResolved bounds the resolved problems that a page lists by default.
const maxResolved = 40

type getProblemsArguments struct {
	Severity string `json:"severity" enum:"error,warning,info,all" default:"error" doc:"Only this severity, or all"`
	Since    string `json:"since" doc:"An earlier mark: returns only new and resolved problems"`
	filter
	PathPrefix string `json:"pathPrefix" doc:"Only paths with this prefix"`
	Refresh    bool   `json:"refresh" default:"true" doc:"false repeats the last check's result"`
	Unsaved    bool   `json:"unsaved" doc:"Check the editor's unsaved buffers too"`
	inProject
	paging
}

type problemList struct {
	Root          string        `json:"root"`
	Problems      []problemRow  `json:"problems"`
	Resolved      *[]problemRow `json:"resolved,omitempty"`
	ResolvedCount *int          `json:"resolvedCount,omitempty"`
	page
	ErrorCount   int          `json:"errorCount"`
	WarningCount int          `json:"warningCount"`
	UpToDate     bool         `json:"upToDate"`
	Mark         string       `json:"mark"`
	Checkers     []checkerRow `json:"checkers"`
	completeness
}

type checkerRow struct {
	Language string `json:"language"`
	Name     string `json:"name"`
	Version  string `json:"version"`
	Note     string `json:"note,omitempty"`
}

type problemRow struct {
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Code     string `json:"code"`
	Text     string `json:"text"`
}

// maxProblemBytes bounds a compiler's message, which may quote any amount of code.
const maxProblemBytes = 4 << 10

func problemRowOf(root string, p lang.Problem) problemRow {
	p.Message = text.Clipped(p.Message, maxProblemBytes)
	return problemRow{text.Relative(root, p.Path), p.At.Line, p.At.Column, p.Severity.String(), p.Message, p.Code, p.Text}
}

var getProblems = New(Spec{
	Name: "get_problems", Title: "Get problems", Toolset: "code", Annotations: reads,
	Description: "Gets compile errors and warnings for the whole project, as it is on disk now. Call it after editing: it " +
		"also finds callers you broke. Pass an earlier `mark` as `since` to see only what changed.",
}, func(ctx context.Context, call *Call, args getProblemsArguments) (problemList, error) {
	project, err := call.resolve(ctx, workspace.Selector{
		Project: args.Project, Paths: args.Paths, NewPaths: []string{args.PathPrefix},
	})
	if err != nil {
		return problemList{}, err
	}
	search := code.ProblemSearch{
		Filter:   args.filter.filter(),
		Severity: args.Severity,
		Since:    args.Since,
		Cached:   !args.Refresh,
		Unsaved:  args.Unsaved,
	}
	search.Prefix = args.PathPrefix
	found, err := code.FindProblems(ctx, project, search)
	if err != nil {
		return problemList{}, err
	}
	row := func(p lang.Problem) problemRow { return problemRowOf(project.Root, p) }
	list := problemList{
		Root: project.Root, ErrorCount: found.Errors, WarningCount: found.Warnings, UpToDate: found.UpToDate, Mark: found.Mark,
		Checkers: []checkerRow{}, completeness: completenessOf(project.Root, found.Completeness),
	}
	for _, checker := range found.Checkers {
		list.Checkers = append(list.Checkers, checkerRow{checker.Language, checker.Name, checker.Version, checker.Note})
	}
	if args.Since != "" {
		resolved := []problemRow{}
		for _, problem := range found.Resolved[:min(len(found.Resolved), max(args.MaxResults, maxResolved))] {
			resolved = append(resolved, row(problem))
		}
		list.Resolved = &resolved
		list.ResolvedCount = new(len(found.Resolved))
	}
	list.Problems, list.page, err = paginate(args.paging, found.List, list, func(p lang.Problem) any { return p }, row)
	return list, err
})
