package savedindex

import (
	"context"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// Engine answers as the engine did when the index was saved. What it cannot answer fails with ErrNotSaved.
type Engine struct{ *Index }

var _ lang.Engine = Engine{}

func (x *Index) file(path string) file {
	at, found := slices.BinarySearchFunc(x.table.Files, path, func(f file, path string) int { return strings.Compare(f.Path, path) })
	if !found {
		return file{}
	}
	return x.table.Files[at]
}

// OutlineWithKey returns a file's outline if it was saved under that key, whether or not the index is current.
// The index may be nil.
func (x *Index) OutlineWithKey(path, key string) (symbols []lang.Symbol, gaps []lang.Gap, found bool) {
	if x == nil || key == "" || x.file(path).OutlineKey != key {
		return nil, nil, false
	}
	outline, err := x.record(x.file(path).Record)
	return outline.Symbols, outline.Gaps, err == nil
}

// Outline implements lang.Engine.
func (e Engine) Outline(_ context.Context, path string) ([]lang.Symbol, []lang.Gap, error) {
	outline, err := e.record(e.file(path).Record)
	return outline.Symbols, outline.Gaps, err
}

// Source reads the disk, in the saved encoding.
func (e Engine) Source(_ context.Context, path string) (lang.Source, error) {
	outline, err := e.record(e.file(path).Record)
	if err != nil {
		return lang.Source{}, err
	}
	document, err := text.ReadFile(path, outline.Charset)
	return lang.Source{Document: document}, err
}

// Names implements lang.Engine.
func (e Engine) Names(_ context.Context, libraries bool) ([]string, error) {
	if libraries {
		return nil, ErrNotSaved
	}
	list, err := e.record(e.table.Searchable)
	return list.Names, err
}

// Declarations leaves it to the engine to say which gaps concern a single name.
func (e Engine) Declarations(_ context.Context, names []string, libraries bool) ([]lang.Symbol, []lang.Gap, error) {
	if libraries || len(names) == 1 && e.table.Gaps != nil {
		return nil, nil, ErrNotSaved
	}
	r, err := e.open()
	if err != nil {
		return nil, nil, err
	}
	defer r.close()
	var symbols []lang.Symbol
	for _, wanted := range slices.Compact(slices.Sorted(slices.Values(names))) {
		at, found := slices.BinarySearchFunc(e.table.Names, wanted, func(n name, wanted string) int {
			return strings.Compare(n.Name, wanted)
		})
		if !found {
			continue
		}
		declared, err := r.record(e.table.Names[at].Record)
		if err != nil {
			return nil, nil, err
		}
		symbols = append(symbols, declared.Symbols...)
	}
	return symbols, slices.Clone(e.table.Gaps), nil
}

// Describe has no documentation.
func (e Engine) Describe(_ context.Context, symbols []lang.Symbol, documentation bool) ([]lang.Symbol, error) {
	if documentation {
		return nil, ErrNotSaved
	}
	described := slices.Clone(symbols)
	for i, symbol := range symbols {
		outline, at, err := e.find(symbol)
		if err != nil {
			return nil, err
		}
		described[i].Extent = outline.Extents[at]
	}
	return described, nil
}

// find returns the outline that has a symbol, and the symbol's index in it.
func (x *Index) find(symbol lang.Symbol) (outline record, at int, err error) {
	outline, err = x.record(x.file(symbol.Path).Record)
	at = slices.IndexFunc(outline.Symbols, func(saved lang.Symbol) bool {
		return declarationOf(saved) == declarationOf(symbol) && saved.Extent == symbol.Extent
	})
	if err != nil || at < 0 {
		return outline, at, ErrNotSaved
	}
	return outline, at, nil
}

// References implements lang.Engine.
func (e Engine) References(_ context.Context, symbol lang.Symbol, libraries bool) ([]lang.Reference, []lang.Gap, error) {
	outline, at, err := e.find(symbol)
	if err != nil || libraries {
		return nil, nil, ErrNotSaved
	}
	uses, err := e.record(outline.Uses[at])
	return uses.References, uses.Gaps, err
}

// LibrarySymbols knows only that there are none under a qualified name with which no library begins.
func (e Engine) LibrarySymbols(_ context.Context, name lang.Name, whole bool) ([]lang.Symbol, error) {
	if whole && e.table.LibraryRoots != nil && len(name.Segments) > 0 && !slices.Contains(e.table.LibraryRoots, name.Segments[0]) {
		return nil, nil
	}
	return nil, ErrNotSaved
}

// Sync fails: an index never changes.
func (Engine) Sync(context.Context, []watch.Change) (bool, error) { return false, ErrNotSaved }

// LoadGaps is empty, since no saved answer has them.
func (Engine) LoadGaps() []lang.Gap { return nil }

// Problems are not saved.
func (Engine) Problems(context.Context, bool) (lang.Problems, error) {
	return lang.Problems{}, ErrNotSaved
}

// SymbolsAt needs the engine.
func (Engine) SymbolsAt(context.Context, string, text.Position) ([]lang.Symbol, error) {
	return nil, ErrNotSaved
}

// Hierarchy needs the engine.
func (Engine) Hierarchy(context.Context, lang.Symbol, lang.Direction) ([]lang.Relative, []lang.Gap, error) {
	return nil, nil, ErrNotSaved
}

// Implementations are not saved.
func (Engine) Implementations(context.Context, lang.Symbol, lang.Direction) ([]lang.Symbol, []lang.Gap, error) {
	return nil, nil, ErrNotSaved
}

// Completions are not saved.
func (Engine) Completions(context.Context, string, text.Position) ([]lang.Completion, []lang.Gap, error) {
	return nil, nil, ErrNotSaved
}

// Done is never closed.
func (Engine) Done() <-chan struct{} { return nil }

// Err implements lang.Engine.
func (Engine) Err() error { return nil }

// Close has nothing to stop.
func (Engine) Close() {}
