package code

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sextant/internal/fault"
	"sextant/internal/lang"
)

// A pattern is a search query. Its last part matches simple names, and what comes
// before matches the end of their qualifier.
type pattern struct {
	name       string
	lower      string         // The name in lower case.
	glob       *regexp.Regexp // Nil without wildcards.
	qualifiers *regexp.Regexp // Nil if the query has no qualifier.
}

// Match quality, best first.
const (
	exactMatch = iota
	foldedMatch
	prefixMatch
	humpMatch
	innerMatch
	noMatch
)

func parsePattern(query string) (pattern, error) {
	withoutParameters, _, _ := strings.Cut(query, "(")
	parts := strings.FieldsFunc(withoutParameters, func(r rune) bool { return strings.ContainsRune("./#:", r) || unicode.IsSpace(r) })
	if len(parts) == 0 {
		return pattern{}, fault.New(fault.InvalidArgument, "the query %q contains no name", query).
			WithHint("Pass a name, part of one, or * for all.")
	}
	if strings.HasSuffix(query, "#") || strings.HasSuffix(query, ".") {
		parts = append(parts, "*")
	}
	p := pattern{name: parts[len(parts)-1]}
	p.lower = strings.ToLower(p.name)
	if strings.ContainsAny(p.name, "*?") {
		p.glob = globExpression("^", p.name)
	}
	if len(parts) > 1 {
		p.qualifiers = globExpression(`(^|\.)`, strings.Join(parts[:len(parts)-1], "."))
	}
	return p, nil
}

// repeatedStars matches runs of *, which mean the same as one but cost far more to match.
var repeatedStars = regexp.MustCompile(`\*{2,}`)

func globExpression(start, glob string) *regexp.Regexp {
	glob = repeatedStars.ReplaceAllString(glob, "*")
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(glob, "?"))
	return regexp.MustCompile("(?i)" + start + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(quoted) + "$")
}

func (p pattern) grade(name string) int {
	if p.glob != nil {
		if p.glob.MatchString(name) {
			return prefixMatch
		}
		return noMatch
	}
	lower := strings.ToLower(name)
	switch {
	case len(p.lower) > len(lower):
		return noMatch
	case name == p.name:
		return exactMatch
	case lower == p.lower:
		return foldedMatch
	case strings.HasPrefix(lower, p.lower):
		return prefixMatch
	case matchesHumps([]rune(p.lower), humps(name)):
		return humpMatch
	case strings.Contains(lower, p.lower):
		return innerMatch
	default:
		return noMatch
	}
}

func (p pattern) qualifies(symbol lang.Symbol) bool {
	if p.qualifiers == nil {
		return true
	}
	for _, spelling := range append([]string{symbol.ID}, symbol.Aliases...) {
		segments := lang.ParseName(spelling).Segments
		if len(segments) > 1 && p.qualifiers.MatchString(strings.Join(segments[:len(segments)-1], ".")) {
			return true
		}
	}
	return false
}

// humps splits a name into its words, in lower case: HTTPServer_v2 has http, server and v2.
func humps(name string) [][]rune {
	var words [][]rune
	characters := []rune(name)
	for i, r := range characters {
		if r == '_' {
			continue
		}
		starts := i == 0 || characters[i-1] == '_' || unicode.IsUpper(r) &&
			(!unicode.IsUpper(characters[i-1]) || i+1 < len(characters) && unicode.IsLower(characters[i+1]))
		if starts {
			words = append(words, nil)
		}
		words[len(words)-1] = append(words[len(words)-1], unicode.ToLower(r))
	}
	return words
}

// matchesHumps reports whether a lower-case query is a camel-hump abbreviation of the first words.
func matchesHumps(query []rune, words [][]rune) bool {
	// starts are the offsets in the query at which the next word may begin.
	starts := []int{0}
	for _, word := range words {
		var ends []int
		for _, start := range starts {
			for i := 0; i < len(word) && query[start+i] == word[i]; i++ {
				end := start + i + 1
				if end == len(query) {
					return true
				}
				ends = append(ends, end)
			}
		}
		slices.Sort(ends)
		starts = slices.Compact(ends)
	}
	return false
}
