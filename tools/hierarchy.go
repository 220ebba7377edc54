package tools

import (
	"context"

	"sextant/internal/code"
	"sextant/internal/lang"
	"sextant/internal/text"
)

type getTypeHierarchyArguments struct {
	target
	Direction string   `json:"direction" enum:"supertypes,subtypes,both" default:"both" doc:"Which way"`
	Depth     int      `json:"depth" range:"1,1000" doc:"Default: all"`
	Paths     []string `json:"paths" doc:"Globs; ! excludes"`
	Scope     string   `json:"scope" enum:"project,production,tests,libraries" default:"libraries" doc:"Where to look"`
	inProject
	paging
}

type typeHierarchy struct {
	Root       string         `json:"root"`
	Type       string         `json:"type"`
	Supertypes *[]relativeRow `json:"supertypes,omitempty"`
	Subtypes   *[]relativeRow `json:"subtypes,omitempty"`
	page
	completeness
}

type relativeRow struct {
	Symbol    string `json:"symbol"`
	Path      string `json:"path"`
	Line      int    `json:"line,omitempty"`
	Depth     int    `json:"depth"`
	Parent    string `json:"parent"`
	direction lang.Direction
}

func directionsOf(direction string) []lang.Direction {
	return map[string][]lang.Direction{
		"supertypes": {lang.Supertypes},
		"subtypes":   {lang.Subtypes},
		"both":       {lang.Supertypes, lang.Subtypes},
	}[direction]
}

var getTypeHierarchy = New(Spec{
	Name:        "get_type_hierarchy",
	Title:       "Get type hierarchy",
	Toolset:     "code",
	Annotations: reads,
	Description: "Lists a type's supertypes and subtypes. In Go, by the interfaces it implements.",
}, func(ctx context.Context, call *Call, args getTypeHierarchyArguments) (typeHierarchy, error) {
	project, err := call.project(ctx, args.inProject, args.pathAnd(args.Paths)...)
	if err != nil {
		return typeHierarchy{}, err
	}
	result := typeHierarchy{Root: project.Root}
	if args.Direction != "subtypes" {
		result.Supertypes = &[]relativeRow{}
	}
	if args.Direction != "supertypes" {
		result.Subtypes = &[]relativeRow{}
	}
	found, err := code.TypeHierarchy(
		ctx,
		project,
		args.target.target(),
		directionsOf(args.Direction),
		args.Depth,
		code.Filter{Paths: args.Paths, Scope: args.Scope},
		args.window,
	)
	if err != nil {
		return typeHierarchy{}, err
	}
	root := project.Root
	result.Type = code.NameOf(root, found.Type)
	result.completeness = completenessOf(root, found.Completeness)
	rows, page, err := paginate(args.paging, found.Relatives, result,
		func(r code.Relative) any { return identify(r.Symbol) },
		func(r code.Relative) relativeRow {
			return relativeRow{
				code.NameOf(root, r.Symbol),
				text.Relative(root, r.Path),
				r.At.Line,
				r.Distance,
				code.NameOf(root, r.Parent),
				r.Direction,
			}
		})
	result.page = page
	for _, row := range rows {
		list := result.Supertypes
		if row.direction == lang.Subtypes {
			list = result.Subtypes
		}
		*list = append(*list, row)
	}
	return result, err
})
