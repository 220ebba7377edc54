package suite

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
	"sextant/tools"
)

// contentArguments hold code or text, and have no limit. One with a tool's name is content only there.
var contentArguments = []string{
	"arguments", "condition", "content", "expression", "icon", "newText", "oldText", "parameters", "replacement",
	"returnType", "script", "text", "title", "search_text query", "structural_replace pattern",
}

type inputSchema struct {
	Required   []string
	Properties map[string]struct {
		Type string
		Enum []string
	}
}

// plausibleArguments gets a call as far into its tool as a project with no engine allows.
func (s inputSchema) plausibleArguments() arguments {
	given := arguments{}
	for _, name := range s.Required {
		switch property := s.Properties[name]; {
		case property.Enum != nil:
			given[name] = property.Enum[0]
		case property.Type == "integer":
			given[name] = 1
		case name == "file":
			given[name] = "order.bpmn"
		default:
			given[name] = "notes.txt"
		}
	}
	return given
}

func textFixture(t *testing.T) *fixture {
	f := newFixture(t, "shop", lang.Language{Name: "text", Title: "Text", Extensions: []string{".txt"}})
	f.write("notes.txt", "notes.txt\n")
	return f
}

// runToTheEnd calls a tool with no server to answer in its place, so an answer proves that its work has ended.
func (f *fixture) runToTheEnd(ctx context.Context, name string, given arguments) answer {
	f.t.Helper()
	catalogue := tools.Catalogue()
	tool := catalogue[slices.IndexFunc(catalogue, func(tool tools.Tool) bool { return tool.Name == name })]
	encoded, err := json.Marshal(given)
	f.check(err)
	var a answer
	returned := safe.Start(func() error {
		a.text = tool.Run(ctx, tools.Env{Workspace: f.workspace}, encoded).Text
		return json.Unmarshal([]byte(a.text), &a)
	})
	select {
	case err := <-returned:
		f.check(err)
	case <-time.After(time.Minute):
		f.t.Fatalf("%s is still at work", name)
	}
	return a
}

func TestNoAnswerEchoesAHugeArgument(t *testing.T) {
	huge := strings.Repeat("x", 1<<20)
	f := textFixture(t)
	process := arguments{"file": "order.bpmn", "processId": "order", "processName": "Order", "packageName": "shop"}
	f.call("bpmn2_create_process", process)
	model := f.read("order.bpmn")
	for _, tool := range tools.Catalogue() {
		var schema inputSchema
		f.check(json.Unmarshal(tool.InputSchema(), &schema))
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			property := schema.Properties[name]
			if property.Type != "string" && property.Type != "array" {
				continue
			}
			f.write("notes.txt", "notes.txt\n")
			f.write("order.bpmn", model)
			given := schema.plausibleArguments()
			if tool.Name == "create_file" {
				given["path"] = "new.txt"
			}
			given[name] = huge // A string is also a list of one.
			a := f.runToTheEnd(t.Context(), tool.Name, given)
			if len(a.text) > 48<<10 {
				t.Errorf("%s answers a huge %s with %d bytes: %.200s", tool.Name, name, len(a.text), a.text)
			}
			isContent := slices.Contains(contentArguments, name) || slices.Contains(contentArguments, tool.Name+" "+name)
			refused := a.Error != nil && a.Error.Code == fault.InvalidArgument &&
				strings.Contains(a.Error.Message, name+" has 1048576 bytes, and the limit is")
			if property.Enum == nil && refused == isContent {
				t.Errorf("%s of %s is content: %v, but a huge one gives %.200s", name, tool.Name, isContent, a.text)
			}
		}
	}
}

func TestNoAnswerOfAnEngineEchoesHugeContent(t *testing.T) {
	goSubject.skipUnlessSelected(t)
	huge := strings.Repeat("x", 1<<20)
	f := newFixture(t, "shop")
	f.write("go.mod", "module shop\n\ngo 1.21\n")
	f.write("shop.go", "package shop\n\nfunc Price() int {\n\treturn 1\n}\n")
	for tool, given := range map[string]arguments{
		"breakpoint":       {"action": "set", "path": "shop.go", "line": 4, "condition": huge},
		"apply_fix":        {"path": "shop.go", "line": 4, "title": huge},
		"change_signature": {"symbol": "Price", "returnType": huge, "dryRun": true},
		"edit_member":      {"symbol": "Price", "action": "replaceBody", "content": "return " + huge, "dryRun": true},
		"replace_text":     {"path": "shop.go", "oldText": "1", "newText": huge, "dryRun": true},
	} {
		a := f.callAs(f.client, tool, given)
		if len(a.text) > 48<<10 {
			t.Errorf("%s answers with %d bytes: %.200s", tool, len(a.text), a.text)
		}
	}
}

func TestAToolOfAnotherModuleHasNoLimits(t *testing.T) {
	type named struct {
		Path string `json:"path"`
	}
	measure := func(_ context.Context, _ *tools.Call, given named) (int, error) { return len(given.Path), nil }
	given := fmt.Appendf(nil, `{"path":%q}`, strings.Repeat("x", 1<<20))
	if got := tools.New(tools.Spec{}, measure).Run(t.Context(), tools.Env{}, given); got.Text != "1048576" {
		t.Errorf("got %.200s", got.Text)
	}
}

func TestPatternsThatCostTooMuchAreRefused(t *testing.T) {
	braces := strings.Repeat("{,}", 60) + "x"
	for name, c := range map[string]struct {
		tool  string
		given arguments
	}{
		"braces in paths":  {"find_file", arguments{"query": "notes", "paths": []string{braces}}},
		"braces in a name": {"find_file", arguments{"query": braces}},
		"braces in a type": {"eclipse_search_types", arguments{"pattern": braces + ".String"}},
		"many globs":       {"find_file", arguments{"query": "notes", "paths": slices.Repeat([]string{"*.txt"}, 1001)}},
		"many tags":        {"scan_todos", arguments{"tags": slices.Repeat([]string{"TODO"}, 10_001)}},
		"a long regex":     {"search_text", arguments{"query": strings.Repeat("[a-z]", 20_000), "regex": true}},
	} {
		t.Run(name, func(t *testing.T) {
			a := textFixture(t).runToTheEnd(t.Context(), c.tool, c.given)
			if a.Error == nil || a.Error.Code != fault.InvalidArgument || !strings.Contains(a.Error.Message, "the limit") {
				t.Errorf("got %.300s", a.text)
			}
		})
	}
}

func TestALongListOfPlainPathsIsAccepted(t *testing.T) {
	paths := []string{"notes.txt"}
	for n := range 5000 {
		paths = append(paths, fmt.Sprintf("src/file%d.txt", n))
	}
	if a := textFixture(t).call("find_file", arguments{"query": "*.{txt,md}", "paths": paths}); a.Total != 1 {
		t.Errorf("got %s", a.text)
	}
}

// Each of these searches would take many minutes.
func TestASearchEndsWithItsCallInsideAFile(t *testing.T) {
	for name, c := range map[string]struct {
		query string
		size  int
	}{
		"one costly match":                {strings.Repeat("[ab]{1000}", 20) + "c", 7 << 20},
		"many matches that each read all": {"a.*c|a", 1 << 20},
	} {
		t.Run(name, func(t *testing.T) {
			f := textFixture(t)
			f.write("large.txt", strings.Repeat("a", c.size))
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			a := f.runToTheEnd(ctx, "search_text", arguments{"query": c.query, "regex": true})
			timedOut := a.Error != nil && a.Error.Code == fault.Timeout
			if !timedOut && (a.Complete || len(a.Gaps) != 1 || a.Gaps[0].Path != "large.txt") {
				t.Errorf("got %.300s", a.text)
			}
		})
	}
}
