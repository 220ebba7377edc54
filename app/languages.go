package app

import (
	"fmt"
	"slices"

	"sextant/internal/lang"
	"sextant/prefs"
)

// languagesOf returns the languages that the settings add, and then the built-in ones
// that they do not replace. The warnings are for the entries that cannot be served.
func (o Options) languagesOf(settings prefs.Settings) (languages []lang.Language, warnings []string) {
	servers, _ := settings.Servers() // They were checked when the file was read.
	for _, server := range servers {
		if o.AddLanguage == nil {
			break
		}
		if language, err := o.AddLanguage(server); err == nil {
			languages = append(languages, language)
		} else {
			warnings = append(
				warnings, fmt.Sprintf(`%s: %q in "languageServers" has no effect: %v`, o.Folders.Settings(), server.Name, err),
			)
		}
	}
	added := languages
	for _, language := range o.Languages {
		if !slices.ContainsFunc(added, func(other lang.Language) bool { return other.Name == language.Name }) {
			languages = append(languages, language)
		}
	}
	return languages, warnings
}

// With returns the options with the languages that the settings add.
func (o Options) With(settings prefs.Settings) Options {
	o.Languages, _ = o.languagesOf(settings)
	o.AddLanguage = nil
	return o
}

// current returns the options under the present settings.
func (c *Controller) current() Options {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.options.With(c.settings)
}
