package rust

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/lsp"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

// A type's supertypes are the traits that it implements, and a trait's are its supertraits.

// A site is a place in a file.
type site struct {
	path   string
	code   generic.MaskedDocument
	offset int
}

func (s site) at() text.Position { return s.code.AtByte(s.offset) }

func (s site) gap(reason string) lang.Gap {
	return lang.Gap{Path: s.path, Local: true, Reason: fmt.Sprintf("the impl on line %d %s", s.at().Line, reason)}
}

type locationsRequest = lsp.Request[lsp.PositionParams, lsp.Locations]

// sites asks the server about a symbol. Of the answers in libraries, it keeps those that are wanted.
func sites(ctx context.Context, e *generic.Engine, symbol lang.Symbol, request locationsRequest, libraries bool) ([]site, error) {
	code, err := e.ReadMasked(symbol.Path)
	if err != nil {
		return nil, err
	}
	locations, err := request.Send(ctx, e.OnFile(symbol.Path), lsp.At(symbol.Path, code.Document, symbol.At))
	if err != nil {
		return nil, err
	}
	var found []site
	codes := map[string]generic.MaskedDocument{symbol.Path: code}
	for _, location := range locations {
		path, _ := text.PathOf(location.URI)
		path = text.Canonical(path)
		if !libraries && !text.Within(e.Options.Root, path) {
			continue
		}
		if _, read := codes[path]; !read {
			codes[path], err = e.ReadMasked(path)
			if err != nil {
				return nil, err
			}
		}
		found = append(found, site{path, codes[path], codes[path].ByteOffset(location.Range.Start.In(codes[path].Document))})
	}
	return found, nil
}

func meant(ctx context.Context, e *generic.Engine, s site, keep func(lang.Kind) bool) ([]lang.Symbol, error) {
	symbols, err := e.SymbolsAt(ctx, s.path, s.at())
	return slices.DeleteFunc(symbols, func(symbol lang.Symbol) bool { return !keep(symbol.Kind) }), err
}

func isTrait(kind lang.Kind) bool { return kind == lang.Interface }

func related(
	ctx context.Context,
	e *generic.Engine,
	symbol lang.Symbol,
	direction lang.Direction,
) ([]lang.Symbol, []lang.Gap, error) {
	switch {
	case isTrait(symbol.Kind) && direction == lang.Supertypes:
		return supertraits(ctx, e, symbol)
	case isTrait(symbol.Kind):
		return implementers(ctx, e, symbol)
	case direction == lang.Supertypes:
		return traitsOf(ctx, e, symbol)
	default:
		return nil, nil, nil
	}
}

// topLevel blanks a header's brackets, with what stands within them.
func topLevel(header string) string {
	blanked := []byte(header)
	depths := syntax.Depths(header)
	for i := range blanked {
		if depths[i] > 0 || i > 0 && depths[i-1] > 0 {
			blanked[i] = ' '
		}
	}
	return string(blanked)
}

// traitHeader returns the top level of what lies between a trait's name and its body.
func traitHeader(masked string) string {
	if end := syntax.IndexOutside(masked, "{;"); end >= 0 {
		masked = masked[:end]
	}
	return topLevel(masked)
}

var (
	// bounds matches the bounds of a trait itself, and bound one of them, with its last name as the group.
	bounds = regexp.MustCompile(`(?s)(?:^\s*|\bSelf\s*):\s*([^:].*?)(?:\bwhere\b|,|$)`)
	bound  = regexp.MustCompile(`(?:^|\+)\s*(?:(?:for|const|\[const\])\s+)?(?:::)?(?:\w+::)*([\pL_]\w*)`)
	// implemented matches from the trait's name to the type's, and implementer from there to the type's last name.
	implemented = regexp.MustCompile(`(!\s*)?(?:\w+::)*([\pL_]\w*)\s+for\s+$`)
	implementer = regexp.MustCompile(`^(?:[&\s]|'\w+|\bmut\b|\bdyn\b)*(?:::)?(?:\w+::)*([\pL_]\w*)`)
	implKeyword = regexp.MustCompile(`\bimpl\b[^{};]*$`)
	deriving    = regexp.MustCompile(`\bderive\s*\([^()]*$`)
)

func supertraits(ctx context.Context, e *generic.Engine, trait lang.Symbol) (found []lang.Symbol, gaps []lang.Gap, _ error) {
	code, err := e.ReadMasked(trait.Path)
	if err != nil {
		return nil, nil, err
	}
	start := code.ByteOffset(trait.At) + len(trait.Name)
	header := traitHeader(code.Masked[start:])
	for _, list := range bounds.FindAllStringSubmatchIndex(header, -1) {
		for _, name := range bound.FindAllStringSubmatchIndex(header[list[2]:list[3]], -1) {
			traits, err := meant(ctx, e, site{trait.Path, code, start + list[2] + name[2]}, isTrait)
			if err != nil {
				return nil, nil, err
			}
			found = append(found, traits...)
			if len(traits) == 0 {
				gaps = append(gaps, lang.Gap{Path: trait.Path, Reason: "a bound of " + trait.Name + " does not resolve to a known trait"})
			}
		}
	}
	return found, gaps, nil
}

// before returns enough of the code before a site to hold the start of its impl block or attribute.
func (s site) before() string { return s.code.Masked[max(0, s.offset-2000):s.offset] }

func (s site) derives() bool {
	return deriving.MatchString(s.before()) || strings.HasPrefix(s.code.Masked[s.offset:], "#[")
}

func implementers(ctx context.Context, e *generic.Engine, trait lang.Symbol) (found []lang.Symbol, gaps []lang.Gap, _ error) {
	impls, err := sites(ctx, e, trait, lsp.Implementation, false)
	if err != nil {
		return nil, nil, err
	}
	for _, s := range impls {
		var types []lang.Symbol
		if s.derives() {
			outline, _, err := e.Outline(ctx, s.path)
			if err != nil {
				return nil, nil, err
			}
			types = slices.DeleteFunc(outline, func(symbol lang.Symbol) bool {
				return !symbol.Kind.IsType() || !symbol.Extent.Contains(s.at())
			})
		} else if name := implementer.FindStringSubmatchIndex(s.code.Masked[s.offset:]); name != nil {
			types, err = meant(ctx, e, site{s.path, s.code, s.offset + name[2]}, lang.Kind.IsType)
			if err != nil {
				return nil, nil, err
			}
		}
		found = append(found, types...)
		if len(types) == 0 {
			gaps = append(gaps, s.gap("is for a primitive, a type parameter or a macro-generated type, which is not listed"))
		}
	}
	uses, doubts, err := e.References(ctx, trait, false)
	if err != nil {
		return nil, nil, err
	}
	done := map[string]bool{}
	for _, use := range uses {
		if done[use.Path] || use.Library {
			continue
		}
		done[use.Path] = true
		outline, _, err := e.Outline(ctx, use.Path)
		if err != nil {
			return nil, nil, err
		}
		for _, other := range slices.DeleteFunc(outline, func(symbol lang.Symbol) bool { return !isTrait(symbol.Kind) }) {
			above, _, err := supertraits(ctx, e, other)
			if err != nil {
				return nil, nil, err
			}
			if slices.ContainsFunc(above, func(symbol lang.Symbol) bool { return symbol.Handle == trait.Handle }) {
				found = append(found, other)
			}
		}
	}
	return found, slices.Concat(gaps, doubts, libraryGap(trait)), nil
}

func libraryGap(symbol lang.Symbol) []lang.Gap {
	if !symbol.Library {
		return nil
	}
	return []lang.Gap{{Path: symbol.Path, Reason: "the impls in libraries are not listed"}}
}

func traitsOf(ctx context.Context, e *generic.Engine, symbol lang.Symbol) (found []lang.Symbol, gaps []lang.Gap, _ error) {
	impls, err := sites(ctx, e, symbol, lsp.Implementation, true)
	if err != nil {
		return nil, nil, err
	}
	for _, s := range impls {
		var traits []lang.Symbol
		if header := topLevel(implKeyword.FindString(s.before())); s.derives() {
			traits, err = derived(ctx, e, s)
		} else if name := implemented.FindStringSubmatchIndex(header); name != nil && name[2] < 0 {
			traits, err = meant(ctx, e, site{s.path, s.code, s.offset - len(header) + name[4]}, isTrait)
		} else if header != "" {
			continue // It is inherent, or negative.
		}
		if err != nil {
			return nil, nil, err
		}
		found = append(found, traits...)
		if len(traits) == 0 {
			gaps = append(gaps, s.gap("is for a trait that cannot be resolved, perhaps because a macro generates it"))
		}
	}
	// An impl that is switched off, or in a file that no crate includes, leaves a name that does not resolve.
	_, doubts, err := e.References(ctx, symbol, false)
	return found, append(gaps, doubts...), err
}

// derived returns the trait of a derive macro, which the standard library declares beside the macro.
func derived(ctx context.Context, e *generic.Engine, s site) ([]lang.Symbol, error) {
	macros, err := e.SymbolsAt(ctx, s.path, s.at())
	if len(macros) == 0 {
		return nil, err
	}
	outline, _, err := e.Outline(ctx, macros[0].Path)
	return slices.DeleteFunc(outline, func(symbol lang.Symbol) bool {
		return !isTrait(symbol.Kind) || symbol.Name != macros[0].Name
	}), err
}

// traitItem matches the name of an item in a trait's impl.
var traitItem = regexp.MustCompile(` as .+>::[^:]+$`)

// overrides leads from a trait's item to those of its impls, and back.
func overrides(
	ctx context.Context,
	e *generic.Engine,
	symbol lang.Symbol,
	direction lang.Direction,
) (found []lang.Symbol, gaps []lang.Gap, _ error) {
	request := lsp.Declaration
	if direction == lang.Subtypes {
		owner, err := e.Owner(ctx, symbol)
		if owner == nil || !isTrait(owner.Kind) {
			return nil, nil, err
		}
		_, gaps, err = e.References(ctx, *owner, false)
		if err != nil {
			return nil, nil, err
		}
		request = lsp.Implementation
		gaps = append(gaps, libraryGap(symbol)...)
	}
	all, err := sites(ctx, e, symbol, request, direction == lang.Supertypes)
	if err != nil {
		return nil, nil, err
	}
	for _, s := range all {
		items, err := meant(ctx, e, s, func(lang.Kind) bool { return true })
		if err != nil {
			return nil, nil, err
		}
		items = slices.DeleteFunc(items, func(item lang.Symbol) bool { return item.Name != symbol.Name })
		if len(items) == 0 {
			gaps = append(gaps, s.gap("is generated by a macro, so its items are not listed"))
		}
		found = append(
			found,
			slices.DeleteFunc(items, func(item lang.Symbol) bool { return item.Path == symbol.Path && item.At == symbol.At })...)
	}
	if direction == lang.Supertypes && len(found) == 0 && traitItem.MatchString(symbol.ID) {
		reason := symbol.Name + " implements a trait that does not resolve, as in code that `cfg` disables"
		gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: reason, Implicit: true})
	}
	return found, gaps, nil
}
