package text

import (
	"path"
	"testing"
)

func FuzzAPathSurvivesItsURI(f *testing.F) {
	for _, seed := range []string{"My Projects/café #1", "a%20b?c", "c%3A/x", "\xff\n", "localhost/x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		pathOf("file:/"+written, true)
		file := path.Clean("/" + written)
		if got, ok := pathOf(uriOf(file, false), false); !ok || got != file {
			t.Errorf("%q came back as %q", file, got)
		}
	})
}
