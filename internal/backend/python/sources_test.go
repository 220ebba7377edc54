package python

import (
	"slices"
	"testing"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

func codeOf(source string) generic.MaskedDocument {
	return generic.MaskedDocument{Document: text.NewDocument(source), Masked: syntax.Python.Mask(source)}
}

func TestOnlyClassesThatARunnerCollectsAreListed(t *testing.T) {
	blocks := blocksOf(codeOf(`
class Base:
    pass
class Helper(Base):
    def test_conn(self): pass
class Own(unittest.TestCase):
    pass
class Cart(Own):
    def test_total(self): pass
class TestPlain:
    @pytest.fixture
    def test_data(self): pass
    def test_one(self): f"{d["#"]}"
`))
	markCases(blocks, blocks)
	var got []string
	for _, test := range testsIn(lang.Test{ID: "f"}, blocks, nil, false) {
		got = append(got, test.ID)
	}
	if want := []string{"f::Own", "f::Cart", "f::Cart::test_total", "f::TestPlain", "f::TestPlain::test_one"}; !slices.Equal(got, want) {
		t.Errorf("the tests are %q", got)
	}
}

func TestImportsInStringsAndCommentsAreNone(t *testing.T) {
	got := imported(codeOf("import os\n# import no\ntext = '''\nimport no\n'''\nfrom a import (b,  # c\n    d as e)\n"))
	if want := []string{spell("", "os", ""), spell("a", "b", ""), spell("a", "d", "e")}; !slices.Equal(got, want) {
		t.Errorf("the imports are %q; want %q", got, want)
	}
}
