package golang

import (
	"context"
	"go/ast"
	"path/filepath"
	"slices"

	"sextant/internal/lang"
)

// maxOwners bounds the types that are searched for a promoted member.
const maxOwners = 20

// promoted returns the members that a name such as ReadCloser#Close reaches through
// embedding. Each gets that name as an alias.
func (e *engine) promoted(ctx context.Context, name lang.Name) ([]lang.Symbol, error) {
	ownerName := name.Owner()
	if ownerName.Last() == "" {
		return nil, nil
	}
	misfit := func(symbol lang.Symbol) bool { return !symbol.Kind.IsType() || ownerName.Fit(symbol) == lang.NoFit }
	owners, _, err := e.Declarations(ctx, []string{ownerName.Last()}, false)
	owners = slices.DeleteFunc(owners, misfit)
	if err == nil && len(owners) == 0 {
		owners, err = e.inLibraries(ctx, ownerName, false)
		owners = slices.DeleteFunc(owners, misfit)
	}
	if err != nil {
		return nil, err
	}
	var all []lang.Symbol
	r := e.newReader()
	for _, owner := range owners[:min(len(owners), maxOwners)] {
		members, err := r.nearestMembers(ctx, owner, name.Last())
		if err != nil {
			return nil, err
		}
		for _, member := range members {
			for _, spelling := range append([]string{owner.ID}, owner.Aliases...) {
				member.Aliases = append(member.Aliases, spelling+"#"+member.Name)
			}
			all = append(all, member)
		}
	}
	return all, nil
}

// nearestMembers searches the embedded types level by level, as the compiler does.
func (r *reader) nearestMembers(ctx context.Context, owner lang.Symbol, name string) ([]lang.Symbol, error) {
	seen := map[string]bool{owner.ID: true}
	for level := []lang.Symbol{owner}; len(level) > 0; {
		var next, members []lang.Symbol
		for _, outer := range level {
			embedded, err := r.embedded(ctx, outer)
			if err != nil {
				return nil, err
			}
			for _, inner := range embedded {
				if seen[inner.ID] || !inner.Kind.IsType() {
					continue
				}
				found, err := r.engine.declaredBeside(ctx, inner, name,
					func(symbol lang.Symbol) bool { return symbol.Handle == inner.Handle+"#"+name })
				if err != nil {
					return nil, err
				}
				seen[inner.ID] = true
				next = append(next, inner)
				members = append(members, found...)
			}
		}
		level = next
		if len(members) > 0 {
			return members, nil
		}
	}
	return nil, nil
}

// embedded returns the types that a type embeds, or is an alias of.
func (r *reader) embedded(ctx context.Context, outer lang.Symbol) ([]lang.Symbol, error) {
	parsed, err := r.parse(outer.Path)
	if err != nil || r.engine.unanswerable(outer.Path) != "" {
		return nil, err
	}
	nodes := parsed.around(outer.At)
	if len(nodes) < 2 {
		return nil, nil
	}
	spec, ok := nodes[1].(*ast.TypeSpec)
	if !ok {
		return nil, nil
	}
	var fields []*ast.Field
	switch literal := spec.Type.(type) {
	case *ast.StructType:
		fields = literal.Fields.List
	case *ast.InterfaceType:
		fields = literal.Methods.List
	default:
		if spec.Assign.IsValid() {
			fields = []*ast.Field{{Type: literal}}
		}
	}
	var types []lang.Symbol
	for _, field := range fields {
		if name := typeName(field.Type); name != nil && len(field.Names) == 0 {
			found, err := r.resolve(ctx, parsed, parsed.position(name.Pos()))
			if err != nil {
				return nil, err
			}
			types = append(types, found...)
		}
	}
	return types, nil
}

// declaredBeside is declaredIn for the files of a symbol's package.
func (e *engine) declaredBeside(
	ctx context.Context,
	symbol lang.Symbol,
	name string,
	keep func(lang.Symbol) bool,
) ([]lang.Symbol, error) {
	dir := filepath.Dir(symbol.Path)
	if e.layout.isLibrary(dir) {
		libraries, err := e.packages.Load().libraries()
		if err != nil || libraries[dir] == nil {
			return nil, err
		}
		return e.declaredIn(ctx, libraries[dir].files(), name, keep)
	}
	var files []string
	for _, f := range e.index.Load().FilesContaining(name) {
		if filepath.Dir(f.path) == dir && f.words != nil && f.mentions(name) {
			files = append(files, f.path)
		}
	}
	return e.declaredIn(ctx, files, name, keep)
}
