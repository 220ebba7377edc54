package kotlin

import (
	"context"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/text"
)

// WithCounterparts adds to some symbols the JVM's actual declarations for expected ones, and the reverse. A member that
// an actual class inherits or has as an alias may be in Java or a library, and is then only a Target.
func (s *State) WithCounterparts(ctx context.Context, symbols ...lang.Symbol) ([]lang.Symbol, error) {
	symbols = slices.Clone(symbols)
	files := slices.DeleteFunc(s.containing("actual"), func(f *file) bool {
		return len(s.moduleOf(f).Common) == 0 || f.outline.Load() == nil
	})
	if len(files) == 0 {
		return symbols, nil
	}
	var names []string
	for _, symbol := range symbols {
		names = append(names, symbol.Name)
		if symbol.Kind == lang.Constructor {
			names = append(names, s.aliasesOf(symbol.Name)...)
		}
	}
	if !slices.ContainsFunc(s.containing(names...), func(f *file) bool { return f.Common != "" && f.words.Has("expect") }) {
		return symbols, nil
	}
	var pairs [][]declaration
	if err := s.ask(ctx, "counterparts", lsp.Object{"files": copiesOf(files), "words": names}, &pairs); err != nil {
		return nil, err
	}
	for _, pair := range pairs {
		keys := s.keysOf(symbols...)
		others := slices.DeleteFunc(slices.Clone(pair), func(d declaration) bool { return slices.Contains(keys, d.Key) })
		if len(others) < len(pair) {
			symbols = append(symbols, s.targets(others)...)
		}
	}
	return symbols, nil
}

// ActualOwners returns the actual classes or type aliases for the expected class that has a member.
func (s *State) ActualOwners(ctx context.Context, member lang.Symbol) ([]lang.Symbol, error) {
	owner := s.ownerOf(member)
	if owner.ID == member.ID || owner.ID == "" {
		return nil, nil
	}
	return s.Actuals(ctx, s.files[member.Path].symbol(owner))
}

// aliasedOwnerGaps returns one for a member of an expected class, if a type alias makes another class the actual one.
func (s *State) aliasedOwnerGaps(ctx context.Context, member lang.Symbol) (gaps []lang.Gap, err error) {
	owners, err := s.ActualOwners(ctx, member)
	for _, owner := range owners {
		if owner.Kind == lang.Type {
			reason := "on the JVM, " + owner.Name + " is an alias of another class, whose " + member.Name + " is not searched"
			gaps = append(gaps, lang.Gap{Path: owner.Path, Reason: reason, Implicit: true})
		}
	}
	return gaps, err
}

// missingActuals returns the errors for expected declarations with no actual one, which the front end leaves to the linker.
// It counts them by name. The front end finds an actual declaration that does not fit.
func missingActuals(files []*file) (problems []lang.Problem) {
	type name struct{ module, packageName, simple string }
	type placed struct {
		declaration
		file *file
	}
	var expected []placed
	surplus := map[name]int{}
	actuals := map[name][]string{}
	for _, f := range files {
		for _, d := range f.outline.Load().Declarations {
			key := name{f.Module, f.packageName(), d.Name}
			switch {
			case d.Depth > 0:
			case isMarked(d.Signature, "actual"):
				surplus[key]--
				actuals[key] = append(actuals[key], d.ID)
			case f.Common != "" && isMarked(d.Signature, "expect") && !slices.Contains(d.Annotations, "OptionalExpectation"):
				surplus[key]++
				expected = append(expected, placed{d, f})
			}
		}
	}
	for _, d := range expected {
		f := d.file
		if key := (name{f.Module, f.packageName(), d.Name}); surplus[key] > 0 && !slices.Contains(actuals[key], d.ID) {
			at := f.document.AtUTF16(d.Offset)
			problems = append(problems, lang.Problem{
				Path: f.Path, At: at, Severity: lang.Error, Code: "NO_ACTUAL_FOR_EXPECT", Text: f.document.Excerpt(at), Test: f.Test,
				Message: "Expected " + d.Name + " has no actual declaration for the JVM.",
			})
		}
	}
	return problems
}

// IsCommon reports whether a file is in a source set that other platforms compile too.
func (s *State) IsCommon(path string) bool { return s.files[path] != nil && s.files[path].Common != "" }

// Actuals returns the JVM's declarations for an expected one, and nothing for any other.
func (s *State) Actuals(ctx context.Context, symbol lang.Symbol) ([]Target, error) {
	if !s.IsCommon(symbol.Path) || !isMarked(s.outermost(symbol).Signature, "expect") {
		return nil, nil
	}
	all, err := s.WithCounterparts(ctx, symbol)
	if err != nil {
		return nil, err
	}
	return all[1:], nil
}

// outermost returns the top-level declaration around a symbol, or the zero value.
func (s *State) outermost(symbol lang.Symbol) declaration {
	if f := s.files[symbol.Path]; f != nil && f.outline.Load() != nil {
		offset := f.document.UTF16Offset(symbol.At)
		for _, d := range f.outline.Load().Declarations {
			if d.Depth == 0 && d.Start <= offset && offset < d.End {
				return d
			}
		}
	}
	return declaration{}
}

// IsActual reports whether a declaration is one platform's version of an expected one.
func IsActual(symbol lang.Symbol) bool { return isMarked(symbol.Signature, "actual") }

// isMarked reports whether a signature has the modifier expect or actual. Both are common as names too.
func isMarked(signature, modifier string) bool {
	words := text.Words(signature)
	keyword := slices.IndexFunc(words, func(word string) bool { return slices.Contains(declarationKeywords, word) })
	return slices.Contains(words[:max(keyword, 0)], modifier)
}

var declarationKeywords = []string{"fun", "val", "var", "class", "interface", "object", "typealias", "constructor"}
