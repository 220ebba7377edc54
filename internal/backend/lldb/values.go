package lldb

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	protocol "github.com/google/go-dap"

	"sextant/internal/debug/adapter"
	"sextant/internal/fault"
	"sextant/internal/lang"
)

// sizeSummary matches how LLDB's formatters, and Rust's, sum up a collection.
var sizeSummary = regexp.MustCompile(`^(?:0x[0-9a-f]+ )?size=(\d+)$`)

// expand gives a collection its first elements, a string nothing, and anything else its fields.
func expand(ctx context.Context, d *adapter.Debugger, given protocol.Variable) (lang.Value, error) {
	value := adapter.Plain(given)
	if match := sizeSummary.FindStringSubmatch(given.Value); match != nil {
		length, _ := strconv.Atoi(match[1]) // They are digits.
		value.Length = &length
	} else if given.IndexedVariables > 0 {
		value.Length = &given.IndexedVariables
	}
	if given.VariablesReference == 0 || strings.HasSuffix(given.Value, `"`) {
		value.Length = nil
		return value, nil
	}
	list, limit := &value.Fields, lang.MaxFields
	if value.Length != nil {
		list, limit = &value.Elements, lang.MaxElements
	}
	children, err := d.Children(ctx, protocol.VariablesArguments{VariablesReference: given.VariablesReference, Count: limit})
	for _, child := range children[:min(len(children), limit)] {
		*list = append(*list, adapter.Plain(child))
	}
	return value, err
}

// Variables implements lang.Debugger.
func (d *debugger) Variables(ctx context.Context, frame lang.Frame) ([]lang.Value, error) {
	values, err := d.Debugger.Variables(ctx, frame)
	for i, value := range values[:min(len(values), lang.MaxVariables)] {
		// A name that several variables share has a place added, and is no expression.
		if !strings.Contains(value.Name, " @ ") {
			values[i] = d.dereferenced(ctx, frame, value.Name, value)
		}
	}
	return values, err
}

// variablePath matches the expressions that can be evaluated again, since they have no effect.
var variablePath = regexp.MustCompile(`^(?:[\w.\[\]]|->)+$`)

// Evaluate implements lang.Debugger.
func (d *debugger) Evaluate(ctx context.Context, frame lang.Frame, expression string) (lang.Value, error) {
	value, err := d.Debugger.Evaluate(ctx, frame, expression)
	if fault.Is(err, fault.InvalidArgument) && d.dialect.ExpressionHint != "" {
		return value, fault.From(err).WithHint("%s", d.dialect.ExpressionHint)
	}
	if err != nil || !variablePath.MatchString(expression) {
		return value, err
	}
	return d.dereferenced(ctx, frame, expression, value), nil
}

// dereferenced returns what a reference refers to, under the reference's name and type.
func (d *debugger) dereferenced(ctx context.Context, frame lang.Frame, expression string, value lang.Value) lang.Value {
	if !d.dialect.PointersAreReferences || !strings.HasSuffix(value.Type, " *") {
		return value
	}
	target, err := d.Debugger.Evaluate(ctx, frame, "*"+expression)
	if err != nil {
		return value
	}
	target.Name = value.Name
	target.Type = value.Type
	return target
}
