package clients

import "strings"

// callerMarks are parts of the names by which clients introduce themselves. Editors that derive from VS Code name it too,
// so it comes after them.
var callerMarks = []struct{ part, client string }{
	{"claude-code", claude}, {"claude code", claude}, {"claude", "claude-desktop"},
	{"codex", "codex"}, {"cursor", "cursor"}, {"windsurf", "windsurf"}, {"devin", "devin"}, {"gemini", "gemini"},
	{"opencode", "opencode"}, {"visual studio code", "vscode"}, {"vscode", "vscode"}, {"copilot", "copilot"},
}

// Calling returns the client that introduces itself by a name in MCP.
func Calling(name string) (Client, bool) {
	for _, mark := range callerMarks {
		if strings.Contains(strings.ToLower(name), mark.part) {
			client, err := Named(mark.client)
			return client, err == nil
		}
	}
	return Client{}, false
}
