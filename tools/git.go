package tools

import (
	"context"

	"sextant/internal/code"
	"sextant/internal/text"
)

type gitStatusArguments struct {
	Paths []string `json:"paths" doc:"Globs; ! excludes"`
	inProject
	paging
}

type gitState struct {
	Root     string   `json:"root"`
	Branch   string   `json:"branch,omitempty"`
	Detached bool     `json:"detached,omitempty"`
	Commit   string   `json:"commit,omitempty"`
	Upstream string   `json:"upstream,omitempty"`
	Ahead    *int     `json:"ahead,omitempty"`
	Behind   *int     `json:"behind,omitempty"`
	Clean    bool     `json:"clean"`
	Files    []gitRow `json:"files"`
	page
}

type gitRow struct {
	Path     string `json:"path"`
	Staged   string `json:"staged,omitempty"`
	Unstaged string `json:"unstaged,omitempty"`
	From     string `json:"from,omitempty"`
}

var gitStatus = New(Spec{
	Name:        "git_status",
	Title:       "Get git status",
	Toolset:     "files",
	Annotations: reads,
	Description: "Gets the branch and the project's files that differ from HEAD, conflicts first. `staged` and `unstaged` " +
		"are added, modified, deleted, renamed, copied or typeChanged; `unstaged` can also be untracked or conflicted. " +
		"`ahead` and `behind` are as of the last fetch.",
}, func(ctx context.Context, call *Call, args gitStatusArguments) (gitState, error) {
	project, err := call.projectNear(ctx, args.inProject, args.Paths...)
	if err != nil {
		return gitState{}, err
	}
	found, err := code.GitStatus(ctx, project, code.Filter{Paths: args.Paths})
	if err != nil {
		return gitState{}, err
	}
	root := project.Root
	state := gitState{
		Root: root, Branch: found.Branch, Detached: found.Branch == "", Commit: found.Commit,
		Upstream: found.Upstream, Ahead: found.Ahead, Behind: found.Behind, Clean: found.Clean,
	}
	state.Files, state.page, err = paginate(args.paging, found.Changes, state,
		func(c code.GitChange) any { return c },
		func(c code.GitChange) gitRow {
			row := gitRow{Path: text.Relative(root, c.Path), Staged: c.Staged, Unstaged: c.Unstaged}
			if c.From != "" {
				row.From = text.Relative(root, c.From)
			}
			return row
		})
	return state, err
})
