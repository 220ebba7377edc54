package generic

import (
	"context"
	"maps"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// Rename joins two kinds of knowledge. The uses are more complete than a server's
// search, but only the server knows which shorthand forms must be spelled out.
func (e *Engine) Rename(ctx context.Context, plan *edit.Plan, renamings []lang.Renaming) error {
	spans, err := e.renameSpans(ctx, plan, renamings)
	if err != nil {
		return err
	}
	return plan.EditAll(spans)
}

func (e *Engine) renameSpans(ctx context.Context, plan *edit.Plan, renamings []lang.Renaming) (edit.Spans, error) {
	if err := e.require("renameProvider", "rename"); err != nil && !e.server.PlainNames {
		return nil, err
	}
	all := edit.Spans{}
	for _, renaming := range renamings {
		r := renamer{
			reader:  e.newReader(),
			plan:    plan,
			symbol:  renaming.Symbols[0],
			from:    renaming.Symbols[0].Name,
			to:      renaming.NewName,
			spans:   edit.Spans{},
			foreign: edit.Spans{},
		}
		if strings.HasPrefix(r.from, "#") && !strings.HasPrefix(r.to, "#") {
			r.to = "#" + r.to // It stays private.
		}
		for _, symbol := range renaming.Symbols {
			r.places = append(r.places, place{symbol.Path, symbol.At})
		}
		for _, use := range renaming.Uses {
			r.places = append(r.places, place{use.Path, use.At})
		}
		for _, p := range r.places {
			if err := r.cover(ctx, p); err != nil {
				return nil, err
			}
		}
		for path, spans := range r.spans {
			all[path] = append(all[path], spans...)
		}
		if err := renaming.AddReplacements(plan, all); err != nil {
			return nil, err
		}
	}
	return all, nil
}

type renamer struct {
	*reader
	plan     *edit.Plan
	symbol   lang.Symbol
	from, to string
	// places are the symbol's declarations and references.
	places []place
	// foreign are the names of another symbol, which a shorthand form has brought among the uses.
	spans, foreign edit.Spans
}

func touches(spans []edit.Span, span edit.Span) bool {
	return slices.ContainsFunc(spans, func(other edit.Span) bool { return other.Start <= span.End && span.Start <= other.End })
}

// cover sees to it that the name at a place is renamed, unless it is an alias.
func (r *renamer) cover(ctx context.Context, p place) error {
	s, err := r.source(p.path)
	if err != nil {
		return err
	}
	start := s.ByteOffset(p.at)
	if rest := s.Text[start:]; strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
		start++ // A member may be declared in quotation marks.
	}
	plain := edit.Span{Start: start, End: start + len(r.from), Text: r.to}
	bare := strings.TrimPrefix(r.from, "#")
	word, _ := s.WordAt(s.AtByte(min(plain.End-len(bare), len(s.Text))))
	if word != bare ||
		!strings.HasPrefix(s.Text[start:], r.from) {
		return nil
	}
	isCovered := func() bool { return touches(r.spans[p.path], plain) || touches(r.foreign[p.path], plain) }
	if !isCovered() && !r.engine.server.PlainNames {
		if err := r.askServer(ctx, place{p.path, s.AtByte(start)}); err != nil {
			return err
		}
	}
	if !isCovered() {
		r.spans[p.path] = append(r.spans[p.path], plain)
		if echo, rest := r.engine.server.RepeatedName, s.Text[plain.End:]; echo != nil {
			if found := echo.FindStringSubmatchIndex(rest); found != nil && rest[found[2]:found[3]] == r.from {
				r.spans[p.path] = append(r.spans[p.path], edit.Span{Start: plain.End + found[2], End: plain.End + found[3], Text: r.to})
			}
		}
	}
	return nil
}

func (r *renamer) askServer(ctx context.Context, p place) error {
	at, err := r.paramsAt(p)
	if err != nil {
		return err
	}
	given, err := lsp.Rename.Try(ctx, r.engine.OnFile(p.path), lsp.RenameParams{PositionParams: at, NewName: r.to})
	if err != nil {
		return err
	}
	found, err := r.engine.SpansOf(r.plan, given)
	if err != nil {
		return err
	}
	if r.engine.server.Definition != nil {
		// What such a server says of other files comes from an index.
		maps.DeleteFunc(found, func(path string, _ []edit.Span) bool { return path != p.path })
	}
	into := r.spans
	for path, spans := range found {
		for i := range spans {
			spans[i].Text = r.respell(path, spans[i])
		}
		found[path] = slices.DeleteFunc(spans, func(span edit.Span) bool {
			// A shorthand that is replaced as a whole has both its key and its variable renamed.
			whole := edit.Span{Start: span.Start, End: span.End, Text: r.to}
			return slices.Contains(r.spans[path], span) || slices.Contains(r.spans[path], whole)
		})
		if slices.ContainsFunc(found[path], func(span edit.Span) bool { return touches(r.spans[path], span) }) {
			into = r.foreign
		}
	}
	for path, spans := range found {
		into[path] = append(into[path], spans...)
	}
	return nil
}

// respell returns the text for a span of the server's, which would keep the old name alive at an import or an export.
func (r *renamer) respell(path string, span edit.Span) string {
	if span.Text == r.to || span.Text == r.to+" as "+r.from || span.Text == r.from+" as "+r.to {
		return r.to
	}
	s, err := r.source(path)
	if err != nil || r.engine.server.Respell == nil {
		return span.Text
	}
	p := place{path, s.AtByte(span.Start)}
	if !slices.Contains(r.places, p) {
		return span.Text
	}
	return r.engine.server.Respell(r.useAt(s, p), r.symbol, r.to, span.Text)
}

// SpansOf converts a server's edit, without what it would change in libraries and in built files.
func (e *Engine) SpansOf(plan *edit.Plan, given lsp.WorkspaceEdit) (edit.Spans, error) {
	changes := given.Changes
	if len(given.DocumentChanges) > 0 {
		changes = map[string][]lsp.TextEdit{}
	}
	for _, change := range given.DocumentChanges {
		if change.Kind != "" {
			return nil, fault.New(fault.Unsupported, "%s would also %s a file", e.server.Language.EngineName, change.Kind).
				WithHint("Nothing was written. Make this change by hand.")
		}
		changes[change.TextDocument.URI] = append(changes[change.TextDocument.URI], change.Edits...)
	}
	spans := edit.Spans{}
	for uri, edits := range changes {
		path, isFile := text.PathOf(uri)
		isLibrary := e.server.Language.IsLibraryPath
		if e.current.Load().Lookup(path) == nil {
			path = text.Canonical(path)
			if !isFile || !text.Within(e.Options.Root, path) || e.generatedFrom(path) != "" || isLibrary != nil && isLibrary(path) {
				continue
			}
		}
		converted, err := lsp.SpansOf(plan, path, edits, lsp.WithoutBOM)
		if err != nil {
			return nil, err
		}
		spans[path] = append(spans[path], converted...)
	}
	return spans, nil
}
