package lang

import (
	"slices"
	"testing"
)

func FuzzParseName(f *testing.F) {
	seeds := []string{
		"com.example.Cache#get(int, List<String>)", "store.(*Cache).Get", "src/cache#Cache.get",
		"a<b", ")(", "#", "Outer$Inner::run", "$.$a$",
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		name := ParseName(written)
		if slices.Contains(name.Segments, "") {
			t.Errorf("%q has an empty part: %q", written, name.Segments)
		}
		name.Fit(Symbol{ID: written, Name: name.Identifier()})
		name.Owner().Fit(Symbol{ID: written})
	})
}
