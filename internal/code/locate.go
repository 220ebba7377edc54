package code

import (
	"context"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/workspace"
)

// PathMatcher returns a predicate that reports whether a path passes the filter.
func (f Filter) PathMatcher(project *workspace.Project) (func(path string) bool, error) {
	selection, err := f.compile(project)
	return selection.keepsPath, err
}

// Declared is a set of declarations in one project file.
type Declared struct {
	Completeness
	Path     string
	Language *lang.Language
	// Symbols are those that were asked for, and Outline all of the file's.
	Symbols, Outline []lang.Symbol
}

// Locate returns the declarations that a target names, or just the file if the target has only a path.
func Locate(ctx context.Context, project *workspace.Project, target Target) (Declared, error) {
	return read(ctx, project, func(ctx context.Context, view *workspace.View, answer *Declared) (err error) {
		var snapshot *workspace.Snapshot
		if target.Symbol == "" {
			snapshot, answer.Path, err = openWritable(ctx, view, target.Path)
		} else {
			var resolution resolved
			resolution, err = resolveInProject(ctx, view, target, &answer.Completeness)
			if err != nil {
				return err
			}
			answer.Symbols, err = describe(ctx, resolution.snapshot, resolution.symbols, false)
			if err != nil {
				return err
			}
			snapshot = resolution.snapshot
			answer.Path = answer.Symbols[0].Path
			answer.Symbols = slices.DeleteFunc(slices.Clone(answer.Symbols), func(other lang.Symbol) bool {
				return other.Path != answer.Path
			})
		}
		if err != nil {
			return err
		}
		outline, err := outlineOf(ctx, snapshot, answer.Path)
		answer.Language = snapshot.Language
		answer.Outline = outline.items
		answer.add(outline.gaps...)
		return err
	})
}

// Declarations returns what a target names, in the project or a library, with its whole text as its extent.
func Declarations(ctx context.Context, project *workspace.Project, target Target) ([]lang.Symbol, error) {
	found, err := read(ctx, project, func(ctx context.Context, view *workspace.View, answer *Symbols) error {
		resolution, err := resolve(ctx, view, target, &answer.Completeness)
		if err == nil {
			answer.List, err = describe(ctx, resolution.snapshot, resolution.symbols, false)
		}
		return err
	})
	return found.List, err
}

// Around returns the innermost declaration with a qualified name that contains a line, preferring a function.
func (d Declared) Around(line int) (found lang.Symbol) {
	for _, symbol := range d.Outline {
		containsLine := symbol.Extent.Start.Line <= line && line <= symbol.Extent.End.Line
		if symbol.ID != "" && containsLine && (symbol.Kind.IsCallable() || !found.Kind.IsCallable()) {
			found = symbol
		}
	}
	return found
}
