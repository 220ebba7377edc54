package generic

import (
	"context"
	"slices"

	"sextant/internal/edit"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// A Declaration is an entry of an outline, for Server.Identify to correct. An ID
// that it sets is final, and a Handle that it sets tells the symbol from all others.
type Declaration struct {
	lang.Symbol
	// Given is what the server said, and Around is the declaration that holds this one, or nil.
	Given  lsp.DocumentSymbol
	Around *Declaration
	// Hidden is set for what has no qualified name.
	Hidden bool
	Member bool
	// Code is the whole file, and Offset is where the name stands in it.
	Code   MaskedDocument
	Offset int
}

// MaskedDocument is a file's text, for hooks.
type MaskedDocument struct {
	*text.Document
	// Masked is the text without its comments and strings, as syntax.File has it.
	Masked string
}

// ReadMasked reads a file as the server is given it.
func (e *Engine) ReadMasked(path string) (MaskedDocument, error) {
	s, err := e.readSource(path)
	if err != nil {
		return MaskedDocument{}, err
	}
	return MaskedDocument{s.Document, s.masked()}, nil
}

// Planned returns a file as a plan has it, and as the server would be given it.
func (e *Engine) Planned(plan *edit.Plan, path string) (MaskedDocument, error) {
	document, err := plan.Read(path)
	if err != nil {
		return MaskedDocument{}, err
	}
	return MaskedDocument{text.NewDocument(document.Text), e.server.Language.GrammarOf(path).Mask(document.Text)}, nil
}

// Mask scans content as a source of the language.
func (e *Engine) Mask(content string) MaskedDocument {
	return MaskedDocument{text.NewDocument(content), e.server.Language.Grammar.Mask(content)}
}

// Definition returns where the name at a byte offset of a file is declared.
func (e *Engine) Definition(ctx context.Context, path string, code MaskedDocument, offset int) (lsp.Locations, error) {
	return lsp.Definition.Send(ctx, e.OnFile(path), lsp.At(path, code.Document, code.AtByte(offset)))
}

// identify lets the Server correct each entry. given holds what each was made from.
func (b *outliner) identify(ctx context.Context) error {
	identify := b.engine.server.Identify
	if identify == nil {
		return nil
	}
	declarations := make([]Declaration, len(b.entries))
	clear(b.byName)
	for i := range b.entries {
		e, d := &b.entries[i], &declarations[i]
		*d = Declaration{
			Symbol: e.Symbol,
			Given:  b.given[i],
			Member: e.member,
			Code:   MaskedDocument{b.source.Document, b.source.masked()},
			Offset: b.source.ByteOffset(e.At),
		}
		if e.parent >= 0 {
			d.Around = &declarations[e.parent]
		}
		if err := identify(ctx, b.engine, d); err != nil {
			return err
		}
		e.Symbol, e.member, e.names = d.Symbol, d.Member, nil
		if !d.Hidden {
			e.names = []string{d.Name}
		}
		if _, repeated := b.byName[e.At]; !repeated && e.Name != "" {
			b.byName[e.At] = i
		}
	}
	return nil
}

// related follows Server.Related from a type, breadth first.
func (r *reader) related(ctx context.Context, symbol lang.Symbol, direction lang.Direction) ([]lang.Relative, []lang.Gap, error) {
	edges := map[string][]lang.Symbol{}
	var gaps []lang.Gap
	for queue := []lang.Symbol{symbol}; len(queue) > 0; queue = queue[1:] {
		if _, done := edges[identity(queue[0])]; done {
			continue
		}
		next, more, err := r.engine.server.TypeHierarchy(ctx, r.engine, queue[0], direction)
		if err != nil {
			return nil, nil, err
		}
		edges[identity(queue[0])] = next
		queue = append(queue, next...)
		gaps = append(gaps, more...)
	}
	return walk(symbol, edges), gaps, nil
}

// Redeclarations returns the project's declarations of a symbol that has a Handle, or else the symbol.
func (e *Engine) Redeclarations(ctx context.Context, symbol lang.Symbol) ([]lang.Symbol, error) {
	if symbol.Handle == "" || symbol.ID == "" || symbol.Library {
		return []lang.Symbol{symbol}, nil
	}
	all, _, err := e.Declarations(ctx, []string{symbol.Name}, false)
	return slices.DeleteFunc(all, func(other lang.Symbol) bool { return other.Handle != symbol.Handle }), err
}

// Owner returns the type in whose body a member is declared, or nil.
func (e *Engine) Owner(ctx context.Context, symbol lang.Symbol) (*lang.Symbol, error) {
	return e.newReader().owner(ctx, symbol)
}

// mayBeShared reports whether other files may use a symbol that no outline names, where
// no search of the server's would find them.
func (s *search) mayBeShared(ctx context.Context) bool {
	if mayBeShared := s.engine.server.MayBeShared; mayBeShared != nil {
		source, err := s.source(s.symbol.Path)
		return err != nil || mayBeShared(s.useAt(source, place{s.symbol.Path, s.symbol.At}))
	}
	f, err := s.file(s.symbol.Path)
	if s.engine.server.Definition == nil || err != nil {
		return false
	}
	o, err := s.outline(ctx, f)
	return err != nil ||
		!slices.ContainsFunc(o.entries, func(e entry) bool { return e.Kind.IsCallable() && e.Extent.Contains(s.symbol.At) })
}
