package testrun

import (
	"path/filepath"
	"testing"

	"sextant/internal/text"
)

func TestAFailureIsPlacedWhereItsFrameworkSays(t *testing.T) {
	root := text.Canonical(t.TempDir())
	source := filepath.Join(root, "my café", "cart.c")
	project := Project{Sources: []string{source, filepath.Join(root, "a", "twice.c"), filepath.Join(root, "b", "twice.c")}}
	for output, line := range map[string]int{
		"[ RUN      ] Cart.Adds\n" + source + ":3: Failure\nExpected equality":                 3,
		"../my café/cart.c:4: FAILED:\n  REQUIRE( 1 == 2 )":                                    4,
		"cart.c:5: ERROR: CHECK( 1 == 2 ) is NOT correct!":                                     5,
		"cart.c(6): fatal error: in \"adds\": critical check failed":                           6,
		"cart.c:1:test_first:PASS\nmy caf\\xC3\\xA9/cart.c:7:test_adds:FAIL: Expected 1 Was 2": 7,
		"Assertion failed: (n == 2), function main, file cart.c, line 8.":                      8,
		"Assertion failed: n == 2 (cart.c: main: 9)":                                           9,
		"twice.c:1: Failure\nother.c:1: Failure\ncart.c:1: a remark":                           0,
	} {
		frames := failurePlace(output, project.sourceNamed)
		if (frames == nil) != (line == 0) || frames != nil && (frames[0].Path != source || frames[0].Line != line) {
			t.Errorf("%q is placed at %v; want line %d", output, frames, line)
		}
	}
}
