package tools

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the generated files")

// The snapshot of the schemas makes a change that breaks clients show in review.
func TestGeneratedFiles(t *testing.T) {
	for file, want := range map[string]string{"../docs/tools.md": reference(t), "testdata/schemas.txt": schemas()} {
		if *update {
			if err := os.WriteFile(file, []byte(want), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(file); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
			t.Errorf("%s is not what the catalogue gives (%v); run `go generate ./tools`", file, err)
		}
	}
}

// schemas puts each property on a line of its own.
func schemas() string {
	var all strings.Builder
	breaks := strings.NewReplacer(`"properties":{`, "\"properties\":{\n  ", `},"description"`, `},"description"`, `},"`, "},\n  \"")
	for _, tool := range Catalogue() {
		fmt.Fprintf(&all, "%s %+v\n%s\n", tool.Name, tool.Annotations, breaks.Replace(string(tool.InputSchema())))
	}
	return all.String()
}

func reference(t *testing.T) string {
	rules, err := os.ReadFile("testdata/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	fmt.Fprint(&page, "<!-- Made by `go generate ./tools` from the catalogue and tools/testdata/rules.md. -->\n\n# Tools\n\n")
	fmt.Fprint(&page, "| Tool | Toolset | Effect |\n|---|---|---|\n")
	for _, tool := range Catalogue() {
		effect := capitalised(tool.Effect())
		if tool.Profile != Native {
			effect += "; in the [profile `" + tool.Profile + "`](eclipse.md)"
		}
		fmt.Fprintf(&page, "| [`%s`](#%[1]s) | `%s` | %s |\n", tool.Name, tool.Toolset, effect)
	}
	fmt.Fprint(&page, "\n", strings.ReplaceAll(string(rules), "\r\n", "\n"))
	prose := strings.NewReplacer("*", `\*`, "|", `\|`)
	for _, tool := range Catalogue() {
		fmt.Fprintf(
			&page,
			"\n## %s\n\n%s\n\n| Argument | Value | Meaning |\n|---|---|---|\n",
			tool.Name,
			prose.Replace(tool.Description),
		)
		for _, p := range tool.parameters {
			value := p.expectation()
			if p.required {
				value += "; **required**"
			} else if p.defaultValue != "" {
				value += "; by default " + p.defaultValue
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", p.name, value, prose.Replace(p.doc))
		}
		fmt.Fprintf(&page, "\nResult: `%s`\n", strings.Join(shape(tool.result), "`, `"))
	}
	return page.String()
}

// shape names the fields of a result, each with those of its items.
func shape(result reflect.Type) []string {
	var names []string
	for _, field := range reflect.VisibleFields(result) {
		if field.Anonymous || !field.IsExported() {
			continue
		}
		name := jsonName(field)
		inner := field.Type
		list := false
		if strings.Contains(field.Tag.Get("json"), ",omit") {
			name += "?"
		}
		for ; inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice; inner = inner.Elem() {
			list = list || inner.Kind() == reflect.Slice
		}
		var members string
		if inner.Kind() == reflect.Struct {
			members = "{" + strings.Join(shape(inner), ", ") + "}"
		}
		if list {
			members = "[" + members + "]"
		}
		names = append(names, name+members)
	}
	return names
}
