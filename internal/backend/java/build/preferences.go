package build

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"sextant/internal/text"
)

var (
	property = regexp.MustCompile(`^\s*((?:[^#!=\\]|\\.)(?:[^=\\]|\\.)*?)\s*=\s*(.*?)\s*$`)
	escape   = regexp.MustCompile(`\\u[[:xdigit:]]{4}|\\.`)
)

// readPreferences reads what an Eclipse plugin keeps in a project's .settings folder.
func readPreferences(dir, plugin string) map[string]string {
	preferences := map[string]string{}
	for line := range strings.Lines(readText(filepath.Join(dir, ".settings", plugin+".prefs"))) {
		if parts := property.FindStringSubmatch(line); parts != nil {
			preferences[unescape(parts[1])] = unescape(parts[2])
		}
	}
	return preferences
}

func unescape(written string) string {
	return escape.ReplaceAllStringFunc(written, func(sequence string) string {
		if meant, err := strconv.Unquote(`"` + sequence + `"`); err == nil {
			return meant
		}
		return sequence[1:]
	})
}

// Preferences returns an Eclipse plugin's settings whose keys have one of some prefixes,
// from the nearest folder above a file that has any.
func Preferences(root, file, plugin string, prefixes ...string) map[string]string {
	found := map[string]string{}
	for dir := filepath.Dir(file); len(found) == 0 && text.Within(root, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for key, value := range readPreferences(dir, plugin) {
			for _, prefix := range prefixes {
				if strings.HasPrefix(key, prefix) {
					found[key] = value
				}
			}
		}
	}
	return found
}

// readEncodings returns the encoding of an Eclipse project, and those of its files and folders.
func readEncodings(dir string) (project string, byPath map[string]string) {
	byPath = map[string]string{}
	for key, encoding := range readPreferences(dir, "org.eclipse.core.resources") {
		if resource, found := strings.CutPrefix(key, "encoding/"); resource == "<project>" {
			project = encoding
		} else if found {
			byPath[filepath.Join(dir, resource)] = encoding
		}
	}
	return project, byPath
}
