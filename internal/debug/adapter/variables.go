package adapter

import (
	"cmp"
	"context"

	protocol "github.com/google/go-dap"

	"sextant/internal/lang"
)

// Variables implements lang.Debugger. It gives the frame's first scope, which holds its locals.
func (d *Debugger) Variables(ctx context.Context, frame lang.Frame) ([]lang.Value, error) {
	var body protocol.ScopesResponseBody
	if err := d.Call(ctx, "scopes", protocol.ScopesArguments{FrameId: frame.Handle}, &body); err != nil || len(body.Scopes) == 0 {
		return nil, Explain(err)
	}
	locals, err := d.Children(ctx, protocol.VariablesArguments{VariablesReference: body.Scopes[0].VariablesReference})
	variables := make([]lang.Value, len(locals))
	for i, local := range locals {
		variables[i] = Plain(local)
		if i < lang.MaxVariables {
			variables[i] = d.expanded(ctx, local)
		}
	}
	return variables, Explain(err)
}

// Evaluate implements lang.Debugger.
func (d *Debugger) Evaluate(ctx context.Context, frame lang.Frame, expression string) (lang.Value, error) {
	var body protocol.EvaluateResponseBody
	asked := protocol.EvaluateArguments{Expression: expression, FrameId: frame.Handle, Context: cmp.Or(d.options.EvaluateContext, "repl")}
	if err := d.Call(ctx, "evaluate", asked, &body); err != nil {
		return lang.Value{}, Explain(err)
	}
	return d.expanded(ctx, protocol.Variable{
		Value:              body.Result,
		Type:               body.Type,
		VariablesReference: body.VariablesReference,
		IndexedVariables:   body.IndexedVariables,
		NamedVariables:     body.NamedVariables,
	}), nil
}

// expanded falls back on the value alone, so that one variable cannot fail the rest.
func (d *Debugger) expanded(ctx context.Context, given protocol.Variable) lang.Value {
	expand := d.options.Expand
	if expand == nil {
		expand = func(ctx context.Context, d *Debugger, given protocol.Variable) (lang.Value, error) {
			return d.Expand(ctx, given)
		}
	}
	variable, err := expand(ctx, d, given)
	if err != nil {
		variable = Plain(given)
		variable.Text += " (its contents cannot be read: " + err.Error() + ")"
	}
	return variable
}

// Expand gives a variable its first elements if the adapter counts any, and else its fields.
func (d *Debugger) Expand(ctx context.Context, given protocol.Variable) (lang.Value, error) {
	variable := Plain(given)
	if given.VariablesReference == 0 {
		return variable, nil
	}
	asked := protocol.VariablesArguments{VariablesReference: given.VariablesReference}
	list := &variable.Fields
	limit := lang.MaxFields
	if given.IndexedVariables > 0 {
		variable.Length = &given.IndexedVariables
		list = &variable.Elements
		limit = lang.MaxElements
		asked.Filter = "indexed"
		asked.Count = min(limit, given.IndexedVariables)
	}
	children, err := d.Children(ctx, asked)
	for _, child := range children[:min(len(children), limit)] {
		*list = append(*list, Plain(child))
	}
	return variable, err
}

// Children returns what is in a scope or a variable.
func (d *Debugger) Children(ctx context.Context, asked protocol.VariablesArguments) ([]protocol.Variable, error) {
	var body protocol.VariablesResponseBody
	err := d.Call(ctx, "variables", asked, &body)
	return body.Variables, err
}

// Plain returns a variable without what is in it.
func Plain(given protocol.Variable) lang.Value {
	return lang.Value{Name: given.Name, Type: given.Type, Text: given.Value}
}
