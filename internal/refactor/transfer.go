package refactor

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// transfer writes the statements into the target.
func (r *relocation) transfer(ctx context.Context, isNeeded bool) {
	var content strings.Builder
	for i, statement := range r.statements {
		copier := Copier{Editor: r.Editor, Source: statement, Site: r.target.Root, Substitutes: map[*Node]Code{}}
		for _, own := range r.name.Occurrences() {
			copier.Substitutes[own] = Code{Text: own.Text(), Precedence: Primary}
		}
		for n := range statement.All() {
			if why := r.Dialect.Obstacle(n, r.source.Root); why != "" {
				r.Unsupported(n, "%s cannot be moved, since %s", r.name.Text(), why)
			}
			// module.name is a plain name in that module.
			if n.Role == Member && r.moduleOf(n.First()) == r.target.Path && !n.IsHidden(n.Last().Text()) {
				copier.Substitutes[n] = Code{Text: n.Last().Text(), Precedence: Primary}
			}
		}
		r.redirectInner(statement, copier)
		start, end := statement.Extent()
		if i > 0 {
			_, previous := r.statements[i-1].Extent()
			content.WriteString(strings.Repeat("\n", min(max(strings.Count(r.source.Text[previous:start], "\n"), 1), r.gap()+1)))
		}
		content.WriteString(r.source.Text[start:statement.Start])
		if isNeeded && !r.Dialect.Indented && !statement.HasToken("export") {
			content.WriteString("export ")
		}
		content.WriteString(copier.Text(ctx, statement.Start, end, statement))
		r.Remove(statement)
	}
	r.deferAnnotations()
	blank := strings.Repeat("\n", r.gap())
	offset := r.place()
	written := content.String() + "\n"
	switch {
	case offset < len(r.target.Text):
		written += blank
	case isBlank(r.target.Text):
	case strings.HasSuffix(r.target.Text, "\n"):
		written = blank + written
	default:
		written = "\n" + blank + written
	}
	r.Insert(r.target, offset, written)
}

// deferAnnotations gives the target the source's `from __future__ import annotations`, if the code may rely on it.
func (r *relocation) deferAnnotations() {
	isAnnotated := func(statement *Node) bool {
		return slices.ContainsFunc(slices.Collect(statement.All()), func(n *Node) bool { return n.Role == Type })
	}
	for _, i := range r.imports[r.source] {
		if i.Specifier != "__future__" || r.target.Root.Lookup(i.Local) != nil || !slices.ContainsFunc(r.statements, isAnnotated) {
			continue
		}
		r.added[r.target] = slices.Insert(r.added[r.target], 0, i)
		for n := range r.target.Root.All() {
			if n.Role == Type && n.Around(Function, Class) != nil && (n.Around(Function, Class).Role == Class || n.Top().Role == Part) {
				r.Doubt(n, "this module would need deferred annotations, and a class or a decorator may read this one")
				return
			}
		}
	}
}

// redirectInner respells the imports inside a statement, which may be relative.
func (r *relocation) redirectInner(statement *Node, copier Copier) {
	for inner, items := range r.itemsByStatement(r.source) {
		var lines []string
		for _, item := range items {
			i, _ := r.importAt(item)
			if statement.Holds(item) && i.Module != "" && filepath.Dir(r.source.Path) != filepath.Dir(r.target.Path) {
				line, err := r.system.Statement(r.target, []Import{i})
				r.Fail(err)
				lines = append(lines, line)
			}
		}
		if len(lines) == len(items) {
			copier.Substitutes[inner] = Code{Text: strings.Join(lines, "\n"+inner.Indent()), Precedence: Primary}
		}
	}
}

// gap returns the number of blank lines between top-level declarations.
func (r *relocation) gap() int {
	if r.Dialect.Indented {
		return 2
	}
	return 1
}

// place returns where the declaration goes: before the target's first use of it, but after what it needs to load.
func (r *relocation) place() int {
	earliest := max(r.target.AfterImports(), 0)
	for _, statement := range r.statements {
		for n := range statement.All() {
			if !n.Has(Name, Label) || !isAtLoad(n) || n.Role == Name && n.IsLocal() {
				continue
			}
			for _, declared := range r.target.Names(n.Text()) {
				if declared.Scope == r.target.Root && n.Text() != r.name.Text() {
					earliest = max(earliest, declared.Top().End)
				}
			}
		}
	}
	isUsed := false
	for _, statement := range r.target.Root.Children {
		for n := range statement.All() {
			if n.Has(Name, Label) && n.Text() == r.name.Text() && n.Around(Directive) == nil {
				isUsed = true
				if statement.Start < earliest && isAtLoad(n) && !r.system.IsErased(n) {
					r.Doubt(n, "%s is used here, before what it needs is declared", n.Text())
				}
			}
		}
		if isUsed && statement.Start >= earliest {
			start, _ := statement.Extent()
			return start
		}
	}
	return len(r.target.Text)
}
