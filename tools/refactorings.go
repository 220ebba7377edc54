package tools

import (
	"context"

	"sextant/internal/code"
	"sextant/internal/lang"
)

// maxRenamed bounds the declarations that a rename's result names.
const maxRenamed = 30

type renameArguments struct {
	target
	NewName             string   `json:"newName" required:"true" doc:"The simple name"`
	RenameAccessors     bool     `json:"renameAccessors" doc:"Also rename getters and setters"`
	IncludePossibleUses []string `json:"includePossibleUses" doc:"Those to change too: path:line, or all"`
	IncludeMentions     []string `json:"includeMentions" doc:"Likewise"`
	refactoring
}

type renameResult struct {
	edited
	Renamed      []string `json:"renamed"`
	RenamedCount int      `json:"renamedCount,omitempty"`
	mentioned
	completeness
}

var rename = New(Spec{
	Name:        "rename",
	Title:       "Rename",
	Toolset:     "edit",
	Annotations: rewrites,
	Description: "Renames a symbol everywhere, with its overrides. Refused if that would break the build, rebind a name " +
		"or leave a possible use. `mentions` lists the old name in comments, strings and other files.",
}, func(ctx context.Context, call *Call, args renameArguments) (renameResult, error) {
	project, err := call.projectToWrite(ctx, args.inProject, args.target.target().Path)
	if err != nil {
		return renameResult{}, err
	}
	options := code.RenameOptions{
		EditOptions: args.options(), Accessors: args.RenameAccessors,
		PossibleUses: args.IncludePossibleUses, Mentions: args.IncludeMentions,
	}
	done, renamed, err := code.Rename(ctx, project, args.target.target(), args.NewName, options)
	common := refactoringResultOf(project.Root, done)
	result := renameResult{edited: common.edited, mentioned: common.mentioned, completeness: common.completeness}
	result.Renamed, result.RenamedCount = firstRows(renamed, maxRenamed, func(symbol lang.Symbol) string {
		return code.NameOf(project.Root, symbol)
	})
	return result, err
})

type moveFileArguments struct {
	Path        string `json:"path" required:"true" doc:"A file, or a package's folder"`
	Destination string `json:"destination" required:"true" doc:"The new path, or a folder to move into"`
	refactoring
}

var moveFile = New(Spec{
	Name: "move_file", Title: "Move file", Toolset: "edit", Annotations: rewrites,
	Description: "Moves or renames a file or package, and updates imports. Refused if that would break the build.",
}, func(ctx context.Context, call *Call, args moveFileArguments) (refactoringResult, error) {
	project, err := call.projectToCreateIn(ctx, args.inProject, args.Destination, args.Path)
	if err != nil {
		return refactoringResult{}, err
	}
	done, err := code.Move(ctx, project, args.Path, args.Destination, args.options())
	return refactoringResultOf(project.Root, done), err
})

type safeDeleteArguments struct {
	target
	refactoring
}

var safeDelete = New(Spec{
	Name: "safe_delete", Title: "Safe delete", Toolset: "edit", Annotations: rewrites,
	Description: "Deletes a declaration, or with `path` alone a file, unless it is still used.",
}, func(ctx context.Context, call *Call, args safeDeleteArguments) (refactoringResult, error) {
	project, err := call.projectToWrite(ctx, args.inProject, args.target.target().Path)
	if err != nil {
		return refactoringResult{}, err
	}
	done, err := code.Delete(ctx, project, args.target.target(), args.options())
	return refactoringResultOf(project.Root, done), err
})

type changeSignatureArguments struct {
	target
	Parameters []string `json:"parameters" maxBytes:"none" doc:"The full new list, in the language's syntax. Existing parameters match by name; a bare name keeps its type. 'int limit = 10' adds one, and callers pass 10. 'size -> long length' renames one. In Python and TypeScript, 'limit: int = default 10' adds one with a default."`
	ReturnType string   `json:"returnType" maxBytes:"none" doc:"In the language's syntax; void for none"`
	NewName    string   `json:"newName" doc:"The simple name"`
	refactoring
}

var changeSignature = New(Spec{
	Name:        "change_signature",
	Title:       "Change signature",
	Toolset:     "refactor",
	Annotations: rewrites,
	Description: "Adds, removes, reorders, renames or retypes the parameters of a Java, Go, Python or TypeScript function, or " +
		"changes its return type or name. Updates overrides and callers. Refused if that would break the build.",
}, func(ctx context.Context, call *Call, args changeSignatureArguments) (refactoringResult, error) {
	project, err := call.projectToWrite(ctx, args.inProject, args.target.target().Path)
	if err != nil {
		return refactoringResult{}, err
	}
	signature := code.Signature{Parameters: args.Parameters, ReturnType: args.ReturnType, NewName: args.NewName}
	done, err := code.ChangeSignature(ctx, project, args.target.target(), signature, args.options())
	return refactoringResultOf(project.Root, done), err
})

type moveSymbolArguments struct {
	target
	Destination string `json:"destination" required:"true" doc:"The file to move it to; created if missing"`
	refactoring
}

var moveSymbol = New(Spec{
	Name: "move_symbol", Title: "Move symbol", Toolset: "refactor", Annotations: rewrites,
	Description: "Moves a top-level declaration, or a Java static member or nested type, to another file with its doc comment, " +
		"and updates imports and uses. For Java, Go, Python and TypeScript. Refused if that would break the build or the imports.",
}, func(ctx context.Context, call *Call, args moveSymbolArguments) (refactoringResult, error) {
	project, err := call.projectToWrite(ctx, args.inProject, args.target.target().Path)
	if err != nil {
		return refactoringResult{}, err
	}
	done, err := code.MoveSymbol(ctx, project, args.target.target(), args.Destination, args.options())
	return refactoringResultOf(project.Root, done), err
})

type inlineArguments struct {
	target
	OnlyHere bool `json:"onlyHere" doc:"Inline just the use at this position, and keep the declaration"`
	refactoring
}

var inline = New(Spec{
	Name: "inline", Title: "Inline", Toolset: "refactor", Annotations: rewrites,
	Description: "Replaces all uses of a function, method, constant or local variable by its definition, and removes it. " +
		"For Java, Go, Python and TypeScript. Refused if that could change behaviour, such as the order of side effects.",
}, func(ctx context.Context, call *Call, args inlineArguments) (refactoringResult, error) {
	project, err := call.projectToWrite(ctx, args.inProject, args.target.target().Path)
	if err != nil {
		return refactoringResult{}, err
	}
	done, err := code.Inline(ctx, project, args.target.target(), args.OnlyHere, args.options())
	return refactoringResultOf(project.Root, done), err
})
