package prefs

import (
	"strings"
	"testing"
)

func TestAMistakeInALanguageServerIsNamed(t *testing.T) {
	for entries, want := range map[string]string{
		`"ruby"`:                                   "entry 1: it must be an object",
		`{"command": ["x"]}`:                       `"name" must be a word`,
		`{"name": "../up"}`:                        `not "../up"`,
		`{"name": "a", "cmd": ["x"]}`:              `"cmd" is not a valid key`,
		`{"name": "a", "command": "x --stdio"}`:    `"command" must be a list`,
		`{"name": "a", "command": ["x --stdio"]}`:  "as separate strings",
		`{"name": "a", "command": []}`:             "names no program",
		`{"name": "a", "command": ["bin/server"]}`: "not a full path",
		`{"name": "a", "extensions": ["*.rb"]}`:    `not "*.rb"`,
		`{"name": "a", "markers": ["a/b"]}`:        `not "a/b"`,
		`{"name": "a", "settings": []}`:            `"settings" must be an object`,
		`{"name": "a"}, {"name": "a"}`:             `entry 2: "a" is given twice`,
		`{"name": "a", "extensions": [".x"]}, {"name": "b", "extensions": [".x"]}`: `.x files already belong to "a"`,
	} {
		if _, _, err := fileWith(t, `{"languageServers": [`+entries+`]}`).Load(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %s", entries, err, want)
		}
	}
}
