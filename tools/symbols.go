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
	Query    string `json:"query" required:"true" doc:"A full or partial name, ignoring case; supports *, ?, camel humps (NPE) and a qualifier (Cache#get*)"`
	Kind     string `json:"kind" enum:"type,function,field,class,interface,enum,record,annotation,struct,method,constructor,constant,variable" doc:"type, function and field include related kinds"`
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
	Description: "Finds types, functions and fields by name, exact matches first. Each `symbol` can be passed to the other tools.",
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

type getOutlineArguments struct {
	Path string `json:"path" required:"true" doc:"A project or library file"`
	inProject
	paging
}

type outline struct {
	Root    string       `json:"root"`
	Path    string       `json:"path"`
	Symbols []outlineRow `json:"symbols"`
	page
	completeness
}

type outlineRow struct {
	Symbol    string    `json:"symbol"`
	Name      string    `json:"name"`
	Kind      lang.Kind `json:"kind"`
	Signature string    `json:"signature"`
	Line      int       `json:"line"`
	EndLine   int       `json:"endLine"`
	Depth     int       `json:"depth"`
}

var getOutline = New(Spec{
	Name:        "get_outline",
	Title:       "Get outline",
	Toolset:     "code",
	Annotations: reads,
	Description: "Lists a file's declarations with signatures and lines, or a Markdown file's headings. Much shorter than the file.",
}, func(ctx context.Context, call *Call, args getOutlineArguments) (outline, error) {
	project, err := call.project(ctx, args.inProject, args.Path)
	if err != nil {
		return outline{}, err
	}
	found, err := code.OutlineOf(ctx, project, args.Path)
	if err != nil {
		return outline{}, err
	}
	root := project.Root
	list := outline{Root: root, Path: text.Relative(root, found.Path), completeness: completenessOf(root, found.Completeness)}
	list.Symbols, list.page, err = paginate(args.paging, found.List, list, identify, func(s lang.Symbol) outlineRow {
		return outlineRow{code.NameOf(root, s), s.Name, s.Kind, s.Signature, s.At.Line, s.Extent.End.Line, s.Depth}
	})
	return list, err
})

type findDefinitionArguments struct {
	target
	inProject
	paging
}

type definitionList struct {
	Root        string          `json:"root"`
	Definitions []definitionRow `json:"definitions"`
	page
	completeness
}

type definitionRow struct {
	Symbol        string    `json:"symbol"`
	Kind          lang.Kind `json:"kind"`
	Path          string    `json:"path"`
	Line          int       `json:"line,omitempty"`
	Column        int       `json:"column,omitempty"`
	Signature     string    `json:"signature"`
	Documentation string    `json:"documentation"`
}

// maxDocumentation bounds a doc comment, in characters. get_source has all of it.
const maxDocumentation = 2000

var findDefinition = New(Spec{
	Name: "find_definition", Title: "Find definition", Toolset: "code", Annotations: reads,
	Description: "Finds a symbol's declaration, signature and documentation, in the project or a library. Pass its name, " +
		"or the position of a use.",
}, func(ctx context.Context, call *Call, args findDefinitionArguments) (definitionList, error) {
	project, err := call.project(ctx, args.inProject, args.target.target().Path)
	if err != nil {
		return definitionList{}, err
	}
	found, err := code.Definitions(ctx, project, args.target.target())
	if err != nil {
		return definitionList{}, err
	}
	root := project.Root
	list := definitionList{Root: root, completeness: completenessOf(root, found.Completeness)}
	list.Definitions, list.page, err = paginate(args.paging, found.List, list, identify, func(s lang.Symbol) definitionRow {
		return definitionRow{
			code.NameOf(root, s),
			s.Kind,
			text.Relative(root, s.Path),
			s.At.Line,
			s.At.Column,
			s.Signature,
			text.Cut(s.Documentation, maxDocumentation),
		}
	})
	return list, err
})
