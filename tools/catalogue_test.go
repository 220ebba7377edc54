package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sextant/internal/lang"
)

func TestEveryToolThatTakesDetailHasASummary(t *testing.T) {
	for _, tool := range Catalogue() {
		takesDetail := slices.Contains(tool.ArgumentNames(), "detail")
		if takesDetail && !reflect.PointerTo(tool.result).Implements(reflect.TypeFor[summarizable]()) {
			t.Errorf("%s takes detail, and its result has no summary", tool.Name)
		}
		if slices.Contains(tool.ArgumentNames(), "dryRun") && !takesDetail && tool.Toolset != "test" {
			t.Errorf("%s edits, and takes no detail", tool.Name)
		}
	}
}

func TestASwitchForOneToolOutranksItsToolset(t *testing.T) {
	all := []Tool{
		{Spec: Spec{Name: "a", Toolset: "code"}},
		{Spec: Spec{Name: "b", Toolset: "code"}},
		{Spec: Spec{Name: "c", Toolset: "files"}},
	}
	on := Select(all, "", []string{"code"}, map[string]bool{"a": false, "c": true})
	if len(on) != 2 || on[0].Name != "b" || on[1].Name != "c" {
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
	got := tool.Run(t.Context(), Env{}, nil)
	if got.Text != want || got.IsError {
		t.Errorf("got %+v", got)
	}
}

func TestAPanicFailsTheCallAndLeavesItsStackInTheLog(t *testing.T) {
	tool := New(Spec{Name: "faulty"}, func(context.Context, *Call, struct{}) (struct{}, error) { panic("on purpose") })
	var logged strings.Builder
	got := tool.Run(t.Context(), Env{Log: slog.New(slog.NewTextHandler(&logged, nil))}, nil)
	if !got.IsError || !strings.Contains(got.Text, "on purpose") || !strings.Contains(logged.String(), "catalogue_test.go") {
		t.Errorf("got %+v, and the log has %q", got, logged.String())
	}
}

func TestManyGapsAreFoldedWithoutLosingAReason(t *testing.T) {
	gaps := []lang.Gap{{Path: "/p/z/pom.xml", Reason: "broken"}}
	for n := range 100 {
		gaps = append(gaps, lang.Gap{Path: fmt.Sprintf("/p/os/%02d/a.go", n), Reason: "excluded", Local: true})
	}
	rows := gapRows("/p", gaps)
	last := rows[len(rows)-1]
	lastIsSummary := last.Path == "os" && strings.HasPrefix(last.Reason, fmt.Sprint(102-len(rows), " gaps here"))
	if len(rows) > maxGaps || rows[0] != (gap{"z/pom.xml", "broken"}) || !lastIsSummary {
		t.Errorf("the rows are %+v", rows)
	}
}
