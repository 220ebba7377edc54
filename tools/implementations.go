package tools

import (
	"context"

	"sextant/internal/code"
	"sextant/internal/lang"
)

type findImplementationsArguments struct {
	target
	Direction string `json:"direction" enum:"down,up" default:"down" doc:"up: what it overrides"`
	filter
	inProject
	paging
}

var findImplementations = New(Spec{
	Name:        "find_implementations",
	Title:       "Find implementations",
	Toolset:     "code",
	Annotations: reads,
	Description: "Finds a method's overrides and implementations, or a type's subtypes, at any depth.",
}, func(ctx context.Context, call *Call, args findImplementationsArguments) (symbolList, error) {
	project, err := call.project(ctx, args.inProject, args.pathAnd(args.Paths)...)
	if err != nil {
		return symbolList{}, err
	}
	direction := lang.Subtypes
	if args.Direction == "up" {
		direction = lang.Supertypes
	}
	found, err := code.Implementations(ctx, project, args.target.target(), direction, args.filter.filter(), args.window)
	if err != nil {
		return symbolList{}, err
	}
	root := project.Root
	list := symbolList{Root: root, completeness: completenessOf(root, found.Completeness)}
	list.Symbols, list.page, err = paginate(args.paging, found.List, list, identify, symbolRowIn(root))
	return list, err
})
