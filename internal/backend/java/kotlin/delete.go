package kotlin

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/edit"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/syntax"
)

// Delete removes declarations, and the imports that only they needed. A file goes with its last one.
func (s *State) Delete(ctx context.Context, plan *edit.Plan, symbols []lang.Symbol) error {
	symbols, err := s.WithCounterparts(ctx, symbols...)
	if err != nil {
		return err
	}
	edits := s.NewEdits()
	byFile := map[string][]lang.Symbol{}
	for _, symbol := range symbols {
		if IsSource(symbol.Path) {
			byFile[symbol.Path] = append(byFile[symbol.Path], symbol)
		}
	}
	for path, own := range byFile {
		f, o, err := s.outlined(ctx, path)
		if err != nil {
			return err
		}
		var parts []edit.Span
		for _, symbol := range own {
			part, err := f.partFor(symbol)
			if err != nil {
				return err
			}
			parts = append(parts, part)
		}
		isGone := func(d declaration) bool {
			name := f.byteAt(d.Offset)
			return slices.ContainsFunc(parts, func(part edit.Span) bool { return part.Start <= name && name < part.End })
		}
		if !o.Broken && !slices.ContainsFunc(o.Declarations, func(d declaration) bool { return !isGone(d) }) {
			if err := plan.Delete(path); err != nil {
				return err
			}
			continue
		}
		before, after := f.codeOutside(), f.codeOutside(parts...)
		for _, line := range o.Imports {
			if mayNeed(before, line) && !mayNeed(after, line) {
				parts = append(parts, edit.Span{Start: f.byteAt(line.Start), End: f.byteAt(line.End)})
			}
		}
		slices.SortFunc(parts, func(a, b edit.Span) int { return a.Start - b.Start })
		for _, span := range syntax.Removals(f.document.Text, parts...) {
			edits.add(f, span.Start, span.End, span.Text)
		}
	}
	return edits.Commit(plan)
}

func (f *file) partFor(symbol lang.Symbol) (edit.Span, error) {
	part := edit.Span{Start: f.document.ByteOffset(symbol.Extent.Start), End: f.document.ByteOffset(symbol.Extent.End)}
	isWithin := func(d declaration) bool {
		return d.Kind == lang.Constructor && f.byteAt(d.Start) <= part.Start && part.End <= f.byteAt(d.End) && symbol.Kind == lang.Field
	}
	if isParameter(symbol) || symbol.Generated || slices.ContainsFunc(f.outline.Load().Declarations, isWithin) {
		return part, fault.New(fault.Unsupported, "%s is a parameter, or is generated", symbol.Name).
			WithHint("Use change_signature to remove a parameter.")
	}
	// An enum's last entry holds the semicolon before its members.
	if symbol.Kind == lang.Constant && strings.HasSuffix(f.document.Text[:part.End], ";") && !hasModifier(symbol.Signature, "const") {
		part.End--
	}
	return part, nil
}

var (
	inertAnnotation = regexp.MustCompile(`^(Jvm\w+|Deprecated|Suppress\w*|OptIn|Throws|Volatile|Synchronized|PublishedApi|\w*Test)$`)
	// valueWithCall matches the masked rest of a property whose initializer or delegate calls something.
	valueWithCall = regexp.MustCompile(`^[^={\n]*(=|\bby\b)(?s:.*)[({]`)
)

// DeletionEffect says how deleting a declaration that nothing names may change the program, or returns "".
func (s *State) DeletionEffect(symbol lang.Symbol) string {
	for _, name := range s.Annotations(symbol) {
		if !inertAnnotation.MatchString(name) {
			return "a framework may find " + symbol.Name + " by its annotation @" + name + ", and use it without naming it"
		}
	}
	f := s.files[symbol.Path]
	if f == nil || !symbol.Kind.HoldsValue() {
		return ""
	}
	if symbol.Kind == lang.Constant && !hasModifier(symbol.Signature, "const") {
		return "the enum's entries, valueOf and ordinals may depend on " + symbol.Name
	}
	rest := f.document.Text[f.document.ByteOffset(symbol.At):f.document.ByteOffset(symbol.Extent.End)]
	if valueWithCall.MatchString(syntax.Kotlin.Mask(rest)) && !strings.Contains(rest, "by lazy") && !strings.Contains(rest, "get()") {
		return "the initializer of " + symbol.Name + " calls something, which may have an effect"
	}
	return ""
}
