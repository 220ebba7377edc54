// Package builtin is the table of the languages that Sextant knows.
package builtin

import (
	"fmt"
	"slices"
	"strings"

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

// Add returns the language of a server that the user adds. With no command, it is the built-in one that serves it too.
func Add(added config.ServerConfig) (lang.Language, error) {
	optional := custom.KnownServers()
	if added.Command != nil || slices.Contains(optional, added.Name) {
		return custom.Language(added)
	}
	for _, language := range Languages() {
		if slices.Contains(language.AlsoServes, added.Name) {
			return language, nil
		}
		optional = append(optional, language.AlsoServes...)
	}
	slices.Sort(optional)
	return lang.Language{}, fmt.Errorf(`it needs a "command"; it is optional only for %s`, strings.Join(optional, ", "))
}
