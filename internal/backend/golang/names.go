package golang

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

var majorVersion = regexp.MustCompile(`^v\d+$`)

// qualify gives each package folder the shortest tail of its import path that no
// other package of the project or the standard library has.
func (e *engine) qualify(ix *index) map[string]string {
	paths := map[string][]string{}
	holders := map[string]int{}
	for _, f := range ix.Sorted {
		dir := filepath.Dir(f.path)
		if paths[dir] != nil {
			continue
		}
		parts := strings.Split(e.layout.importPath(dir), "/")
		paths[dir] = parts
		for i := range parts {
			holders[strings.Join(parts[i:], "/")]++
		}
	}
	qualifiers := make(map[string]string, len(paths))
	for dir, parts := range paths {
		for i := len(parts) - 1; i >= 0; i-- {
			tail := strings.Join(parts[i:], "/")
			qualifiers[dir] = tail
			if holders[tail] == 1 && !majorVersion.MatchString(tail) && !text.Exists(filepath.Join(e.toolchain.standardLibrary(), tail)) {
				break
			}
		}
	}
	return qualifiers
}

// named gives a declaration its qualified names.
func (e *engine) named(ix *index, symbol lang.Symbol, packageName string) lang.Symbol {
	dir := filepath.Dir(symbol.Path)
	var short, full string
	symbol.Library = e.layout.isLibrary(symbol.Path)
	if symbol.Library {
		full = e.libraryImportPath(dir)
		short = full
	} else {
		short, full = cmp.Or(ix.qualifiers()[dir], packageName), e.layout.importPath(dir)
	}
	if symbol.Test && strings.HasSuffix(packageName, "_test") {
		short, full = short+"_test", full+"_test"
	}
	symbol.ID = short + "." + symbol.Handle
	symbol.Aliases = []string{full + "." + symbol.Handle, packageName + "." + symbol.Handle}
	return symbol
}

// declared returns a parsed file's declarations with their qualified names.
func (e *engine) declared(parsed *parsedFile) []lang.Symbol {
	ix, symbols := e.index.Load(), parsed.declarations()
	for i := range symbols {
		symbols[i] = e.named(ix, symbols[i], parsed.tree.Name.Name)
	}
	return symbols
}

func (e *engine) Outline(_ context.Context, path string) ([]lang.Symbol, []lang.Gap, error) {
	parsed, err := e.read(path)
	if err != nil {
		return nil, nil, err
	}
	return e.outline(parsed)
}

// OutlineText implements lang.TextOutliner.
func (e *engine) OutlineText(_ context.Context, path string, content []byte) ([]lang.Symbol, []lang.Gap, error) {
	return e.outline(parse(path, text.Decode(content, "")))
}

func (e *engine) outline(parsed *parsedFile) ([]lang.Symbol, []lang.Gap, error) {
	var gaps []lang.Gap
	if parsed.broken {
		gaps = append(gaps, lang.Gap{Path: parsed.path, Reason: e.whyBroken(parsed)})
	}
	return e.declared(parsed), gaps, nil
}

func (e *engine) Names(ctx context.Context, libraries bool) ([]string, error) {
	names := map[string]bool{}
	for _, f := range e.index.Load().Sorted {
		for _, declaration := range f.declarations {
			if !f.aside {
				names[declaration.Name] = true
			}
		}
	}
	if libraries {
		exported, err := e.packages.Load().exported(ctx)
		if err != nil {
			return nil, err
		}
		for name := range exported {
			names[name] = true
		}
	}
	return slices.Collect(maps.Keys(names)), nil
}

func (e *engine) Declarations(ctx context.Context, names []string, libraries bool) ([]lang.Symbol, []lang.Gap, error) {
	wanted := make(map[string]bool, len(names))
	for _, name := range names {
		wanted[name] = true
	}
	var symbols []lang.Symbol
	var gaps []lang.Gap
	ix := e.index.Load()
	files := ix.Sorted
	if len(names) == 1 {
		files = ix.FilesContaining(names[0])
	}
	for _, f := range files {
		if f.aside {
			continue
		}
		for _, declaration := range f.declarations {
			if wanted[declaration.Name] {
				symbols = append(symbols, e.named(ix, declaration, f.packageName))
			}
		}
		// With no names the caller matched a pattern against those that parsed.
		if f.readErr != "" && (len(names) != 1 || f.mentions(names[0])) {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: f.readErr, Local: true})
		}
	}
	if !libraries {
		return symbols, gaps, nil
	}
	exported, err := e.packages.Load().exported(ctx)
	if err != nil {
		return nil, nil, err
	}
	var paths []string
	for _, name := range names {
		paths = append(paths, exported[name]...)
	}
	slices.Sort(paths)
	found, err := e.declaredIn(ctx, slices.Compact(paths), "", func(symbol lang.Symbol) bool { return wanted[symbol.Name] })
	return append(symbols, found...), append(gaps, e.LoadGaps()...), err
}

func (e *engine) Describe(_ context.Context, symbols []lang.Symbol, documentation bool) ([]lang.Symbol, error) {
	if !documentation {
		return symbols, nil
	}
	described := slices.Clone(symbols)
	for i, symbol := range symbols {
		parsed, err := e.read(symbol.Path)
		if err != nil {
			return nil, err
		}
		for _, declaration := range parsed.declarations() {
			if declaration.At == symbol.At {
				described[i].Documentation = declaration.Documentation
			}
		}
	}
	return described, nil
}
