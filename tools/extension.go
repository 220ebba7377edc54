package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"sextant/internal/fault"
)

// NewError returns an error that reaches the agent with its code, its message and a
// hint of what to do next. The codes are those of docs/tools.md, such as "not_found".
func NewError(code, message, hint string) error {
	return &fault.Error{Code: fault.Code(code), Message: message, Hint: hint}
}

// ErrorCode returns the code with which an error would reach the agent, and "" for nil.
func ErrorCode(err error) string {
	if err == nil {
		return ""
	}
	return string(fault.From(err).Code)
}

// portableName is what every client accepts as a tool's name, and what --toolsets can hold.
var portableName = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_-]{0,63}$`)

// CatalogueWith returns the catalogue, followed by the tools of another module.
func CatalogueWith(added []Tool) ([]Tool, error) {
	all := Catalogue()
	for _, tool := range added {
		mistake := tool.validationError(all)
		if mistake != "" {
			return nil, fmt.Errorf("the tool %q cannot be added: %s", tool.Name, mistake)
		}
		all = append(all, tool.asExtension())
	}
	return all, nil
}

func (t Tool) validationError(others []Tool) string {
	const rule = "must be a letter and up to 63 more letters, digits, _ or -"
	duplicate := slices.IndexFunc(others, func(other Tool) bool { return other.Name == t.Name })
	switch {
	case t.handle == nil:
		return "it was not created with tools.New"
	case !portableName.MatchString(t.Name):
		return "its Name " + rule
	case duplicate >= 0:
		return fmt.Sprintf("toolset %q already has a tool with that name; add a prefix to yours", others[duplicate].Toolset)
	case t.Description == "":
		return "it has no Description, which agents need to choose a tool"
	case !portableName.MatchString(t.Toolset) || t.Toolset == "all":
		return "its Toolset " + rule + `, and not "all"`
	case !slices.Contains(Profiles, t.Profile):
		return fmt.Sprintf("there is no Profile %q", t.Profile)
	case t.result.Kind() != reflect.Struct:
		return fmt.Sprintf("its result must be a struct, not %s", t.result)
	}
	for _, field := range reflect.VisibleFields(t.result) {
		name := jsonName(field)
		if field.IsExported() && (name == "complete" || name == "gaps") {
			return fmt.Sprintf("its result has the field %q, which Sextant fills in", name)
		}
	}
	return ""
}

// asExtension appends the gaps of the answers that a tool got to its results. If each author had to do that, one who
// forgot would present a partial answer as complete.
func (t Tool) asExtension() Tool {
	handle := t.handle
	t.handle = func(ctx context.Context, call *Call, arguments json.RawMessage) (any, error) {
		call.writes = !t.Annotations.ReadOnly
		value, err := handle(ctx, call, arguments)
		if err != nil {
			return nil, err
		}
		covered, asked := call.gaps.coverage()
		if !asked {
			return value, nil
		}
		return joined(value, covered)
	}
	return t
}

// joined returns one JSON object with the members of both, in their order.
func joined(value any, covered completeness) (json.RawMessage, error) {
	head, err := encode(value)
	if err != nil {
		return nil, err
	}
	tail, err := encode(covered)
	switch {
	case err != nil:
		return nil, err
	case head[0] != '{':
		return nil, fmt.Errorf("the result, a %T, is not written as a JSON object", value)
	case string(head) == "{}":
		return tail, nil
	}
	return slices.Concat(head[:len(head)-1], []byte(","), tail[1:]), nil
}
