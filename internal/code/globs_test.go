package code

import (
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"
)

func TestTheExpansionOfBracesIsCounted(t *testing.T) {
	for glob, want := range map[string]expansion{
		"*.go":       {1, 4},
		"a{b,c}":     {2, 4},
		"{a,b}{c,d}": {4, 8},
		"{a,{b,c}d}": {3, 5},
		`\{a,b\}`:    {1, 7},
		"[{]a,b[}]":  {1, 9},
		"{a,[}],b}":  {3, 5},
	} {
		got := expansionOf(glob)
		if got != want {
			t.Errorf("%s gives %+v; want %+v", glob, got, want)
		}
	}
}

func TestAGlobSetMatchesWhatItsPatternMatchesAsAGlob(t *testing.T) {
	patterns := joinedFrom(4, "a", "b", ".go", "/", "*", "**", "?", "[a]", "{a,b}").Filter(doublestar.ValidatePattern)
	segments := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "ab", "a.go", ".go", "[a]", ".."}), 1, 4)
	rapid.Check(t, func(t *rapid.T) {
		pattern := strings.TrimRight(patterns.Draw(t, "pattern"), "/")
		path := rapid.SampledFrom([]string{"", "/"}).Draw(t, "root") + strings.Join(segments.Draw(t, "path"), "/")
		glob := pattern
		if !strings.Contains(glob, "/") && strings.ContainsAny(glob, "*?.") {
			glob = "**/" + glob
		}
		want := glob == "" || strings.HasPrefix(path+"/", glob+"/") ||
			doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**", path)
		got := newGlobSet([]string{pattern}).matches(path)
		if got != want {
			t.Fatalf("got %v", got)
		}
	})
}
