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
	Direction string `json:"direction" enum:"callers,callees" default:"callers" doc:"Which way"`
	Depth     int    `json:"depth" range:"1,6" default:"2" doc:"1 is direct calls only"`
	filter
	detailing
	inProject
	paging
}

type callList struct {
	Root     string    `json:"root"`
	Resolved string    `json:"resolved"`
	Calls    []callRow `json:"calls,omitzero"`
	byFile
	page
	possible
	completeness
}

func (list *callList) summarize(format string) {
	list.showFiles(format, &list.page)
	list.Calls = nil
	list.PossibleUses = nil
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
	Description: "Lists a function's callers or callees. Each row is a call between `symbol` and `parent`, which is nearer " +
		"the target. `indirect`: referenced, not called. Callees stop at abstract methods.",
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
	list.counted = countByFile(root, found.List, func(c code.Call) string { return c.Path })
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
