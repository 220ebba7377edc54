package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"sextant/internal/fault"
)

// decodeArguments checks raw against the parameters and stores it in target.
// It forgives what models often send: blanks for absent values, and numbers,
// booleans or lists written as strings.
func decodeArguments(parameters []parameter, raw json.RawMessage, target any) error {
	var given map[string]any
	if len(bytes.TrimSpace(raw)) > 0 {
		if err := json.Unmarshal(raw, &given); err != nil {
			return invalid(parameters, "the arguments are not a JSON object")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.ContainsFunc(parameters, func(p parameter) bool { return p.name == name }) {
			return invalid(parameters, "unknown argument %q", name)
		}
	}
	checked := map[string]any{}
	for _, p := range parameters {
		value := given[p.name]
		if value == nil || value == "" && (!p.mayBeEmpty || p.kind == "array") {
			if p.required {
				return invalid(parameters, "the argument %q is required", p.name)
			}
			if p.defaultValue == "" {
				continue
			}
			value = p.defaultValue
		}
		converted, ok := p.convert(value)
		if !ok {
			shown, _ := json.Marshal(value) // It came from JSON.
			return fault.New(fault.InvalidArgument, "%s must be %s, not %.80s", p.name, p.expectation(), shown).
				WithHint("%s: %s", p.name, p.doc)
		}
		if err := p.checkSize(converted); err != nil {
			return err
		}
		checked[p.name] = converted
	}
	encoded, err := json.Marshal(checked)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, target)
}

func invalid(parameters []parameter, format string, args ...any) error {
	err := fault.New(fault.InvalidArgument, format, args...)
	if len(parameters) == 0 {
		return err.WithHint("This tool takes no arguments.")
	}
	names := make([]string, len(parameters))
	for i, p := range parameters {
		names[i] = p.name
	}
	return err.WithHint("Accepted arguments: %s.", strings.Join(names, ", "))
}

func (p parameter) convert(value any) (any, bool) {
	written, isString := value.(string)
	switch p.kind {
	case "integer":
		number, ok := value.(float64)
		if isString {
			parsed, err := strconv.ParseFloat(strings.TrimSpace(written), 64)
			number = parsed
			ok = err == nil
		}
		whole := ok && number == math.Trunc(number) && math.Abs(number) <= math.MaxInt32
		return int(number), whole && (!p.bounded || int(number) >= p.least && int(number) <= p.most)
	case "boolean":
		if isString {
			return strings.EqualFold(written, "true"), strings.EqualFold(written, "true") || strings.EqualFold(written, "false")
		}
		_, ok := value.(bool)
		return value, ok
	case "array":
		if pairs, isObject := value.(map[string]any); isObject && p.takesPairs {
			value = pairList(pairs)
		}
		list, ok := stringList(value)
		return slices.DeleteFunc(list, func(item string) bool { return item == "" && !p.mayBeEmpty }), ok
	default:
		return written, isString && (p.choices == nil || slices.Contains(p.choices, written))
	}
}

func stringList(value any) ([]string, bool) {
	list := []string{} // An empty list is not the same as none.
	switch value := value.(type) {
	case string:
		if json.Unmarshal([]byte(value), &list) != nil {
			list = []string{value}
		}
	case []any:
		for _, item := range value {
			written, ok := item.(string)
			if !ok {
				return nil, false
			}
			list = append(list, written)
		}
	default:
		return nil, false
	}
	return list, true
}

func pairList(pairs map[string]any) []any {
	list := []any{}
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		list = append(list, fmt.Sprint(name, "=", pairs[name]))
	}
	return list
}

func (p parameter) expectation() string {
	switch {
	case p.choices != nil:
		return "one of " + strings.Join(p.choices, ", ")
	case p.bounded:
		return "a whole number from " + strconv.Itoa(p.least) + " to " + strconv.Itoa(p.most)
	case p.kind == "integer":
		return "a whole number"
	case p.kind == "boolean":
		return "true or false"
	case p.kind == "array":
		return "a list of strings"
	default:
		return "a string"
	}
}
