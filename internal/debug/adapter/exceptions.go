package adapter

import (
	"context"

	"sextant/internal/lang"
)

// BreakOnExceptions implements lang.ExceptionDebugger, for an adapter whose filters are named as debugpy's are.
func (d *Debugger) BreakOnExceptions(ctx context.Context, thrown, uncaught bool) error {
	filters := []string{}
	if thrown {
		filters = append(filters, "raised")
	}
	if uncaught {
		filters = append(filters, "uncaught")
	}
	return d.Call(ctx, "setExceptionBreakpoints", map[string]any{"filters": filters}, nil)
}

// Exception implements lang.ExceptionDebugger. The protocol has no field for superclasses; our own adapter adds one.
func (d *Debugger) Exception(ctx context.Context, stop lang.Stop, _ lang.Frame) (lang.Exception, error) {
	var body struct {
		ExceptionID, Description, BreakMode string
		Superclasses                        []string
	}
	err := d.Call(ctx, "exceptionInfo", map[string]int{"threadId": stop.Thread}, &body)
	types := append([]string{body.ExceptionID}, body.Superclasses...)
	return lang.Exception{Types: types, Message: body.Description, Uncaught: body.BreakMode == "unhandled"}, err
}
