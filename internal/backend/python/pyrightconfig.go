package python

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"sextant/internal/text"
)

// pyrightSettings takes the tool's name, pyright or basedpyright.
func pyrightSettings(dir, name string) table {
	settings, _ := readPyrightConfig(dir, name)
	return settings
}

// readPyrightConfig follows `extends`, and returns the files that it leads to as well. The paths that choose
// files are made relative to dir, since each is written relative to its own file.
func readPyrightConfig(dir, name string) (settings table, bases []string) {
	own := firstOf(readJSON(filepath.Join(dir, "pyrightconfig.json")), toolSettings(dir, name), toolSettings(dir, "pyright"))
	settings = maps.Clone(own)
	for current, from := own, dir; ; {
		extended, _ := current["extends"].(string)
		base := text.Absolute(from, extended)
		if extended == "" || slices.Contains(bases, base) {
			return settings, bases
		}
		bases = append(bases, base)
		from = filepath.Dir(base)
		current = readJSON(base)
		if filepath.Ext(base) == ".toml" {
			tools := readTOML(base).at("tool")
			current = firstOf(tools.at(name), tools.at("pyright"))
		}
		for key, value := range current {
			if key == "include" || key == "exclude" || key == "ignore" {
				value = rebased(current.strings(key), from, dir)
			}
			if _, overridden := settings[key]; !overridden {
				settings[key] = value
			}
		}
	}
}

// rebased makes globs that start at one folder start at another. What lies above that folder is resolved away.
func rebased(globs []string, from, to string) (moved []any) {
	for _, glob := range globs {
		absolute := text.Absolute(from, glob)
		anywhere, _, isAnywhere := strings.Cut(absolute, "**")
		switch {
		case text.Within(absolute, to):
			moved = append(moved, "**")
		case isAnywhere && text.Within(filepath.Clean(anywhere), to):
			moved = append(moved, filepath.ToSlash(absolute[len(anywhere):]))
		default:
			moved = append(moved, text.Relative(to, absolute))
		}
	}
	return moved
}

func readJSON(path string) (parsed table) {
	if standard, err := hujson.Standardize([]byte(readText(path))); err == nil {
		_ = json.Unmarshal(standard, &parsed) // Anything but an object is no settings.
	}
	return parsed
}
