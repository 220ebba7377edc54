package code

import (
	"context"
	"unicode/utf8"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// Completions lists the completions at a position, best first.
type Completions struct {
	Completeness
	Path string
	List []lang.Completion
}

// Complete returns the completions for a cursor just before the given position.
func Complete(ctx context.Context, project *workspace.Project, path string, at text.Position) (Completions, error) {
	return read(ctx, project, func(ctx context.Context, view *workspace.View, answer *Completions) error {
		file, err := project.File(path)
		if err != nil {
			return err
		}
		snapshot, err := open(ctx, view, file)
		if err != nil {
			return err
		}
		source, err := sourceOf(ctx, snapshot, file.Path)
		if err != nil {
			return err
		}
		if file.Library || source.Document == nil {
			return fault.New(fault.Unsupported, "%s is a read-only library file", path).
				WithHint("Name a file in the project.")
		}
		// The cursor may be after the final newline, or after the last character of a line.
		last := source.Document.AtByte(len(source.Document.Text))
		if at.Line > last.Line {
			return fault.New(fault.InvalidArgument,
				"%s has %d lines, so there is no line %d", path, source.Document.LineCount(), at.Line).
				WithHint("Completions are for the file as it is on disk; write the start of the code first.")
		}
		end := utf8.RuneCountInString(source.Document.Line(at.Line)) + 1
		if at.Column > end {
			return fault.New(fault.InvalidArgument, "line %d of %s ends at column %d", at.Line, path, end).
				WithHint("Completions are for the file as it is on disk. The line is: %s", source.Document.Excerpt(at))
		}
		offered, err := workspace.CachedQuery(
			ctx,
			snapshot,
			workspace.KeyOf("completions", file.Path, at),
			func(ctx context.Context, engine lang.Engine) (partialList[lang.Completion], error) {
				return withGaps(engine.Completions(ctx, file.Path, at))
			},
		)
		answer.Path = file.Path
		answer.List = offered.items
		answer.add(offered.gaps...)
		return err
	})
}
