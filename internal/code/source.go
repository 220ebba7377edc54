package code

import (
	"cmp"
	"context"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/workspace"
)

// Excerpt is the text of a declaration, or of some lines of a file.
type Excerpt struct {
	// Element is the declaration's name, or the file's path.
	Element string
	Path    string
	Line    int
	Text    string
}

// Source is text from the project or a library.
type Source struct {
	Completeness
	Excerpts []Excerpt
	Library  bool
	// Available is false when the text is decompiled, or there is none.
	Available  bool
	Decompiled bool
}

func (s *Source) describe(source lang.Source) {
	s.Library = s.Library || source.Library
	s.Decompiled = s.Decompiled || source.Decompiled
	s.Available = source.Document != nil && !s.Decompiled
	s.Hint = cmp.Or(source.Hint, s.Hint)
}

// SourceOf returns the declarations that a target means, with their doc comments.
func SourceOf(ctx context.Context, project *workspace.Project, target Target) (Source, error) {
	if sections, document, err := sectionsOf(project, target); document != nil || err != nil {
		answer := Source{Available: true}
		for _, section := range sections {
			answer.Excerpts = append(answer.Excerpts, Excerpt{
				NameOf(project.Root, section), section.Path, section.At.Line, document.Slice(section.Extent),
			})
		}
		return answer, err
	}
	return withFetchedSource(ctx, project, func(
		ctx context.Context, view *workspace.View, answer *Source, fetch *sourceFetcher,
	) error {
		resolution, err := resolve(ctx, view, target, &answer.Completeness)
		if err != nil {
			return err
		}
		symbols, err := describe(ctx, resolution.snapshot, resolution.symbols, false)
		if err != nil {
			return err
		}
		for _, symbol := range symbols {
			view.DependsOnFile(symbol.Path)
			source, err := sourceOf(ctx, resolution.snapshot, symbol.Path)
			if err != nil {
				return err
			}
			answer.describe(source)
			*fetch = source.Fetch
			excerpt := Excerpt{Element: NameOf(project.Root, symbol), Path: symbol.Path, Line: symbol.At.Line, Text: symbol.Signature}
			extent := symbol.Extent
			if source.Document != nil && extent.Start.Line != 0 {
				extent = withIndentation(source.Document, extent)
				excerpt.Line = extent.Start.Line
				excerpt.Text = source.Document.Slice(extent)
			} else {
				answer.Available = false
				answer.Hint = cmp.Or(answer.Hint, "The declaration has no source of its own, so only its signature is shown.")
			}
			answer.Excerpts = append(answer.Excerpts, excerpt)
		}
		return nil
	})
}

type sourceFetcher = func(context.Context) bool

// withFetchedSource runs a query, and runs it again if it names a way to a library's real source that succeeds.
// The download is outside the barrier, so it holds up no other call.
func withFetchedSource(
	ctx context.Context, project *workspace.Project,
	query func(context.Context, *workspace.View, *Source, *sourceFetcher) error,
) (Source, error) {
	var fetch sourceFetcher
	ask := func(ctx context.Context, view *workspace.View, answer *Source) error {
		fetch = nil
		view.AcceptSaved()
		return query(ctx, view, answer, &fetch)
	}
	answer, err := read(ctx, project, ask)
	if err != nil || fetch == nil {
		return answer, err
	}
	shorter, cancel := reserveThirdOfDeadline(ctx)
	defer cancel()
	if !fetch(shorter) {
		return answer, nil
	}
	return read(ctx, project, ask)
}

// withIndentation extends a declaration to the start of its line, if only blanks precede it.
func withIndentation(document *text.Document, extent text.Range) text.Range {
	lineStart := text.Position{Line: extent.Start.Line, Column: 1}
	if strings.TrimSpace(document.Slice(text.Range{Start: lineStart, End: extent.Start})) == "" {
		extent.Start = lineStart
	}
	return extent
}

// Lines returns the lines of a file from first to last. 0 means the start or the end of the file.
func Lines(ctx context.Context, project *workspace.Project, path string, first, last int) (Source, error) {
	first = max(first, 1)
	if last != 0 && last < first {
		return Source{}, fault.New(fault.InvalidArgument, "endLine %d is before startLine %d", last, first).
			WithHint("Swap them.")
	}
	return withFetchedSource(ctx, project, func(
		ctx context.Context, view *workspace.View, answer *Source, fetch *sourceFetcher,
	) error {
		file, err := project.File(path)
		if err != nil {
			return err
		}
		view.DependsOnFile(file.Path)
		source, err := textOf(ctx, view, file)
		if err != nil {
			return err
		}
		answer.describe(source)
		// Lines that are asked for by number are those of the text that the caller has seen.
		if first == 1 && last == 0 {
			*fetch = source.Fetch
		}
		if source.Document == nil {
			return nil
		}
		count := source.Document.LineCount()
		if first > count {
			return fault.New(fault.InvalidArgument, "%s has %d lines, so there is no line %d", path, count, first).
				WithHint("Pass a smaller startLine.")
		}
		answer.Excerpts = []Excerpt{{
			Element: text.Relative(project.Root, file.Path), Path: file.Path, Line: first,
			Text: source.Document.Lines(first, min(cmp.Or(last, count), count)),
		}}
		return nil
	})
}

// textOf goes through the engine where there is one, as it knows the encoding.
func textOf(ctx context.Context, view *workspace.View, file workspace.File) (lang.Source, error) {
	if file.Language != nil && file.Language.Start != nil {
		snapshot, err := open(ctx, view, file)
		if err != nil {
			return lang.Source{}, err
		}
		return sourceOf(ctx, snapshot, file.Path)
	}
	document, err := text.ReadFile(file.Path, "")
	if err == nil && strings.ContainsRune(document.Text, 0) {
		err = fault.New(fault.Unsupported, "%s is not a text file", file.Path).WithHint("Name a source file.")
	}
	return lang.Source{Document: document}, err
}

func sourceOf(ctx context.Context, snapshot *workspace.Snapshot, path string) (lang.Source, error) {
	return workspace.Query(
		ctx,
		snapshot,
		workspace.KeyOf("source", path),
		func(ctx context.Context, engine lang.Engine) (lang.Source, error) {
			return engine.Source(ctx, path)
		},
	)
}
