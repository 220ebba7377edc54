package golang

import (
	"context"
	"errors"
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// maxProbes bounds the search for a use of a symbol in another build.
const maxProbes = 100

// A reader parses each file once for one question.
type reader struct {
	engine       *engine
	parsed       map[string]*syntax
	declarations map[string][]lang.Symbol
}

func (e *engine) newReader() *reader {
	return &reader{engine: e, parsed: map[string]*syntax{}, declarations: map[string][]lang.Symbol{}}
}

func (r *reader) syntax(path string) (*syntax, error) {
	if r.parsed[path] == nil {
		parsed, err := r.engine.read(path)
		if err != nil {
			return nil, err
		}
		r.parsed[path] = parsed
	}
	return r.parsed[path], nil
}

func (r *reader) declared(parsed *syntax) []lang.Symbol {
	if r.declarations[parsed.path] == nil {
		r.declarations[parsed.path] = r.engine.declared(parsed)
	}
	return r.declarations[parsed.path]
}

// locate returns the file and position of a location that gopls gave.
func (r *reader) locate(location lsp.Location) (*syntax, text.Position, error) {
	path, _ := text.PathOf(location.URI)
	parsed, err := r.syntax(path)
	if err != nil {
		return nil, text.Position{}, err
	}
	return parsed, parsed.document.FromProtocol(location.Range.Start.Line, location.Range.Start.Character, text.UTF16), nil
}

// symbol returns what is declared at a location.
func (r *reader) symbol(location lsp.Location) (lang.Symbol, error) {
	parsed, position, err := r.locate(location)
	if err != nil {
		return lang.Symbol{}, err
	}
	for _, declaration := range r.declared(parsed) {
		if declaration.At == position {
			return declaration, nil
		}
	}
	symbol := parsed.local(position)
	symbol.Library = r.engine.layout.isLibrary(parsed.path)
	return symbol, nil
}

// resolve returns the declarations that the identifier at a position refers to.
func (r *reader) resolve(ctx context.Context, parsed *syntax, position text.Position) ([]lang.Symbol, error) {
	var locations []lsp.Location
	err := r.engine.Call(ctx, "textDocument/definition", at(parsed.path, parsed.document, position), &locations)
	if isRefusal(err) {
		return nil, nil // gopls refuses a position that names nothing.
	}
	var symbols []lang.Symbol
	for _, location := range locations {
		symbol, err := r.symbol(location)
		if err != nil {
			return nil, err
		}
		symbols = append(symbols, symbol)
	}
	return symbols, err
}

func (r *reader) refersTo(ctx context.Context, parsed *syntax, position text.Position, symbol lang.Symbol) (bool, error) {
	found, err := r.resolve(ctx, parsed, position)
	return slices.ContainsFunc(found, func(other lang.Symbol) bool { return other.Path == symbol.Path && other.At == symbol.At }), err
}

func isRefusal(err error) bool {
	refused := new(lsp.ReplyError)
	return errors.As(err, &refused)
}

func (e *engine) SymbolsAt(ctx context.Context, path string, position text.Position) ([]lang.Symbol, error) {
	r := e.newReader()
	parsed, err := r.syntax(path)
	if err != nil {
		return nil, err
	}
	for _, declaration := range r.declared(parsed) {
		// The name of an embedded field is also a use of its type, which is what a reader means.
		if declaration.At == position && (declaration.Kind != lang.Field || strings.HasPrefix(declaration.Signature, declaration.Name+" ")) {
			return []lang.Symbol{declaration}, nil
		}
	}
	if reason := e.unanswerable(path); reason != "" {
		return nil, fault.New(fault.Unsupported, "names in %s cannot be resolved: %s", text.Relative(e.layout.root, path), reason).
			WithHint("Pass the qualified name as `symbol`, without a position.")
	}
	if word, _ := parsed.document.WordAt(position); token.IsKeyword(word) {
		return nil, nil // gopls would jump from return or break to the enclosing statement.
	}
	return r.resolve(ctx, parsed, position)
}

// unanswerable says why gopls has no types for a file of the project, if it has none.
func (e *engine) unanswerable(path string) string {
	f := e.index.Load().files[path]
	switch {
	case f == nil:
		return ""
	case f.unbuilt != "":
		return f.unbuilt
	case e.packages.Load().unloaded[f.module.build] != "":
		return "its module failed to load"
	default:
		return ""
	}
}

// reach returns the files that name the symbol and could mean it.
func (e *engine) reach(symbol lang.Symbol) []*file {
	dir := filepath.Dir(symbol.Path)
	importPath := e.layout.importPath(dir)
	if symbol.Library {
		importPath = e.libraryImportPath(dir)
	}
	isMember := symbol.Kind == lang.Field || symbol.Kind == lang.Method
	var files []*file
	for _, f := range e.index.Load().sorted {
		var visible bool
		switch {
		case symbol.ID == "" && !isMember:
			visible = f.path == symbol.Path
		case filepath.Dir(f.path) == dir:
			visible = true
		case token.IsExported(symbol.Name):
			visible = slices.Contains(f.imports, importPath) || isMember && !f.aside || f.words == nil
		}
		if visible && f.mentions(symbol.Name) {
			files = append(files, f)
		}
	}
	return files
}

// otherBuilds returns the builds that can see the symbol, and that a question
// asked at its declaration may not cover.
func (e *engine) otherBuilds(symbol lang.Symbol) []*build {
	if len(e.layout.builds) == 1 {
		return nil
	}
	home := e.layout.moduleOf(symbol.Path)
	return slices.DeleteFunc(slices.Clone(e.layout.builds), func(b *build) bool {
		return e.packages.Load().unloaded[b] != "" || !symbol.Library && (home == nil || home.build == b || !b.sees(home))
	})
}

// anchor finds a use of the symbol in a build, since gopls answers for the build
// of the file that it is asked about. The search is exhausted if every candidate
// was tried.
func (r *reader) anchor(ctx context.Context, b *build, symbol lang.Symbol, candidates []*file) (found *lsp.At, exhausted bool, err error) {
	probes := 0
	for _, f := range candidates {
		if f.unbuilt != "" || f.module.build != b || f.words == nil {
			continue
		}
		parsed, err := r.syntax(f.path)
		if err != nil {
			return nil, false, err
		}
		for node := range ast.Preorder(parsed.tree) {
			if name, ok := node.(*ast.Ident); !ok || name.Name != symbol.Name {
				continue
			}
			if probes++; probes > maxProbes {
				return nil, false, nil
			}
			position := parsed.position(node.Pos())
			if same, err := r.refersTo(ctx, parsed, position, symbol); same || err != nil {
				return new(at(f.path, parsed.document, position)), false, err
			}
		}
	}
	return nil, true, nil
}

// blind returns a gap for each of the files that gopls does not read in full.
func blind(files []*file) []lang.Gap {
	var gaps []lang.Gap
	for _, f := range files {
		if f.unbuilt != "" {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: f.unbuilt, Local: true})
		} else if f.flaw != "" {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: f.flaw, Local: true})
		}
	}
	return gaps
}
