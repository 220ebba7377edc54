package generic

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

const (
	// maxLibraryOutlines is how many library files keep their outlines. The others are outlined again.
	maxLibraryOutlines = 1000
	// maxSeenLibraries is how many library paths from results are remembered. It is far above what one
	// answer holds, since a forgotten path outside Setup.Libraries cannot be read until a result has it again.
	maxSeenLibraries = 20_000
)

func newCache[V any](size int) *lru.Cache[string, V] {
	cache, _ := lru.New[string, V](size) // It fails only for a size below 1.
	return cache
}

// LibrarySymbols returns the modules and the library declarations that a name may stand for.
func (e *Engine) LibrarySymbols(ctx context.Context, name lang.Name, whole bool) ([]lang.Symbol, error) {
	r := e.newReader()
	for _, f := range r.Sorted {
		if r.qualifiers[f.path][0] == name.Written && f.readErr == "" {
			return r.module(f.path)
		}
	}
	var paths []string
	if e.server.LibraryFiles != nil {
		paths = e.server.LibraryFiles(e, name)
	}
	for _, path := range e.seen.Keys() {
		if strings.HasPrefix(name.Written, e.qualifiers(path)[0]) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	symbols, err := r.declaredIn(ctx, slices.Compact(paths), name)
	if len(symbols) > 0 || err != nil || e.server.LookupSnippets == nil || whole && len(name.Segments) < 2 {
		return symbols, err
	}
	for _, probe := range e.server.LookupSnippets(name) {
		symbols, err = r.probe(ctx, probe, name)
		if len(symbols) > 0 || err != nil {
			break
		}
	}
	return symbols, err
}

func (r *reader) module(path string) ([]lang.Symbol, error) {
	if _, err := r.source(path); err != nil {
		return nil, err
	}
	return []lang.Symbol{r.unlisted(place{path, text.Position{Line: 1, Column: 1}}, lsp.Range{})}, nil
}

func (r *reader) declaredIn(ctx context.Context, paths []string, name lang.Name) ([]lang.Symbol, error) {
	var symbols []lang.Symbol
	for _, path := range paths {
		f, err := r.file(path)
		if info, absent := os.Stat(path); err != nil || absent != nil || info.IsDir() || !f.library {
			continue
		}
		if r.qualifiersOf(path)[0] == name.Written {
			return r.module(path)
		}
		declared, err := r.named(ctx, f, func(e entry) bool { return simple(e.Name) == name.Last() })
		if err != nil {
			return nil, err
		}
		symbols = append(
			symbols, slices.DeleteFunc(declared, func(symbol lang.Symbol) bool { return name.Fit(symbol) == lang.NoFit })...,
		)
	}
	return symbols, nil
}

// probe resolves the last use of the name in a source that exists only in the server.
func (r *reader) probe(ctx context.Context, content string, name lang.Name) ([]lang.Symbol, error) {
	e := r.engine
	uses := text.WordOffsets(content, name.Last())
	if uses == nil {
		return nil, nil
	}
	path := filepath.Join(e.Options.Root, "sextant_probe"+e.server.Language.Extensions[0])
	document := text.NewDocument(content)
	lastUse := document.AtByte(uses[len(uses)-1])
	locations, err := lsp.Definition.Try(ctx, e.onVirtualFile(path, content), lsp.At(path, document, lastUse))
	if err != nil {
		return nil, err
	}
	symbols, err := r.symbolsOf(ctx, locations)
	symbols = slices.DeleteFunc(symbols, func(symbol lang.Symbol) bool { return symbol.ID == "" })
	for i := range symbols {
		// A package may export it under another name than that of its declaration.
		symbols[i].Aliases = append(slices.Clone(symbols[i].Aliases), name.Written)
	}
	return symbols, err
}
