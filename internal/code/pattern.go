package code

import (
	"regexp"
	"strings"
	"unicode"

	"sextant/internal/fault"
	"sextant/internal/lang"
)

// A pattern is a search query. Its last part matches simple names, and what comes
// before matches the end of their qualifier.
type pattern struct {
	name       string
	glob       *regexp.Regexp // Nil without wildcards.
	qualifiers *regexp.Regexp // Nil without any.
}

// The grades of match, the best first.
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
		return pattern{}, fault.New(fault.InvalidArgument, "the query %q holds no name", query).WithHint("Pass a name, part of one, or * for all.")
	}
	if strings.HasSuffix(query, "#") || strings.HasSuffix(query, ".") {
		parts = append(parts, "*")
	}
	p := pattern{name: parts[len(parts)-1]}
	if strings.ContainsAny(p.name, "*?") {
		p.glob = globExpression("^", p.name)
	}
	if len(parts) > 1 {
		p.qualifiers = globExpression(`(^|\.)`, strings.Join(parts[:len(parts)-1], "."))
	}
	return p, nil
}

func globExpression(start, glob string) *regexp.Regexp {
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
	lower, wanted := strings.ToLower(name), strings.ToLower(p.name)
	switch {
	case name == p.name:
		return exactMatch
	case lower == wanted:
		return foldedMatch
	case strings.HasPrefix(lower, wanted):
		return prefixMatch
	case matchesHumps([]rune(p.name), humps(name)):
		return humpMatch
	case strings.Contains(lower, wanted):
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
		if segments := lang.ParseName(spelling).Segments; len(segments) > 1 && p.qualifiers.MatchString(strings.Join(segments[:len(segments)-1], ".")) {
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

// matchesHumps reports whether the query is made of the beginnings of the first words.
func matchesHumps(query []rune, words [][]rune) bool {
	if len(query) == 0 || len(words) == 0 {
		return len(query) == 0
	}
	for i := 0; i < min(len(query), len(words[0])) && unicode.ToLower(query[i]) == words[0][i]; i++ {
		if matchesHumps(query[i+1:], words[1:]) {
			return true
		}
	}
	return false
}
