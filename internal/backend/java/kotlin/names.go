package kotlin

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	accessor = regexp.MustCompile(`^(?:get|set)(\P{Ll}.*)$`)
	// leadingCapitals matches those that Kotlin lowers in the name of a Java property, as in getURLPath.
	leadingCapitals = regexp.MustCompile(`^(\p{Lu}+?)(\p{Lu}\P{Lu}.*|\P{Lu}.*|)$`)
	question        = regexp.MustCompile(`^is\P{Ll}`)
	identifier      = regexp.MustCompile(`^[\pL_][\pL\p{Nd}_]*`)
	keywords        = strings.Fields(`as break class continue do else false for fun if in interface is null object package return
		super this throw true try typealias typeof val var when while`)
)

// propertyOf returns the property that Kotlin makes of a Java getter or setter.
func propertyOf(method string) (property string, isAccessor bool) {
	if question.MatchString(method) {
		return method, true
	}
	match := accessor.FindStringSubmatch(method)
	if match == nil {
		return "", false
	}
	parts := leadingCapitals.FindStringSubmatch(match[1])
	if parts == nil {
		return match[1], true
	}
	return strings.ToLower(parts[1]) + parts[2], true
}

// Accessors returns the getter and the setter that Java has for a Kotlin property.
func Accessors(property string) (getter, setter string) {
	if question.MatchString(property) {
		return property, "set" + strings.TrimPrefix(property, "is")
	}
	first, size := utf8.DecodeRuneInString(property)
	if first < utf8.RuneSelf {
		first = unicode.ToUpper(first)
	}
	capital := string(first) + property[size:]
	return "get" + capital, "set" + capital
}

// IsName reports whether a word can be a name without backticks.
func IsName(word string) bool {
	return word != "" && identifier.FindString(word) == word && !slices.Contains(keywords, word)
}

var notInNames = regexp.MustCompile(`[^\pL\d]`)

// FacadeOf returns the name of a file's class in Java, where no annotation gives it another.
func FacadeOf(path string) string {
	stem := notInNames.ReplaceAllString(stemOf(path), "_")
	first, size := utf8.DecodeRuneInString(stem)
	if unicode.IsDigit(first) {
		return "_" + stem + "Kt"
	}
	return string(unicode.ToUpper(first)) + stem[size:] + "Kt"
}
