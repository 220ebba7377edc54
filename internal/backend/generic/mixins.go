package generic

import (
	"context"
	"maps"
	"slices"

	"sextant/internal/lang"
)

// A type with several bases ties their members together: that of an earlier base overrides that of a later one,
// though neither base inherits from the other.

// siblings returns the types that some subtype of a type lists after it, or for Subtypes before it, with their supertypes.
func (r *reader) siblings(ctx context.Context, owner lang.Symbol, direction lang.Direction, member string) ([]lang.Relative, error) {
	if r.engine.server.TypeHierarchy != nil || owner.Library {
		return nil, nil
	}
	hierarchy, err := r.buildHierarchy(ctx, member)
	if err != nil {
		return nil, err
	}
	subtypes := walk(owner, hierarchy.subtypes)
	family := map[string]bool{identity(owner): true}
	for _, subtype := range subtypes {
		family[identity(subtype.Symbol)] = true
	}
	seen := maps.Clone(family)
	for _, supertype := range walk(owner, hierarchy.supertypes) {
		seen[identity(supertype.Symbol)] = true
	}
	var found []lang.Relative
	for _, subtype := range subtypes {
		bases := hierarchy.supertypes[identity(subtype.Symbol)]
		own := slices.IndexFunc(bases, func(base lang.Symbol) bool { return family[identity(base)] })
		others := bases[own+1:]
		if direction == lang.Subtypes {
			others = bases[:own]
		}
		for _, base := range others {
			for _, sibling := range append([]lang.Relative{{Symbol: base}}, walk(base, hierarchy.supertypes)...) {
				if !seen[identity(sibling.Symbol)] {
					seen[identity(sibling.Symbol)] = true
					found = append(found, sibling)
				}
			}
		}
	}
	return found, nil
}
