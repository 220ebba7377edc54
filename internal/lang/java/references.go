package java

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// A match is a reference as Searches.java writes it.
type match struct {
	File                        string
	Offset, Length              int
	Read, Write, Doc, Uncertain bool
	Enclosing                   string
}

// handles returns the symbol's handle in each unit that compiles its file, since a
// search covers only the units that can see the one it starts from.
func (r *reader) handles(ctx context.Context, symbol lang.Symbol) ([]string, error) {
	handles := []string{symbol.Handle}
	if at := r.places[symbol.Path]; at != nil && len(at.copies) > 1 {
		for _, copied := range at.copies {
			twins, err := r.symbolsAt(ctx, copied, symbol.At)
			if err != nil {
				return nil, err
			}
			for _, twin := range twins {
				if twin.ID == symbol.ID && twin.Handle != symbol.Handle {
					handles = append(handles, twin.Handle)
				}
			}
		}
	}
	return handles, nil
}

// blindSpots returns the gaps of a search for the users of the symbols.
func (r *reader) blindSpots(ctx context.Context, symbols ...lang.Symbol) ([]lang.Gap, error) {
	files := r.sources(func(f *file) bool {
		return slices.ContainsFunc(symbols, func(s lang.Symbol) bool { return f.mentions(s.Name) && (s.ID != "" || s.Path == f.path) })
	})
	outlines, err := r.outlines(ctx, files)
	gaps := slices.Clone(r.gaps)
	for _, f := range files {
		if at := r.places[f.path]; at.unbuilt != "" && !at.unread {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: at.unbuilt, Local: true})
		} else if outlines[f] != nil && outlines[f].broken {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: lang.SyntaxErrors, Local: true})
		}
	}
	return gaps, err
}

// sourceless returns a gap for each library in which no use can be found.
func (s *snapshot) sourceless() []lang.Gap {
	var gaps []lang.Gap
	for _, c := range s.configurations {
		for _, library := range c.Classpath {
			gap := lang.Gap{Path: library.Library, Reason: "only libraries that have their sources are searched"}
			if library.Library != "" && library.Sources == "" && !slices.Contains(gaps, gap) {
				gaps = append(gaps, gap)
			}
		}
	}
	return gaps
}

func (e *engine) References(ctx context.Context, symbol lang.Symbol, libraries bool) ([]lang.Reference, []lang.Gap, error) {
	r := e.newReader()
	handles, err := r.handles(ctx, symbol)
	if err != nil {
		return nil, nil, err
	}
	gaps, err := r.blindSpots(ctx, symbol)
	if err != nil {
		return nil, nil, err
	}
	if libraries && symbol.Library {
		gaps = append(gaps, r.sourceless()...)
	}
	references, err := r.declarationOf(ctx, symbol)
	if err != nil {
		return nil, nil, err
	}
	for _, handle := range handles {
		var matches []match
		if err := e.ask(ctx, "references", lsp.Object{"handle": handle, "libraries": libraries}, &matches); err != nil {
			return nil, nil, err
		}
		for _, m := range matches {
			path := r.pathOf(m.File)
			if m.Offset < 0 || m.Length <= 0 && isLibraryPath(path) {
				continue // Its library is among the gaps.
			}
			reference, err := r.reference(ctx, m, symbol)
			if err != nil {
				return nil, nil, err
			}
			if references = append(references, reference); m.Uncertain {
				gaps = append(gaps, lang.Gap{Path: path, Local: true, Reason: fmt.Sprintf("the match on line %d does not compile, so it may mean another %s", reference.At.Line, symbol.Name)})
			}
		}
	}
	return references, gaps, nil
}

// declarationOf returns the declaration as a reference, if it has a place.
func (r *reader) declarationOf(ctx context.Context, symbol lang.Symbol) ([]lang.Reference, error) {
	var err error
	if symbol.At.Line == 0 {
		described, err := r.symbols(ctx, "describe", lsp.Object{"handles": []string{symbol.Handle}})
		if err != nil || described[0].At.Line == 0 {
			return nil, err
		}
		symbol = described[0]
	}
	served, err := r.served(symbol.Path)
	if err != nil {
		return nil, err
	}
	source, err := r.text(ctx, served)
	if err != nil {
		return nil, err
	}
	reference := lang.Reference{
		Path: symbol.Path, At: symbol.At, Access: lang.Declaration, Declares: true, Enclosing: symbol.ID,
		Text: source.Document.Excerpt(symbol.At), Library: symbol.Library, Test: symbol.Test,
	}
	if symbol.Kind.HoldsValue() && initializer.MatchString(source.Document.Text[source.Document.ByteOffset(symbol.At):]) {
		reference.Access = lang.Write
	}
	if f := r.files[symbol.Path]; f != nil && symbol.ID == "" {
		outlines, err := r.outlines(ctx, []*file{f})
		if err != nil {
			return nil, err
		}
		for _, around := range outlines[f].symbols {
			if around.Extent.Contains(symbol.At) {
				reference.Enclosing = around.ID
			}
		}
	}
	return []lang.Reference{reference}, nil
}

func (r *reader) reference(ctx context.Context, m match, symbol lang.Symbol) (lang.Reference, error) {
	reference := lang.Reference{Path: r.pathOf(m.File), Access: lang.Use, Enclosing: m.Enclosing, Library: isLibraryPath(m.File)}
	if at := r.places[reference.Path]; at != nil {
		reference.Test = at.test
	}
	source, err := r.text(ctx, m.File)
	if source.Document == nil {
		return reference, err
	}
	// A match spans a qualified name or a whole call, and a constructor's may not hold its name.
	document := source.Document
	reference.At = document.AtUTF16(m.Offset)
	if names := text.WordOffsets(document.Slice(text.Range{Start: reference.At, End: document.AtUTF16(m.Offset + m.Length)}), symbol.Name); names != nil {
		reference.At = document.AtByte(document.ByteOffset(reference.At) + names[0])
	}
	reference.Text = document.Excerpt(reference.At)
	switch {
	case m.Doc:
		reference.Access = lang.Doc
	case !symbol.Kind.HoldsValue() || strings.HasPrefix(reference.Text, "import static ") && !strings.Contains(strings.TrimSuffix(reference.Text, ";"), ";"):
	case m.Read && m.Write:
		reference.Access = lang.ReadWrite
	case m.Write:
		reference.Access = lang.Write
	default:
		reference.Access = lang.Read
	}
	return reference, nil
}

func (e *engine) Hierarchy(ctx context.Context, symbol lang.Symbol, direction lang.Direction) ([]lang.Relative, []lang.Gap, error) {
	r := e.newReader()
	handles, err := r.handles(ctx, symbol)
	if err != nil {
		return nil, nil, err
	}
	var relatives []lang.Relative
	family := []lang.Symbol{symbol}
	var gaps []lang.Gap
	for _, handle := range handles {
		var reply struct {
			Relatives []struct {
				Symbol        declaration
				Depth, Parent int
			}
			Missing []string
		}
		if err := e.ask(ctx, "hierarchy", lsp.Object{"handle": handle, "subtypes": direction == lang.Subtypes}, &reply); err != nil {
			return nil, nil, err
		}
		first := len(relatives)
		for _, found := range reply.Relatives {
			relative := lang.Relative{Depth: found.Depth, Parent: found.Parent}
			if relative.Symbol, err = r.symbol(ctx, found.Symbol); err != nil {
				return nil, nil, err
			}
			if relative.Parent >= 0 {
				relative.Parent += first
			}
			relatives, family = append(relatives, relative), append(family, relative.Symbol)
		}
		for _, name := range reply.Missing {
			gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: "the supertype " + name + " does not resolve"})
		}
	}
	if direction == lang.Subtypes {
		gaps, err = r.blindSpots(ctx, family...)
	}
	return relatives, gaps, err
}
