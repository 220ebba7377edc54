package tools

import (
	"context"

	"sextant/internal/code"
	"sextant/internal/text"
)

type editMemberArguments struct {
	target
	Action  string `json:"action" required:"true" enum:"replace,replaceBody,insertBefore,insertAfter,insertInto" doc:"replace includes the doc comment, as get_source does; insertInto appends to the body"`
	Content string `json:"content" required:"true" maxBytes:"none" doc:"The code; reindented to fit"`
	writing
}

var editMember = New(Spec{
	Name:        "edit_member",
	Title:       "Edit member",
	Toolset:     "refactor",
	Annotations: rewrites,
	Description: "Replaces a declaration or its body, or inserts code before, after or inside it. Targets it by name, not " +
		"line numbers.",
}, func(ctx context.Context, call *Call, args editMemberArguments) (editResult, error) {
	project, err := call.projectToWrite(ctx, args.inProject, args.target.target().Path)
	if err != nil {
		return editResult{}, err
	}
	done, err := code.EditMember(ctx, project, args.target.target(), args.Action, args.Content, args.options())
	return editResultOf(project.Root, done), err
})

type structuralReplaceArguments struct {
	Pattern     string   `json:"pattern" required:"true" maxBytes:"none" doc:"Code, with $NAME for one node and $$$NAME for several"`
	Replacement *string  `json:"replacement" maxBytes:"none" doc:"Code, with the pattern's variables. Omit to search."`
	Language    string   `json:"language" doc:"Required if the files use several"`
	Paths       []string `json:"paths" doc:"Globs; ! excludes"`
	writing
	paging
}

type structuralResult struct {
	edited
	Matches []mentionRow `json:"matches,omitzero"`
	page
	completeness
	counted []fileCount
}

// isLarge goes by the edit. A search is only paged.
func (result *structuralResult) isLarge() bool { return result.edited.isLarge() }

func (result *structuralResult) summarize(format string) {
	result.edited.summarize(format)
	if !result.Changed {
		for _, file := range foldCounts(result.counted, summaryBytes[format]) {
			result.Files = append(result.Files,
				editedFileRow{Path: file.Path, Status: "matched", Count: file.Count, FileCount: file.FileCount})
		}
	}
	result.page = page{Total: result.Total}
	result.Matches = nil
}

func (result *structuralResult) howToGetTheRest() string { return result.edited.howToGetTheRest() }

var structuralReplace = New(Spec{
	Name:        "structural_replace",
	Title:       "Structural search and replace",
	Toolset:     "refactor",
	Annotations: rewrites,
	Description: "Finds or rewrites code by its syntax, with ast-grep patterns such as `assertEquals($A, $B)`. Ignores " +
		"types, and skips git-ignored files.",
}, func(ctx context.Context, call *Call, args structuralReplaceArguments) (structuralResult, error) {
	resolve := call.projectToWrite
	if args.Replacement == nil {
		resolve = call.project
	}
	project, err := resolve(ctx, args.inProject, args.Paths...)
	if err != nil {
		return structuralResult{}, err
	}
	search := code.StructuralSearch{Pattern: args.Pattern, Replacement: args.Replacement, Language: args.Language}
	search.Paths = args.Paths
	if args.Replacement != nil {
		args.Cursor = "" // Nothing may fail once the edit is made.
	}
	done, matches, err := code.ReplaceStructure(ctx, project, search, args.options())
	if err != nil {
		return structuralResult{}, err
	}
	result := structuralResult{edited: editedOf(project.Root, done), completeness: completenessOf(project.Root, done.Completeness)}
	result.counted = countByFile(project.Root, matches, func(m code.TextMatch) string { return m.Path })
	result.Matches, result.page, err = paginate(args.paging, matches, result, identifyTextMatch,
		func(m code.TextMatch) mentionRow {
			return mentionRow{text.Relative(project.Root, m.Path), m.At.Line, m.At.Column, m.Matched}
		})
	if args.Replacement != nil {
		result.NextCursor = "" // The next call would replace again.
	}
	return result, err
})

type createFileArguments struct {
	inFile
	Content string `json:"content" required:"true" empty:"true" maxBytes:"none" doc:"The whole text"`
	writing
}

var createFile = New(Spec{
	Name: "create_file", Title: "Create file", Toolset: "files",
	Description: "Creates a file and its parent folders, and reports new and resolved problems. Never overwrites.",
}, func(ctx context.Context, call *Call, args createFileArguments) (editResult, error) {
	project, err := call.projectToCreateIn(ctx, args.inProject, args.Path)
	if err != nil {
		return editResult{}, err
	}
	done, err := code.CreateFile(ctx, project, args.Path, args.Content, args.options())
	return editResultOf(project.Root, done), err
})

type replaceTextArguments struct {
	inFile
	OldText    string `json:"oldText" required:"true" maxBytes:"none" doc:"Must occur once. Line endings need not match."`
	NewText    string `json:"newText" required:"true" empty:"true" maxBytes:"none" doc:"May be empty"`
	ReplaceAll bool   `json:"replaceAll" doc:"Replace every occurrence"`
	writing
}

var replaceText = New(Spec{
	Name: "replace_text", Title: "Replace text", Toolset: "files", Annotations: rewrites,
	Description: "Replaces exact text in a file, keeping its encoding and line endings, and reports new and resolved problems.",
}, func(ctx context.Context, call *Call, args replaceTextArguments) (editResult, error) {
	project, err := call.projectToWrite(ctx, args.inProject, args.Path)
	if err != nil {
		return editResult{}, err
	}
	done, err := code.ReplaceText(ctx, project, args.Path, args.OldText, args.NewText, args.ReplaceAll, args.options())
	return editResultOf(project.Root, done), err
})
