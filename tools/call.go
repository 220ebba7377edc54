package tools

import (
	"context"
	"errors"
	"sync/atomic"

	"sextant/internal/code"
	"sextant/internal/workspace"
)

// Call is one invocation of a tool.
type Call struct {
	env Env
	// The rest is for extension tools. One that writes never gets a guessed project.
	writes bool
	gaps   gapLog
	// about is the project that the call last resolved to. The result includes its notices.
	about atomic.Pointer[workspace.Project]
}

// project returns the project that the call's project and path arguments mean.
func (c *Call) project(ctx context.Context, project inProject, paths ...string) (*workspace.Project, error) {
	return c.resolve(ctx, workspace.Selector{Project: project.Project, Paths: paths})
}

func (c *Call) resolve(ctx context.Context, selector workspace.Selector) (*workspace.Project, error) {
	selector.Roots = c.env.Roots
	project, err := c.env.Workspace.Resolve(ctx, selector)
	// If the client's roots must be fetched first, the call is cancelled and its project is only a guess.
	if err == nil && errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	if err == nil {
		c.about.Store(project)
	}
	return project, err
}

// projectToWrite is project for a call that changes files.
func (c *Call) projectToWrite(ctx context.Context, project inProject, paths ...string) (*workspace.Project, error) {
	return c.resolve(ctx, workspace.Selector{Project: project.Project, Paths: paths, Writes: true})
}

// projectToCreateIn is projectToWrite for a call that makes the file at newPath.
func (c *Call) projectToCreateIn(
	ctx context.Context,
	project inProject,
	newPath string,
	paths ...string,
) (*workspace.Project, error) {
	return c.resolve(ctx, workspace.Selector{Project: project.Project, Paths: paths, NewPaths: []string{newPath}, Writes: true})
}

// projectNear is project for paths that need not exist, such as a prefix or a deleted file.
func (c *Call) projectNear(ctx context.Context, project inProject, paths ...string) (*workspace.Project, error) {
	return c.resolve(ctx, workspace.Selector{Project: project.Project, NewPaths: paths})
}

// The arguments that several tools share.
type (
	inProject struct {
		Project string `json:"project" doc:"Project name, or any absolute path in it. Usually inferred."`
	}
	target struct {
		Symbol string `json:"symbol" doc:"Qualified name or a suffix: Cache#get, com.x.Cache#get(int), store.Cache"`
		Path   string `json:"path" doc:"File of the position, or to narrow the symbol"`
		Line   int    `json:"line" range:"1,10000000" doc:"With path, and column or the symbol on that line"`
		Column int    `json:"column" range:"1,10000000" doc:"In characters, from 1"`
	}
	filter struct {
		Paths []string `json:"paths" doc:"Globs or folders; a leading ! excludes"`
		Scope string   `json:"scope" enum:"project,production,tests,libraries" default:"project" doc:"libraries also includes dependencies"`
	}
)

func (t target) target() code.Target {
	return code.Target{Symbol: t.Symbol, Path: t.Path, Line: t.Line, Column: t.Column}.Normalized()
}

// pathAnd returns all the paths of a call that has a target. Any of them may identify the project.
func (t target) pathAnd(others []string) []string {
	return append([]string{t.target().Path}, others...)
}

func (f filter) filter() code.Filter { return code.Filter{Paths: f.Paths, Scope: f.Scope} }
