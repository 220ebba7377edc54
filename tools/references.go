package tools

import (
	"context"
	"fmt"
	"slices"

	"sextant/internal/code"
	"sextant/internal/lang"
	"sextant/internal/text"
)

type findReferencesArguments struct {
	target
	AccessKind         string `json:"accessKind" enum:"all,read,write" default:"all" doc:"For a field or variable"`
	IncludeDeclaration bool   `json:"includeDeclaration" doc:"Also list the declaration"`
	ContextLines       int    `json:"contextLines" range:"0,20" doc:"Lines to show around each match"`
	filter
	inProject
	paging
}

type referenceList struct {
	Root      string        `json:"root"`
	Resolved  string        `json:"resolved"`
	Overloads []string      `json:"overloads,omitempty"`
	ByKind    *accessCounts `json:"byKind,omitempty"`
	Matches   []matchRow    `json:"matches"`
	page
	completeness
}

type accessCounts struct {
	Read  int `json:"read"`
	Write int `json:"write"`
}

type matchRow struct {
	Path             string      `json:"path"`
	Line             int         `json:"line"`
	Column           int         `json:"column"`
	Kind             lang.Access `json:"kind"`
	EnclosingElement string      `json:"enclosingElement,omitempty"`
	Text             string      `json:"text"`
	Context          string      `json:"context,omitempty"`
}

var findReferences = New(Spec{
	Name: "find_references", Title: "Find references", Toolset: "code", Annotations: reads,
	Description: "Finds all references to a symbol, including library symbols. Unlike grep, skips unrelated symbols with " +
		"the same name and labels reads and writes. A method without a parameter list means all overloads. In Go, " +
		"includes uses of the interface methods that a method implements.",
}, func(ctx context.Context, call *Call, args findReferencesArguments) (referenceList, error) {
	project, err := call.project(ctx, args.inProject, args.pathAnd(args.Paths)...)
	if err != nil {
		return referenceList{}, err
	}
	search := code.ReferenceSearch{
		Target:             args.target.target(),
		Filter:             args.filter.filter(),
		IncludeDeclaration: args.IncludeDeclaration,
		ContextLines:       args.ContextLines,
	}
	if args.AccessKind != "all" {
		search.Access = lang.Access(args.AccessKind)
	}
	found, err := code.FindReferences(ctx, project, search, args.window)
	if err != nil {
		return referenceList{}, err
	}
	root := project.Root
	first := found.Symbols[0]
	list := referenceList{Root: root, Resolved: code.NameOf(root, first), completeness: completenessOf(root, found.Completeness)}
	if slices.ContainsFunc(found.Symbols, func(symbol lang.Symbol) bool { return symbol.ID != first.ID }) {
		list.Resolved = code.OverloadSetName(root, first)
		for _, symbol := range found.Symbols {
			list.Overloads = append(list.Overloads, symbol.ID)
		}
	}
	if first.Kind.HoldsValue() {
		list.ByKind = &accessCounts{Read: found.Reads, Write: found.Writes}
	}
	list.Matches, list.page, err = paginate(args.paging, found.Matches, list,
		func(m code.Match) any { return fmt.Sprint(m.Path, m.At) },
		func(m code.Match) matchRow {
			return matchRow{text.Relative(root, m.Path), m.At.Line, m.At.Column, m.Access, m.Enclosing, m.Text, m.Context}
		})
	return list, err
})
