// Package builtin is the table of the languages that Sextant knows.
package builtin

import (
	"sextant/internal/lang"
	"sextant/internal/lang/cpp"
	"sextant/internal/lang/golang"
	"sextant/internal/lang/java"
	"sextant/internal/lang/python"
	"sextant/internal/lang/rust"
	"sextant/internal/lang/table"
	"sextant/internal/lang/typescript"
)

// Languages returns the languages that have an engine.
func Languages() []lang.Language {
	return []lang.Language{java.Language(), golang.Language(), python.Language(), typescript.Language(), rust.Language(), cpp.Language()}
}

// Add returns the language of a server that the user adds.
func Add(added lang.Added) (lang.Language, error) { return table.Language(added) }
