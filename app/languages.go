package app

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	builtIn := slices.Clone(o.Languages)
	for _, name := range slices.Sorted(maps.Keys(settings.LanguageEngines)) {
		if err := chooseEngine(builtIn, name, settings.LanguageEngines[name]); err != nil {
			warnings = append(warnings, fmt.Sprintf(`%s: %q in "languageEngines" has no effect: %v`, o.Folders.Settings(), name, err))
		}
	}
	for _, language := range builtIn {
		if !slices.ContainsFunc(added, func(other lang.Language) bool { return other.Name == language.Name }) {
			languages = append(languages, language)
		}
	}
	return languages, warnings
}

// chooseEngine replaces the language of some name with its alternative that has an engine.
func chooseEngine(languages []lang.Language, name, engine string) error {
	at := slices.IndexFunc(languages, func(language lang.Language) bool { return language.Name == name })
	if at < 0 {
		return errors.New("there is no such built-in language")
	}
	var names []string
	for _, choice := range append([]lang.Language{languages[at]}, languages[at].Alternatives...) {
		if choice.EngineName == engine {
			languages[at] = choice
			return nil
		}
		names = append(names, choice.EngineName)
	}
	return fmt.Errorf("its engine must be %s, not %q", strings.Join(names, " or "), engine)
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
