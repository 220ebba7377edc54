package testrun

import (
	"encoding/json"
	"fmt"
	"slices"

	"sextant/internal/text"
)

// A definition is how ctest runs a test.
type definition struct {
	Name string
	// Command is nil if its program is missing.
	Command    []string
	Properties []struct {
		Name  string
		Value any
	}
}

// parseDefinitions reads the output of --show-only=json-v1.
func parseDefinitions(output []byte) ([]definition, error) {
	var info struct{ Tests []definition }
	if err := json.Unmarshal(output, &info); err != nil {
		return nil, fmt.Errorf("reading ctest's list of tests: %w", err)
	}
	return info.Tests, nil
}

func (d definition) program() string {
	if len(d.Command) == 0 {
		return ""
	}
	return d.Command[0]
}

// list returns a property's values, or nil if it is not set.
func (d definition) list(name string) (values []string) {
	for _, property := range d.Properties {
		if property.Name != name {
			continue
		}
		items, isList := property.Value.([]any)
		if !isList {
			items = []any{property.Value}
		}
		for _, item := range items {
			values = append(values, fmt.Sprint(item))
		}
	}
	return values
}

// text returns a property's one value, or "".
func (d definition) text(name string) string { return append(d.list(name), "")[0] }

// canStart reports whether ctest would start its command.
func (d definition) canStart() bool {
	isMissing := func(path string) bool { return !text.Exists(text.Absolute(d.text("WORKING_DIRECTORY"), path)) }
	return d.program() != "" && d.text("DISABLED") != "true" && !slices.ContainsFunc(d.list("REQUIRED_FILES"), isMissing)
}

// inOrder puts each test after those that it depends on, which include its fixtures.
func inOrder(tests []definition) (ordered []definition) {
	byName := map[string][]int{}
	for i, test := range tests {
		byName[test.Name] = append(byName[test.Name], i)
	}
	visited := map[int]bool{}
	var visit func(i int)
	visit = func(i int) {
		if visited[i] {
			return
		}
		visited[i] = true
		for _, name := range tests[i].list("DEPENDS") {
			for _, dependency := range byName[name] {
				visit(dependency)
			}
		}
		ordered = append(ordered, tests[i])
	}
	for i := range tests {
		visit(i)
	}
	return ordered
}
