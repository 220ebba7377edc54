package tools

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"testing"
)

// plainName is what every client accepts as the name of a tool or an argument.
var plainName = regexp.MustCompile(`^[a-zA-Z]\w*$`)

// lint returns what some client would reject in a schema. It allows only keywords that
// all are known to take, which rules out oneOf, anyOf, allOf and $ref.
func lint(where string, schema map[string]any, top bool) (faults []string) {
	report := func(format string, args ...any) { faults = append(faults, where+" "+fmt.Sprintf(format, args...)) }
	kind, _ := schema["type"].(string)
	allowed, known := map[string][]string{
		"object": {"properties", "required"}, "array": {"items"}, "string": {"enum", "default"},
		"integer": {"minimum", "maximum", "default"}, "boolean": {"default"},
	}[kind]
	if !known || top != (kind == "object") {
		report("has the type %v", schema["type"])
	}
	for keyword := range maps.Keys(schema) {
		if keyword != "type" && keyword != "description" && !slices.Contains(allowed, keyword) {
			report("uses %s", keyword)
		}
	}
	choices, limited := schema["enum"].([]any)
	if limited && schema["default"] != nil && !slices.Contains(choices, schema["default"]) {
		report("has a default that is not among its choices")
	}
	if kind == "array" {
		items, _ := schema["items"].(map[string]any)
		faults = append(faults, lint(where+"[]", items, false)...)
	}
	properties, _ := schema["properties"].(map[string]any)
	for name, value := range properties {
		property, _ := value.(map[string]any)
		description, _ := property["description"].(string)
		if description == "" || len(description) > maxDescription || !plainName.MatchString(name) {
			report("has an argument %q with a bad name or description", name)
		}
		faults = append(faults, lint(where+"."+name, property, false)...)
	}
	required, _ := schema["required"].([]any)
	for _, name := range required {
		if properties[fmt.Sprint(name)] == nil {
			report("requires %v, which it does not have", name)
		}
	}
	return faults
}

// maxDescription is where clients cut a description, in bytes.
const maxDescription = 2000

func decoded(t *testing.T, schema []byte) (object map[string]any) {
	t.Helper()
	if err := json.Unmarshal(schema, &object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestEverySchemaIsOneThatAllClientsAccept(t *testing.T) {
	named := map[string]bool{}
	for _, tool := range Catalogue() {
		if !plainName.MatchString(tool.Name) || len("mcp__sextant__"+tool.Name) > 60 || named[tool.Name] {
			t.Errorf("the name %q is malformed, too long or taken", tool.Name)
		}
		named[tool.Name] = true
		if tool.Description == "" || len(tool.Description) > maxDescription || !slices.Contains(ownToolsets, tool.Toolset) {
			t.Errorf("%s has no description, too long a one, or an unknown toolset", tool.Name)
		}
		schema := decoded(t, tool.InputSchema())
		for _, fault := range lint(tool.Name, schema, true) {
			t.Error(fault)
		}
		properties, _ := schema["properties"].(map[string]any)
		if properties["project"] == nil && tool.Profile == Native {
			t.Errorf("%s takes no project", tool.Name)
		}
	}
}

func TestTheLintFindsWhatClientsReject(t *testing.T) {
	for _, property := range []string{
		`"type":["null","array"],"items":{"type":"string"}`, `"type":"array"`, `"type":"object"`, `"$ref":"#/a"`,
		`"type":"string","anyOf":[]`, `"type":"array","items":{"oneOf":[]}`, `"type":"string","enum":["a"],"default":"b"`,
	} {
		if lint("tool", decoded(t, []byte(`{"type":"object","properties":{"a":{"description":"A",`+property+`}}}`)), true) == nil {
			t.Errorf("%s passes", property)
		}
	}
}
