package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/rpc/jsonrpc"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	protocol "github.com/google/go-dap"

	"sextant/internal/debug/adapter"
	"sextant/internal/fault"
	"sextant/internal/lang"
)

// delve is a debuggee under Delve, which speaks both DAP and its own protocol on the socket.
type delve struct {
	*adapter.Debugger
	socket string
	// goroutine is the one whose frames were last asked for.
	goroutine atomic.Int64
}

func (d *delve) Frames(ctx context.Context, thread int) ([]lang.Frame, error) {
	d.goroutine.Store(int64(thread))
	return d.Debugger.Frames(ctx, thread)
}

// result matches Delve's name for a result that has none.
var result = regexp.MustCompile(`^~r\d+$`)

// Variables leaves out the results, which hold nothing until the function returns.
func (d *delve) Variables(ctx context.Context, frame lang.Frame) ([]lang.Value, error) {
	variables, err := d.Debugger.Variables(ctx, frame)
	return slices.DeleteFunc(variables, func(v lang.Value) bool { return result.MatchString(v.Name) }), err
}

func refusedFor(err error, reasons ...string) bool {
	refusal, refused := errors.AsType[*fault.Error](err)
	return refused && slices.ContainsFunc(reasons, func(reason string) bool { return strings.Contains(refusal.Message, reason) })
}

// Evaluate asks again in the form that Delve wants for a call or an assignment.
func (d *delve) Evaluate(ctx context.Context, frame lang.Frame, expression string) (lang.Value, error) {
	expression = strings.TrimSpace(expression)
	if strings.HasPrefix(expression, "dlv ") {
		expression = "(" + expression + ")" // It would be one of Delve's own commands.
	}
	value, err := d.Debugger.Evaluate(ctx, frame, expression)
	if refusedFor(err, "without using 'call'", "found '='") {
		value, err = d.Debugger.Evaluate(ctx, frame, "call "+expression)
	}
	if refusedFor(err, "stack object passed to escaping pointer") {
		return d.callUnchecked(ctx, expression)
	}
	return value, err
}

// A delveValue is a value in Delve's own protocol.
type delveValue struct {
	Name, Type, Value string
	Kind              reflect.Kind
	Len               int
	Children          []delveValue
}

// callUnchecked passes what lives on the stack, as most locals do. Over DAP, Delve refuses
// that for every function, since one that kept the pointer would corrupt the debuggee.
func (d *delve) callUnchecked(ctx context.Context, expression string) (lang.Value, error) {
	client, err := jsonrpc.Dial("unix", d.socket)
	if err != nil {
		return lang.Value{}, err
	}
	defer client.Close() //nolint:errcheck // It may have been closed for the context.
	defer context.AfterFunc(ctx, func() { _ = client.Close() })()
	var reply struct {
		State struct {
			Threads []struct {
				CallReturn   bool
				ReturnValues []delveValue
			}
		}
	}
	err = client.Call("RPCServer.Command", map[string]any{
		"name":        "call",
		"expr":        expression,
		"unsafeCall":  true,
		"goroutineID": d.goroutine.Load(),
		"ReturnInfoLoadConfig": map[string]any{
			"FollowPointers":     true,
			"MaxVariableRecurse": 1,
			"MaxStringLen":       4096,
			"MaxArrayValues":     lang.MaxElements,
			"MaxStructFields":    lang.MaxFields,
		},
	}, &reply)
	if err != nil {
		return lang.Value{}, fault.New(fault.InvalidArgument, "%v", err).WithHint("Call get_debug_state to list the variables.")
	}
	for _, thread := range reply.State.Threads {
		if thread.CallReturn && len(thread.ReturnValues) == 1 {
			return thread.ReturnValues[0].value(), nil
		} else if thread.CallReturn {
			return delveValue{Kind: reflect.Struct, Children: thread.ReturnValues}.value(), nil
		}
	}
	return lang.Value{}, fault.New(fault.Conflict, "the call stopped at a breakpoint before it returned").
		WithHint("Remove that breakpoint, and run the test again.")
}

func (l delveValue) value() lang.Value {
	value, inner := lang.Value{Name: l.Name, Type: l.Type, Text: l.Value}, []string{}
	if (l.Kind == reflect.Pointer || l.Kind == reflect.Interface) && len(l.Children) == 1 {
		held := l.Children[0].value()
		held.Name, held.Type, held.Text = l.Name, l.Type, cmp.Or(held.Text, "nil")
		return held
	}
	for i, child := range l.Children {
		member := child.value()
		member.Fields, member.Elements = nil, nil
		if l.Kind == reflect.Struct {
			value.Fields, inner = append(value.Fields, member), append(inner, member.Name+": "+member.Text)
			continue
		}
		// A map's keys and values alternate.
		member.Name = fmt.Sprintf("[%d]", i)
		if l.Kind == reflect.Map && i%2 == 0 {
			continue
		} else if l.Kind == reflect.Map {
			member.Name = l.Children[i-1].value().Text
		}
		value.Elements, inner = append(value.Elements, member), append(inner, member.Text)
	}
	switch l.Kind {
	case reflect.String:
		value.Text = strconv.Quote(l.Value)
	case reflect.Slice, reflect.Array, reflect.Map:
		value.Length, value.Text = &l.Len, "["+strings.Join(inner, ", ")+"]"
	case reflect.Struct:
		value.Text = "{" + strings.Join(inner, ", ") + "}"
	default:
	}
	return value
}

// expand looks through pointers, interfaces and the one result of a call, each of which Delve gives a level of its own.
func expand(ctx context.Context, d *adapter.Debugger, given protocol.Variable) (lang.Value, error) {
	const maxLevels = 3
	inner := given
	for range maxLevels {
		if inner.VariablesReference == 0 || inner.IndexedVariables > 0 {
			break
		}
		children, err := d.Children(ctx, protocol.VariablesArguments{VariablesReference: inner.VariablesReference})
		if err != nil {
			return lang.Value{}, err
		}
		isResult := inner.Type == "" && inner.Name == ""
		if len(children) != 1 ||
			!isResult && children[0].Name != "" && (children[0].Name != "data" || !strings.HasPrefix(inner.Value, inner.Type+"(")) {
			break
		}
		inner = children[0]
		if isResult {
			given = inner
		}
	}
	value, err := d.Expand(ctx, inner)
	value.Name, value.Type, value.Text = given.Name, given.Type, given.Value
	return value, err
}
