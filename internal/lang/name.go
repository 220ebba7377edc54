package lang

import (
	"slices"
	"strings"
	"unicode"

	"sextant/internal/text"
)

// Name is a parsed qualified name, or a suffix of one.
type Name struct {
	// Written is the name as it was given.
	Written string
	// Segments are the parts between separators. All separators count the same.
	Segments []string
	// Parameters are the parameter types without type arguments. They are nil if
	// the name has no parameter list.
	Parameters []string
	// marked are the segments with the dollar signs that belong to them, as in "$el" and "count$".
	marked []string
}

// ParseName takes apart a name such as "com.example.Cache#get(int)". It also
// reads the spellings that compilers and stack traces use, such as
// "store.(*Cache).Get", "Cache<K>::get" and "Map$Entry".
func ParseName(written string) Name {
	name := Name{Written: written}
	written = strings.TrimSpace(withoutBrackets(written, '<', '>'))
	open := strings.LastIndex(written, "(")
	if open >= 0 && strings.HasSuffix(written, ")") {
		name.Parameters = []string{}
		for parameter := range strings.SplitSeq(written[open+1:len(written)-1], ",") {
			parameter = strings.NewReplacer("...", "[] ", " [", "[", "$", ".").Replace(parameter)
			words := slices.DeleteFunc(strings.Fields(parameter), func(word string) bool { return word == "final" })
			if len(words) > 0 {
				name.Parameters = append(name.Parameters, words[0]) // A second word is the parameter's name.
			}
		}
		written = written[:open]
	}
	separates := func(r rune) bool { return strings.ContainsRune("./#:()*", r) || unicode.IsSpace(r) }
	for word := range strings.FieldsFuncSeq(withoutBrackets(written, '[', ']'), separates) {
		nested := strings.FieldsFunc(word, func(r rune) bool { return r == '$' })
		if len(nested) == 0 {
			nested = []string{word} // Dollar signs alone are a name.
		}
		name.Segments = append(name.Segments, nested...)
		if len(nested) == 1 {
			nested[0] = word
		}
		name.marked = append(name.marked, nested...)
	}
	return name
}

func withoutBrackets(written string, open, closing rune) string {
	depth := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == open:
			depth++
		case r == closing && depth > 0:
			depth--
		case depth == 0:
			return r
		}
		return -1
	}, written)
}

// Last returns the simple name, or "" if there is none.
func (n Name) Last() string {
	if len(n.Segments) == 0 {
		return ""
	}
	return n.Segments[len(n.Segments)-1]
}

// Identifier is Last with the dollar signs that belong to it.
func (n Name) Identifier() string { return Name{Segments: n.marked}.Last() }

// Owner returns the name without its last segment.
func (n Name) Owner() Name {
	end := max(len(n.marked)-1, 0)
	return Name{Segments: n.Segments[:end], marked: n.marked[:end]}
}

// Fit is how well a name fits a symbol.
type Fit int

// The degrees of fit, the worst first.
const (
	NoFit Fit = iota
	// TailFit means that the name is a suffix of the symbol's qualified name.
	TailFit
	// WholeFit means that the name is the whole qualified name.
	WholeFit
)

// Fit says how well n names the symbol.
func (n Name) Fit(symbol Symbol) Fit {
	// A constructor has its class's name, and that name alone means the class.
	namesConstructor := n.Parameters != nil || len(n.Segments) > 1 && n.Segments[len(n.Segments)-2] == n.Last()
	if symbol.ID == "" || symbol.Kind == Constructor && !namesConstructor || n.Parameters != nil && !symbol.Kind.IsCallable() {
		return NoFit
	}
	if symbol.Embedded && len(n.Segments) == 1 {
		return NoFit // Likewise, that name alone means the type.
	}
	best := NoFit
	for _, spelling := range append([]string{symbol.ID}, symbol.Aliases...) {
		full := ParseName(spelling)
		if !endsWith(full.marked, n.marked) {
			continue
		}
		if n.Parameters != nil && full.Parameters != nil && !slices.EqualFunc(n.Parameters, full.Parameters, sameType) {
			continue
		}
		if len(full.Segments) == len(n.Segments) {
			return WholeFit
		}
		best = TailFit
	}
	return best
}

func endsWith(full, tail []string) bool {
	return len(tail) > 0 && len(tail) <= len(full) && slices.Equal(full[len(full)-len(tail):], tail)
}

// sameType lets either side leave out the package.
func sameType(a, b string) bool {
	return a == b || strings.HasSuffix(a, "."+b) || strings.HasSuffix(b, "."+a)
}

// WordsOf returns the words in a source file. For a word with a dollar sign it also returns the last segment,
// which is what a search by name looks up.
func WordsOf(source string) text.WordSet {
	words := text.Words(source)
	for _, word := range words {
		if strings.Contains(word, "$") {
			words = append(words, ParseName(word).Last())
		}
	}
	return text.NewWordSet(words)
}
