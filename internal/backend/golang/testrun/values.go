package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/rpc"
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

// unnamedResult matches Delve's name for a result that has none.
var unnamedResult = regexp.MustCompile(`^~r\d+$`)

// Variables leaves out the results, which hold nothing until the function returns.
func (d *delve) Variables(ctx context.Context, frame lang.Frame) ([]lang.Value, error) {
	variables, err := d.Debugger.Variables(ctx, frame)
	return slices.DeleteFunc(variables, func(v lang.Value) bool { return unnamedResult.MatchString(v.Name) }), err
}

func refusedFor(err error, reasons ...string) bool {
	refusal, ok := errors.AsType[*fault.Error](err)
	return ok && slices.ContainsFunc(reasons, func(reason string) bool {
		return strings.Contains(refusal.Message, reason)
	})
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

// dial connects in Delve's own protocol, until release is called or the context ends.
func (d *delve) dial(ctx context.Context) (client *rpc.Client, release context.CancelFunc, err error) {
	if client, err = jsonrpc.Dial("unix", d.socket); err != nil {
		return nil, nil, err
	}
	connected, release := context.WithCancel(ctx)
	context.AfterFunc(connected, func() { _ = client.Close() })
	return client, release, nil
}

// callUnchecked passes what lives on the stack, as most locals do. Over DAP, Delve refuses
// that for every function, since one that kept the pointer would corrupt the debuggee.
func (d *delve) callUnchecked(ctx context.Context, expression string) (lang.Value, error) {
	client, release, err := d.dial(ctx)
	if err != nil {
		return lang.Value{}, err
	}
	defer release()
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
		return lang.Value{}, fault.New(fault.InvalidArgument, "%v", err).
			WithHint("Call get_debug_state to list the variables.")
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

func (v delveValue) value() lang.Value {
	value := lang.Value{Name: v.Name, Type: v.Type, Text: v.Value}
	if (v.Kind == reflect.Pointer || v.Kind == reflect.Interface) && len(v.Children) == 1 {
		pointee := v.Children[0].value()
		pointee.Name = v.Name
		pointee.Type = v.Type
		pointee.Text = cmp.Or(pointee.Text, "nil")
		return pointee
	}
	var inner []string
	for i, child := range v.Children {
		member := child.value()
		member.Fields, member.Elements = nil, nil
		if v.Kind == reflect.Struct {
			value.Fields = append(value.Fields, member)
			inner = append(inner, member.Name+": "+member.Text)
			continue
		}
		// A map's keys and values alternate.
		member.Name = fmt.Sprintf("[%d]", i)
		if v.Kind == reflect.Map && i%2 == 0 {
			continue
		} else if v.Kind == reflect.Map {
			member.Name = v.Children[i-1].value().Text
		}
		value.Elements = append(value.Elements, member)
		inner = append(inner, member.Text)
	}
	switch v.Kind {
	case reflect.String:
		value.Text = strconv.Quote(v.Value)
	case reflect.Slice, reflect.Array, reflect.Map:
		value.Length = &v.Len
		value.Text = "[" + strings.Join(inner, ", ") + "]"
	case reflect.Struct:
		value.Text = "{" + strings.Join(inner, ", ") + "}"
	default:
	}
	return value
}

// expand looks through pointers, interfaces and the one result of a call, each of which Delve gives a level of its own.
func expand(ctx context.Context, d *adapter.Debugger, variable protocol.Variable) (lang.Value, error) {
	const maxLevels = 3
	inner := variable
	for range maxLevels {
		if inner.VariablesReference == 0 || inner.IndexedVariables > 0 {
			break
		}
		children, err := d.Children(ctx, protocol.VariablesArguments{VariablesReference: inner.VariablesReference})
		if err != nil {
			return lang.Value{}, err
		}
		if len(children) != 1 {
			break
		}
		isResult := inner.Type == "" && inner.Name == ""
		isPointer := children[0].Name == ""
		isInterface := children[0].Name == "data" && strings.HasPrefix(inner.Value, inner.Type+"(")
		if !isResult && !isPointer && !isInterface {
			break
		}
		inner = children[0]
		if isResult {
			variable = inner
		}
	}
	value, err := d.Expand(ctx, inner)
	value.Name = variable.Name
	value.Type = variable.Type
	value.Text = variable.Value
	return value, err
}
