package python

import (
	"regexp"

	"sextant/internal/lang"
)

var (
	relationField = regexp.MustCompile(`\b(?:ForeignKey|OneToOneField)\(`)
	djangoField   = regexp.MustCompile(`=\s*(?:\w+\.)*(?:ForeignKey|\w+Field)\(`)
)

// spellings returns the names that Django derives from a field's.
func spellings(symbol lang.Symbol) []lang.Spelling {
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
