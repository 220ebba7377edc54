package generic

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/lsp"
)

// A typeHeader is the direct supertypes that a type's declaration names.
type typeHeader struct {
	subtype lang.Symbol
	bases   []lang.Symbol
	// unknown are the names in it that lead to no type.
	unknown []string
}

// A typeHierarchy holds the header of every type of the project and of their supertypes. It never changes.
type typeHierarchy struct {
	// subtypes and supertypes give the direct ones of a type, by its identity.
	subtypes, supertypes map[string][]lang.Symbol
	// unresolved are the headers with unknown names.
	unresolved []typeHeader
	gaps       []lang.Gap
}

// maxAliases bounds the way from a name in a header to the type that it stands for.
const maxAliases = 4

// header is readHeader, once for each snapshot.
func (r *reader) header(ctx context.Context, symbol lang.Symbol) (typeHeader, error) {
	p := place{symbol.Path, symbol.At}
	if known, found := r.headers.Load(p); found {
		return known.(typeHeader), nil
	}
	h, err := r.readHeader(ctx, symbol)
	if err == nil {
		r.headers.Store(p, h)
	}
	return h, err
}

func (r *reader) readHeader(ctx context.Context, symbol lang.Symbol) (typeHeader, error) {
	h := typeHeader{subtype: symbol}
	s, err := r.source(symbol.Path)
	if err != nil || symbol.Kind == lang.Type {
		return h, err
	}
	for _, offset := range s.bases(symbol) {
		word, at := s.WordAt(s.AtByte(offset))
		bases, err := r.typesAt(ctx, place{symbol.Path, at}, maxAliases)
		if err != nil {
			return h, err
		}
		h.bases = append(h.bases, bases...)
		if len(bases) == 0 {
			h.unknown = append(h.unknown, strings.Clone(word))
		}
	}
	return h, nil
}

// bases returns the offsets of the names in a type's header.
func (s *source) bases(symbol lang.Symbol) []int {
	afterName := s.ByteOffset(symbol.At) + len(symbol.Name)
	return s.scan().Supertypes(afterName, s.ByteOffset(symbol.Extent.End), symbol.Kind == lang.Enum)
}

// typesAt returns the types that a name stands for, seeing through `Alias = Type`.
func (r *reader) typesAt(ctx context.Context, p place, steps int) ([]lang.Symbol, error) {
	meant, err := r.resolve(ctx, p)
	types := slices.DeleteFunc(slices.Clone(meant), func(symbol lang.Symbol) bool {
		return !symbol.Kind.IsType() || symbol.Kind == lang.Type
	})
	if len(types) > 0 || len(meant) == 0 {
		return types, err
	}
	s, err := r.source(meant[0].Path)
	if err != nil {
		return nil, err
	}
	_, after := s.around(meant[0].At)
	if value := aliasValue.FindStringSubmatchIndex(after); value != nil && steps > 0 {
		return r.typesAt(ctx, place{meant[0].Path, s.AtByte(s.ByteOffset(meant[0].At) + len(meant[0].Name) + value[2])}, steps-1)
	}
	// A library may declare as a variable what its users inherit from, and nothing of the project lies above that.
	return slices.DeleteFunc(meant, func(symbol lang.Symbol) bool {
		return symbol.ID == "" || !symbol.Library && symbol.Kind != lang.Type || symbol.Kind.IsCallable()
	}), nil
}

// declarationsOf returns all the declarations of a type in its file, as an interface may have several.
func (r *reader) declarationsOf(ctx context.Context, symbol lang.Symbol) ([]lang.Symbol, error) {
	if symbol.Handle != "" {
		return r.engine.Redeclarations(ctx, symbol)
	}
	f, err := r.file(symbol.Path)
	if err != nil || symbol.ID == "" {
		return []lang.Symbol{symbol}, err
	}
	all, err := r.named(ctx, f, func(e entry) bool { return e.Name == symbol.Name && e.Kind.IsType() })
	return slices.DeleteFunc(all, func(other lang.Symbol) bool { return other.ID != symbol.ID }), err
}

// readHeaders reads the headers of the types and of all their supertypes, each once.
func (r *reader) readHeaders(ctx context.Context, types []lang.Symbol) ([]typeHeader, error) {
	var all []typeHeader
	seen := map[place]bool{}
	for len(types) > 0 {
		types = slices.DeleteFunc(types, func(symbol lang.Symbol) bool {
			p := place{symbol.Path, symbol.At}
			known := seen[p]
			seen[p] = true
			return known
		})
		found, err := each(ctx, types, r.header)
		if err != nil {
			return nil, err
		}
		all, types = append(all, found...), nil
		for _, h := range found {
			types = append(types, slices.DeleteFunc(slices.Clone(h.bases), func(base lang.Symbol) bool { return !base.Kind.IsType() })...)
		}
	}
	return all, nil
}

// buildHierarchy returns the whole hierarchy, or with a member's name the part that concerns it.
func (r *reader) buildHierarchy(ctx context.Context, member string) (*typeHierarchy, error) {
	if whole := r.hierarchy.Load(); whole != nil {
		return whole, nil
	}
	if member != "" {
		return r.hierarchyFor(ctx, member)
	}
	whole, err := r.hierarchyOf(ctx, nil)
	if err == nil {
		r.hierarchy.Store(whole)
	}
	return whole, err
}

func (h typeHeader) gap() lang.Gap {
	return lang.Gap{
		Path:   h.subtype.Path,
		Local:  true,
		Reason: fmt.Sprintf("the type on line %d inherits from %s, which does not resolve to a known type", h.subtype.At.Line, h.unknown[0]),
	}
}

// Hierarchy returns all the supertypes or all the subtypes of a type, breadth first.
func (e *Engine) Hierarchy(
	ctx context.Context,
	symbol lang.Symbol,
	direction lang.Direction,
) ([]lang.Relative, []lang.Gap, error) {
	if err := e.require("definitionProvider", "resolve definitions"); err != nil {
		return nil, nil, err
	}
	relatives, gaps, err := e.newReader().relatives(ctx, symbol, direction)
	return relatives, append(e.LoadGaps(), gaps...), err
}

func (r *reader) relatives(ctx context.Context, symbol lang.Symbol, direction lang.Direction) ([]lang.Relative, []lang.Gap, error) {
	return r.relativesFor(ctx, symbol, direction, "")
}

// relativesFor may leave out the subtypes that do not concern a member of some name.
func (r *reader) relativesFor(
	ctx context.Context, symbol lang.Symbol, direction lang.Direction, member string,
) ([]lang.Relative, []lang.Gap, error) {
	if r.engine.server.TypeHierarchy != nil {
		return r.related(ctx, symbol, direction)
	}
	declarations, err := r.declarationsOf(ctx, symbol)
	if err != nil {
		return nil, nil, err
	}
	above, err := r.readHeaders(ctx, slices.Clone(declarations))
	if err != nil {
		return nil, nil, err
	}
	var gaps []lang.Gap
	next := map[string][]lang.Symbol{}
	for _, h := range above {
		next[identity(h.subtype)] = append(next[identity(h.subtype)], h.bases...)
		if h.unknown != nil {
			gaps = append(gaps, h.gap())
		}
	}
	if direction == lang.Supertypes {
		return walk(symbol, next), gaps, nil
	}
	l, err := r.buildHierarchy(ctx, member)
	if err != nil {
		return nil, nil, err
	}
	relatives := walk(symbol, l.subtypes)
	gaps = slices.Clone(l.gaps)
	for _, h := range l.unresolved {
		// A computed supertype can be one of these only where the file names one.
		words := r.Lookup(h.subtype.Path).words
		if words.Has(symbol.Name) && identity(h.subtype) != identity(symbol) ||
			slices.ContainsFunc(relatives, func(relative lang.Relative) bool { return words.Has(relative.Symbol.Name) }) {
			gaps = append(gaps, h.gap())
		}
	}
	if slices.ContainsFunc(next[identity(symbol)], func(base lang.Symbol) bool { return base.Name == r.engine.server.StructuralBase }) {
		gaps = append(gaps, lang.Gap{
			Path: symbol.Path, Reason: "classes that match " + symbol.Name + " without inheriting from it are not found",
		})
	}
	if symbol.Library {
		gaps = append(gaps, lang.Gap{Path: symbol.Path, Reason: "library subtypes are found only if the project inherits from them"})
	}
	return relatives, gaps, nil
}

// walk follows the edges from a type, breadth first, and reaches each type once.
func walk(start lang.Symbol, edges map[string][]lang.Symbol) []lang.Relative {
	var relatives []lang.Relative
	seen := map[string]bool{identity(start): true}
	for parent := -1; parent < len(relatives); parent++ {
		from := lang.Relative{Symbol: start}
		if parent >= 0 {
			from = relatives[parent]
		}
		for _, next := range edges[identity(from.Symbol)] {
			if !seen[identity(next)] {
				seen[identity(next)] = true
				relatives = append(relatives, lang.Relative{Symbol: next, Depth: from.Depth + 1, Parent: parent})
			}
		}
	}
	return relatives
}

// owner returns the type of which a symbol is a member, or nil.
func (r *reader) owner(ctx context.Context, symbol lang.Symbol) (*lang.Symbol, error) {
	f, err := r.file(symbol.Path)
	if err != nil {
		return nil, err
	}
	o, err := r.outline(ctx, f)
	if err != nil {
		return nil, err
	}
	if i, found := o.byName[symbol.At]; found && o.entries[i].member && o.entries[o.entries[i].parent].Kind.IsType() {
		return new(r.symbol(f, o.entries[o.entries[i].parent])), nil
	}
	return nil, nil
}

// overrides returns the members of the same name in the supertypes or subtypes of a member's type, and in its siblings.
func (r *reader) overrides(ctx context.Context, symbol lang.Symbol, direction lang.Direction) ([]lang.Symbol, []lang.Gap, error) {
	if overrides := r.engine.server.Overrides; overrides != nil {
		return overrides(ctx, r.engine, symbol, direction)
	}
	owner, err := r.owner(ctx, symbol)
	if owner == nil {
		return nil, nil, err
	}
	relatives, gaps, err := r.relativesFor(ctx, *owner, direction, symbol.Name)
	if err != nil {
		return nil, nil, err
	}
	if symbol.Name != r.engine.server.Constructor {
		siblings, err := r.siblings(ctx, *owner, direction, symbol.Name)
		if err != nil {
			return nil, nil, err
		}
		relatives = append(relatives, siblings...)
	}
	var members []lang.Symbol
	for _, relative := range relatives {
		f, err := r.file(relative.Symbol.Path)
		if err != nil {
			return nil, nil, err
		}
		o, err := r.outline(ctx, f)
		if err != nil {
			return nil, nil, err
		}
		for _, e := range o.entries {
			if e.member && e.Name == symbol.Name && identity(r.symbol(f, o.entries[e.parent])) == identity(relative.Symbol) {
				members = append(members, r.symbol(f, e))
			}
		}
	}
	return members, gaps, nil
}

// Implementations returns the members that override a member, or those that it overrides.
func (e *Engine) Implementations(
	ctx context.Context,
	symbol lang.Symbol,
	direction lang.Direction,
) ([]lang.Symbol, []lang.Gap, error) {
	if err := e.require("definitionProvider", "resolve definitions"); err != nil {
		return nil, nil, err
	}
	r := e.newReader()
	members, gaps, err := r.overrides(ctx, symbol, direction)
	gaps = append(e.LoadGaps(), gaps...)
	if err != nil || direction == lang.Supertypes || !e.Offers("implementationProvider") || e.server.Overrides != nil {
		return members, gaps, err
	}
	// The server also knows those that are in no class, such as an object literal's.
	locations, err := ask(ctx, r, lsp.Implementation, place{symbol.Path, symbol.At})
	if err != nil {
		return nil, nil, err
	}
	for _, location := range locations {
		more, err := r.symbolsOf(ctx, lsp.Locations{location})
		if err != nil && !fault.Is(err, fault.OutsideProject) {
			return nil, nil, err
		}
		for _, member := range more {
			if member.ID == "" && symbol.Kind.HoldsValue() {
				continue // A literal that gives a field its value only uses it, and there may be hundreds.
			}
			if identity(member) != identity(symbol) &&
				!slices.ContainsFunc(members, func(known lang.Symbol) bool { return identity(known) == identity(member) }) {
				members = append(members, member)
			}
		}
	}
	return members, gaps, nil
}
