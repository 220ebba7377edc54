package tools

import (
	"context"

	"sextant/internal/code"
	"sextant/internal/lang"
	"sextant/internal/text"
)

type getCompletionsArguments struct {
	Path   string `json:"path" required:"true" doc:"A file of the project, as it is on disk"`
	Line   int    `json:"line" required:"true" range:"1,10000000" doc:"From 1"`
	Column int    `json:"column" required:"true" range:"1,10000000" doc:"The cursor is before this character"`
	inProject
	paging
}

type completionList struct {
	Root        string          `json:"root"`
	Path        string          `json:"path"`
	Completions []completionRow `json:"completions"`
	page
	completeness
}

type completionRow struct {
	Label  string `json:"label"`
	Kind   string `json:"kind"`
	Detail string `json:"detail,omitempty"`
}

var getCompletions = New(Spec{
	Name:        "get_completions",
	Title:       "Get completions",
	Toolset:     "refactor",
	Annotations: reads,
	Description: "Lists code completions at a position, best first. After a dot, lists the members of the value before it.",
}, func(ctx context.Context, call *Call, args getCompletionsArguments) (completionList, error) {
	project, err := call.project(ctx, args.inProject, args.Path)
	if err != nil {
		return completionList{}, err
	}
	found, err := code.Complete(ctx, project, args.Path, text.Position{Line: args.Line, Column: args.Column})
	if err != nil {
		return completionList{}, err
	}
	root := project.Root
	list := completionList{Root: root, Path: text.Relative(root, found.Path), completeness: completenessOf(root, found.Completeness)}
	list.Completions, list.page, err = paginate(args.paging, found.List, list,
		func(c lang.Completion) any { return c },
		func(c lang.Completion) completionRow {
			return completionRow{c.Label, c.Kind, text.Cut(c.Detail, lang.MaxSignature)}
		})
	return list, err
})
