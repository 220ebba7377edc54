package syntax

import (
	"slices"
	"strings"
	"testing"

	"sextant/internal/text"
)

func TestSupertypesAreTheNamesInATypesHeader(t *testing.T) {
	for _, c := range []struct {
		grammar *Grammar
		source  string
		want    []string
	}{
		{TypeScript, "class X<T extends {a: B}> extends m.Base<T> /* Not */ implements I { x }", []string{"Base", "I"}},
		{Python, "class X[T: Bound](a.First, Second[T], metaclass=Meta): pass", []string{"First", "Second"}},
		{C, "class X final : public virtual n::Base<int>, private Other {};", []string{"Base", "Other"}},
		{C, "enum X : unsigned {};", nil},
		{Scala, "class X(a: Int) extends Base with Trait {}", []string{"Base", "Trait"}},
	} {
		var got []string
		start := strings.Index(c.source, "X") + 1
		for _, offset := range c.grammar.Scan(c.source).Supertypes(start, len(c.source), strings.HasPrefix(c.source, "enum")) {
			got = append(got, text.Words(c.source[offset:])[0])
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q inherits from %q", c.source, got)
		}
	}
}

func TestAnAliasIsToldFromACast(t *testing.T) {
	for _, c := range []struct {
		grammar     *Grammar
		after, want string
	}{
		{Python, " as other\n", "other"},
		{TypeScript, " as other } from", "other"},
		{TypeScript, " as Type;", ""},
		{Rust, " as u8 + 1", ""},
		{C, " as other;", ""},
	} {
		if got := c.grammar.Alias(c.after); got != c.want {
			t.Errorf("%q gives the alias %q", c.after, got)
		}
	}
}

func TestOnlyAnExportLetsOtherFilesSelectAName(t *testing.T) {
	for source, want := range map[string]bool{
		"export const app = 1":                                   true,
		"exports.app = app":                                      true,
		"var app\nmodule.exports = {\n f() {},\n app,\n}":        true,
		"var app\nObject.assign(exports, {\n app })":             true,
		"var app = module.exports = express()":                   false,
		"var app\nmodule.exports = function () {\n app.use()\n}": false,
	} {
		if TypeScript.Scan(source).MayExport("app") != want {
			t.Errorf("%q may export app: %v", source, !want)
		}
	}
}
