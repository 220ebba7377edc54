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
	Severity string `json:"severity" enum:"error,warning,info,all" default:"error" doc:"Only this one"`
	Since    string `json:"since" doc:"An earlier mark: only new and resolved ones"`
	filter
	PathPrefix string `json:"pathPrefix" doc:"Only paths that start so"`
	Refresh    bool   `json:"refresh" default:"true" doc:"false repeats the last result"`
	Unsaved    bool   `json:"unsaved" doc:"Check editor buffers too"`
	detailing
	inProject
	paging
}

type problemList struct {
	Root     string       `json:"root"`
	Problems []problemRow `json:"problems,omitzero"`
	Causes   []causeRow   `json:"causes,omitempty"`
	byFile
	Resolved      *[]problemRow `json:"resolved,omitempty"`
	ResolvedCount *int          `json:"resolvedCount,omitempty"`
	page
	ErrorCount   int          `json:"errorCount"`
	WarningCount int          `json:"warningCount"`
	UpToDate     bool         `json:"upToDate"`
	Mark         string       `json:"mark"`
	Checkers     []checkerRow `json:"checkers"`
	completeness
	causes []causeRow
}

// A causeRow stands for many problems. It is the first of those that show the cause.
type causeRow struct {
	problemRow
	Count     int `json:"count"`
	FileCount int `json:"fileCount"`
}

func (list *problemList) summarize(format string) {
	list.showFiles(format, &list.page)
	list.Causes = list.causes
	list.Problems = nil
	list.Resolved = nil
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
	Description: "Gets the whole project's compile errors and warnings, as on disk now. Finds the callers you broke.",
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
	list.counted = countByFile(project.Root, found.List, func(p lang.Problem) string { return p.Path })
	listed := found.List
	folds := args.inText && args.Detail == "" && !args.asksForRows()
	if folds || args.Detail == summaryDetail {
		var causes []code.Cause
		causes, listed = code.FoldProblems(project, found.List)
		for _, cause := range causes {
			list.causes = append(list.causes, causeRow{row(cause.Problem), cause.Count, cause.Files})
		}
	}
	list.Problems, list.page, err = paginate(args.paging, listed, list, func(p lang.Problem) any { return p }, row)
	list.Total = len(found.List)
	if folds && list.causes != nil && !list.Truncated {
		list.Causes = list.causes
		list.addHint("Each of `causes` stands for the number of problems in brackets. Pass detail=full to list them.")
	}
	return list, err
})
