package python

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"sextant/internal/text"
)

// A table is a part of a settings file. It is nil if the file or the part is missing, and then has no values.
// A file that does not parse counts as missing here, and is reported by project.broken.
type table map[string]any

func readText(path string) string {
	document, err := text.ReadFile(path, "")
	if err != nil {
		return ""
	}
	return document.Text
}

func readTOML(path string) table {
	parsed := table{}
	if !text.Exists(path) || toml.Unmarshal([]byte(readText(path)), &parsed) != nil {
		return nil
	}
	return parsed
}

// toolSettings returns a tool's part of a folder's pyproject.toml.
func toolSettings(dir string, keys ...string) table {
	return readTOML(filepath.Join(dir, "pyproject.toml")).at("tool").at(keys...)
}

func (t table) at(keys ...string) table {
	for _, key := range keys {
		t, _ = t[key].(map[string]any)
	}
	return t
}

// strings returns a value that is one string, or a list of them.
func (t table) strings(key string) []string {
	items, isList := t[key].([]any)
	if !isList {
		items = []any{t[key]}
	}
	var values []string
	for _, item := range items {
		if value, isString := item.(string); isString {
			values = append(values, value)
		}
	}
	return values
}

var (
	iniHeader = regexp.MustCompile(`(?m)^\[([^\]\n]*)\]`)
	iniOption = regexp.MustCompile(`(?m)^([\w.-]+)[ \t]*[=:](.*(?:\n[ \t]+.*)*)`)
)

// readINISection returns the options of a section as strings, as Python's configparser reads them.
func readINISection(path, name string) table {
	content := readText(path)
	bodies := iniHeader.Split(content, -1)[1:]
	for i, header := range iniHeader.FindAllStringSubmatch(content, -1) {
		if header[1] != name {
			continue
		}
		section := table{}
		for _, option := range iniOption.FindAllStringSubmatch(bodies[i], -1) {
			section[option[1]] = strings.TrimSpace(option[2])
		}
		return section
	}
	return nil
}

// firstOf returns the first table that is not missing.
func firstOf(tables ...table) table {
	for _, t := range tables {
		if t != nil {
			return t
		}
	}
	return nil
}

// mypySettings looks where mypy does, in its order.
func mypySettings(dir string) table {
	return firstOf(
		readINISection(filepath.Join(dir, "mypy.ini"), "mypy"),
		readINISection(filepath.Join(dir, ".mypy.ini"), "mypy"),
		toolSettings(dir, "mypy"),
		readINISection(filepath.Join(dir, "setup.cfg"), "mypy"),
	)
}

func tySettings(dir string) table {
	return firstOf(readTOML(filepath.Join(dir, "ty.toml")), toolSettings(dir, "ty"))
}

func ruffSettings(dir string) table {
	return firstOf(readTOML(filepath.Join(dir, ".ruff.toml")), readTOML(filepath.Join(dir, "ruff.toml")), toolSettings(dir, "ruff"))
}
