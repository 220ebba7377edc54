package generic

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// A reader answers one question from one snapshot. It is safe for concurrent use.
type reader struct {
	*snapshot
	engine *Engine
	// sources maps a path to its *source.
	sources sync.Map
}

func (e *Engine) newReader() *reader { return &reader{snapshot: e.current.Load(), engine: e} }

// A source is a file's text.
type source struct {
	*text.Document
	scan func() *syntax.File
}

func (s *source) masked() string { return s.scan().Masked }

func (r *reader) useAt(s *source, p place) Use {
	code := MaskedDocument{s.Document, s.masked()}
	return Use{Path: p.path, Code: code, Syntax: s.scan(), Offset: s.ByteOffset(p.at), reader: r}
}

// Follow returns the start of a location in one of the project's sources. A query scans each file once.
func (u Use) Follow(location lsp.Location) (Use, bool) {
	p, err := u.reader.locate(location)
	if err != nil {
		return Use{}, false
	}
	return u.InSource(p.path, p.at)
}

// InSource is Follow for a position.
func (u Use) InSource(path string, at text.Position) (Use, bool) {
	if u.reader.Lookup(path) == nil {
		return Use{}, false
	}
	s, err := u.reader.source(path)
	if err != nil {
		return Use{}, false
	}
	return u.reader.useAt(s, place{path, at}), true
}

func (e *Engine) readSource(path string) (*source, error) {
	document, err := e.read(path)
	if err != nil {
		return nil, err
	}
	return &source{document, sync.OnceValue(func() *syntax.File { return e.server.Language.GrammarOf(path).Scan(document.Text) })}, nil
}

func (r *reader) source(path string) (*source, error) {
	if known, found := r.sources.Load(path); found {
		return known.(*source), nil
	}
	s, err := r.engine.readSource(path)
	if err == nil {
		r.sources.Store(path, s)
	}
	return s, err
}

// file returns a source of the project, or a library file that may be read.
func (r *reader) file(path string) (*file, error) {
	if f := r.Lookup(path); f != nil {
		return f, nil
	}
	e := r.engine
	holds := func(dir string) bool { return text.Within(dir, text.Canonical(path)) }
	_, seen := e.seen.Get(path)
	if !seen && !holds(e.Options.Root) && !slices.ContainsFunc(e.Setup.Libraries, holds) {
		return nil, fault.New(fault.OutsideProject, "%s is not in the project's sources or libraries", path).
			WithHint("Name a file inside the project, or a library path from an earlier result.")
	}
	f := &file{path: path, library: true}
	// A generated file may change with any source, and a library only with a restart.
	if e.generatedFrom(path) != "" {
		kept, _ := r.generated.LoadOrStore(path, f)
		return kept.(*file), nil
	}
	if kept, found := e.libraries.Get(path); found {
		return kept, nil
	}
	e.libraries.Add(path, f)
	return f, nil
}

// Source returns the text of a project or library file.
func (e *Engine) Source(_ context.Context, path string) (lang.Source, error) {
	f, err := e.newReader().file(path)
	if err != nil {
		return lang.Source{}, err
	}
	document, err := e.Options.Disk.ReadFile(path, "")
	return lang.Source{Document: document, Library: f.library}, err
}

// A place is where a name stands.
type place struct {
	path string
	at   text.Position
}

// locate converts a location that the server gave. It fails for one that is in no readable file.
func (r *reader) locate(location lsp.Location) (place, error) {
	path, isFile := text.PathOf(location.URI)
	if !isFile {
		return place{}, fmt.Errorf("%s is not a file URI", location.URI)
	}
	if r.Lookup(path) == nil {
		path = text.Canonical(path)
		r.engine.seen.Add(path, struct{}{})
	}
	s, err := r.source(path)
	if err != nil {
		return place{path: path}, err
	}
	return place{path, location.Range.Start.In(s.Document)}, nil
}

// paramsAt returns the parameters of a request about a place.
func (r *reader) paramsAt(p place) (lsp.PositionParams, error) {
	s, err := r.source(p.path)
	if err != nil {
		return lsp.PositionParams{}, err
	}
	return lsp.At(p.path, s.Document, p.at), nil
}

// ask sends a request about a place. A refusal counts as an empty reply.
func ask[R any](ctx context.Context, r *reader, request lsp.Request[lsp.PositionParams, R], p place) (result R, _ error) {
	params, err := r.paramsAt(p)
	if err != nil {
		return result, err
	}
	return request.Try(ctx, r.engine.OnFile(p.path), params)
}

func (r *reader) definitionsAt(ctx context.Context, p place) (lsp.Locations, error) {
	if known, found := r.definitions.Load(p); found {
		return known.(lsp.Locations), nil
	}
	params, err := r.paramsAt(p)
	if err != nil {
		return nil, err
	}
	var locations lsp.Locations
	if define := r.engine.server.Definition; define != nil {
		locations, err = define(ctx, r.engine, p.path, params)
	} else {
		locations, err = lsp.Definition.Try(ctx, r.engine.OnFile(p.path), params)
	}
	if bind := r.engine.server.Bind; bind != nil && err == nil {
		s, _ := r.source(p.path) // It has just been read.
		locations, err = bind(ctx, r.engine, r.useAt(s, p), locations)
	}
	if err == nil {
		r.definitions.Store(p, locations)
	}
	return locations, err
}

// resolve returns what the name at a place refers to.
func (r *reader) resolve(ctx context.Context, p place) ([]lang.Symbol, error) {
	locations, err := r.definitionsAt(ctx, p)
	if err != nil {
		return nil, err
	}
	return r.symbolsOf(ctx, locations)
}

// symbolsOf returns the declarations at the locations.
func (r *reader) symbolsOf(ctx context.Context, locations lsp.Locations) ([]lang.Symbol, error) {
	var listed, others []lang.Symbol
	for _, location := range locations {
		p, err := r.locate(location)
		if err != nil {
			continue
		}
		declared, err := r.declaredAt(ctx, p)
		if err != nil {
			return nil, err
		}
		listed = append(listed, declared...)
		if len(declared) == 0 {
			others = append(others, r.unlisted(p, location.Range))
		}
	}
	// Beside a declaration, the others are assignments to it.
	if listed == nil {
		return others, nil
	}
	return listed, nil
}

// declaredAt returns the entry of the outline whose name is at a place, if there is one.
func (r *reader) declaredAt(ctx context.Context, p place) ([]lang.Symbol, error) {
	f, err := r.file(p.path)
	if err != nil {
		return nil, err
	}
	o, err := r.outline(ctx, f)
	if err != nil {
		return nil, err
	}
	if i, found := o.byName[p.at]; found {
		return []lang.Symbol{r.symbol(f, o.entries[i])}, nil
	}
	return nil, nil
}

// unlisted returns a symbol for a declaration that no outline has, such as a parameter or a module.
func (r *reader) unlisted(p place, span lsp.Range) lang.Symbol {
	s, _ := r.source(p.path) // It has just been read.
	symbol := lang.Symbol{
		Kind:      lang.Variable,
		Path:      p.path,
		At:        p.at,
		Signature: s.Excerpt(p.at),
		Library:   r.Lookup(p.path) == nil,
		Test:      r.engine.IsTest(p.path),
		Extent:    text.Range{Start: text.Position{Line: p.at.Line, Column: 1}, End: s.endOfLine(p.at.Line)},
	}
	symbol.Name, _ = s.WordAt(p.at)
	if kindOf := r.engine.server.UnlistedKind; kindOf != nil && !symbol.Library {
		symbol.Kind = kindOf(r.useAt(s, p))
	}
	if offset := s.ByteOffset(p.at); symbol.Kind.IsMember() && symbol.Name == "" && offset < len(s.Text) {
		symbol.Name, _ = s.WordAt(s.AtByte(offset + 1)) // It is in quotation marks.
	}
	if span.Start == (lsp.Position{}) && (span.End == span.Start || span.End.Line > 0 || symbol.Name == "") {
		symbol.Kind = lang.Package
		symbol.ID = r.qualifiersOf(p.path)[0]
		symbol.Name = lang.ParseName(symbol.ID).Last()
		symbol.Signature = symbol.ID
		symbol.Extent.End = s.AtByte(len(s.Text))
	}
	return symbol
}

func (s *source) endOfLine(line int) text.Position {
	return text.Position{Line: line, Column: len([]rune(s.Line(line))) + 1}
}
