package cpp

import (
	"slices"
	"testing"

	"sextant/internal/backend/generic"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

func TestMacrosAreOutlinedUnlessTheyAreInAStringOrAComment(t *testing.T) {
	const source = "#define ONE 1\nauto s = R\"--(a \" /*\n#define IN_STRING\n)--\";\n/*\n#define IN_COMMENT\n*/\n#  define TWO(x) x\n"
	var got []string
	for _, symbol := range macros(generic.MaskedDocument{Document: text.NewDocument(source), Masked: syntax.C.Mask(source)}) {
		got = append(got, symbol.Name)
	}
	if !slices.Equal(got, []string{"ONE", "TWO"}) {
		t.Errorf("the macros are %q", got)
	}
}
