package app

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Readable lays a tool's JSON out for a person: a field on each line, a list's items one under another, and texts as
// they are. It returns anything else unchanged.
func Readable(result string) string {
	if !json.Valid([]byte(result)) || !strings.HasPrefix(strings.TrimSpace(result), "{") {
		return result
	}
	var out strings.Builder
	writeFields(&out, fieldsOf([]byte(result)), "")
	return strings.TrimSuffix(out.String(), "\n")
}

type jsonField struct {
	name  string
	value json.RawMessage
}

// fieldsOf keeps the order of a valid object's fields.
func fieldsOf(object []byte) (fields []jsonField) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	_, _ = decoder.Token()
	for decoder.More() {
		name, _ := decoder.Token()
		field := jsonField{name: fmt.Sprint(name)}
		_ = decoder.Decode(&field.value)
		fields = append(fields, field)
	}
	return fields
}

// plain returns a string without its quotes and escapes, and any other value as it is.
func plain(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

func writeFields(out *strings.Builder, fields []jsonField, margin string) {
	inner := margin + "  "
	for _, field := range fields {
		var items []json.RawMessage
		switch value := plain(field.value); {
		case field.value[0] == '{':
			fmt.Fprintf(out, "%s%s:\n", margin, field.name)
			writeFields(out, fieldsOf(field.value), inner)
		case json.Unmarshal(field.value, &items) == nil && len(items) > 0:
			fmt.Fprintf(out, "%s%s:\n", margin, field.name)
			for _, item := range items {
				writeItem(out, item, inner)
			}
		case field.value[0] == '[':
			fmt.Fprintf(out, "%s%s: none\n", margin, field.name)
		case strings.Contains(value, "\n"):
			fmt.Fprintf(out, "%s%s:\n%s%s\n", margin, field.name, inner, strings.ReplaceAll(strings.TrimSuffix(value, "\n"), "\n", "\n"+inner))
		default:
			fmt.Fprintf(out, "%s%s: %s\n", margin, field.name, value)
		}
	}
}

// writeItem starts with the item's place, and puts what is short on the same line.
func writeItem(out *strings.Builder, item json.RawMessage, margin string) {
	if item[0] != '{' {
		fmt.Fprintf(out, "%s%s\n", margin, plain(item))
		return
	}
	var path, line string
	var short []string
	var long []jsonField
	for _, field := range fieldsOf(item) {
		switch value := plain(field.value); {
		case field.name == "path":
			path = value
		case field.name == "line" || field.name == "column":
			line += ":" + value
		case field.value[0] == '"' && !strings.Contains(value, "\n"):
			short = append(short, value)
		case bytes.ContainsAny(field.value[:1], `"{[`):
			long = append(long, field)
		default:
			short = append(short, field.name+" "+value)
		}
	}
	words := slices.DeleteFunc(append([]string{path + line}, short...), func(word string) bool { return word == "" })
	fmt.Fprintf(out, "%s%s\n", margin, cmp.Or(strings.Join(words, "  "), "-"))
	writeFields(out, long, margin+"  ")
}
