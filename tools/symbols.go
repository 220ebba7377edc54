package tools

import (
	"context"

	"sextant/internal/code"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// identify returns a key for a symbol that is the same before and after it is described.
func identify(symbol lang.Symbol) any { return symbol.Path + symbol.Handle }

type searchSymbolsArguments struct {
	Query    string `json:"query" required:"true" doc:"Part of a name. Takes *, ?, camel humps (NPE) and a qualifier (Cache#get*)"`
	Kind     string `json:"kind" enum:"type,function,field,class,interface,enum,record,annotation,struct,method,constructor,constant,variable" doc:"The first three are broad"`
	Language string `json:"language" doc:"Such as java or go"`
	filter
	inProject
	paging
}

type symbolList struct {
	Root    string      `json:"root"`
	Symbols []symbolRow `json:"symbols"`
	page
	completeness
}

type symbolRow struct {
	Symbol string    `json:"symbol"`
	Name   string    `json:"name"`
	Kind   lang.Kind `json:"kind"`
	Path   string    `json:"path"`
	Line   int       `json:"line,omitempty"`
	Binary bool      `json:"binary"`
}

func symbolRowIn(root string) func(lang.Symbol) symbolRow {
	return func(s lang.Symbol) symbolRow {
		return symbolRow{code.NameOf(root, s), s.Name, s.Kind, text.Relative(root, s.Path), s.At.Line, s.Library}
	}
}

var searchSymbols = New(Spec{
	Name: "search_symbols", Title: "Search symbols", Toolset: "code", Annotations: reads,
	Description: "Finds types, functions and fields by name, exact matches first.",
}, func(ctx context.Context, call *Call, args searchSymbolsArguments) (symbolList, error) {
	project, err := call.project(ctx, args.inProject, args.Paths...)
	if err != nil {
		return symbolList{}, err
	}
	search := code.Search{Query: args.Query, Kind: args.Kind, Language: args.Language, Filter: args.filter.filter()}
	found, err := code.SearchSymbols(ctx, project, search, args.window)
	if err != nil {
		return symbolList{}, err
	}
	root := project.Root
	list := symbolList{Root: root, completeness: completenessOf(root, found.Completeness)}
	list.Symbols, list.page, err = paginate(args.paging, found.List, list, identify, symbolRowIn(root))
	return list, err
})
