package tools

import (
	"context"
	"strings"
	"sync"

	"sextant/internal/code"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// Project is how a tool of another module reaches code. Each answer reflects the disk
// as it was when the method was called, and what it could not cover is added to the
// tool's result. Lists are whole, and paths inside the project are relative to Root.
//
// A Project serves one call, from any goroutine. Only Sextant implements it, so it may gain methods.
type Project interface {
	// Root returns the project's folder.
	Root() string
	// Symbols finds the project's declarations by name, as search_symbols does.
	Symbols(ctx context.Context, query string) ([]Symbol, error)
	// References returns the uses of a symbol in the project, as find_references does.
	References(ctx context.Context, symbol string) ([]Reference, error)
	// Problems returns the problems of every severity, as get_problems does.
	Problems(ctx context.Context) ([]Problem, error)
	// Source returns a symbol's declaration with its doc comment, or those of all the overloads that it names.
	Source(ctx context.Context, symbol string) (string, error)
	// Complete reports whether all answers so far in this call covered everything.
	Complete() bool

	sealed()
}

// Symbol is a declaration.
type Symbol struct {
	// Symbol is the qualified name, which Project's methods and the other tools accept.
	Symbol string `json:"symbol"`
	Name   string `json:"name"`
	// Kind is a word such as class, function, method or field.
	Kind string `json:"kind"`
	Path string `json:"path"`
	Line int    `json:"line"`
}

// Reference is a use of a symbol. Lines and columns count from 1.
type Reference struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// Kind is that of find_references, such as read or write.
	Kind             string `json:"kind"`
	EnclosingElement string `json:"enclosingElement,omitempty"`
	// Text is the line of code.
	Text string `json:"text"`
}

// Problem is a finding of the compiler or a linter.
type Problem struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// Severity is error, warning or info.
	Severity string `json:"severity"`
	Message  string `json:"message"`
}

// Project returns the project with that name, or the one that holds that absolute path.
// With "" it is the one in which the client works. It fails for a folder that is not trusted.
func (c *Call) Project(ctx context.Context, nameOrPath string) (Project, error) {
	project, err := c.resolve(ctx, workspace.Selector{Project: nameOrPath, Writes: c.writes})
	if err != nil {
		return nil, err
	}
	return extensionProject{project, &c.gaps}, nil
}

// gapLog gathers the gaps of the answers that one call gets.
type gapLog struct {
	mu sync.Mutex // Guards the rest.
	// root is that of the project that answered first, or empty.
	root string
	gaps []lang.Gap
}

func (l *gapLog) add(root string, covered code.Completeness) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.root == "" {
		l.root = root
	}
	l.gaps = append(l.gaps, covered.Gaps...)
}

func (l *gapLog) coverage() (covered completeness, asked bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return completenessOf(l.root, code.Completeness{Gaps: l.gaps}), l.root != ""
}

type extensionProject struct {
	project *workspace.Project
	log     *gapLog
}

func wholeList(total int) (from, to int) { return 0, total }

func (extensionProject) sealed() {}

func (p extensionProject) Root() string { return p.project.Root }

func (p extensionProject) Complete() bool {
	covered, _ := p.log.coverage()
	return covered.Complete
}

func (p extensionProject) Symbols(ctx context.Context, query string) ([]Symbol, error) {
	found, err := code.SearchSymbols(ctx, p.project, code.Search{Query: query, Filter: ownCode}, wholeList)
	return toPublic(p, found.List, found.Completeness, err, func(s lang.Symbol) Symbol {
		return Symbol{code.NameOf(p.Root(), s), s.Name, string(s.Kind), text.Relative(p.Root(), s.Path), s.At.Line}
	})
}

func (p extensionProject) References(ctx context.Context, symbol string) ([]Reference, error) {
	search := code.ReferenceSearch{Target: target{Symbol: symbol}.target(), Filter: ownCode}
	found, err := code.FindReferences(ctx, p.project, search, wholeList)
	return toPublic(p, found.Matches, found.Completeness, err, func(m code.Match) Reference {
		return Reference{text.Relative(p.Root(), m.Path), m.At.Line, m.At.Column, string(m.Access), m.Enclosing, m.Text}
	})
}

func (p extensionProject) Problems(ctx context.Context) ([]Problem, error) {
	found, err := code.FindProblems(ctx, p.project, code.ProblemSearch{Filter: ownCode, Severity: "all"})
	return toPublic(p, found.List, found.Completeness, err, func(problem lang.Problem) Problem {
		return Problem{
			text.Relative(p.Root(), problem.Path),
			problem.At.Line,
			problem.At.Column,
			problem.Severity.String(),
			problem.Message,
		}
	})
}

func (p extensionProject) Source(ctx context.Context, symbol string) (string, error) {
	found, err := code.SourceOf(ctx, p.project, target{Symbol: symbol}.target())
	texts, err := toPublic(p, found.Excerpts, found.Completeness, err, func(excerpt code.Excerpt) string { return excerpt.Text })
	return strings.Join(texts, "\n\n"), err
}

var ownCode = code.Filter{Scope: "project"}

// toPublic records an answer's gaps, and converts its items to the public types.
func toPublic[T, R any](p extensionProject, items []T, covered code.Completeness, err error, public func(T) R) ([]R, error) {
	if err != nil {
		return nil, err
	}
	p.log.add(p.Root(), covered)
	list := make([]R, len(items))
	for i, item := range items {
		list[i] = public(item)
	}
	return list, nil
}
