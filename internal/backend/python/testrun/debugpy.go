package testrun

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	protocol "github.com/google/go-dap"

	"sextant/internal/dap"
	"sextant/internal/debug/adapter"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
)

// debug has the debuggee connect to us, and speaks to it directly: debugpy's adapter would only add a process and ports.
func (j *job) debug(ctx context.Context, p plan, start func(context.Context, plan) error) error {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	p.Port = listener.Addr().(*net.TCPAddr).Port
	p.Token = rand.Text()
	p.Limits = [3]int{lang.MaxVariables, lang.MaxFields, lang.MaxElements}
	running, stop := context.WithCancel(ctx)
	defer stop()
	exit := safe.Start(func() error {
		defer listener.Close() //nolint:errcheck // It only ends the wait for a debuggee that has exited.
		defer stop()
		return start(running, p)
	})
	connection, err := listener.Accept()
	_ = listener.Close()
	if err != nil {
		stop()
		return <-exit
	}
	session, err := j.attach(running, connection, p.Token)
	if err != nil {
		stop()
		exitErr := <-exit
		if exitErr != nil && !errors.Is(exitErr, context.Canceled) {
			err = exitErr
		}
		return fault.New(fault.EngineFailed, "debugpy cannot debug it: %v", err).
			WithHint("Call get_console_output for the cause, or run `sextant doctor` to check debugpy.")
	}
	defer session.Close()
	// The process may end, as it should, before the debugger has said so.
	err = j.monitor.Debug(running, debugpy{session})
	if err != nil && running.Err() == nil && !errors.Is(err, dap.ErrClosed) {
		stop()
		<-exit
		return err
	}
	return <-exit
}

func (j *job) attach(ctx context.Context, connection net.Conn, token string) (*adapter.Debugger, error) {
	session, err := adapter.Connect(ctx, connection, adapter.Options{
		Name: "debugpy", Request: "attach", Arguments: map[string]any{"justMyCode": false},
		Output: func(_, text string) { _, _ = io.WriteString(j.monitor.Stderr(), text) },
	})
	if err != nil {
		return nil, err
	}
	var authorization struct{ ClientAccessToken string }
	err = session.Call(ctx, "pydevdAuthorize", struct{}{}, &authorization)
	if err == nil && subtle.ConstantTimeCompare([]byte(authorization.ClientAccessToken), []byte(token)) != 1 {
		err = errors.New("another program connected instead of the debuggee")
	}
	// A stop suspends all threads and is reported once. A condition that fails stops too, and says why on the console.
	properties := map[string]any{
		"multiThreadsSingleNotification":   true,
		"skipSuspendOnBreakpointException": []string{},
		"skipPrintBreakpointException":     []string{},
	}
	err = cmp.Or(err, session.Call(ctx, "setDebuggerProperty", properties, nil))
	if err != nil {
		session.Close()
		return nil, err
	}
	return session, nil
}

// debugpy is a debug session whose values are formatted by sextant_values.py, inside the debuggee.
type debugpy struct{ *adapter.Debugger }

func (d debugpy) Frames(ctx context.Context, thread int) ([]lang.Frame, error) {
	frames, err := d.Debugger.Frames(ctx, thread)
	for i, frame := range frames {
		frames[i].Library = isInstalled(frame.Path)
	}
	return frames, err
}

// Step resumes all threads, as a stop suspends them all. The other steps do that by themselves.
func (d debugpy) Step(ctx context.Context, thread int, step lang.Step) error {
	if step != lang.Resume {
		return d.Debugger.Step(ctx, thread, step)
	}
	if err := d.Call(ctx, "continue", map[string]string{"threadId": "*"}, nil); !errors.Is(err, dap.ErrClosed) {
		return adapter.Explain(err)
	}
	return nil
}

// Exception adds the superclasses, from the variable in which debugpy keeps the exception.
func (d debugpy) Exception(ctx context.Context, stop lang.Stop, innermost lang.Frame) (lang.Exception, error) {
	const names = "' '.join(c.__module__ + '.' + c.__qualname__ for c in __exception__[0].__mro__)"
	exception, err := d.Debugger.Exception(ctx, stop, innermost)
	if all, err := d.Debugger.Evaluate(ctx, innermost, names); err == nil {
		exception.Types = append(exception.Types, strings.Fields(strings.Trim(all.Text, "'"))...)
	}
	exception.Message = strings.TrimSpace(strings.Split(exception.Message, "(note: full exception trace")[0])
	return exception, err
}

type helperReply struct {
	Values    []lang.Value
	Error     string
	Statement bool
}

func (d debugpy) callHelper(ctx context.Context, frame lang.Frame, call string) (reply helperReply, err error) {
	var body protocol.EvaluateResponseBody
	err = d.Call(ctx, "evaluate", map[string]any{
		"expression": "__import__('sextant_values')." + call,
		"frameId":    frame.Handle,
		"context":    "clipboard",
		"format":     map[string]bool{"rawString": true},
	}, &body)
	if err != nil {
		return reply, adapter.Explain(err)
	}
	return reply, json.Unmarshal([]byte(body.Result), &reply)
}

func (d debugpy) Variables(ctx context.Context, frame lang.Frame) ([]lang.Value, error) {
	reply, err := d.callHelper(ctx, frame, "variables()")
	return reply.Values, err
}

func (d debugpy) Evaluate(ctx context.Context, frame lang.Frame, expression string) (lang.Value, error) {
	reply, err := d.callHelper(ctx, frame, fmt.Sprintf("evaluate('%x')", expression))
	switch {
	case err != nil:
		return lang.Value{}, err
	case len(reply.Values) > 0:
		return reply.Values[0], nil
	case !reply.Statement:
		return lang.Value{}, adapter.Explain(dap.Refusal(reply.Error))
	}
	var body protocol.EvaluateResponseBody
	arguments := protocol.EvaluateArguments{Expression: expression, FrameId: frame.Handle, Context: "repl"}
	err = d.Call(ctx, "evaluate", arguments, &body)
	if refusal, ok := errors.AsType[dap.Refusal](err); ok {
		traceback := strings.TrimSpace(string(refusal))
		err = dap.Refusal(traceback[strings.LastIndexByte(traceback, '\n')+1:])
	}
	return lang.Value{Type: body.Type, Text: cmp.Or(body.Result, "None")}, adapter.Explain(err)
}
