package golang

import (
	"context"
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
	home, err := r.syntax(symbol.Path)
	if err != nil {
		return nil, nil, err
	}
	candidates := e.reach(symbol)
	gaps := append(e.ImportFailures(), blind(candidates)...)
	var places []lsp.At
	if e.unanswerable(symbol.Path) == "" {
		places = append(places, at(symbol.Path, home.document, symbol.At))
	}
	for _, b := range e.otherBuilds(symbol) {
		anchor, exhausted, err := r.anchor(ctx, b, symbol, candidates)
		switch {
		case err != nil:
			return nil, nil, err
		case anchor != nil:
			places = append(places, *anchor)
		case !exhausted:
			gaps = append(gaps, lang.Gap{Path: b.file, Reason: "this module was not searched: too many other things in it are named " + symbol.Name})
		}
	}
	if libraries && symbol.Library {
		gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: "of the libraries, gopls searches only the package that declares the symbol"})
	}
	references := []lang.Reference{r.reference(home, symbol.At, symbol)}
	for _, place := range places {
		params := lsp.ReferenceParams{At: place}
		params.Context.IncludeDeclaration = false
		var locations []lsp.Location
		if err := e.Call(ctx, "textDocument/references", params, &locations); isRefusal(err) {
			gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: "gopls could not search for it: " + err.Error()})
		} else if err != nil {
			return nil, nil, err
		}
		for _, location := range locations {
			path, _ := text.PathOf(location.URI)
			if !libraries && e.layout.isLibrary(path) {
				continue
			}
			parsed, position, err := r.locate(location)
			if err != nil {
				gaps = append(gaps, lang.Gap{Path: path, Reason: "it holds a reference, but " + fault.From(err).Message})
				continue
			}
			references = append(references, r.reference(parsed, position, symbol))
		}
	}
	links, err := r.links(ctx, symbol)
	return append(references, links...), gaps, err
}

func (r *reader) reference(parsed *syntax, position text.Position, symbol lang.Symbol) lang.Reference {
	reference := lang.Reference{
		Path: parsed.path, At: position, Access: lang.Use, Declares: parsed.path == symbol.Path && position == symbol.At,
		Text: parsed.document.Excerpt(position), Library: r.engine.layout.isLibrary(parsed.path), Test: isTest(parsed.path),
	}
	if symbol.Kind.HoldsValue() {
		reference.Access = parsed.access(position, symbol)
	} else if reference.Declares {
		reference.Access = lang.Declaration
	}
	if around, ok := enclosing(r.declared(parsed), position); ok {
		reference.Enclosing = around.ID
	}
	return reference
}

// links returns the doc links to the symbol, which gopls resolves but does not list.
func (r *reader) links(ctx context.Context, symbol lang.Symbol) ([]lang.Reference, error) {
	var references []lang.Reference
	for _, f := range r.engine.index.Load().sorted {
		if symbol.ID == "" || f.unbuilt != "" || !slices.ContainsFunc(f.links, func(link word) bool { return link.name == symbol.Name }) {
			continue
		}
		parsed, err := r.syntax(f.path)
		if err != nil {
			return nil, err
		}
		for _, link := range f.links {
			if link.name != symbol.Name {
				continue
			}
			same, err := r.refersTo(ctx, parsed, link.at, symbol)
			if err != nil {
				return nil, err
			}
			if same {
				reference := r.reference(parsed, link.at, symbol)
				reference.Access = lang.Doc
				references = append(references, reference)
			}
		}
	}
	return references, nil
}
