package tools

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"sextant/internal/code"
	"sextant/internal/text"
)

// fileFilter holds the arguments of a search of files.
type fileFilter struct {
	Paths          []string `json:"paths" doc:"Globs; ! excludes"`
	Scope          string   `json:"scope" enum:"project,production,tests,libraries" default:"project" doc:"Tests are identified by path. libraries adds node_modules and virtual environments."`
	IncludeIgnored bool     `json:"includeIgnored" doc:"Also search git-ignored files"`
}

func (f fileFilter) filter() code.FileFilter {
	return code.FileFilter{Filter: code.Filter{Paths: f.Paths, Scope: f.Scope}, IncludeIgnored: f.IncludeIgnored}
}

// maxExamples bounds the paths that are named for each reason to skip.
const maxExamples = 5

// fileCoverage ends every answer of a search of files.
type fileCoverage struct {
	Skipped []skippedRow `json:"skipped,omitempty"`
	completeness
}

type skippedRow struct {
	Reason   string   `json:"reason"`
	Count    int      `json:"count"`
	Examples []string `json:"examples"`
}

func fileCoverageOf(root string, covered code.FileCompleteness) fileCoverage {
	result := fileCoverage{completeness: completenessOf(root, covered.Completeness)}
	for _, reason := range slices.Sorted(maps.Keys(covered.Skipped)) {
		paths := covered.Skipped[reason]
		row := skippedRow{Reason: reason, Count: len(paths)}
		for _, path := range paths[:min(len(paths), maxExamples)] {
			row.Examples = append(row.Examples, text.Relative(root, path))
		}
		result.Skipped = append(result.Skipped, row)
	}
	return result
}

type findFileArguments struct {
	Query string `json:"query" required:"true" doc:"Part of a name or path, ignoring case, or a glob such as *.yaml"`
	fileFilter
	inProject
	paging
}

type fileList struct {
	Root  string    `json:"root"`
	Files []fileRow `json:"files"`
	page
	fileCoverage
}

type fileRow struct {
	Path string `json:"path"`
}

var findFile = New(Spec{
	Name: "find_file", Title: "Find file", Toolset: "files", Annotations: reads,
	Description: "Finds files of any kind by name, exact matches first. `skipped` lists what was excluded, such as git-ignored files.",
}, func(ctx context.Context, call *Call, args findFileArguments) (fileList, error) {
	project, err := call.project(ctx, args.inProject, args.Paths...)
	if err != nil {
		return fileList{}, err
	}
	found, err := code.FindFiles(ctx, project, args.Query, args.filter())
	if err != nil {
		return fileList{}, err
	}
	root := project.Root
	list := fileList{Root: root, fileCoverage: fileCoverageOf(root, found.FileCompleteness)}
	list.Files, list.page, err = paginate(args.paging, found.Paths, list,
		func(path string) any { return path },
		func(path string) fileRow { return fileRow{text.Relative(root, path)} })
	return list, err
})

type searchTextArguments struct {
	Query         string `json:"query" required:"true" maxBytes:"none" doc:"The text, which may span lines"`
	Regex         bool   `json:"regex" doc:"Treat query as an RE2 regular expression"`
	CaseSensitive bool   `json:"caseSensitive" doc:"Match case"`
	Context       string `json:"context" enum:"all,code,comments,strings" default:"all" doc:"Where a match must begin"`
	ContextLines  int    `json:"contextLines" range:"0,20" doc:"Around each match"`
	fileFilter
	inProject
	paging
}

type textMatchList struct {
	Root    string         `json:"root"`
	Matches []textMatchRow `json:"matches"`
	page
	fileCoverage
}

type textMatchRow struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Text    string `json:"text"`
	Context string `json:"context,omitempty"`
}

func identifyTextMatch(m code.TextMatch) any { return fmt.Sprint(m.Path, m.At) }

var searchText = New(Spec{
	Name:        "search_text",
	Title:       "Search text",
	Toolset:     "files",
	Annotations: reads,
	Description: "Searches text in the project's files, one row per matching line, optionally only in code, comments or " +
		"strings. `skipped` lists what was excluded: binaries, links and git-ignored files. For a symbol's uses, " +
		"prefer find_references.",
}, func(ctx context.Context, call *Call, args searchTextArguments) (textMatchList, error) {
	project, err := call.project(ctx, args.inProject, args.Paths...)
	if err != nil {
		return textMatchList{}, err
	}
	found, err := code.SearchText(ctx, project, code.TextSearch{
		FileFilter:    args.filter(),
		Query:         args.Query,
		Regex:         args.Regex,
		CaseSensitive: args.CaseSensitive,
		Context:       args.Context,
		ContextLines:  args.ContextLines,
	})
	if err != nil {
		return textMatchList{}, err
	}
	root := project.Root
	list := textMatchList{Root: root, fileCoverage: fileCoverageOf(root, found.FileCompleteness)}
	list.Matches, list.page, err = paginate(args.paging, found.List, list, identifyTextMatch, func(m code.TextMatch) textMatchRow {
		return textMatchRow{text.Relative(root, m.Path), m.At.Line, m.At.Column, m.Text, m.Context}
	})
	return list, err
})

type scanTodosArguments struct {
	Tags []string `json:"tags" doc:"Whole words, case-sensitive; default TODO, FIXME, HACK and XXX"`
	fileFilter
	inProject
	paging
}

type todoList struct {
	Root  string    `json:"root"`
	Todos []todoRow `json:"todos"`
	page
	fileCoverage
}

type todoRow struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Tag    string `json:"tag"`
	Text   string `json:"text"`
}

var scanTodos = New(Spec{
	Name:        "scan_todos",
	Title:       "Scan for to-dos",
	Toolset:     "files",
	Annotations: reads,
	Description: "Lists TODO-style comments. Where the comment syntax is unknown, as in Markdown, tags match anywhere.",
}, func(ctx context.Context, call *Call, args scanTodosArguments) (todoList, error) {
	project, err := call.project(ctx, args.inProject, args.Paths...)
	if err != nil {
		return todoList{}, err
	}
	if len(args.Tags) == 0 {
		args.Tags = []string{"TODO", "FIXME", "HACK", "XXX"}
	}
	found, err := code.Todos(ctx, project, args.Tags, args.filter())
	if err != nil {
		return todoList{}, err
	}
	root := project.Root
	list := todoList{Root: root, fileCoverage: fileCoverageOf(root, found.FileCompleteness)}
	list.Todos, list.page, err = paginate(args.paging, found.List, list, identifyTextMatch, func(m code.TextMatch) todoRow {
		return todoRow{text.Relative(root, m.Path), m.At.Line, m.At.Column, m.Matched, m.Text}
	})
	return list, err
})
