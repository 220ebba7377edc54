package testrun

import (
	"context"

	protocol "github.com/google/go-dap"

	"sextant/internal/lang"
)

// panicFunction is where every panic begins. Delve stops by itself at one that is not recovered.
const panicFunction = "runtime.gopanic"

// BreakOnExceptions implements lang.ExceptionDebugger.
func (d *delve) BreakOnExceptions(ctx context.Context, thrown, _ bool) error {
	functions := []protocol.FunctionBreakpoint{}
	if thrown {
		functions = append(functions, protocol.FunctionBreakpoint{Name: panicFunction})
	}
	return d.Call(ctx, "setFunctionBreakpoints", protocol.SetFunctionBreakpointsArguments{Breakpoints: functions}, nil)
}

// Exception cannot tell a panic's type: the runtime is optimized, and Delve fails to read the value there.
func (d *delve) Exception(_ context.Context, _ lang.Stop, innermost lang.Frame) (lang.Exception, error) {
	if innermost.Function != panicFunction {
		return lang.Exception{}, nil
	}
	return lang.Exception{Types: []string{"panic"}, MayBeAny: true}, nil
}
