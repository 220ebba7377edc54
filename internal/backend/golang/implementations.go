package golang

import (
	"context"
	"go/ast"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/lsp"
)

// Implementations pairs the methods of interfaces with those of the types that
// satisfy them. A method that hides an embedded one does not override it.
func (e *engine) Implementations(
	ctx context.Context,
	symbol lang.Symbol,
	direction lang.Direction,
) ([]lang.Symbol, []lang.Gap, error) {
	if symbol.Kind != lang.Method {
		return nil, nil, nil
	}
	r := e.newReader()
	home, err := r.parse(symbol.Path)
	if err != nil {
		return nil, nil, err
	}
	abstract := slices.ContainsFunc(home.around(symbol.At), func(node ast.Node) bool {
		_, isInterface := node.(*ast.InterfaceType)
		return isInterface
	})
	if !abstract && direction == lang.Subtypes {
		return nil, nil, nil
	}
	if reason := e.unanswerable(symbol.Path); reason != "" {
		return nil, []lang.Gap{{Path: symbol.Path, Reason: reason}}, nil
	}
	methods, gaps, err := r.throughHierarchy(ctx, symbol, direction)
	if err != nil {
		return nil, nil, err
	}
	// gopls also knows the methods of local types and of aliases, but goes only one way.
	var locations []lsp.Location
	if abstract == (direction == lang.Subtypes) {
		locations, err = lsp.Implementation.Send(ctx, e, lsp.At(symbol.Path, home.document, symbol.At))
		if lsp.IsResponseError(err) {
			gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: "gopls could not search for it: " + err.Error()})
		} else if err != nil {
			return nil, nil, err
		}
	}
	if direction == lang.Supertypes {
		unnamed, err := r.unnamedSupertypes(ctx, symbol)
		if err != nil {
			return nil, nil, err
		}
		methods = append(methods, unnamed...)
	}
	r.preload(locations)
	for _, location := range locations {
		// The hierarchy has a gap for a file that cannot be read.
		if method, err := r.symbol(location); err == nil && (!method.Library || !method.Test) {
			methods = append(methods, method)
		}
	}
	return slices.DeleteFunc(methods, func(method lang.Symbol) bool { return samePlace(method, symbol) }), gaps, nil
}

func samePlace(a, b lang.Symbol) bool { return a.Path == b.Path && a.At == b.At }

// throughHierarchy returns the methods of the same name in the relatives of a method's type.
func (r *reader) throughHierarchy(
	ctx context.Context,
	method lang.Symbol,
	direction lang.Direction,
) ([]lang.Symbol, []lang.Gap, error) {
	owners, err := r.owners(ctx, method)
	if err != nil {
		return nil, nil, err
	}
	// A file that is not built can add a method only if it names it, or embeds a type that has it.
	gaps := append(r.engine.LoadGaps(), unreadGaps(r.engine.reach(method))...)
	if len(owners) == 0 && len(r.engine.otherBuilds(method)) > 0 {
		gaps = append(gaps, lang.Gap{
			Path: method.Path, Reason: "for an anonymous interface, modules outside its workspace are not searched",
		})
	}
	if direction == lang.Supertypes {
		owners, err = r.withEmbedders(ctx, owners, method)
		if err != nil {
			return nil, nil, err
		}
	}
	var methods []lang.Symbol
	for _, owner := range owners {
		relatives, more, err := r.engine.Hierarchy(ctx, owner, direction)
		if err != nil {
			return nil, nil, err
		}
		gaps = append(gaps, more...)
		for _, relative := range relatives {
			members, err := r.members(ctx, relative.Symbol, method.Name)
			if err != nil {
				return nil, nil, err
			}
			methods = append(methods, members...)
		}
	}
	return methods, gaps, nil
}

// owners returns the type that declares a method, unless that is an interface with no name.
func (r *reader) owners(ctx context.Context, method lang.Symbol) ([]lang.Symbol, error) {
	home, err := r.parse(method.Path)
	if err != nil {
		return nil, err
	}
	declares := func(field *ast.Field) bool { return home.position(field.Pos()) == method.At }
	var name *ast.Ident
	for _, node := range home.around(method.At) {
		switch node := node.(type) {
		case *ast.TypeSpec:
			if literal, ok := node.Type.(*ast.InterfaceType); ok && slices.ContainsFunc(literal.Methods.List, declares) {
				name = node.Name
			}
		case *ast.FuncDecl:
			if home.position(node.Name.Pos()) == method.At {
				name = typeName(node.Recv.List[0].Type)
			}
		}
	}
	if name == nil {
		return nil, nil
	}
	return r.engine.SymbolsAt(ctx, home.path, home.position(name.Pos()))
}

// withEmbedders adds the project's structs to which a method is promoted. With their
// other methods, they may satisfy interfaces that its own type does not.
func (r *reader) withEmbedders(ctx context.Context, owners []lang.Symbol, method lang.Symbol) ([]lang.Symbol, error) {
	for i := 0; i < len(owners); i++ {
		for _, f := range r.engine.index.Load().Sorted {
			for _, field := range f.declarations {
				if !field.Embedded || field.Name != owners[i].Name || f.excludedReason != "" {
					continue
				}
				parsed, err := r.parse(f.path)
				if err != nil {
					return nil, err
				}
				declared := r.declared(parsed)
				at := slices.IndexFunc(declared, func(outer lang.Symbol) bool { return outer.Handle+"#"+field.Name == field.Handle })
				if at < 0 || slices.ContainsFunc(owners, func(known lang.Symbol) bool { return samePlace(known, declared[at]) }) {
					continue
				}
				members, err := r.members(ctx, declared[at], method.Name)
				if err != nil {
					return nil, err
				}
				if len(members) == 1 && samePlace(members[0], method) {
					owners = append(owners, declared[at])
				}
			}
		}
	}
	return owners, nil
}

// members returns the method of a name that a type declares, or else has by embedding.
func (r *reader) members(ctx context.Context, owner lang.Symbol, name string) ([]lang.Symbol, error) {
	members, err := r.engine.declaredBeside(ctx, owner, name,
		func(symbol lang.Symbol) bool { return symbol.Handle == owner.Handle+"#"+name })
	if len(members) == 0 && err == nil {
		members, err = r.nearestMembers(ctx, owner, name)
	}
	// A type for another platform may have the same name.
	return slices.DeleteFunc(members, func(member lang.Symbol) bool {
		return member.Kind != lang.Method || r.engine.unanswerable(member.Path) != ""
	}), err
}
