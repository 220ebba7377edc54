package testrun

import (
	"slices"
	"testing"
)

func TestSettingsAreSplitAsPytestSplitsThem(t *testing.T) {
	for _, settings := range []Settings{
		iniSection("[pytest]\ntestpaths = \"unit tests\"\n  more\n", "pytest"),
		tomlSection("[tool.pytest.ini_options]\ntestpaths = \"'unit tests' more\"", "tool.pytest"),
		tomlSection("[tool.pytest]\ntestpaths = ['unit tests', 'more']", "tool.pytest"),
	} {
		if got := settings["testpaths"]; !slices.Equal(got, []string{"unit tests", "more"}) {
			t.Errorf("got %q", got)
		}
	}
	if got := tomlSection("[tool.pytest]\n", "tool.pytest"); got != nil {
		t.Errorf("an empty table counts as %v", got)
	}
}

func TestPatternsOfFilesMatchAsInPytest(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"tests/*.py", "/shop/tests/cart.py", true},
		{"tests/*.py", "/shop/tests/unit/cart.py", true},
		{"tests/*.py", "/shop/contests/cart.py", false},
		{"tests/**/doc/test*.py", "/shop/tests/a/b/doc/test_a.py", true},
		{"test_*.py", "/shop/test_data/cart.py", false},
		{"[!_]*.py", "/shop/cart.py", true},
		{"[!_]*.py", "/shop/_cart.py", false},
		{"test_[a-c].py", "/shop/test_b.py", true},
		{"[z-a].py", "/shop/a.py", false},
	} {
		if got := (Settings{"python_files": {c.pattern}}).Collects(c.path); got != c.want {
			t.Errorf("%s on %s gave %v", c.pattern, c.path, got)
		}
	}
}
