package code

import (
	"slices"
	"testing"

	"sextant/internal/lang"
	"sextant/internal/syntax"
)

func TestParametersAreSplitOutsideBracketsAndStrings(t *testing.T) {
	got, err := parseParameters([]string{`old -> Map<K, V> m = of(1, 2), String s = "a, b=c"`, "int n"}, syntax.Java)
	want := []lang.Parameter{
		{From: "old", Declaration: "Map<K, V> m", Value: "of(1, 2)"},
		{Declaration: "String s", Value: `"a, b=c"`},
		{Declaration: "int n"},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
