package golang

import (
	"cmp"
	"context"
	"go/ast"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/text"
)

// Rename works from the references. gopls's own rename refuses a package with any error
// and a method that satisfies an interface, and covers one build only.
func (e *engine) Rename(ctx context.Context, plan *edit.Plan, renamings []lang.Renaming) error {
	v := e.newEditBuilder()
	for _, renaming := range renamings {
		if err := v.rename(ctx, plan, renaming); err != nil {
			return err
		}
		if err := renaming.AddReplacements(plan, v.spans); err != nil {
			return err
		}
	}
	return plan.EditAll(v.spans)
}

// refuseEntryPoint fails for a function that only the runtime calls.
func (r *reader) refuseEntryPoint(symbol lang.Symbol, name string) error {
	home, err := r.parse(symbol.Path)
	if err == nil && symbol.Kind == lang.Function && (name == "init" || name == "main" && home.tree.Name.Name == "main") {
		err = fault.New(fault.Unsupported, "the function %s is called implicitly by Go, so this would change the program's "+
			"behaviour", name).
			WithHint("Make this change by hand.")
	}
	return err
}

func (v *editBuilder) rename(ctx context.Context, plan *edit.Plan, renaming lang.Renaming) error {
	first := renaming.Symbols[0]
	if first.Name == renaming.NewName {
		return nil
	}
	if !token.IsIdentifier(renaming.NewName) {
		return fault.New(fault.InvalidArgument, "%q is not a valid Go identifier", renaming.NewName).WithHint("Choose another.")
	}
	for _, name := range []string{first.Name, renaming.NewName} {
		if err := v.refuseEntryPoint(first, name); err != nil {
			return err
		}
	}
	if err := v.refuseOrphanExample(first, renaming.NewName); err != nil {
		return err
	}
	if first.Kind.IsType() {
		fields, err := v.embeddedUses(ctx, renaming)
		if err != nil {
			return err
		}
		renaming.Uses = slices.Concat(renaming.Uses, fields)
	}
	spans, err := renaming.Spans(plan)
	if err != nil {
		return err
	}
	for path, some := range spans {
		v.spans[path] = append(v.spans[path], some...)
	}
	for _, symbol := range renaming.Symbols {
		if err := v.renameInDoc(symbol, renaming.NewName); err != nil {
			return err
		}
		if err := v.renameExamples(symbol, renaming.NewName); err != nil {
			return err
		}
	}
	return nil
}

// embeddedUses returns the uses of the fields that go by a type's name.
func (v *editBuilder) embeddedUses(ctx context.Context, renaming lang.Renaming) ([]lang.Reference, error) {
	var uses []lang.Reference
	for _, use := range renaming.Uses {
		parsed, err := v.parse(use.Path)
		if err != nil {
			return nil, err
		}
		nodes := parsed.around(use.At)
		at := slices.IndexFunc(nodes, func(node ast.Node) bool {
			field, ok := node.(*ast.Field)
			return ok && field.Names == nil && typeName(field.Type) == nodes[0]
		})
		if at < 0 {
			continue
		}
		if _, inStruct := nodes[at+2].(*ast.StructType); !inStruct {
			continue
		}
		field := lang.Symbol{Name: renaming.Symbols[0].Name, Kind: lang.Field, Path: use.Path, At: use.At}
		var places []place
		for _, f := range v.engine.reach(field) {
			other, err := v.parse(f.path)
			if err != nil || f.excludedReason != "" {
				continue // The references have a gap for it.
			}
			for _, position := range other.identifiers(field.Name) {
				if !slices.ContainsFunc(renaming.Uses, func(known lang.Reference) bool {
					return known.Path == f.path && known.At == position
				}) {
					places = append(places, place{other, position})
				}
			}
		}
		places, err = v.engine.referringTo(ctx, field, places)
		if err != nil {
			return nil, err
		}
		for _, p := range places {
			uses = append(uses, lang.Reference{Path: p.file.path, At: p.at})
		}
	}
	return uses, nil
}

// renameInDoc changes the name with which a doc comment begins.
func (v *editBuilder) renameInDoc(symbol lang.Symbol, newName string) error {
	home, err := v.parse(symbol.Path)
	if err != nil || symbol.ID == "" || symbol.Extent.Start.Line == symbol.At.Line {
		return err
	}
	start := home.document.ByteOffset(symbol.Extent.Start)
	line, _, _ := strings.Cut(home.document.Text[start:], "\n")
	offsets := text.WordOffsets(line, symbol.Name)
	if offsets != nil &&
		slices.Contains([]string{"//", "// A", "// An", "// The", "/*"}, strings.TrimSpace(line[:offsets[0]])) {
		v.replace(home, edit.Span{Start: start + offsets[0], End: start + offsets[0] + len(symbol.Name), Text: newName})
	}
	return nil
}

// renameExamples keeps go test's vet check from failing on an example of a name that is gone.
func (v *editBuilder) renameExamples(symbol lang.Symbol, newName string) error {
	if !token.IsExported(newName) || symbol.Handle == "" || symbol.Kind == lang.Field {
		return nil
	}
	old := "Example" + strings.ReplaceAll(symbol.Handle, "#", "_")
	for _, f := range v.engine.index.Load().Sorted {
		for _, example := range f.declarations {
			if !isTest(f.path) || filepath.Dir(f.path) != filepath.Dir(symbol.Path) || example.Kind != lang.Function ||
				!strings.HasPrefix(example.Name+"_", old+"_") {
				continue
			}
			parsed, err := v.parse(f.path)
			if err != nil {
				return err
			}
			end := parsed.document.ByteOffset(example.At) + len(old)
			v.replace(parsed, edit.Span{Start: end - len(symbol.Name), End: end, Text: newName})
		}
	}
	return nil
}

// exampleName has the type or function, and the method, that an example is for. What follows in lower case is a suffix.
var exampleName = regexp.MustCompile(`^Example(\p{Lu}[^_]*)(?:_(\p{Lu}[^_]*))?`)

// refuseOrphanExample fails if an example would be named after nothing, which go test's vet check rejects.
func (v *editBuilder) refuseOrphanExample(symbol lang.Symbol, newName string) error {
	before := exampleName.FindStringSubmatch(symbol.Name)
	after := exampleName.FindStringSubmatch(newName)
	if symbol.Kind != lang.Function || !isTest(symbol.Path) || after == nil || before != nil && before[0] == after[0] {
		return nil
	}
	name := cmp.Or(after[2], after[1])
	for _, f := range v.engine.index.Load().FilesContaining(name) {
		if slices.ContainsFunc(f.declarations, func(declared lang.Symbol) bool { return declared.Name == name }) {
			return nil
		}
	}
	return fault.New(fault.InvalidArgument, "go test rejects an example named %s, since nothing is named %s", newName, name).
		WithHint("Rename what the example is for, and it follows. To tell examples apart, add a suffix such as _second.")
}
