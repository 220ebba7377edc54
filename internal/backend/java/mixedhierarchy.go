package java

import (
	"context"
	"slices"

	"sextant/internal/backend/java/kotlin"
	"sextant/internal/lang"
)

func (m mixed) Hierarchy(ctx context.Context, symbol lang.Symbol, direction lang.Direction) ([]lang.Relative, []lang.Gap, error) {
	if !m.hasKotlin() {
		return m.engine.Hierarchy(ctx, symbol, direction)
	}
	tree := typeTree{mixed: m, root: symbol, direction: direction}
	if direction == lang.Supertypes {
		err := tree.addSupertypes(ctx, symbol, -1)
		return tree.breadthFirst(), m.gapsOutsideStubs(tree.gaps), err
	}
	if err := tree.addFromJava(ctx, symbol, -1); err != nil {
		return nil, nil, err
	}
	// A Kotlin class that Java's compiler has not listed has no stub, and so no subclass in Java.
	for from := -1; from < len(tree.relatives); {
		var level []lang.Symbol
		for i := from; i < len(tree.relatives); i++ {
			level = append(level, tree.at(i))
		}
		below, gaps, err := m.kotlin.State().Below(ctx, level)
		if err != nil {
			return nil, nil, err
		}
		tree.gaps = append(tree.gaps, gaps...)
		first := from
		from = len(tree.relatives)
		for _, found := range below {
			tree.add(found.Symbol, first+found.Parent)
		}
	}
	return tree.breadthFirst(), m.gapsOutsideStubs(tree.gaps, m.LoadGaps(), m.unseenByJava(symbol)), nil
}

// A typeTree joins the hierarchies of the two compilers.
type typeTree struct {
	mixed
	root      lang.Symbol
	direction lang.Direction
	relatives []lang.Relative
	gaps      []lang.Gap
}

// at returns the root for -1.
func (t *typeTree) at(index int) lang.Symbol {
	if index < 0 {
		return t.root
	}
	return t.relatives[index].Symbol
}

// add returns the index of a type, and whether it is new.
func (t *typeTree) add(symbol lang.Symbol, parent int) (index int, isNew bool) {
	if at := slices.IndexFunc(t.relatives, func(known lang.Relative) bool { return isSame(known.Symbol, symbol) }); at >= 0 {
		return at, false
	}
	next := lang.Relative{Symbol: symbol, Depth: 1, Parent: parent}
	if parent >= 0 {
		next.Depth += t.relatives[parent].Depth
	}
	t.relatives = append(t.relatives, next)
	return len(t.relatives) - 1, true
}

func (t *typeTree) addFromJava(ctx context.Context, symbol lang.Symbol, index int) error {
	types, err := t.inJava(ctx, symbol)
	for _, own := range types {
		if !own.Kind.IsType() {
			continue
		}
		relatives, gaps, err := t.engine.Hierarchy(ctx, own, t.direction)
		if err != nil {
			return err
		}
		t.gaps = append(t.gaps, gaps...)
		indexes := map[int]int{-1: index}
		for i, relative := range relatives {
			indexes[i], _ = t.add(t.fromStub(ctx, relative.Symbol), indexes[relative.Parent])
		}
	}
	return err
}

func (t *typeTree) addSupertypes(ctx context.Context, symbol lang.Symbol, index int) error {
	if !kotlin.IsOwn(symbol) {
		return t.addFromJava(ctx, symbol, index)
	}
	targets, gaps, err := t.kotlin.State().Above(ctx, symbol)
	if err != nil {
		return err
	}
	t.gaps = append(t.gaps, gaps...)
	direct, err := t.resolved(ctx, targets)
	var added []int
	for _, supertype := range direct {
		if at, isNew := t.add(supertype, index); isNew {
			added = append(added, at)
		}
	}
	for _, at := range added {
		if err == nil {
			err = t.addSupertypes(ctx, t.at(at), at)
		}
	}
	return err
}

func (t *typeTree) breadthFirst() (sorted []lang.Relative) {
	moved := map[int]int{-1: -1}
	for depth := 1; len(sorted) < len(t.relatives); depth++ {
		for i, relative := range t.relatives {
			if relative.Depth == depth {
				moved[i] = len(sorted)
				relative.Parent = moved[relative.Parent]
				sorted = append(sorted, relative)
			}
		}
	}
	return sorted
}
