package java

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// Rename works from the references. Eclipse's refactoring finds them with the model's search, which misses some.
func (e *engine) Rename(ctx context.Context, plan *edit.Plan, renamings []lang.Renaming) error {
	return e.newEditBuilder(plan).renameAll(ctx, renamings)
}

func (v *editBuilder) renameAll(ctx context.Context, renamings []lang.Renaming) error {
	plan := v.plan
	// What Lombok makes of a field follows that field.
	withField := slices.ContainsFunc(renamings, func(r lang.Renaming) bool { return r.Symbols[0].Kind.HoldsValue() })
	for _, renaming := range renamings {
		if err := v.refuseGenerated(ctx, renaming.Symbols, withField); err != nil {
			return err
		}
		if err := v.rename(ctx, renaming); err != nil {
			return err
		}
		if err := renaming.AddReplacements(plan, v.spans); err != nil {
			return err
		}
	}
	if err := v.commit(); err != nil {
		return err
	}
	for _, renaming := range renamings {
		first := renaming.Symbols[0]
		if first.Kind.IsType() &&
			first.ID == qualified(v.Lookup(first.Path).packageName, stemOf(first.Path)) {
			return plan.Move(first.Path, filepath.Join(filepath.Dir(first.Path), renaming.NewName+".java"))
		}
	}
	return nil
}

func stemOf(path string) string { return strings.TrimSuffix(filepath.Base(path), ".java") }

func qualified(packageName, name string) string { return strings.TrimPrefix(packageName+"."+name, ".") }

// refuseGenerated fails for declarations that a build would bring back as they are.
func (v *editBuilder) refuseGenerated(ctx context.Context, symbols []lang.Symbol, allowLombok bool) error {
	for _, symbol := range symbols {
		if symbol.Generated {
			return fault.New(fault.Unsupported, "%s is declared in %s, which the build generates", symbol.Name, v.relative(symbol.Path)).
				WithHint("Change what it is generated from, and build.")
		}
		generated, err := v.isGenerated(ctx, symbol)
		if err != nil {
			return err
		}
		if generated && !allowLombok {
			return fault.New(fault.Unsupported, "Lombok generates %s in %s", symbol.Name, v.relative(symbol.Path)).
				WithHint("Change the field or the annotation that it is made from. rename with `renameAccessors` takes a field's accessors along.")
		}
	}
	return nil
}

func (v *editBuilder) rename(ctx context.Context, renaming lang.Renaming) error {
	if renaming.Symbols[0].Name == renaming.NewName {
		return nil
	}
	if !isName(renaming.NewName) {
		return fault.New(fault.InvalidArgument, "%q is not a name in Java", renaming.NewName).WithHint("Choose another.")
	}
	renaming.Uses = slices.Clone(renaming.Uses)
	imported := 0
	for i, symbol := range renaming.Symbols {
		generated, err := v.isGenerated(ctx, symbol)
		if err != nil {
			return err
		}
		if generated || i > 0 && !v.Lookup(symbol.Path).mentions("record") {
			continue
		}
		uses, members, err := v.linkedNames(ctx, symbol)
		if err != nil {
			return err
		}
		renaming.Uses = append(renaming.Uses, uses...)
		imported = max(imported, members)
	}
	byFile := map[string][]lang.Reference{}
	for _, use := range renaming.Uses {
		if !use.Generated {
			byFile[use.Path] = append(byFile[use.Path], use)
		}
	}
	for path, uses := range byFile {
		document, _, err := v.read(ctx, path)
		if err != nil {
			return err
		}
		if imported > len(renaming.Symbols) {
			uses = v.splitImports(document, uses, renaming)
		}
		v.spans[path] = append(v.spans[path], respell(document, uses, renaming)...)
	}
	return nil
}

// linkedNames returns the places besides its references that have a symbol's name, and
// how many members a static import of it brings in.
func (v *editBuilder) linkedNames(ctx context.Context, symbol lang.Symbol) ([]lang.Reference, int, error) {
	place, err := v.targetAt(ctx, symbol.Path, symbol.At)
	if err != nil {
		return nil, 0, err
	}
	c, err := v.candidates(ctx, symbol)
	if err != nil {
		return nil, 0, err
	}
	var reply struct {
		Places    []target
		Component *declaration
		Imported  int
	}
	if err := v.propose(ctx, "namesakes", lsp.Object{"targets": []target{place}, "files": c.served}, &reply); err != nil {
		return nil, 0, err
	}
	var uses []lang.Reference
	for _, found := range reply.Places {
		use, err := v.reference(ctx, match{File: found.File, Offset: found.Offset}, symbol)
		if err != nil {
			return nil, 0, err
		}
		uses = append(uses, use)
	}
	if reply.Component == nil {
		return uses, reply.Imported, nil
	}
	component, err := v.symbol(ctx, *reply.Component)
	if err != nil {
		return nil, 0, err
	}
	uses, _, err = v.engine.References(ctx, component, false)
	if err != nil {
		return nil, 0, err
	}
	more, _, err := v.linkedNames(ctx, component)
	return append(uses, more...), 0, err
}

// splitImports is for a member that shares its static imports with others of its name. It
// returns the uses in a file without an import that those others still need.
func (v *editBuilder) splitImports(document *text.Document, uses []lang.Reference, renaming lang.Renaming) []lang.Reference {
	old := renaming.Symbols[0].Name
	code := syntax.Java.Mask(document.Text)
	for _, line := range importsOf(document.Text) {
		at := slices.IndexFunc(uses, func(use lang.Reference) bool {
			return line.start <= document.ByteOffset(use.At) && document.ByteOffset(use.At) < line.end
		})
		if at < 0 {
			continue
		}
		renamed, stays := false, false
		for _, offset := range text.WordOffsets(code, old) {
			if before := strings.TrimSpace(code[:offset]); !strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "::") {
				isUse := slices.ContainsFunc(uses, func(use lang.Reference) bool { return use.At == document.AtByte(offset) })
				renamed, stays = renamed || isUse, stays || !isUse
			}
		}
		if path := uses[at].Path; renamed && stays {
			v.imports[path] = append(v.imports[path], importChange{Next: strings.TrimSuffix(line.name, old) + renaming.NewName})
		}
		if stays {
			uses = slices.Delete(uses, at, at+1)
		}
	}
	return uses
}

var (
	annotationStart = regexp.MustCompile(`@\s*[\pL\pN_$.]+\s*\(\s*$`)
	namedValue      = regexp.MustCompile(`^value\s*=[^=]`)
)

// respell returns the spans that give the uses in a file the new name.
func respell(document *text.Document, uses []lang.Reference, renaming lang.Renaming) (spans []edit.Span) {
	old, code := renaming.Symbols[0].Name, ""
	if old == "value" && renaming.Symbols[0].Kind == lang.Method {
		code = syntax.Java.Mask(document.Text)
	}
	for _, use := range uses {
		offset := document.ByteOffset(use.At)
		// Only the element called value can be set without its name.
		if code != "" && annotationStart.MatchString(code[strings.LastIndexByte(code[:offset], ';')+1:offset]) &&
			!namedValue.MatchString(code[offset:]) {
			spans = append(spans, edit.Span{Start: offset, End: offset, Text: renaming.NewName + " = "})
		} else if word, start := document.WordAt(use.At); word == old && start == use.At {
			spans = append(spans, edit.Span{Start: offset, End: offset + len(old), Text: renaming.NewName})
		} else if within := strings.LastIndex(word, old); within >= 0 && start == use.At && renaming.Symbols[0].Kind.IsType() {
			// It is a generated type that is named after this one.
			spans = append(spans, edit.Span{Start: offset + within, End: offset + within + len(old), Text: renaming.NewName})
		}
	}
	return spans
}
