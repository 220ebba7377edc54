package code

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func joinedFrom(most int, pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, most), func(parts []string) string {
		return strings.Join(parts, "")
	})
}

func TestACancellableSearchFindsWhatRegexpFinds(t *testing.T) {
	expressions := joinedFrom(6, "a", "b", "ab", "é", " ", ".", `\n`, `\w`, `\b`, `\B`, "^", "$", `\A`, `\z`, "|",
		"*", "+", "?", "*?", "(a|ab)", "(?:^a|b$)", "[^a]", "(?i)", "(?m)", "(?s)", "(?U)", `\Q`, `\E`, `\x{FFFD}`).
		Filter(func(expression string) bool {
			_, err := regexp.Compile(expression)
			return err == nil
		})
	contents := joinedFrom(12, "a", "b", "ab", "A", "é", "😀", " ", "\n", "\xff", "\xc3", "\xa9")
	rapid.Check(t, func(t *rapid.T) {
		expression := rapid.SampledFrom([]string{"", "(?m)", "(?mi)"}).Draw(t, "flags") + expressions.Draw(t, "pattern")
		content := contents.Draw(t, "content")
		want := regexp.MustCompile(expression).FindAllStringIndex(content, -1)
		pattern, err := compileCancellable(expression)
		if err != nil {
			t.Fatal(err)
		}
		for _, limit := range []int{0, 5, len(content)} {
			pattern.maxUnchecked = limit
			got, err := pattern.findAll(t.Context(), content)
			if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("with strings of up to %d bytes, got %v, %v; want %v", limit, got, err, want)
			}
		}
	})
}
