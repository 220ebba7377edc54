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
	IncludeMentions    bool   `json:"includeMentions" doc:"Also list comments, strings and other files"`
	ContextLines       int    `json:"contextLines" range:"0,20" doc:"Around each match"`
	filter
	detailing
	inProject
	paging
}

type referenceList struct {
	Root      string        `json:"root"`
	Resolved  string        `json:"resolved"`
	Overloads []string      `json:"overloads,omitempty"`
	ByKind    *accessCounts `json:"byKind,omitempty"`
	Matches   []matchRow    `json:"matches,omitzero"`
	byFile
	page
	possible
	Mentions       []mentionRow `json:"mentions,omitempty"`
	MentionsByFile []fileCount  `json:"mentionsByFile,omitempty"`
	MentionCount   int          `json:"mentionCount,omitempty"`
	UnrelatedCount int          `json:"unrelatedCount,omitempty"`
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
	Description: "Finds all references to a project or library symbol. Unlike grep, skips unrelated symbols with the same " +
		"name, and labels writes. What cannot be ruled out is in `possibleUses`.",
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
	list.possible = possibleOf(root, found.Possible)
	list.MentionCount = len(found.Mentions)
	list.UnrelatedCount = found.Unrelated
	list.counted = countByFile(root, found.Matches, func(m code.Match) string { return m.Path })
	err = list.addPage(args, found)
	return list, err
})

func (list *referenceList) summarize(format string) {
	list.showFiles(format, &list.page)
	list.Matches = nil
	list.PossibleUses = nil
	list.Mentions = nil
}

// addPage fills in the rows. With includeMentions, the pages go on through all the possible uses and the mentions.
func (list *referenceList) addPage(args findReferencesArguments, found code.References) error {
	root := list.Root
	var all []any
	for _, m := range found.Matches {
		all = append(all, m)
	}
	if args.IncludeMentions {
		list.PossibleUses = nil
		list.MentionsByFile = mentionsByFile(root, found.Mentions)
		for _, use := range found.Possible {
			all = append(all, possibleUseRowOf(root, use))
		}
		for _, m := range found.Mentions {
			all = append(all, mentionRowOf(root, m.TextMatch))
		}
	}
	identity := func(item any) any {
		if m, isMatch := item.(code.Match); isMatch {
			return fmt.Sprint(m.Path, m.At)
		}
		return item
	}
	rows, page, err := paginate(args.paging, all, list, identity, func(item any) any {
		if m, isMatch := item.(code.Match); isMatch {
			return matchRow{text.Relative(root, m.Path), m.At.Line, m.At.Column, m.Access, m.Enclosing, m.Text, m.Context}
		}
		return item
	})
	list.page = page
	list.Total = len(found.Matches)
	list.Matches = []matchRow{}
	for _, row := range rows {
		switch row := row.(type) {
		case matchRow:
			list.Matches = append(list.Matches, row)
		case possibleUseRow:
			list.PossibleUses = append(list.PossibleUses, row)
		case mentionRow:
			list.Mentions = append(list.Mentions, row)
		}
	}
	return err
}
