package proc

import "testing"

func TestAMacsShimsCountOnlyWithTheDeveloperTools(t *testing.T) {
	for _, c := range []struct {
		goos, program     string
		hasTools, missing bool
	}{
		{"darwin", "/usr/bin/git", false, true},
		{"darwin", "/usr/bin/python3", false, true},
		{"darwin", "/usr/bin/clangd", false, true},
		{"darwin", "/usr/bin/clangd", true, false},
		{"darwin", "/opt/homebrew/bin/git", false, false},
		{"darwin", "/usr/bin/security", false, false},
		{"linux", "/usr/bin/git", false, false},
	} {
		if got := isMissingDeveloperTool(c.goos, c.program, func() bool { return c.hasTools }); got != c.missing {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
