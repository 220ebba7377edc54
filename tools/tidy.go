package tools

import (
	"context"

	"sextant/internal/code"
	"sextant/internal/edit"
	"sextant/internal/lang"
)

type formatArguments struct {
	inFile
	writing
}

var format = New(Spec{
	Name: "format", Title: "Format", Toolset: "edit", Annotations: tidies,
	Description: "Formats a file with the project's own formatter.",
}, func(ctx context.Context, call *Call, args formatArguments) (editResult, error) {
	project, err := call.projectToWrite(ctx, args.inProject, args.Path)
	if err != nil {
		return editResult{}, err
	}
	done, err := code.Format(ctx, project, args.Path, args.options())
	return editResultOf(project.Root, done), err
})

type organizeImportsArguments struct {
	inFile
	ResolveAmbiguous bool `json:"resolveAmbiguous" doc:"Take the best candidate"`
	writing
}

type importsResult struct {
	edited
	ImportsAdded   []string         `json:"importsAdded"`
	ImportsRemoved []string         `json:"importsRemoved"`
	Ambiguous      []lang.Ambiguity `json:"ambiguous"`
	Unresolved     []string         `json:"unresolved,omitempty"`
	completeness
}

var organizeImports = New(Spec{
	Name: "organize_imports", Title: "Organize imports", Toolset: "edit", Annotations: tidies,
	Description: "Adds a file's missing imports, removes unused ones, and sorts them.",
}, func(ctx context.Context, call *Call, args organizeImportsArguments) (importsResult, error) {
	project, err := call.projectToWrite(ctx, args.inProject, args.Path)
	if err != nil {
		return importsResult{}, err
	}
	done, imports, err := code.OrganizeImports(ctx, project, args.Path, args.ResolveAmbiguous, args.options())
	return importsResult{
		editedOf(project.Root, done), append([]string{}, imports.Added...), append([]string{}, imports.Removed...),
		append([]lang.Ambiguity{}, imports.Ambiguous...), imports.Unresolved, completenessOf(project.Root, done.Completeness),
	}, err
})

type applyFixArguments struct {
	inFile
	Line  int    `json:"line" required:"true" range:"1,10000000" doc:"The problem's line"`
	Title string `json:"title" maxBytes:"none" doc:"The fix to apply. Omit to list them."`
	writing
}

type fixResult struct {
	edited
	Fixes *[]fixRow `json:"fixes,omitempty"`
	completeness
}

type fixRow struct {
	Title   string `json:"title"`
	Problem string `json:"problem"`
}

var applyFix = New(Spec{
	Name: "apply_fix", Title: "Apply fix", Toolset: "edit", Annotations: rewrites,
	Description: "Lists or applies the quick fixes for a line's problems, such as a missing import.",
}, func(ctx context.Context, call *Call, args applyFixArguments) (fixResult, error) {
	project, err := call.projectToWrite(ctx, args.inProject, args.Path)
	if err != nil {
		return fixResult{}, err
	}
	done, fixes, err := code.ApplyFix(ctx, project, args.Path, args.Line, args.Title, args.options())
	result := fixResult{edited: editedOf(project.Root, done), completeness: completenessOf(project.Root, done.Completeness)}
	if args.Title == "" {
		rows, _ := firstRows(fixes, len(fixes), func(fix lang.Fix) fixRow { return fixRow{fix.Title, fix.Problem} })
		result.Fixes = &rows
	}
	return result, err
})

type undoArguments struct {
	UndoID string `json:"undoId" required:"true" doc:"From an edit's result"`
	writing
}

var undo = New(Spec{
	Name: "undo", Title: "Undo", Toolset: "edit", Annotations: rewrites,
	Description: "Reverts an edit byte for byte, unless one of its files has changed since.",
}, func(ctx context.Context, call *Call, args undoArguments) (editResult, error) {
	project, applied, err := call.env.Workspace.FindEdit(ctx, args.UndoID, args.Project)
	if err != nil {
		return editResult{}, err
	}
	call.about.Store(project)
	ctx = edit.WithNote(ctx, edit.Note{Client: call.env.Agent, Undoes: args.UndoID})
	done, err := code.Undo(ctx, project, applied, args.options())
	if err == nil && !args.DryRun {
		_ = call.env.Workspace.DismissEdit(args.UndoID) // Only an interrupted edit has a report to dismiss.
	}
	return editResultOf(project.Root, done), err
})
