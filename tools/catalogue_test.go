package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sextant/internal/lang"
)

func TestTheCatalogueFitsWhatClientsTolerate(t *testing.T) {
	size, on := 0, Select(Catalogue(), []string{"code", "edit", "test", "debug"}, nil)
	for _, tool := range on {
		size += len(tool.Name) + len(tool.Description) + len(tool.InputSchema())
	}
	if len(on) == 0 || len(on) > 30 || size > 24_000 {
		t.Errorf("%d tools are on by default, and take %d bytes", len(on), size)
	}
	for _, tool := range Catalogue() {
		if len("mcp__sextant__"+tool.Name) > 60 || len(tool.Description) > 2000 || !slices.Contains(Toolsets, tool.Toolset) {
			t.Errorf("%s has too long a name or description, or an unknown toolset", tool.Name)
		}
		// A list of types, as some generators write, would not decode.
		var schema struct {
			Type       string
			Properties map[string]struct {
				Type, Description string
				Items             *struct{ Type string }
			}
		}
		if err := json.Unmarshal(tool.InputSchema(), &schema); err != nil || schema.Type != "object" || schema.Properties["project"].Type != "string" {
			t.Errorf("%s has the schema %s: %v", tool.Name, tool.InputSchema(), err)
		}
		for name, property := range schema.Properties {
			if property.Type == "" || property.Description == "" || property.Type == "array" && property.Items == nil {
				t.Errorf("%s of %s is %+v", name, tool.Name, property)
			}
		}
	}
}

func TestASwitchForOneToolOutranksItsToolset(t *testing.T) {
	all := []Tool{{Spec: Spec{Name: "a", Toolset: "code"}}, {Spec: Spec{Name: "b", Toolset: "code"}}, {Spec: Spec{Name: "c", Toolset: "files"}}}
	if on := Select(all, []string{"code"}, map[string]bool{"a": false, "c": true}); len(on) != 2 || on[0].Name != "b" || on[1].Name != "c" {
		t.Errorf("these are on: %+v", on)
	}
}

func TestAResultIsIndentedWithEachListItemOnOneLine(t *testing.T) {
	tool := New(Spec{}, func(context.Context, *Call, struct{}) (json.RawMessage, error) {
		return json.RawMessage(`{"text": "a < b", "none": [], "counts": {"read": 1}, "rows": [{"tags": [1, 2]}, "x"]}`), nil
	})
	const want = `{
  "text": "a < b",
  "none": [],
  "counts": {
    "read": 1
  },
  "rows": [
    {"tags":[1,2]},
    "x"
  ]
}`
	if got := tool.Run(t.Context(), Env{}, nil); got.Text != want || got.IsError {
		t.Errorf("got %+v", got)
	}
}

func TestManyGapsAreFoldedWithoutLosingAReason(t *testing.T) {
	gaps := []lang.Gap{{Path: "/p/z/pom.xml", Reason: "broken"}}
	for n := range 100 {
		gaps = append(gaps, lang.Gap{Path: fmt.Sprintf("/p/os/%02d/a.go", n), Reason: "excluded", Local: true})
	}
	rows := gapRows("/p", gaps)
	last := rows[len(rows)-1]
	if len(rows) > maxGaps || rows[0] != (gap{"z/pom.xml", "broken"}) || last.Path != "os" || !strings.HasPrefix(last.Reason, fmt.Sprint(102-len(rows), " gaps here")) {
		t.Errorf("the rows are %+v", rows)
	}
}
