package typescript

import (
	"slices"
	"testing"

	"sextant/internal/backend/generic"
	"sextant/internal/lang"
	"sextant/internal/syntax"
	"sextant/internal/text"
)

func codeOf(source string) generic.MaskedDocument {
	return generic.MaskedDocument{Document: text.NewDocument(source), Masked: syntax.TypeScript.Mask(source)}
}

func TestEveryImportOfAFileIsRead(t *testing.T) {
	got := imported(codeOf(`import a from "a"; import b from "b";
import { "a-b" as ab, c } from "m";
declare module "d" {
  import inner from "e"; import second from "f";
}`))
	if want := []string{"a from 'a'", "b from 'b'", "ab from 'm'", "c from 'm'"}; !slices.Equal(got, want) {
		t.Errorf("the imports are %q", got)
	}
}

func TestTestsAreFoundAfterJSXAndThroughAnExtendedFunction(t *testing.T) {
	var got []string
	for _, test := range testsIn(codeOf(`
test("shows", () => render(<p>Accepts image/* files</p>));
const t = test.extend({});
t("uses a fixture", () => {});
`), lang.Test{ID: "f", Group: true}) {
		got = append(got, test.ID)
	}
	if want := []string{"f > shows", "f > uses a fixture"}; !slices.Equal(got, want) {
		t.Errorf("the tests are %q", got)
	}
}
