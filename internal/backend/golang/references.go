package golang

import (
	"context"
	"go/ast"
	"path/filepath"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

func (e *engine) References(ctx context.Context, symbol lang.Symbol, libraries bool) ([]lang.Reference, []lang.Gap, error) {
	if symbol.Library && (strings.HasPrefix(symbol.ID, "builtin.") || strings.HasPrefix(symbol.ID, "unsafe.")) {
		return nil, nil, fault.New(fault.Unsupported, "gopls does not find the uses of %s, which is built into the language", symbol.Name).
			WithHint("Search for it as text.")
	}
	r := e.newReader()
	candidates := e.reach(symbol)
	cycles := e.cyclic(candidates)
	gaps := slices.Concat(e.LoadGaps(), unreadGaps(candidates), cycles, implicitUses(symbol))
	var uses []place
	decided := false
	if !libraries && cycles == nil {
		search := r.usesByScope
		if symbol.Kind.IsMember() {
			search = r.usesByPackage
		}
		uses, decided = search(symbol, candidates)
	}
	home, err := r.parse(symbol.Path)
	if err != nil {
		return nil, nil, err
	}
	references := []lang.Reference{r.reference(home, symbol.At, symbol)}
	for _, use := range uses {
		references = append(references, r.reference(use.file, use.at, symbol))
	}
	if !decided {
		bound, unsearched, err := r.usesByTypes(ctx, home, symbol, candidates, libraries)
		if err != nil {
			return nil, nil, err
		}
		references = append(references, bound...)
		gaps = append(gaps, unsearched...)
	}
	indirect, err := r.usesThroughUnnamed(ctx, symbol)
	if err != nil {
		return nil, nil, err
	}
	links, err := r.links(ctx, symbol)
	return slices.Concat(references, indirect, links), gaps, err
}

// usesByTypes asks gopls, in each build that can see the symbol.
func (r *reader) usesByTypes(
	ctx context.Context,
	home *parsedFile,
	symbol lang.Symbol,
	candidates []*file,
	libraries bool,
) (references []lang.Reference, gaps []lang.Gap, _ error) {
	e := r.engine
	var anchors []lsp.PositionParams
	if e.unanswerable(symbol.Path) == "" {
		e.keepOpen(symbol.Path)
		anchors = append(anchors, lsp.At(symbol.Path, home.document, symbol.At))
	}
	for _, b := range e.otherBuilds(symbol) {
		anchor, exhausted, err := r.anchor(ctx, b, symbol, candidates)
		switch {
		case err != nil:
			return nil, nil, err
		case anchor != nil:
			anchors = append(anchors, *anchor)
		case !exhausted:
			gaps = append(gaps, lang.Gap{
				Path: b.file, Reason: "this module was not searched: too many unrelated symbols in it are named " + symbol.Name,
			})
		}
	}
	if libraries && symbol.Library {
		gaps = append(gaps, lang.Gap{
			Path: symbol.Path, Reason: "in libraries, gopls searches only the package that declares the symbol",
		})
	}
	for _, anchor := range anchors {
		locations, err := lsp.References.Send(ctx, e, lsp.ReferenceParams{PositionParams: anchor})
		if lsp.IsResponseError(err) {
			gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: "gopls could not search for it: " + err.Error()})
		} else if err != nil {
			return nil, nil, err
		}
		locations = slices.DeleteFunc(locations, func(location lsp.Location) bool {
			path, _ := text.PathOf(location.URI)
			return !libraries && e.layout.isLibrary(path)
		})
		r.preload(locations)
		for _, location := range locations {
			parsed, position, err := r.locate(location)
			if err != nil {
				path, _ := text.PathOf(location.URI)
				gaps = append(gaps, lang.Gap{Path: path, Reason: "it contains a reference, but " + fault.From(err).Message})
				continue
			}
			references = append(references, r.reference(parsed, position, symbol))
		}
	}
	instantiated, err := r.instantiated(ctx, home, symbol, candidates)
	return append(references, instantiated...), gaps, err
}

// instantiated returns the uses that other packages make of a generic type's field.
// gopls indexes them under the field of each instance, and so never finds them.
func (r *reader) instantiated(
	ctx context.Context,
	home *parsedFile,
	symbol lang.Symbol,
	candidates []*file,
) ([]lang.Reference, error) {
	isGeneric := func(node ast.Node) bool {
		spec, ok := node.(*ast.TypeSpec)
		return ok && spec.TypeParams != nil
	}
	if symbol.Kind != lang.Field || !slices.ContainsFunc(home.around(symbol.At), isGeneric) {
		return nil, nil
	}
	var places []place
	for _, f := range candidates {
		if f.words == nil || r.engine.unanswerable(f.path) != "" ||
			filepath.Dir(f.path) == filepath.Dir(home.path) && f.packageName == home.tree.Name.Name {
			continue
		}
		parsed, err := r.parse(f.path)
		if err != nil {
			return nil, err
		}
		for _, position := range parsed.identifiers(symbol.Name) {
			places = append(places, place{parsed, position})
		}
	}
	places, err := r.engine.referringTo(ctx, symbol, places)
	references := make([]lang.Reference, len(places))
	for i, use := range places {
		references[i] = r.reference(use.file, use.at, symbol)
	}
	return references, err
}

func (r *reader) reference(parsed *parsedFile, position text.Position, symbol lang.Symbol) lang.Reference {
	reference := lang.Reference{
		Path: parsed.path, At: position, Access: lang.Use, Declares: parsed.path == symbol.Path && position == symbol.At,
		Text: parsed.document.Excerpt(position), Library: r.engine.layout.isLibrary(parsed.path), Test: isTest(parsed.path),
	}
	if symbol.Kind.HoldsValue() {
		reference.Access = parsed.access(position, symbol)
	} else if reference.Declares {
		reference.Access = lang.Declaration
	}
	ix := r.engine.index.Load()
	if f := ix.files[parsed.path]; f != nil {
		if around, ok := enclosing(f.declarations, position); ok {
			reference.Enclosing = r.engine.named(ix, around, f.packageName).ID
		}
	} else if around, ok := enclosing(r.declared(parsed), position); ok {
		reference.Enclosing = around.ID
	}
	return reference
}
