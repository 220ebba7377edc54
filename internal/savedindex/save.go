package savedindex

import (
	"context"
	"crypto/sha256"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
	"sextant/internal/watch"
)

// Options say what to save.
type Options struct {
	// Owner stands for the settings under which the index may be used.
	Owner string
	Basis lang.Basis
	// Files are the sources and build files, sorted.
	Files []watch.Change
	// References adds those that a lang.ReferenceSaver finds, which takes far longer than the rest.
	References bool
}

// A declaration identifies a symbol.
type declaration struct {
	path, handle string
	at           text.Position
}

func declarationOf(symbol lang.Symbol) declaration {
	return declaration{symbol.Path, symbol.Handle, symbol.At}
}

// Encode asks a lang.Saver for its declarations, and returns the content of the index. The engine must have synced the
// files, and the caller must check afterwards that none has changed.
func Encode(ctx context.Context, engine lang.Engine, options Options) ([]byte, error) {
	w := newWriter()
	table := contents{Owner: options.Owner + Build(), Basis: options.Basis, WithReferences: options.References, Types: w.add(record{})}
	names, err := engine.Names(ctx, false)
	if err != nil {
		return nil, err
	}
	table.Searchable = w.add(record{Names: names})
	// The empty name keeps a project of one name from getting the gaps of that name only.
	declarations, gaps, err := engine.Declarations(ctx, append(slices.Clone(names), ""), false)
	if err != nil {
		return nil, err
	}
	table.Gaps = gaps
	table.Names = w.addNames(declarations)
	table.LibraryRoots, err = engine.(lang.Saver).LibraryRoots(ctx)
	if err != nil {
		return nil, err
	}
	uses := map[declaration]span{}
	if saver, can := engine.(lang.ReferenceSaver); can && options.References {
		err := saver.EachReferences(ctx, func(symbol lang.Symbol, references []lang.Reference, gaps []lang.Gap) {
			uses[declarationOf(symbol)] = w.add(record{References: references, Gaps: gaps})
		})
		if err != nil {
			return nil, err
		}
	}
	for _, change := range options.Files {
		f := file{Path: change.Path}
		if !change.Stamp.IsYoung() {
			f.Stamp = change.Stamp
		}
		f.Digest = digestOf(change)
		if outline, ok := outlineOf(ctx, engine, change.Path); ok {
			for _, symbol := range outline.Symbols {
				outline.Uses = append(outline.Uses, uses[declarationOf(symbol)])
			}
			f.Record = w.add(outline)
			f.OutlineKey = engine.(lang.Saver).OutlineKey(change.Path)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		table.Files = append(table.Files, f)
	}
	return w.finish(table)
}

func (w *writer) addNames(declarations []lang.Symbol) []name {
	byName := map[string][]lang.Symbol{}
	// Some engines also find Outer$Inner under Inner.
	partial := map[string]bool{}
	for _, symbol := range declarations {
		byName[symbol.Name] = append(byName[symbol.Name], symbol)
		if !strings.ContainsAny(symbol.Name, "$#") {
			continue
		}
		if last := lang.ParseName(symbol.Name).Last(); last != symbol.Name {
			partial[last] = true
			byName[last] = slices.Clip(byName[last])
		}
	}
	var names []name
	for _, key := range slices.Sorted(maps.Keys(byName)) {
		n := name{Name: key}
		if !partial[key] {
			n.Record = w.add(record{Symbols: byName[key]})
		}
		names = append(names, n)
	}
	return names
}

// outlineOf reports false for a file of which the saved index could not say just what the engine does.
func outlineOf(ctx context.Context, engine lang.Engine, path string) (outline record, ok bool) {
	if encodings, declared := engine.(lang.Encodings); declared {
		outline.Charset = encodings.Charset(path)
	}
	source, err := engine.Source(ctx, path)
	if err != nil || source.Document == nil || source.Library || source.Decompiled || source.Hint != "" {
		return outline, false
	}
	if document, err := text.ReadFile(path, outline.Charset); err != nil || document.Text != source.Document.Text {
		return outline, false
	}
	outline.Symbols, outline.Gaps, err = engine.Outline(ctx, path)
	if err != nil {
		return outline, false
	}
	described, err := engine.Describe(ctx, outline.Symbols, false)
	if err != nil {
		return outline, false
	}
	for i, symbol := range described {
		outline.Extents = append(outline.Extents, symbol.Extent)
		symbol.Extent = outline.Symbols[i].Extent
		if !reflect.DeepEqual(symbol, outline.Symbols[i]) {
			return outline, false
		}
	}
	return outline, true
}

// digestOf returns "" for a file that cannot be read.
func digestOf(f watch.Change) string {
	if f.Stamp.Size > text.MaxFileSize {
		return ""
	}
	content, err := os.ReadFile(f.Path)
	if err != nil {
		return ""
	}
	digest := sha256.Sum256(content)
	return string(digest[:])
}

// IsCurrent reports whether the index is of these files, which are sorted. One with a new stamp may have its old content.
func (x *Index) IsCurrent(files []watch.Change) bool {
	return slices.EqualFunc(x.table.Files, files, func(saved file, now watch.Change) bool {
		return saved.Path == now.Path && (saved.Stamp == now.Stamp || saved.Digest != "" && saved.Digest == digestOf(now))
	})
}

// Basis is what the index depends on besides the files.
func (x *Index) Basis() lang.Basis { return x.table.Basis }

// HasReferences reports whether the index was saved with Options.References.
func (x *Index) HasReferences() bool { return x.table.WithReferences }
