package generic

import (
	"fmt"
	"regexp"
	"strings"

	"sextant/internal/engines"
	"sextant/internal/watch"
)

// Node returns the program that runs and installs the servers from npm, as a program of the language.
func Node(language string) engines.Program {
	return engines.Program{
		Name: "node", Title: "Node.js", Language: language, Version: "22.22.3", PreferExisting: true, Tested: engines.Range{Min: "18"},
		Probe:   engines.Executable{Name: "node", Args: []string{"--version"}, Version: regexp.MustCompile(`^v(\d[\d.]*)`)},
		Command: "node",
		Homes: []string{
			"$NVM_BIN", "~/.nvm/versions/node/*", "~/.volta/bin", "~/.local/share/fnm/node-versions/*/installation",
			"~/.local/share/mise/installs/node/*", "~/.asdf/installs/nodejs/*", "/opt/homebrew/opt/node", "/usr/local/opt/node", "$ProgramFiles/nodejs",
		},
		Recipes: []engines.Recipe{engines.Conda{Package: "nodejs"}},
	}
}

// PackageVersion matches the version in a package.json.
var PackageVersion = regexp.MustCompile(`"version":\s*"([^"]+)"`)

// Stamps sums up the state of some files or folders, for a Setup's Fingerprint.
func Stamps(paths []string) string {
	var sum strings.Builder
	for _, path := range paths {
		fmt.Fprintln(&sum, path, watch.StampOf(path))
	}
	return sum.String()
}
