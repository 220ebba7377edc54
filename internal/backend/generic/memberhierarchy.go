package generic

import (
	"context"
	"slices"

	"sextant/internal/lang"
)

// Resolving every header of a large project takes most of a member's search. Only two kinds of type can tie a member
// to another: those that declare its name, and those with several bases. With their supertypes, they are enough.

// hierarchyFor returns the part of the type hierarchy that decides what overrides a member of some name.
func (r *reader) hierarchyFor(ctx context.Context, member string) (*typeHierarchy, error) {
	if known, found := r.memberHierarchies.Load(member); found {
		return known.(*typeHierarchy), nil
	}
	l, err := r.hierarchyOf(ctx, func(o *outline) map[string]bool {
		names := map[string]bool{}
		seen := map[string]bool{}
		for _, e := range o.entries {
			if e.member && e.Name == member {
				names[o.entries[e.parent].Name] = true
			}
			// A type that is declared in parts may have a base in each.
			if e.Kind.IsType() {
				names[e.Name] = names[e.Name] || e.baseCount > 1 || e.ID != "" || e.names != nil && seen[e.Name]
				seen[e.Name] = seen[e.Name] || e.names != nil
			}
		}
		return names
	})
	if err == nil {
		r.memberHierarchies.Store(member, l)
	}
	return l, err
}

// hierarchyOf reads the headers of the types whose names pick gives for their file, and of all their supertypes.
// A nil pick takes all.
func (r *reader) hierarchyOf(ctx context.Context, pick func(*outline) map[string]bool) (*typeHierarchy, error) {
	l := &typeHierarchy{subtypes: map[string][]lang.Symbol{}, supertypes: map[string][]lang.Symbol{}}
	outlineGaps, err := each(ctx, r.Sorted, func(ctx context.Context, f *file) ([]lang.Gap, error) { return r.outlineGaps(ctx, f, false) })
	if err != nil {
		return nil, err
	}
	l.gaps = slices.Concat(outlineGaps...)
	var types []lang.Symbol
	for _, f := range r.Sorted {
		o := f.outline.Load()
		if o == nil {
			continue
		}
		var picked map[string]bool
		if pick != nil {
			picked = pick(o)
		}
		for _, e := range o.entries {
			if e.Kind.IsType() && (pick == nil || picked[e.Name]) {
				types = append(types, r.symbol(f, e))
			}
		}
	}
	headers, err := r.readHeaders(ctx, types)
	if err != nil {
		return nil, err
	}
	for _, h := range headers {
		l.supertypes[identity(h.subtype)] = append(l.supertypes[identity(h.subtype)], h.bases...)
		for _, base := range h.bases {
			l.subtypes[identity(base)] = append(l.subtypes[identity(base)], h.subtype)
		}
		if h.unknown != nil && !h.subtype.Library {
			l.unresolved = append(l.unresolved, h)
		}
	}
	return l, nil
}
