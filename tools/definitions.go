package tools

import (
	"context"

	"sextant/internal/code"
	"sextant/internal/lang"
	"sextant/internal/text"
)

type findDefinitionArguments struct {
	targets
	inProject
	paging
}

type definitionList struct {
	Root        string          `json:"root"`
	Definitions []definitionRow `json:"definitions"`
	Unresolved  []unresolvedRow `json:"unresolved,omitempty"`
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
	Type          string    `json:"type,omitempty"`
}

// maxDocumentation bounds a doc comment, in characters. get_source has all of it.
const maxDocumentation = 2000

var findDefinition = New(Spec{
	Name: "find_definition", Title: "Find definition", Toolset: "code", Annotations: reads,
	Description: "Gets a symbol's declaration, signature, docs and inferred type, in the project or a library.",
}, func(ctx context.Context, call *Call, args findDefinitionArguments) (definitionList, error) {
	project, err := call.project(ctx, args.inProject, args.paths()...)
	if err != nil {
		return definitionList{}, err
	}
	root := project.Root
	var found code.Definitions
	failed, err := args.each(root, &found.Completeness, func(meant code.Target) (code.Completeness, error) {
		one, err := code.FindDefinitions(ctx, project, meant)
		if err == nil {
			found.List = append(found.List, one.List...)
		}
		return one.Completeness, err
	})
	if err != nil {
		return definitionList{}, err
	}
	list := definitionList{Root: root, Unresolved: failed, completeness: completenessOf(root, found.Completeness)}
	identity := func(d code.Definition) any { return identify(d.Symbol) }
	list.Definitions, list.page, err = paginate(args.paging, found.List, list, identity, func(d code.Definition) definitionRow {
		return definitionRow{
			Symbol:        code.NameOf(root, d.Symbol),
			Kind:          d.Kind,
			Path:          text.Relative(root, d.Path),
			Line:          d.At.Line,
			Column:        d.At.Column,
			Signature:     d.Signature,
			Documentation: text.Cut(d.Documentation, maxDocumentation),
			Type:          d.Type,
		}
	})
	return list, err
})
