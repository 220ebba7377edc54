package java

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// outlinesAtOnce keeps a reply small, and lets a cancelled call keep what it has parsed.
const outlinesAtOnce = 200

// An outline is the declarations of a file. It never changes.
type outline struct {
	// key is what it depends on besides the file's content.
	key     string
	symbols []lang.Symbol
	broken  bool
}

// sources returns the files that keep accepts, in the order of their paths.
func (s *snapshot) sources(keep func(*file) bool) []*file {
	return slices.DeleteFunc(slices.Clone(s.Sorted), func(f *file) bool { return !keep(f) })
}

// outlines returns the outline of each file that the server has.
func (r *reader) outlines(ctx context.Context, files []*file) (map[*file]*outline, error) {
	outlines := map[*file]*outline{}
	keyOf := func(f *file) string {
		return fmt.Sprint(r.generation, r.places[f.path].copies[0], r.places[f.path].charset)
	}
	var missing []*file
	for _, f := range files {
		if len(r.places[f.path].copies) == 0 {
			continue
		}
		outlines[f] = f.outline.Load()
		if outlines[f] != nil && outlines[f].key == keyOf(f) {
			continue
		}
		if saved := r.savedOutline(f); saved != nil {
			saved.key, outlines[f] = keyOf(f), saved
			f.outline.Store(saved)
		} else {
			missing = append(missing, f)
		}
	}
	for batch := range slices.Chunk(missing, outlinesAtOnce) {
		var served []string
		for _, f := range batch {
			served = append(served, r.places[f.path].copies[0])
		}
		parsed, err := r.parse(ctx, served)
		if err != nil {
			return nil, err
		}
		for i, f := range batch {
			parsed[i].key, outlines[f] = keyOf(f), parsed[i]
			f.outline.Store(parsed[i])
			delete(r.texts, served[i])
		}
	}
	return outlines, nil
}

func (r *reader) parse(ctx context.Context, served []string) ([]*outline, error) {
	var replies []struct {
		Symbols []declaration
		Broken  bool
	}
	if err := r.engine.ask(ctx, "outline", lsp.Object{"files": served}, &replies); err != nil {
		return nil, err
	}
	var outlines []*outline
	for _, reply := range replies {
		symbols, err := r.convert(ctx, reply.Symbols)
		if err != nil {
			return nil, err
		}
		// A class file lists fields before methods, and has members that no text declares.
		if slices.ContainsFunc(symbols, func(symbol lang.Symbol) bool { return symbol.Library && symbol.At.Line != 0 }) {
			symbols = slices.DeleteFunc(symbols, func(symbol lang.Symbol) bool { return symbol.At.Line == 0 })
			slices.SortStableFunc(symbols, func(a, b lang.Symbol) int { return a.At.Compare(b.At) })
		}
		outlines = append(outlines, &outline{symbols: symbols, broken: reply.Broken})
	}
	return outlines, nil
}

func (e *engine) Outline(ctx context.Context, path string) ([]lang.Symbol, []lang.Gap, error) {
	r := e.newReader()
	if f := r.Lookup(path); f != nil && f.isModuleInfo() {
		return nil, nil, nil
	}
	served, err := r.served(path)
	if err != nil {
		return nil, nil, err
	}
	if _, err := r.text(ctx, served); err != nil {
		return nil, nil, err
	}
	parsed, err := r.outlineOf(ctx, path, served)
	if err != nil {
		return nil, nil, err
	}
	if parsed.broken {
		return slices.Clone(parsed.symbols), []lang.Gap{{Path: path, Reason: lang.SyntaxErrors, Local: true}}, nil
	}
	return slices.Clone(parsed.symbols), nil, nil
}

// outlineOf parses a library's file each time, and one whose members Lombok's settings may have changed.
func (r *reader) outlineOf(ctx context.Context, path, served string) (*outline, error) {
	if f := r.Lookup(path); f != nil && !f.usesLombok && !isLibraryPath(path) {
		outlines, err := r.outlines(ctx, []*file{f})
		return outlines[f], err
	}
	parsed, err := r.parse(ctx, []string{served})
	if err != nil {
		return nil, err
	}
	return parsed[0], nil
}

func (e *engine) Names(ctx context.Context, libraries bool) ([]string, error) {
	r := e.newReader()
	outlines, err := r.outlines(ctx, r.Sorted)
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for _, o := range outlines {
		for _, symbol := range o.symbols {
			names[symbol.Name] = true
		}
	}
	var types []string
	if libraries {
		err = e.ask(ctx, "typeNames", lsp.Object{}, &types)
	}
	for _, name := range types {
		names[name] = true
	}
	return slices.Collect(maps.Keys(names)), err
}

func (e *engine) Declarations(ctx context.Context, names []string, libraries bool) ([]lang.Symbol, []lang.Gap, error) {
	r := e.newReader()
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	// A search passes the names that fit it, and a file that did not parse may hold another.
	files := r.Sorted
	if len(names) == 1 && e.wantedLombok {
		files = r.sources(func(f *file) bool { return f.usesLombok || f.mentions(names[0]) })
	} else if len(names) == 1 {
		files = r.FilesContaining(names[0])
	}
	outlines, err := r.outlines(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	var symbols []lang.Symbol
	var gaps []lang.Gap
	for _, f := range files {
		if f.readErr != "" {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: f.readErr, Local: true})
		}
		if outlines[f] == nil {
			continue
		}
		if outlines[f].broken {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: lang.SyntaxErrors, Local: true})
		}
		for _, symbol := range outlines[f].symbols {
			if wanted[symbol.Name] || strings.Contains(symbol.Name, "$") && wanted[lang.ParseName(symbol.Name).Last()] {
				symbols = append(symbols, symbol)
			}
		}
	}
	if !libraries {
		return symbols, gaps, nil
	}
	types, err := r.symbols(ctx, "types", lsp.Object{"names": append([]string{}, names...)})
	gaps = append(gaps, lang.Gap{
		Path:    e.options.Root,
		Reason:  "in Java libraries only types are found by name; get_outline lists the members of one",
		Members: true,
	})
	return append(symbols, r.withoutShadowed(types)...), append(gaps, r.gaps...), err
}

func (e *engine) LibrarySymbols(ctx context.Context, name lang.Name, whole bool) ([]lang.Symbol, error) {
	r := e.newReader()
	symbols, err := r.symbols(ctx, "lookup", lsp.Object{"names": name.Segments, "whole": whole})
	symbols = r.withoutShadowed(symbols)
	if len(symbols) > 0 || err != nil || whole || len(name.Segments) < 2 {
		return symbols, err
	}
	// It may name a member through a type that inherits it.
	subtype := name.Owner()
	subtypes, _, err := e.Declarations(ctx, []string{subtype.Last()}, false)
	if len(subtypes) == 0 && err == nil {
		subtypes, err = r.symbols(ctx, "lookup", lsp.Object{"names": subtype.Segments})
	}
	for _, candidate := range subtypes {
		if !candidate.Kind.IsType() || subtype.Fit(candidate) == lang.NoFit {
			continue
		}
		members, err := r.symbols(ctx, "inherited", lsp.Object{"handle": candidate.Handle, "names": []string{name.Identifier()}})
		if err != nil {
			return nil, err
		}
		for _, member := range members {
			_, own, isMember := strings.Cut(member.ID, "#")
			if !isMember {
				own = member.Name
			}
			member.Aliases = append(member.Aliases, candidate.ID+"#"+own)
			symbols = append(symbols, member)
		}
	}
	return symbols, err
}

func (e *engine) SymbolsAt(ctx context.Context, path string, at text.Position) ([]lang.Symbol, error) {
	r := e.newReader()
	served, err := r.served(path)
	if err != nil {
		return nil, err
	}
	return r.symbolsAt(ctx, served, at)
}

func (r *reader) symbolsAt(ctx context.Context, served string, at text.Position) ([]lang.Symbol, error) {
	source, err := r.text(ctx, served)
	if source.Document == nil {
		return nil, err
	}
	word, _ := source.Document.WordAt(at)
	offset := source.Document.UTF16Offset(at)
	length := source.Document.UTF16Offset(source.Document.AtByte(source.Document.ByteOffset(at)+len(word))) - offset
	return r.symbols(ctx, "select", lsp.Object{"file": served, "offset": offset, "length": length})
}

func (e *engine) Describe(ctx context.Context, symbols []lang.Symbol, documentation bool) ([]lang.Symbol, error) {
	r := e.newReader()
	described := make([]lang.Symbol, len(symbols))
	for i, symbol := range symbols {
		symbol, document, err := r.placed(ctx, symbol)
		if err != nil {
			return nil, err
		}
		if document != nil {
			whole := document.Slice(symbol.Extent)
			start := docStart(whole)
			symbol.Extent.Start = document.AtByte(document.ByteOffset(symbol.Extent.Start) + start)
			if documentation {
				symbol.Documentation = documentationOf(whole[start:])
			}
		}
		described[i] = symbol
	}
	return described, nil
}

// placed returns a symbol with its place and the text of its file, which is nil if it has no place.
func (r *reader) placed(ctx context.Context, symbol lang.Symbol) (lang.Symbol, *text.Document, error) {
	if symbol.At.Line == 0 {
		described, err := r.symbols(ctx, "describe", lsp.Object{"handles": []string{symbol.Handle}})
		if err != nil {
			return symbol, nil, err
		}
		symbol = described[0]
		if symbol.At.Line == 0 {
			return symbol, nil, nil
		}
	}
	served, err := r.served(symbol.Path)
	if err != nil {
		return symbol, nil, err
	}
	source, err := r.text(ctx, served)
	return symbol, source.Document, err
}
