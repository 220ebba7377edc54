package golang

import (
	"context"
	"go/parser"
	"go/token"
	"path/filepath"
	"runtime"
	"slices"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/safe"
	"sextant/internal/text"
)

const (
	// maxProbes bounds the files in which a use of a symbol is looked for in another build.
	maxProbes = 100
	// maxOverlap bounds the requests that one query has in flight.
	maxOverlap = 64
)

// A reader parses each file once for one query.
type reader struct {
	engine       *engine
	parsed       map[string]*parsedFile
	declarations map[string][]lang.Symbol
}

func (e *engine) newReader() *reader {
	return &reader{engine: e, parsed: map[string]*parsedFile{}, declarations: map[string][]lang.Symbol{}}
}

func (r *reader) parse(path string) (*parsedFile, error) {
	if r.parsed[path] == nil {
		parsed, err := r.engine.read(path)
		if err != nil {
			return nil, err
		}
		r.parsed[path] = parsed
	}
	return r.parsed[path], nil
}

func (r *reader) preload(locations []lsp.Location) {
	var paths []string
	for _, location := range locations {
		if path, _ := text.PathOf(location.URI); r.parsed[path] == nil {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	r.load(slices.Compact(paths), plainly)
}

// load parses files in parallel. One that cannot be read fails when it is asked for.
func (r *reader) load(paths []string, mode parser.Mode) {
	parsed := make([]*parsedFile, len(paths))
	var group safe.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range paths {
		group.Go(func() error {
			document, err := r.engine.readText(path)
			if err == nil {
				parsed[i] = parseAs(path, document, mode)
			}
			return err
		})
	}
	_ = group.Wait()
	for i, path := range paths {
		r.parsed[path] = parsed[i]
	}
}

func (r *reader) declared(parsed *parsedFile) []lang.Symbol {
	if r.declarations[parsed.path] == nil {
		r.declarations[parsed.path] = r.engine.declared(parsed)
	}
	return r.declarations[parsed.path]
}

// locate returns the file and position of a location that gopls gave.
func (r *reader) locate(location lsp.Location) (*parsedFile, text.Position, error) {
	path, _ := text.PathOf(location.URI)
	parsed, err := r.parse(path)
	if err != nil {
		return nil, text.Position{}, err
	}
	return parsed, location.Range.Start.In(parsed.document), nil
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
func (r *reader) resolve(ctx context.Context, parsed *parsedFile, position text.Position) ([]lang.Symbol, error) {
	// gopls refuses a position that names nothing.
	locations, err := lsp.Definition.Try(ctx, r.engine, lsp.At(parsed.path, parsed.document, position))
	var symbols []lang.Symbol
	for _, location := range locations {
		symbol, err := r.symbol(location)
		if err != nil {
			return nil, err
		}
		symbols = append(symbols, symbol)
	}
	switch {
	case len(symbols) == 0 || symbols[0].Kind != lang.Package:
		return symbols, err
	case symbols[0].Name == "" && symbols[0].At != position:
		// An import without a name of its own stands for the package.
		return r.resolve(ctx, parsed, symbols[0].At)
	default:
		// Every file declares the package. The one that documents it says most.
		return []lang.Symbol{
			slices.MaxFunc(symbols, func(a, b lang.Symbol) int { return len(a.Documentation) - len(b.Documentation) }),
		}, nil
	}
}

// A place is an identifier in a file.
type place struct {
	file *parsedFile
	at   text.Position
}

// referringTo returns those of the places that refer to the symbol. It asks about many at once, since gopls checks a
// package again for each request unless they overlap.
func (e *engine) referringTo(ctx context.Context, symbol lang.Symbol, places []place) ([]place, error) {
	if len(places) == 0 {
		return nil, nil
	}
	home, err := e.read(symbol.Path)
	if err != nil {
		return nil, err
	}
	declaration := lsp.At(symbol.Path, home.document, symbol.At).Position
	declares := func(location lsp.Location) bool {
		path, _ := text.PathOf(location.URI)
		return path == symbol.Path && location.Range.Start == declaration
	}
	kept := slices.Clone(places)
	group, ctx := safe.WithContext(ctx)
	group.SetLimit(maxOverlap)
	for i, use := range places {
		group.Go(func() error {
			locations, err := lsp.Definition.Try(ctx, e, lsp.At(use.file.path, use.file.document, use.at))
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(locations, declares) {
				kept[i].file = nil
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(kept, func(use place) bool { return use.file == nil }), nil
}

func (e *engine) SymbolsAt(ctx context.Context, path string, position text.Position) ([]lang.Symbol, error) {
	// The index spares the parse. Its symbols lack only their documentation, which Describe adds.
	ix := e.index.Load()
	if f := ix.files[path]; f != nil {
		for _, declaration := range f.declarations {
			if declaration.At == position && !declaration.Embedded {
				return []lang.Symbol{e.named(ix, declaration, f.packageName)}, nil
			}
		}
	}
	return e.newReader().symbolsAt(ctx, path, position)
}

func (r *reader) symbolsAt(ctx context.Context, path string, position text.Position) ([]lang.Symbol, error) {
	e := r.engine
	parsed, err := r.parse(path)
	if err != nil {
		return nil, err
	}
	for _, declaration := range r.declared(parsed) {
		// The name of an embedded field is also a use of its type, which is what a reader means.
		if declaration.At == position && !declaration.Embedded {
			return []lang.Symbol{declaration}, nil
		}
	}
	if clause := parsed.clause(); clause.At == position {
		clause.Library = e.layout.isLibrary(path)
		return []lang.Symbol{clause}, nil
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
	case f.excludedReason != "":
		return f.excludedReason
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
	ix := e.index.Load()
	among := ix.Sorted
	if symbol.Kind != lang.Package {
		among = ix.FilesContaining(symbol.Name)
	}
	var files []*file
	for _, f := range among {
		var visible bool
		switch {
		case symbol.Kind == lang.Package && slices.Contains(f.imports, importPath):
			files = append(files, f)
		case symbol.Library && importPath == "builtin":
			visible = !f.aside
		case symbol.ID == "" && !symbol.Kind.IsMember():
			visible = f.path == symbol.Path
		case filepath.Dir(f.path) == dir:
			visible = true
		case token.IsExported(symbol.Name):
			visible = slices.Contains(f.imports, importPath) || symbol.Kind.IsMember() && !f.aside || f.words == nil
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
func (r *reader) anchor(
	ctx context.Context,
	b *build,
	symbol lang.Symbol,
	candidates []*file,
) (found *lsp.PositionParams, exhausted bool, err error) {
	probes := 0
	for _, f := range candidates {
		if f.excludedReason != "" || f.module.build != b || f.words == nil {
			continue
		}
		probes++
		if probes > maxProbes {
			return nil, false, nil
		}
		parsed, err := r.parse(f.path)
		if err != nil {
			return nil, false, err
		}
		var places []place
		for _, position := range parsed.identifiers(symbol.Name) {
			places = append(places, place{parsed, position})
		}
		uses, err := r.engine.referringTo(ctx, symbol, places)
		if err != nil {
			return nil, false, err
		}
		if len(uses) > 0 {
			return new(lsp.At(f.path, parsed.document, uses[0].at)), false, nil
		}
	}
	return nil, true, nil
}

// unreadGaps returns a gap for each of the files that gopls does not read in full.
func unreadGaps(files []*file) []lang.Gap {
	var gaps []lang.Gap
	for _, f := range files {
		if f.excludedReason != "" {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: f.excludedReason, Local: true})
		} else if f.readErr != "" {
			gaps = append(gaps, lang.Gap{Path: f.path, Reason: f.readErr, Local: true})
		}
	}
	return gaps
}
