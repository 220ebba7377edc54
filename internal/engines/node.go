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
		Recipes: []Recipe{Conda{Package: "nodejs"}, nodeArchive},
		Advice:  "Install Node.js 18 or later, with npm.",
	}
}

var nodeArchive = ArchiveUnder("https://nodejs.org/dist/v22.22.3/node-v22.22.3-", Archive{
	"darwin/amd64":  {"darwin-x64.tar.gz", "45830ba752fa0d892c6dcd640946669801293cac820a33591ded40ac075198ec"},
	"darwin/arm64":  {"darwin-arm64.tar.gz", "0da7ff74ef8611328c8212f17943368713a2ad953fb7d89a8c8a0eae87c23207"},
	"linux/amd64":   {"linux-x64.tar.gz", "c7a10d6816da8eaaa7534dd73c71c6e2b2c391dbbf845e364902d156615dd1b8"},
	"linux/arm64":   {"linux-arm64.tar.gz", "cc8bc82b2dd0b595c3b95a4c3c9c8c350907cff011afbdee3d1379e812e1e3e3"},
	"windows/amd64": {"win-x64.zip", "6c8d54f635feff4df76c2ca80f45332eb2ff57d25226edce36592e51a177ee33"},
	"windows/arm64": {"win-arm64.zip", "00be129a09e8872cd52d3bb8bba12412c5733d2224123a482a2dca4a6fbf2586"},
})
