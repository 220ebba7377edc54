package clients

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// tomlFormat is TOML that has a table for each server under this key. No library keeps a
// file's layout, so the text is changed by lines, and parsed to check that only the entry differs.
type tomlFormat string

var errLayout = errors.New("its layout cannot be edited safely")

// others returns the file's values without the entry, and whether it has that.
func (f tomlFormat) others(content, name string) (values map[string]any, has bool, err error) {
	values = map[string]any{}
	if err := toml.Unmarshal([]byte(content), &values); err != nil {
		if wrong, located := errors.AsType[*toml.DecodeError](err); located {
			line, _ := wrong.Position()
			return nil, false, fmt.Errorf("line %d: %w", line, err)
		}
		return nil, false, err
	}
	if servers, isTable := values[string(f)].(map[string]any); isTable {
		_, has = servers[name]
		delete(servers, name)
		if len(servers) == 0 {
			delete(values, string(f))
		}
	}
	return values, has, nil
}

var tableHeader = regexp.MustCompile(`^\s*\[.*\]\s*(#.*)?\s*$`)

// find gives the entry's table with those inside it, up to its last value.
func (f tomlFormat) find(content, name string) (start, end int, err error) {
	if _, has, err := f.others(content, name); !has {
		return 0, 0, err
	}
	ours := regexp.MustCompile(`^\s*\[\s*["']?` + string(f) + `["']?\s*\.\s*["']?` + regexp.QuoteMeta(name) + `["']?\s*[.\]]`)
	offset := 0
	for line := range strings.Lines(content) {
		trimmed := strings.TrimSpace(line)
		switch {
		case ours.MatchString(line) && end == 0:
			start, end = offset, offset+len(line)
		case end > 0 && tableHeader.MatchString(line) && !ours.MatchString(line):
			return start, end, nil
		case end > 0 && trimmed != "" && trimmed[0] != '#':
			end = offset + len(line)
		}
		offset += len(line)
	}
	if end == 0 {
		err = errLayout
	}
	return start, end, err
}

func (f tomlFormat) checked(before, after, name string, wanted bool) (string, error) {
	old, _, _ := f.others(before, name) // It has been parsed.
	if next, has, err := f.others(after, name); err != nil || has != wanted || !reflect.DeepEqual(old, next) {
		return "", errLayout
	}
	return after, nil
}

// usersFields returns the lines for what an entry has besides its transport.
func (f tomlFormat) usersFields(table, name string) string {
	var old map[string]map[string]map[string]any
	_ = toml.Unmarshal([]byte(table), &old) // It is part of a file that parsed, or empty.
	own := old[string(f)][name]
	maps.DeleteFunc(own, func(key string, _ any) bool { return slices.Contains(transportFields, key) })
	var lines strings.Builder
	if len(own) > 0 {
		_ = toml.NewEncoder(&lines).SetTablesInline(true).Encode(own) // It was TOML.
	}
	return lines.String()
}

func (f tomlFormat) put(content, name string, fields entry) (string, scaffold, error) {
	start, end, err := f.find(content, name)
	if err != nil {
		return "", nothing, err
	}
	eol := lineEnd(content)
	table := "[" + string(f) + "." + name + "]" + eol
	for _, field := range fields {
		table += field.name + " = " + spell(field.value, " = ") + eol
	}
	table += strings.ReplaceAll(f.usersFields(content[start:end], name), "\n", eol)
	if end == 0 && content != "" {
		start, end, table = len(content), len(content), eol+table
	}
	after, err := f.checked(content, content[:start]+table+content[end:], name, true)
	return after, nothing, err
}

func (f tomlFormat) remove(content, name string, _ scaffold) (string, error) {
	start, end, err := f.find(content, name)
	if err != nil || end == 0 {
		return content, err
	}
	before := content[:start]
	if bare := strings.TrimSuffix(before, lineEnd(content)); end == len(content) || strings.HasSuffix(bare, "\n") {
		before = bare
	}
	return f.checked(content, before+content[end:], name, false)
}
