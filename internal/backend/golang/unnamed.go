package golang

import (
	"context"
	"go/ast"
	"regexp"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// gopls pairs a method only with the interfaces that a package declares at its top level. Asked at the method
// of any other interface, it does find the implementations, so the index lists those methods.

// unnamedMethods returns the methods of a file's interface literals and local interfaces.
func (s *parsedFile) unnamedMethods() []lang.Symbol {
	named := map[ast.Node]bool{}
	for _, declaration := range s.tree.Decls {
		if group, ok := declaration.(*ast.GenDecl); ok {
			for _, spec := range group.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok && !spec.Assign.IsValid() {
					named[spec.Type] = true
				}
			}
		}
	}
	var methods []lang.Symbol
	for node := range ast.Preorder(s.tree) {
		literal, ok := node.(*ast.InterfaceType)
		if !ok || named[node] {
			continue
		}
		for _, field := range literal.Methods.List {
			for _, name := range field.Names {
				methods = append(methods, lang.Symbol{Name: name.Name, Kind: lang.Method, Path: s.path, At: s.position(name.Pos())})
			}
		}
	}
	return methods
}

// unnamedSupertypes returns the methods of unnamed and local interfaces that a method implements.
func (r *reader) unnamedSupertypes(ctx context.Context, method lang.Symbol) ([]lang.Symbol, error) {
	if method.Kind != lang.Method {
		return nil, nil
	}
	var found []lang.Symbol
	for _, f := range r.engine.reach(method) {
		for _, abstract := range f.unnamedMethods {
			if abstract.Name != method.Name || samePlace(abstract, method) || r.engine.unanswerable(f.path) != "" {
				continue
			}
			parsed, err := r.parse(f.path)
			if err != nil {
				return nil, err
			}
			at := lsp.At(f.path, parsed.document, abstract.At)
			implementations, err := lsp.Implementation.Try(ctx, r.engine, at)
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(implementations, func(location lsp.Location) bool { return r.declares(location, method) }) {
				symbol, err := r.symbol(lsp.Location{URI: at.TextDocument.URI, Range: lsp.Range{Start: at.Position}})
				if err != nil {
					return nil, err
				}
				found = append(found, symbol)
			}
		}
	}
	return found, nil
}

func (r *reader) declares(location lsp.Location, symbol lang.Symbol) bool {
	if path, _ := text.PathOf(location.URI); path != symbol.Path {
		return false
	}
	_, at, err := r.locate(location)
	return err == nil && at == symbol.At
}

// usesThroughUnnamed returns the calls that may reach a method through an unnamed or local interface, and the
// declarations in those interfaces.
func (r *reader) usesThroughUnnamed(ctx context.Context, method lang.Symbol) ([]lang.Reference, error) {
	abstracts, err := r.unnamedSupertypes(ctx, method)
	if err != nil {
		return nil, err
	}
	var references []lang.Reference
	for _, abstract := range abstracts {
		home, err := r.parse(abstract.Path)
		if err != nil {
			return nil, err
		}
		references = append(references, r.reference(home, abstract.At, abstract))
		params := lsp.ReferenceParams{PositionParams: lsp.At(abstract.Path, home.document, abstract.At)}
		locations, err := lsp.References.Try(ctx, r.engine, params)
		if err != nil {
			return nil, err
		}
		var places []place
		for _, location := range locations {
			if parsed, at, err := r.locate(location); err == nil && !r.engine.layout.isLibrary(parsed.path) {
				places = append(places, place{parsed, at})
			}
		}
		// gopls adds the uses of the other implementations.
		places, err = r.engine.referringTo(ctx, abstract, places)
		if err != nil {
			return nil, err
		}
		for _, use := range places {
			references = append(references, r.reference(use.file, use.at, abstract))
		}
	}
	return references, nil
}

// assertedMethod matches the signatures that common packages look for with a type assertion, which no compiler checks.
var assertedMethod = regexp.MustCompile(`\) (?:Unwrap\(\) (?:\[\])?error|Is\((?:\w+ )?error\) bool|` +
	`As\((?:\w+ )?(?:any|interface\{\})\) bool|(?:Go)?String\(\) string|(?:Unm|M)arshal(?:JSON|Text|XML|Binary|YAML)\()`)

// implicitUses returns a gap if a library may call a method without the project's code naming it.
func implicitUses(method lang.Symbol) []lang.Gap {
	if method.Kind != lang.Method || method.Library || !assertedMethod.MatchString(method.Signature) {
		return nil
	}
	reason := "libraries call " + method.Name + " through a type assertion, and those calls are not found"
	return []lang.Gap{{Path: method.Path, Reason: reason, Implicit: true}}
}
