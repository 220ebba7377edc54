package tools

import (
	"context"
	"fmt"
	"slices"

	"sextant/internal/code"
	"sextant/internal/lang"
	"sextant/internal/text"
)

type getCallHierarchyArguments struct {
	target
	Direction string `json:"direction" enum:"callers,callees" default:"callers" doc:"Direction to follow"`
	Depth     int    `json:"depth" range:"1,6" default:"2" doc:"1 is direct calls only"`
	filter
	inProject
	paging
}

type callList struct {
	Root     string    `json:"root"`
	Resolved string    `json:"resolved"`
	Calls    []callRow `json:"calls"`
	page
	possible
	completeness
}

type callRow struct {
	Symbol   string `json:"symbol,omitempty"`
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Depth    int    `json:"depth"`
	Parent   string `json:"parent"`
	Text     string `json:"text"`
	Indirect bool   `json:"indirect,omitempty"`
}

var getCallHierarchy = New(Spec{
	Name:        "get_call_hierarchy",
	Title:       "Get call hierarchy",
	Toolset:     "code",
	Annotations: reads,
	Description: "Lists a function's callers or callees, breadth first. Each row is a call at `path` and `line`, between " +
		"`symbol` and `parent`, which is one step nearer the target. A caller with no `symbol` is top-level code. " +
		"`indirect` marks a function that is referenced, not called. Callees stop at abstract methods: continue with " +
		"find_implementations.",
}, func(ctx context.Context, call *Call, args getCallHierarchyArguments) (callList, error) {
	project, err := call.project(ctx, args.inProject, args.pathAnd(args.Paths)...)
	if err != nil {
		return callList{}, err
	}
	search := code.CallSearch{
		Target:  args.target.target(),
		Filter:  args.filter.filter(),
		Callees: args.Direction == "callees",
		Depth:   args.Depth,
	}
	found, err := code.CallHierarchy(ctx, project, search)
	if err != nil {
		return callList{}, err
	}
	root := project.Root
	first := found.Symbols[0]
	list := callList{Root: root, Resolved: code.NameOf(root, first), completeness: completenessOf(root, found.Completeness)}
	list.possible = possibleOf(root, found.Possible)
	if slices.ContainsFunc(found.Symbols, func(symbol lang.Symbol) bool { return symbol.ID != first.ID }) {
		list.Resolved = code.OverloadSetName(root, first)
	}
	list.Calls, list.page, err = paginate(args.paging, found.List, list,
		func(c code.Call) any { return fmt.Sprint(c.Path, c.At, c.Depth) },
		func(c code.Call) callRow {
			row := callRow{
				Symbol:   c.Symbol.ID,
				Path:     text.Relative(root, c.Path),
				Line:     c.At.Line,
				Depth:    c.Depth,
				Parent:   code.NameOf(root, c.Parent),
				Text:     c.Text,
				Indirect: c.Indirect,
			}
			if c.Symbol.Path != "" {
				row.Symbol = code.NameOf(root, c.Symbol)
			}
			return row
		})
	return list, err
})
