package tools

import (
	"context"

	"sextant/internal/code"
	"sextant/internal/lang"
	"sextant/internal/text"
)

type findUnusedArguments struct {
	Paths []string `json:"paths" doc:"Globs; ! excludes"`
	Kind  string   `json:"kind" enum:"type,function,field" doc:"Default: all"`
	inProject
	paging
}

type unusedList struct {
	Root    string      `json:"root"`
	Symbols []unusedRow `json:"symbols"`
	page
	UndecidedCount int `json:"undecidedCount"`
	completeness
}

type unusedRow struct {
	Symbol string    `json:"symbol"`
	Kind   lang.Kind `json:"kind"`
	Path   string    `json:"path"`
	Line   int       `json:"line"`
}

func unusedRowIn(root string) func(lang.Symbol) unusedRow {
	return func(s lang.Symbol) unusedRow { return unusedRow{s.ID, s.Kind, text.Relative(root, s.Path), s.At.Line} }
}

var findUnused = New(Spec{
	Name: "find_unused", Title: "Find unused", Toolset: "refactor", Annotations: reads,
	Description: "Lists the declarations that provably nothing in the project uses, in Go, Java, Python and TypeScript. " +
		"A library's public API may still have users elsewhere. `undecidedCount` is of those with no reference that a " +
		"framework, a string or unresolved code may use. Remove one with safe_delete.",
}, func(ctx context.Context, call *Call, args findUnusedArguments) (unusedList, error) {
	project, err := call.project(ctx, args.inProject, args.Paths...)
	if err != nil {
		return unusedList{}, err
	}
	found, err := code.FindUnused(ctx, project, code.UnusedSearch{Filter: code.Filter{Paths: args.Paths}, Kind: args.Kind})
	if err != nil {
		return unusedList{}, err
	}
	root := project.Root
	list := unusedList{Root: root, UndecidedCount: found.Undecided, completeness: completenessOf(root, found.Completeness)}
	list.Symbols, list.page, err = paginate(args.paging, found.List, list, identify, unusedRowIn(root))
	return list, err
})
