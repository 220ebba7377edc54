package tools

import (
	"context"
	"errors"
	"sync/atomic"

	"sextant/internal/code"
	"sextant/internal/text"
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
	// named is the folder by which the caller chose the project, if there is just one.
	named atomic.Pointer[string]
}

// project returns the project that the call's project and path arguments mean.
func (c *Call) project(ctx context.Context, project inProject, paths ...string) (*workspace.Project, error) {
	return c.resolve(ctx, workspace.Selector{Project: project.Project, Paths: paths})
}

func (c *Call) resolve(ctx context.Context, selector workspace.Selector) (*workspace.Project, error) {
	c.named.Store(&selector.Project)
	if c.env.Roots != nil {
		selector.Roots = c.noteRoots
	}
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

func (c *Call) noteRoots(ctx context.Context) []string {
	roots := c.env.Roots(ctx)
	if len(roots) == 1 {
		path, isURI := text.PathOf(roots[0])
		if !isURI {
			path = roots[0]
		}
		c.named.Store(&path)
	}
	return roots
}

// knownRoot returns the folder from which the caller would take a relative path unasked, or "".
func (c *Call) knownRoot() string {
	if named := c.named.Load(); named != nil {
		return *named
	}
	return ""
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
		Project string `json:"project" doc:"Name or path"`
	}
	target struct {
		Symbol string `json:"symbol" doc:"Such as Cache#get"`
		Path   string `json:"path" doc:"Its file"`
		Line   int    `json:"line" range:"1,10000000" doc:"With path"`
		Column int    `json:"column" range:"1,10000000" doc:"With line"`
	}
	filter struct {
		Paths []string `json:"paths" doc:"Globs; ! excludes"`
		Scope string   `json:"scope" enum:"project,production,tests,libraries" default:"project" doc:"Where to look"`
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
