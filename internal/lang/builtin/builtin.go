// Package builtin is the table of the languages that Sextant knows.
package builtin

import (
	"sextant/internal/lang"
	"sextant/internal/lang/golang"
)

// Languages returns the languages that have an engine.
func Languages() []lang.Language {
	return []lang.Language{golang.Language()}
}
