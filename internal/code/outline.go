package code

import (
	"context"

	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// maxAnnotation bounds an annotation in characters. Some hold pages of API documentation.
const maxAnnotation = 120

// Outline is a file's declarations.
type Outline struct {
	Symbols
	Path string
	// Annotations has the annotations or decorators of a declaration under the position of its name.
	Annotations map[text.Position][]string
}

// OutlineOf returns the declarations of a file in the order of its text.
func OutlineOf(ctx context.Context, project *workspace.Project, path string) (Outline, error) {
	return read(ctx, project, func(ctx context.Context, view *workspace.View, answer *Outline) error {
		file, err := project.File(path)
		if err != nil {
			return err
		}
		view.AcceptSaved()
		view.DependsOnFile(file.Path)
		answer.Path = file.Path
		if isMarkdown(file) {
			answer.List, _, err = headings(file.Path)
			return err
		}
		snapshot, err := open(ctx, view, file)
		if err != nil {
			return err
		}
		outline, err := outlineOf(ctx, snapshot, file.Path)
		answer.List = outline.items
		answer.add(outline.gaps...)
		if err != nil || len(outline.items) == 0 {
			return err
		}
		source, err := sourceOf(ctx, snapshot, file.Path)
		if source.Document != nil {
			answer.Annotations = annotationsOf(snapshot.Language.GrammarOf(file.Path), source.Document, outline.items)
		}
		return err
	})
}

func outlineOf(ctx context.Context, snapshot *workspace.Snapshot, path string) (partialList[lang.Symbol], error) {
	return workspace.Query(
		ctx,
		snapshot,
		workspace.KeyOf("outline", path),
		func(ctx context.Context, engine lang.Engine) (partialList[lang.Symbol], error) {
			return withGaps(engine.Outline(ctx, path))
		},
	)
}

func annotationsOf(grammar *syntax.Grammar, document *text.Document, symbols []lang.Symbol) map[text.Position][]string {
	if !grammar.MayHaveAnnotations(document.Text) {
		return nil
	}
	annotations := map[text.Position][]string{}
	scanned := grammar.Scan(document.Text)
	for _, symbol := range symbols {
		// A generated member has the position of what it comes from.
		if symbol.Extent.Start.Line == 0 || annotations[symbol.At] != nil {
			continue
		}
		for _, span := range scanned.Annotations(document.ByteOffset(symbol.Extent.Start), document.ByteOffset(symbol.At)) {
			written := text.OneLine(document.Text[span.Start:span.End])
			annotations[symbol.At] = append(annotations[symbol.At], text.Cut(written, maxAnnotation))
		}
	}
	return annotations
}
