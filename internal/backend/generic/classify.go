package generic

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// declaring matches what precedes the name in a declaration that the outline lacks, such as an overload.
var declaring = regexp.MustCompile(`\b(def|class|function|fn|fun)\s+$`)

// classify turns the places that a search found in a file into references.
func (s *search) classify(ctx context.Context, path string, positions []text.Position) ([]lang.Reference, error) {
	f, err := s.file(path)
	if err != nil {
		return nil, err
	}
	o, err := s.outline(ctx, f)
	if err != nil {
		return nil, err
	}
	source, err := s.source(path)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(positions, text.Position.Compare)
	kinds, err := s.highlights(ctx, source, path, positions)
	if err != nil {
		return nil, err
	}
	var references []lang.Reference
	for _, at := range positions {
		reference := lang.Reference{
			Path: path, At: at, Access: lang.Use, Enclosing: s.enclosing(f, o, at), Text: source.Excerpt(at),
			Declares: path == s.symbol.Path && at == s.symbol.At, Library: f.library,
			Test: !f.library && (s.engine.IsTest(path) || o.isTestAt(at)),
		}
		before, after := source.around(at)
		if i, listed := o.byName[at]; listed && identity(s.reader.symbol(f, o.entries[i])) == identity(s.symbol) {
			reference.Declares = true
		} else if listed && s.member && o.entries[i].Kind.IsCallable() && !strings.HasSuffix(before, ".") {
			continue // It declares an override, which find_implementations lists.
		}
		reference.Declares = reference.Declares || declaring.MatchString(before)
		switch offset := source.ByteOffset(at); {
		case reference.Declares && s.symbol.Kind.HoldsValue() && initialized.MatchString(after):
			// Where assigning is what declares, the later assignments must still be listed.
			reference.Access = lang.Write
			reference.Declares = path == s.symbol.Path && at == s.symbol.At
		case reference.Declares:
			reference.Access = lang.Declaration
		case source.scan().KindAt(offset) == syntax.Comment:
			reference.Access = lang.Doc
		case s.symbol.Kind.HoldsValue() && !source.scan().InImport(offset):
			reference.Access = source.access(at, kinds[at])
		}
		references = append(references, reference)
	}
	return references, nil
}

// highlights returns how the server sees the variable used at each position.
func (s *search) highlights(
	ctx context.Context, source *source, path string, positions []text.Position,
) (map[text.Position]lsp.HighlightKind, error) {
	kinds := map[text.Position]lsp.HighlightKind{}
	for _, at := range positions {
		if _, known := kinds[at]; known || !s.symbol.Kind.HoldsValue() || !s.engine.Offers("documentHighlightProvider") {
			continue
		}
		highlights, err := ask(ctx, s.reader, lsp.DocumentHighlights, place{path, at})
		if err != nil {
			return nil, err
		}
		for _, highlight := range highlights {
			kinds[highlight.Range.Start.In(source.Document)] = highlight.Kind
		}
	}
	return kinds, nil
}
