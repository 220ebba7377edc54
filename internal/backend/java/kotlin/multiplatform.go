package kotlin

import (
	"context"
	"slices"

	"sextant/internal/lang"
	"sextant/internal/lsp"
)

// WithCounterparts adds to some symbols the JVM's actual declarations for expected ones, and the reverse.
func (s *State) WithCounterparts(ctx context.Context, symbols ...lang.Symbol) ([]lang.Symbol, error) {
	symbols = slices.Clone(symbols)
	var names []string
	for _, symbol := range symbols {
		if f := s.files[symbol.Path]; f != nil && IsSource(f.Path) && len(s.moduleOf(f).Common) > 0 {
			names = append(names, symbol.Name)
		}
	}
	files := slices.DeleteFunc(s.containing(names...), func(f *file) bool {
		return !f.words.Has("actual") || len(s.moduleOf(f).Common) == 0 || f.outline.Load() == nil
	})
	if len(files) == 0 {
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
	if owner.ID == member.ID || !hasModifier(owner.Signature, "expect") {
		return nil, nil
	}
	types, err := s.WithCounterparts(ctx, s.files[member.Path].symbol(owner))
	if err != nil {
		return nil, err
	}
	return types[1:], nil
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
// It goes by names. The front end finds an actual declaration that does not fit.
func (s *State) missingActuals(files []*file) (problems []lang.Problem) {
	type name struct{ module, packageName, simple string }
	actuals := map[name]bool{}
	for _, f := range files {
		for _, d := range f.outline.Load().Declarations {
			if d.Depth == 0 && hasModifier(d.Signature, "actual") {
				actuals[name{f.Module, f.packageName(), d.Name}] = true
			}
		}
	}
	for _, f := range files {
		for _, d := range f.outline.Load().Declarations {
			isRequired := f.Common != "" && d.Depth == 0 && hasModifier(d.Signature, "expect") &&
				!slices.Contains(d.Annotations, "OptionalExpectation")
			if isRequired && !actuals[name{f.Module, f.packageName(), d.Name}] {
				at := f.document.AtUTF16(d.Offset)
				problems = append(problems, lang.Problem{
					Path: f.Path, At: at, Severity: lang.Error, Code: "NO_ACTUAL_FOR_EXPECT", Text: f.document.Excerpt(at), Test: f.Test,
					Message: "Expected " + d.Name + " has no actual declaration for the JVM.",
				})
			}
		}
	}
	return problems
}

// IsActual reports whether a declaration is one platform's version of an expected one.
func IsActual(symbol lang.Symbol) bool { return hasModifier(symbol.Signature, "actual") }
