package lsp

import (
	"encoding/json"
	"testing"
)

func hoverOf(markdown string) HoverResult {
	contents, _ := json.Marshal(map[string]string{"kind": "markdown", "value": markdown})
	return HoverResult{contents}
}

func TestATypeIsReadFromEachServersHover(t *testing.T) {
	for _, c := range []struct {
		code, name string
		isFunction bool
		want       string
	}{
		{"var cache *store.Cache", "cache", false, "*store.Cache"},
		{"const N untyped int = 1 << 3 // 8", "N", false, "untyped int"},
		{"func (c *Get) Get(f func() int) (int, error)", "Get", true, "(int, error)"},
		{"func Close()", "Close", true, ""},
		{"(property) Box<V>.item?: { item: V }", "item", false, "{ item: V }"},
		{"function f<T>(g: () => T): T[] (+1 overload)", "f", true, "T[]"},
		{"(alias) const x: number\nimport x", "x", false, "number"},
		{"const twice: (n: number) => string", "twice", true, "string"},
		{"list[int]", "list", false, "list[int]"},
		{"date | None", "date", false, "date | None"},
		{"int | path | None", "path", false, "int | path | None"},
		{"(variable) total: int | None", "total", false, "int | None"},
		{"def get(\n    self,\n    key: str\n) -> dict[str, int]", "get", true, "dict[str, int]"},
		{"pub fn first<T>(items: &[T]) -> &T\nwhere\n    T: Clone,", "first", true, "&T"},
	} {
		if got := hoverOf("```x\n"+c.code+"\n```\n---\nIts `doc`.").Type(c.name, c.isFunction); got != c.want {
			t.Errorf("%q gives %q", c.code, got)
		}
	}
}

func TestDocumentationLosesItsEscapesOutsideCode(t *testing.T) {
	got := hoverOf("```python\ndef f()\n```\n---\nsome\\_key &lt;T&gt;  \n&nbsp;&nbsp;`a\\_b`\n```\n\\d&amp;\n```").Documentation()
	if want := "some_key <T>\n  `a\\_b`\n```\n\\d&amp;\n```"; got != want {
		t.Errorf("got %q", got)
	}
}
