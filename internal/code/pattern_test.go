package code

import (
	"slices"
	"strings"
	"testing"
)

func TestHowANameFitsAQuery(t *testing.T) {
	for _, c := range []struct {
		query, name string
		want        int
	}{
		{"NPE", "NullPointerException", humpMatch},
		{"NuPoEx", "NullPointerException", humpMatch},
		{"NP", "NullPointerException", humpMatch},
		{"NE", "NullPointerException", noMatch},
		{"abc", "AbBc", humpMatch},
		{"N***n", "NullPointerException", prefixMatch},
		// There are too many ways to split this query to try each.
		{strings.Repeat("a", 100) + "b", strings.Repeat("Aaaa", 60), noMatch},
	} {
		p, err := parsePattern(c.query)
		got := p.grade(c.name)
		if err != nil || got != c.want {
			t.Errorf("%s fits %s with the grade %d, %v; want %d", c.query, c.name, got, err, c.want)
		}
	}
}

func TestSimilarNamesDifferInFewCharacters(t *testing.T) {
	got := similar([]string{"Cache", "caches", "Cach", "Cachééé", "CacheManager", "Store"}, "Cachee")
	want := []string{"Cache", "caches", "Cach"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
}
