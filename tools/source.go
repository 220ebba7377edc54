package tools

import (
	"context"
	"strings"

	"sextant/internal/code"
	"sextant/internal/fault"
	"sextant/internal/text"
)

type getSourceArguments struct {
	targets
	StartLine int `json:"startLine" range:"1,10000000" doc:"With path alone"`
	EndLine   int `json:"endLine" range:"1,10000000" doc:"Inclusive"`
	MaxLength int `json:"maxLength" range:"100,200000" default:"40000" doc:"Characters in all"`
	inProject
}

type source struct {
	Root            string          `json:"root"`
	Binary          bool            `json:"binary"`
	SourceAvailable bool            `json:"sourceAvailable"`
	Decompiled      bool            `json:"decompiled,omitempty"`
	Elements        []sourceRow     `json:"elements"`
	Unresolved      []unresolvedRow `json:"unresolved,omitempty"`
	completeness
}

type sourceRow struct {
	Element   string `json:"element"`
	Path      string `json:"path"`
	Line      int    `json:"line,omitempty"`
	Source    string `json:"source"`
	Truncated bool   `json:"truncated"`
	NextLine  int    `json:"nextLine,omitempty"`
}

var getSource = New(Spec{
	Name: "get_source", Title: "Get source", Toolset: "code", Annotations: reads,
	Description: "Gets the source of declarations, or lines of a file. Also reads and decompiles libraries.",
}, func(ctx context.Context, call *Call, args getSourceArguments) (source, error) {
	meant := args.target.target()
	wantsLines := meant.Path != "" && meant == code.Target{Path: meant.Path} && len(args.Symbols) == 0
	if !wantsLines && (args.StartLine != 0 || args.EndLine != 0) {
		return source{}, fault.New(fault.InvalidArgument, "startLine and endLine can only be used with `path` alone").
			WithHint("Pass `path` with them, and no symbol, line or column.")
	}
	project, err := call.project(ctx, args.inProject, args.paths()...)
	if err != nil {
		return source{}, err
	}
	found := code.Source{Available: true}
	failed, err := args.each(project.Root, &found.Completeness, func(meant code.Target) (code.Completeness, error) {
		var one code.Source
		if wantsLines {
			one, err = code.Lines(ctx, project, meant.Path, args.StartLine, args.EndLine)
		} else {
			one, err = code.SourceOf(ctx, project, meant)
		}
		if err == nil {
			found.Excerpts = append(found.Excerpts, one.Excerpts...)
			found.Library = found.Library || one.Library
			found.Decompiled = found.Decompiled || one.Decompiled
			found.Available = found.Available && one.Available
		}
		return one.Completeness, err
	})
	if err != nil {
		return source{}, err
	}
	result := source{
		Root: project.Root, Binary: found.Library, SourceAvailable: found.Available, Decompiled: found.Decompiled,
		Elements: []sourceRow{}, Unresolved: failed, completeness: completenessOf(project.Root, found.Completeness),
	}
	room := args.MaxLength
	for _, excerpt := range found.Excerpts {
		row := sourceRow{
			Element: excerpt.Element,
			Path:    text.Relative(project.Root, excerpt.Path),
			Line:    excerpt.Line,
			Source:  excerpt.Text,
		}
		characters := []rune(excerpt.Text)
		row.Truncated = len(characters) > room
		if row.Truncated {
			// A cut at a line end lets the caller continue from nextLine.
			row.Source = string(characters[:room])
			end := strings.LastIndexByte(row.Source, '\n')
			if end >= 0 {
				row.Source = row.Source[:end+1]
			}
			row.NextLine = row.Line + strings.Count(row.Source, "\n")
		}
		room = max(room-len(characters), 0)
		result.Elements = append(result.Elements, row)
	}
	return result, nil
})
