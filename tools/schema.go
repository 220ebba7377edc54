package tools

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// A parameter is one argument of a tool. Both the schema and the checks derive
// from it, so they cannot disagree.
type parameter struct {
	name     string
	kind     string // The JSON Schema type.
	doc      string
	required bool
	// mayBeEmpty is set if an empty string is a meaningful value.
	mayBeEmpty bool
	// takesPairs is set for a list of NAME=value, which may also be given as an object.
	takesPairs   bool
	choices      []string
	defaultValue string
	bounded      bool
	least, most  int
	// maxBytes limits a string, or each one of a list. Zero means no limit.
	maxBytes int
}

var schemaTypes = map[reflect.Kind]string{
	reflect.String: "string", reflect.Int: "integer", reflect.Bool: "boolean", reflect.Slice: "array",
}

func parametersOf(arguments reflect.Type) []parameter {
	var parameters []parameter
	for _, field := range reflect.VisibleFields(arguments) {
		if field.Anonymous || !field.IsExported() {
			continue
		}
		fieldType := field.Type
		if fieldType.Kind() == reflect.Pointer {
			fieldType = fieldType.Elem()
		}
		p := parameter{
			name:         jsonName(field),
			kind:         schemaTypes[fieldType.Kind()],
			doc:          field.Tag.Get("doc"),
			required:     field.Tag.Get("required") == "true",
			mayBeEmpty:   field.Tag.Get("empty") == "true",
			takesPairs:   field.Tag.Get("pairs") == "true",
			defaultValue: field.Tag.Get("default"),
			maxBytes:     maxBytesOf(arguments, field),
		}
		if p.kind == "" || p.kind == "array" && fieldType.Elem().Kind() != reflect.String {
			panic(fmt.Sprintf("tools: argument %s has type %s, which a flat schema cannot hold", p.name, field.Type))
		}
		choices := field.Tag.Get("enum")
		if choices != "" {
			p.choices = strings.Split(choices, ",")
		}
		bounds := field.Tag.Get("range")
		if bounds != "" {
			if _, err := fmt.Sscanf(bounds, "%d,%d", &p.least, &p.most); err != nil {
				panic(fmt.Sprintf("tools: argument %s has the malformed range %q", p.name, bounds))
			}
			p.bounded = true
		}
		parameters = append(parameters, p)
	}
	return parameters
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	if name != "" {
		return name
	}
	return field.Name
}

// InputSchema returns the tool's JSON Schema. It is flat, with one type for each
// property, because several models reject unions and references.
func (t Tool) InputSchema() json.RawMessage {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, p := range t.parameters {
		schema.Properties[p.name] = p.schema()
		schema.PropertyOrder = append(schema.PropertyOrder, p.name)
		if p.required {
			schema.Required = append(schema.Required, p.name)
		}
	}
	encoded, err := json.Marshal(schema)
	if err != nil {
		panic(fmt.Sprintf("tools: the schema of %s does not encode: %v", t.Name, err))
	}
	return encoded
}

// farBound is a maximum that only guards against nonsense. It is checked, but is not worth its bytes in every agent's context.
const farBound = 50_000

func (p parameter) schema() *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: p.kind, Description: p.doc}
	if p.kind == "array" {
		schema.Items = &jsonschema.Schema{Type: "string"}
	}
	for _, choice := range p.choices {
		schema.Enum = append(schema.Enum, choice)
	}
	if p.bounded && (p.least > 1 || p.most < farBound) { // That a line or a count is positive goes without saying.
		schema.Minimum = new(float64(p.least))
	}
	if p.bounded && p.most < farBound {
		schema.Maximum = new(float64(p.most))
	}
	switch {
	case p.defaultValue == "":
	case p.kind == "string":
		schema.Default = json.RawMessage(strconv.Quote(p.defaultValue))
	default:
		schema.Default = json.RawMessage(p.defaultValue)
	}
	return schema
}

// ArgumentNames lists the tool's arguments in the order of its schema.
func (t Tool) ArgumentNames() (names []string) {
	for _, p := range t.parameters {
		names = append(names, p.name)
	}
	return names
}
