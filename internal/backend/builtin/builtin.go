// Package builtin is the table of the languages that Sextant knows.
package builtin

import (
	"sextant/internal/backend/cpp"
	"sextant/internal/backend/custom"
	"sextant/internal/backend/golang"
	"sextant/internal/backend/java"
	"sextant/internal/backend/python"
	"sextant/internal/backend/rust"
	"sextant/internal/backend/typescript"
	"sextant/internal/config"
	"sextant/internal/lang"
)

// Languages returns the languages that have an engine.
func Languages() []lang.Language {
	return []lang.Language{
		java.Language(),
		golang.Language(),
		python.Language(),
		typescript.Language(),
		rust.Language(),
		cpp.Language(),
	}
}

// Add returns the language of a server that the user adds. Kotlin with no command of its own is served by Java's engine.
func Add(added config.ServerConfig) (lang.Language, error) {
	if added.Name == "kotlin" && added.Command == nil {
		return java.Language(), nil
	}
	return custom.Language(added)
}
