package lldb

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	protocol "github.com/google/go-dap"

	"sextant/internal/lang"
)

const (
	// throwFunction is where every throw of C++ begins. Its second argument is the exception's std::type_info.
	throwFunction = "__cxa_throw"
	// maxTypes bounds the classes that are read of one exception.
	maxTypes = 32
)

// BreakOnExceptions implements lang.ExceptionDebugger. An exception of C++ that nothing catches aborts the
// debuggee, at which LLDB stops by itself.
func (d *debugger) BreakOnExceptions(ctx context.Context, thrown, uncaught bool) error {
	functions := []protocol.FunctionBreakpoint{}
	switch {
	case d.dialect.PanicFunction != "" && (thrown || uncaught):
		functions = append(functions, protocol.FunctionBreakpoint{Name: d.dialect.PanicFunction})
	case thrown:
		functions = append(functions, protocol.FunctionBreakpoint{Name: throwFunction})
	}
	var body protocol.SetFunctionBreakpointsResponseBody
	if err := d.Call(ctx, "setFunctionBreakpoints", protocol.SetFunctionBreakpointsArguments{Breakpoints: functions}, &body); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, breakpoint := range body.Breakpoints {
		d.throwBreakpoint = breakpoint.Id
	}
	return nil
}

// Exception implements lang.ExceptionDebugger. Whether a panic will be caught is not known when it begins.
func (d *debugger) Exception(ctx context.Context, stop lang.Stop, innermost lang.Frame) (lang.Exception, error) {
	switch {
	case stop.Message != "":
		return lang.Exception{}, nil // It is a signal.
	case d.dialect.PanicFunction != "":
		return lang.Exception{Types: []string{"panic"}, MayBeAny: true, Uncaught: true}, nil
	}
	types, err := d.typesAt(ctx, innermost, "$arg2")
	if err != nil {
		return lang.Exception{Types: []string{"exception"}, MayBeAny: true}, ctx.Err()
	}
	return lang.Exception{Types: types}, nil
}

// typesAt names the class of a std::type_info and its base classes, by the layout of the Itanium ABI for 64 bits.
func (d *debugger) typesAt(ctx context.Context, frame lang.Frame, typeInfo string) (types []string, err error) {
	for queue := []string{typeInfo}; len(queue) > 0 && len(types) < maxTypes; queue = queue[1:] {
		name, err := d.typeName(ctx, frame, wordOf(queue[0], 1))
		if err != nil {
			return nil, err
		}
		bases, err := d.basesOf(ctx, frame, queue[0])
		if err != nil {
			return nil, err
		}
		types = append(types, name)
		queue = append(queue, bases...)
	}
	return types, nil
}

// wordOf returns the expression for one of the pointers at an address.
func wordOf(address string, index int) string {
	return fmt.Sprintf("((void **)%s)[%d]", address, index)
}

var (
	mangledName   = regexp.MustCompile(`"\*?([\w$.]+)"$`)
	demangledName = regexp.MustCompile(`---> typeinfo for (.+)`)
)

// typeName reads the mangled name at an address.
func (d *debugger) typeName(ctx context.Context, frame lang.Frame, address string) (string, error) {
	value, err := d.Evaluate(ctx, frame, "(const char *)"+address)
	mangled := mangledName.FindStringSubmatch(value.Text)
	if mangled == nil {
		return "", cmp.Or(err, fmt.Errorf("%s is not the name of a type", value.Text))
	}
	var body protocol.EvaluateResponseBody
	command := protocol.EvaluateArguments{Expression: "`language cplusplus demangle _ZTI" + mangled[1], Context: "repl"}
	err = d.Call(ctx, "evaluate", command, &body)
	name := demangledName.FindStringSubmatch(body.Result)
	if name == nil {
		return "", cmp.Or(err, fmt.Errorf("%s cannot be demangled", mangled[1]))
	}
	return name[1], nil
}

// basesOf returns expressions for the type information of a class's direct bases.
func (d *debugger) basesOf(ctx context.Context, frame lang.Frame, typeInfo string) (bases []string, err error) {
	// LLDB shows a function pointer with the symbol that it points into, which here is a virtual table.
	kind, err := d.Evaluate(ctx, frame, "(void (*)())"+wordOf(typeInfo, 0))
	switch {
	case strings.Contains(kind.Text, "__si_class_type_info"):
		return []string{wordOf(typeInfo, 2)}, nil
	case !strings.Contains(kind.Text, "__vmi_class_type_info"):
		return nil, err
	}
	value, err := d.Evaluate(ctx, frame, "((int *)"+typeInfo+")[5]")
	count, _ := strconv.Atoi(value.Text) // An int is shown in digits.
	for i := range min(count, maxTypes) {
		bases = append(bases, wordOf(typeInfo, 3+2*i))
	}
	return bases, err
}
