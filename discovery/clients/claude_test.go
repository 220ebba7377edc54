package clients

import "testing"

func TestClaudeCommand(t *testing.T) {
	const add = `claude mcp add --transport http --scope user sextant http://127.0.0.1:8642/mcp --header "Authorization: Bearer abc"`
	for system, want := range map[string]string{
		"linux":   "claude mcp remove --scope user sextant 2>/dev/null; " + add,
		"windows": "claude mcp remove --scope user sextant 2>$null; " + add,
	} {
		got, err := claudeCommand(Connection{Name: DefaultName, URL: "http://127.0.0.1:8642/mcp", Token: "abc"}, system)
		if got != want ||
			err != nil {
			t.Errorf("%s: got %s, %v", system, got, err)
		}
	}
}

func TestTextThatAShellWouldActOnIsRefused(t *testing.T) {
	const url = "http://127.0.0.1:8642/mcp"
	for _, words := range [][3]string{
		{"my server", url, "abc"}, {"a;b", url, "abc"}, {"--scope", url, "abc"}, {"", url, "abc"},
		{"a", url + "?x&y", "abc"}, {"a", url, "$HOME"}, {"a", url, `a"b`}, {"a", url, "abc\n"}, {"a", url, ""},
	} {
		if got, err := claudeCommand(Connection{Name: words[0], URL: words[1], Token: words[2]}, "linux"); err == nil {
			t.Errorf("%q gave %s", words, got)
		}
	}
}
