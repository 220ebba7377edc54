package code

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"sextant/internal/lang"
	"sextant/internal/syntax"
)

// A versioned is a declaration with what its users depend on.
type versioned struct {
	lang.Symbol
	contract string
	// positional are the fields that a literal or a constructor takes in order.
	positional []string
}

var (
	// bindingDecorator matches the Python decorators that change how a method is used.
	bindingDecorator = regexp.MustCompile(`^@(?:\w+\.)*(?:\w*property|staticmethod|classmethod)$`)
	// recordMarker matches what gives a Python class a constructor that takes its fields.
	recordMarker = regexp.MustCompile(`\b(?:dataclass|NamedTuple)\b|@attrs?\.|@(?:define|frozen)\b`)
)

func (v sourceVersion) decoratorsOf(symbol lang.Symbol) (decorators []string) {
	if v.scanned.Grammar().Indented() && symbol.Extent.Start.Line > 0 {
		for _, span := range v.scanned.Annotations(v.document.ByteOffset(symbol.Extent.Start), v.document.ByteOffset(symbol.At)) {
			decorators = append(decorators, v.document.Text[span.Start:span.End])
		}
	}
	return decorators
}

func (v sourceVersion) positionalFields(owner lang.Symbol) (names []string) {
	isRecord := owner.Kind == lang.Class && recordMarker.MatchString(strings.Join(append(v.decoratorsOf(owner), owner.Signature), " "))
	if owner.Kind != lang.Struct && !isRecord {
		return nil
	}
	for _, field := range v.symbols {
		if field.Kind.HoldsValue() && field.Depth == owner.Depth+1 && isInside(field, owner) {
			names = append(names, field.Name)
		}
	}
	return names
}

// reordered returns the types whose remaining fields have changed places.
func reordered(old, now []versioned) (changes []DeclarationChange) {
	shared := func(a, b versioned) []string {
		return slices.DeleteFunc(slices.Clone(a.positional), func(name string) bool { return !slices.Contains(b.positional, name) })
	}
	for _, v := range now {
		if v.positional == nil {
			continue
		}
		at := slices.IndexFunc(old, func(was versioned) bool { return was.ID == v.ID && was.Path == v.Path && was.contract == v.contract })
		if at >= 0 && !slices.Equal(shared(old[at], v), shared(v, old[at])) {
			changes = append(changes, DeclarationChange{Changed, v.Symbol, old[at].Symbol})
		}
	}
	return changes
}

func (v sourceVersion) declarations() []versioned {
	var all []versioned
	for _, symbol := range v.symbols {
		if symbol.ID != "" && symbol.Kind != lang.Package && symbol.Name != "_" {
			all = append(all, versioned{symbol, v.contractOf(symbol), v.positionalFields(symbol)})
		}
	}
	return all
}

// contractOf returns a signature without its comments, layout, value or body. That of a type alias is its whole text.
func (v sourceVersion) contractOf(symbol lang.Symbol) string {
	signature := symbol.Signature
	name := v.document.ByteOffset(symbol.At)
	end := max(v.document.ByteOffset(symbol.Extent.End), name)
	if symbol.Kind == lang.Type {
		signature = v.document.Text[name:end]
	} else if utf8.RuneCountInString(signature) >= lang.MaxSignature {
		before, _, _ := strings.Cut(signature, symbol.Name)
		signature = before + v.document.Text[name:syntax.Until(v.scanned.Masked[:end], name, "{;\n")]
	}
	// An engine may have joined a line comment with the lines after it.
	for _, span := range v.scanned.Spans {
		if span.Kind == syntax.Comment && name < span.Start && span.End <= end {
			comment := strings.Join(strings.Fields(v.document.Text[span.Start:span.End]), " ")
			signature = strings.Replace(signature, comment, "", 1)
		}
	}
	binding := slices.DeleteFunc(v.decoratorsOf(symbol), func(decorator string) bool { return !bindingDecorator.MatchString(decorator) })
	return strings.Join(binding, "") + v.scanned.Grammar().Contract(signature, symbol.Kind.HoldsValue(), symbol.Kind.IsCallable())
}

// compareDeclarations pairs the declarations of two times by name. One that has only moved has not changed.
func compareDeclarations(sources []sourceChange) []DeclarationChange {
	var old, now []versioned
	for _, source := range sources {
		old = append(old, source.old.declarations()...)
		now = append(now, source.now.declarations()...)
	}
	swapped := reordered(old, now)
	old, now, _ = pairUp(old, now, func(v versioned) string { return v.ID + " " + v.contract })
	old, now, sameID := pairUp(old, now, func(v versioned) string { return v.ID })
	old, now, sameName := pairUp(old, now, func(v versioned) string { return fmt.Sprint(withoutParameters(v.ID), v.Kind.IsCallable()) })
	changes := slices.Concat(swapped, sameID, sameName)
	for _, v := range old {
		changes = append(changes, DeclarationChange{Removed, v.Symbol, v.Symbol})
	}
	for _, v := range now {
		changes = append(changes, DeclarationChange{Change: Added, Symbol: v.Symbol})
	}
	slices.SortStableFunc(changes, func(a, b DeclarationChange) int { return compareSymbols(a.Symbol, b.Symbol) })
	return changes
}

// pairUp takes from both lists the pairs that have the same key.
func pairUp(old, now []versioned, key func(versioned) string) (oldLeft, nowLeft []versioned, pairs []DeclarationChange) {
	waiting := map[string][]int{}
	for i, v := range old {
		waiting[key(v)] = append(waiting[key(v)], i)
	}
	paired := make([]bool, len(old))
	for _, v := range now {
		queue := waiting[key(v)]
		if len(queue) == 0 {
			nowLeft = append(nowLeft, v)
			continue
		}
		waiting[key(v)] = queue[1:]
		paired[queue[0]] = true
		pairs = append(pairs, DeclarationChange{Changed, v.Symbol, old[queue[0]].Symbol})
	}
	for i, v := range old {
		if !paired[i] {
			oldLeft = append(oldLeft, v)
		}
	}
	return oldLeft, nowLeft, pairs
}
