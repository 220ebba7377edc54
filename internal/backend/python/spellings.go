package python

import (
	"regexp"
	"strings"

	"sextant/internal/lang"
)

var (
	modelHeader   = regexp.MustCompile(`\(.*Model\b`)
	relationField = regexp.MustCompile(`\b(?:ForeignKey|OneToOneField)\(`)
	djangoField   = regexp.MustCompile(`=\s*(?:\w+\.)*(?:ForeignKey|\w+Field)\(`)
)

// spellings returns the names that Python and Django derive from a symbol's.
func spellings(symbol lang.Symbol) []lang.Spelling {
	return append(mangledSpellings(symbol), djangoSpellings(symbol)...)
}

// mangledSpellings finds a class and its private member in a name such as _Class__member.
func mangledSpellings(symbol lang.Symbol) []lang.Spelling {
	name := regexp.QuoteMeta(symbol.Name)
	pattern := `^_(` + name + `)__\w+$`
	switch {
	case symbol.Kind == lang.Class:
	case !symbol.Kind.IsMember():
		return nil
	case strings.HasPrefix(symbol.Name, "__"):
		pattern = `^_[^\W_]\w*(` + name + `)$`
	default:
		pattern = `^(` + name + `)\b\B` // It matches nothing, but a rename pairs the spellings of two names by their order.
	}
	return []lang.Spelling{{Word: symbol.Name, Within: regexp.MustCompile(pattern), Reason: "it may be the mangled name of a private member"}}
}

func djangoSpellings(symbol lang.Symbol) []lang.Spelling {
	if symbol.Kind == lang.Class && modelHeader.MatchString(symbol.Signature) {
		return []lang.Spelling{{Word: strings.ToLower(symbol.Name) + "_set", Reason: "Django derives this accessor from the model's name"}}
	}
	if symbol.Kind != lang.Field {
		return nil
	}
	all := []lang.Spelling{{
		Word:   symbol.Name,
		Within: regexp.MustCompile(`^(?:\w*[^\W_]__)?(` + regexp.QuoteMeta(symbol.Name) + `)(?:__[^\W_]\w*)?$`),
		Reason: "it may be a field lookup, as in a Django query",
	}}
	if !djangoField.MatchString(symbol.Signature) {
		return all
	}
	all = append(all, lang.Spelling{Word: "get_" + symbol.Name + "_display", Reason: "Django derives this method from the field"})
	if relationField.MatchString(symbol.Signature) {
		all = append(all, lang.Spelling{Word: symbol.Name + "_id", Reason: "Django derives this attribute from the field"})
	}
	return all
}
