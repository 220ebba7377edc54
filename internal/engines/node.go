package engines

import (
	"regexp"
)

// Node returns the program that runs and installs the servers from npm, as a program of the language.
func Node(language string) Program {
	return Program{
		Name: "node", Title: "Node.js", Language: language, Version: "22.22.3", PreferExisting: true, Tested: Range{Min: "18"},
		Probe:   Executable{Name: "node", Args: []string{"--version"}, Version: regexp.MustCompile(`^v(\d[\d.]*)`)},
		Command: "node",
		Homes: []string{
			"$NVM_BIN",
			"~/.nvm/versions/node/*",
			"~/.volta/bin",
			"~/.local/share/fnm/node-versions/*/installation",
			"~/.local/share/mise/installs/node/*",
			"~/.asdf/installs/nodejs/*",
			"/opt/homebrew/opt/node",
			"/usr/local/opt/node",
			"$ProgramFiles/nodejs",
		},
		Recipes: []Recipe{Conda{Package: "nodejs"}},
	}
}
