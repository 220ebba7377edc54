package textindex

import (
	"strings"
	"unicode"
)

// Frameworks build names out of other names, as in findByLastName and price__gte. The index also
// files such a compound under each of its parts.

func isCompound(word string) bool {
	return strings.Contains(word, "By") || strings.Contains(strings.Trim(word, "_"), "__")
}

// PartKey returns the key that finds the files in which a name may be part of a compound.
func PartKey(name string) string {
	keys := partKeys(name)
	if keys == nil {
		return name
	}
	return keys[len(keys)-1]
}

// partKeys splits a word at underscores and before capitals. No key is a word itself.
func partKeys(word string) []string {
	var spaced strings.Builder
	for _, r := range word {
		if r == '_' || unicode.IsUpper(r) {
			spaced.WriteString(" ")
		}
		if r != '_' {
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	var keys []string
	for part := range strings.FieldsSeq(spaced.String()) {
		keys = append(keys, "~"+part)
	}
	return keys
}
