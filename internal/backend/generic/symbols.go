package generic

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/lang"
	"sextant/internal/text"
)

// Outline returns the declarations of a file, without what is local to a body.
func (e *Engine) Outline(ctx context.Context, path string) ([]lang.Symbol, []lang.Gap, error) {
	r := e.newReader()
	f, err := r.file(path)
	if err != nil {
		return nil, nil, err
	}
	symbols, err := r.named(ctx, f, func(entry) bool { return true })
	if err != nil {
		return nil, nil, err
	}
	gaps, err := r.outlineGaps(ctx, f, true)
	return symbols, gaps, err
}

// OutlineText implements lang.TextOutliner. The server reads a copy outside the project, so no other answer changes.
func (e *Engine) OutlineText(ctx context.Context, path string, content []byte) ([]lang.Symbol, []lang.Gap, error) {
	dir, err := os.MkdirTemp(e.Options.DataDir, "outline-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // What is left does no harm.
	copied := filepath.Join(dir, filepath.Base(path))
	if err := os.WriteFile(copied, content, 0o600); err != nil {
		return nil, nil, err
	}
	defer e.documents.update(copied, nil, false) //nolint:errcheck // The next request notices a server that has gone.
	f := &file{path: path}
	o, err := e.outlineFrom(ctx, f, copied)
	if err != nil {
		return nil, nil, err
	}
	if o.refusal != "" || o.unbalanced {
		return nil, []lang.Gap{{Path: path, Reason: cmp.Or(o.refusal, lang.SyntaxErrors), Local: true}}, nil
	}
	symbols, err := e.newReader().named(ctx, f, func(entry) bool { return true })
	return symbols, nil, err
}

// outlineGaps returns why a file's outline may lack something. Unless thorough, the slow
// check for syntax errors is made only if the file's brackets do not pair.
func (r *reader) outlineGaps(ctx context.Context, f *file, thorough bool) ([]lang.Gap, error) {
	if f.readErr != "" {
		return []lang.Gap{{Path: f.path, Reason: f.readErr, Local: true}}, nil
	}
	o, err := r.outline(ctx, f)
	if err != nil {
		return nil, err
	}
	if o.refusal != "" {
		return []lang.Gap{{Path: f.path, Reason: "the server refused to list its declarations: " + o.refusal, Local: true}}, nil
	}
	broken := o.unbalanced
	isSyntaxError := r.engine.server.IsSyntaxError
	if isSyntaxError != nil && (thorough || broken) && !f.library {
		diagnostics, err := r.engine.diagnose(ctx, []string{f.path})
		if err != nil {
			return nil, err
		}
		broken = slices.ContainsFunc(diagnostics.Found[f.path], isSyntaxError)
	}
	if broken && !f.library {
		return []lang.Gap{{Path: f.path, Reason: lang.SyntaxErrors, Local: true}}, nil
	}
	return nil, nil
}

// simple returns a name as a search spells it, which is without the marks that names may begin with.
func simple(name string) string { return lang.ParseName(name).Last() }

// Names lists the simple names that the project declares, and if asked those at the top of its libraries.
func (e *Engine) Names(ctx context.Context, libraries bool) ([]string, error) {
	r := e.newReader()
	outlines, err := each(ctx, r.Sorted, func(ctx context.Context, f *file) (*outline, error) {
		if f.readErr != "" {
			return &outline{}, nil
		}
		return r.outline(ctx, f)
	})
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for _, o := range outlines {
		for _, declared := range o.entries {
			if declared.names != nil {
				names[declared.Name] = true
			}
		}
	}
	if libraries {
		for name := range e.indexedLibraries(ctx) {
			names[name] = true
		}
	}
	return slices.Collect(maps.Keys(names)), nil
}

// Declarations returns what the project declares under the names.
func (e *Engine) Declarations(ctx context.Context, names []string, libraries bool) ([]lang.Symbol, []lang.Gap, error) {
	r := e.newReader()
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	files := r.Sorted
	if len(names) == 1 {
		files = r.FilesContaining(strings.TrimPrefix(simple(names[0]), "~"))
	}
	type finding struct {
		symbols []lang.Symbol
		gaps    []lang.Gap
	}
	findings, err := each(ctx, files, func(ctx context.Context, f *file) (found finding, err error) {
		found.gaps, err = r.outlineGaps(ctx, f, false)
		if err == nil && f.readErr == "" {
			found.symbols, err = r.named(ctx, f, func(e entry) bool {
				return wanted[e.Name] || strings.ContainsAny(e.Name, "$#") && wanted[simple(e.Name)]
			})
		}
		return found, err
	})
	var all finding
	for _, found := range findings {
		all.symbols = append(all.symbols, found.symbols...)
		all.gaps = append(all.gaps, found.gaps...)
	}
	if !libraries || err != nil {
		return all.symbols, all.gaps, err
	}
	more, gap, err := r.inLibraries(ctx, wanted)
	return append(all.symbols, more...), append(all.gaps, gap), err
}

// SymbolsAt returns what the name at a position declares or refers to.
func (e *Engine) SymbolsAt(ctx context.Context, path string, at text.Position) ([]lang.Symbol, error) {
	r := e.newReader()
	s, err := r.source(path)
	if err != nil {
		return nil, err
	}
	if offset := s.ByteOffset(at); strings.HasSuffix(s.Text[:offset], "#") && s.masked()[offset-1] == '#' {
		at.Column-- // It is part of a private name.
	}
	p := place{path, at}
	declared, err := r.declaredAt(ctx, p)
	if err != nil || len(declared) > 0 {
		return declared, err
	}
	if err := e.require("definitionProvider", "resolve definitions"); err != nil {
		return nil, err
	}
	meant, err := r.resolve(ctx, p)
	word, _ := s.WordAt(at)
	return likeliest(meant, word, e.server.Constructor), err
}

// Resolve returns what the server defines a name as, even where the outline lists the name as a declaration.
func (e *Engine) Resolve(ctx context.Context, path string, at text.Position) ([]lang.Symbol, error) {
	return e.newReader().resolve(ctx, place{path, at})
}

// likeliest drops what servers give beside the name that is called: a class's constructor, or the function behind an alias.
func likeliest(symbols []lang.Symbol, word, constructor string) []lang.Symbol {
	isNamed := func(symbol lang.Symbol) bool { return symbol.Name == word }
	if slices.ContainsFunc(symbols, isNamed) {
		return slices.DeleteFunc(symbols, func(symbol lang.Symbol) bool { return !isNamed(symbol) })
	}
	if word == constructor || !slices.ContainsFunc(symbols, func(symbol lang.Symbol) bool { return symbol.Name != constructor }) {
		return symbols
	}
	return slices.DeleteFunc(symbols, func(symbol lang.Symbol) bool { return symbol.Name == constructor })
}
