// Package adapter drives any debug adapter as a lang.Debugger. A language embeds its
// Debugger, and replaces the methods for which its adapter has quirks.
package adapter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	protocol "github.com/google/go-dap"

	"sextant/internal/dap"
	"sextant/internal/fault"
	"sextant/internal/lang"
	"sextant/internal/safe"
)

// maxPendingStops is more than can wait at once, as each belongs to a thread that is suspended.
const maxPendingStops = 1024

// Options say how an adapter is spoken to.
type Options struct {
	// Name is the adapter's id.
	Name string
	// Request is "launch" or "attach", and Arguments are its.
	Request   string
	Arguments any
	// Output gets what the adapter relays of the debuggee's streams, and its own remarks as "console". It may be nil.
	Output func(category, text string)
	// OnEvent sees every event first, and must not wait for a request. It may be nil.
	OnEvent func(name string, body json.RawMessage)
	// EvaluateContext is the context of an expression. It defaults to "repl".
	EvaluateContext string
	// Expand fills in what a variable holds. It defaults to Debugger.Expand.
	Expand func(ctx context.Context, d *Debugger, variable protocol.Variable) (lang.Value, error)
}

// Debugger is a session with an adapter.
type Debugger struct {
	*dap.Client
	options     Options
	initialized chan struct{}
	// started gives the answer to the launch, which some adapters hold back until Begin.
	started func() error
	stops   chan lang.Stop

	mu    sync.Mutex // Guards the fields below.
	bound map[string][]protocol.Breakpoint
	// revised are the breakpoints of the latest events, which can overtake the answer that names their ids.
	revised map[int]protocol.Breakpoint
	ended   bool
}

// Connect returns once the adapter takes breakpoints. The session lasts until Close.
func Connect(ctx context.Context, connection io.ReadWriteCloser, options Options) (*Debugger, error) {
	d := &Debugger{
		options: options, initialized: make(chan struct{}, 1), stops: make(chan lang.Stop, maxPendingStops),
		bound: map[string][]protocol.Breakpoint{}, revised: map[int]protocol.Breakpoint{},
	}
	d.Client = dap.New(connection, d.notified)
	safe.Go(func() {
		<-d.Done()
		d.notified("terminated", nil)
	})
	if err := d.launch(ctx); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Debugger) launch(ctx context.Context) error {
	err := d.Call(ctx, "initialize", protocol.InitializeRequestArguments{
		ClientID: "sextant", AdapterID: d.options.Name, LinesStartAt1: true, ColumnsStartAt1: true, PathFormat: "path",
		SupportsVariableType: true, SupportsVariablePaging: true,
	}, nil)
	if err != nil {
		return err
	}
	await := d.Send(d.options.Request, d.options.Arguments)
	d.started = sync.OnceValue(func() error { return await(ctx, nil) })
	answered := safe.Start(d.started)
	for {
		select {
		case <-d.initialized:
			return nil
		case err := <-answered:
			if err != nil {
				return err
			}
		case <-d.Done():
			return cmp.Or(d.started(), dap.ErrClosed)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (d *Debugger) notified(name string, raw json.RawMessage) {
	if d.options.OnEvent != nil {
		d.options.OnEvent(name, raw)
	}
	var body struct {
		protocol.StoppedEventBody
		Category, Output string
		Breakpoint       protocol.Breakpoint
	}
	_ = json.Unmarshal(raw, &body) // Some events have no body.
	if name == "output" && body.Category != "telemetry" && d.options.Output != nil {
		d.options.Output(cmp.Or(body.Category, "console"), body.Output)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.ended:
	case name == "initialized" && len(d.initialized) == 0:
		d.initialized <- struct{}{}
	case name == "breakpoint" && body.Reason == "removed":
		d.revised[body.Breakpoint.Id] = protocol.Breakpoint{Message: "the debugger has removed it"}
	case name == "breakpoint":
		d.revised[body.Breakpoint.Id] = body.Breakpoint
	case name == "stopped" && len(d.stops) < maxPendingStops:
		d.stops <- StopOf(body.StoppedEventBody)
	case name == "terminated":
		d.ended = true
		close(d.stops)
	}
}

// StopOf converts a stopped event.
func StopOf(event protocol.StoppedEventBody) lang.Stop {
	stop := lang.Stop{Thread: event.ThreadId, Reason: event.Reason}
	switch {
	case event.Reason == "function breakpoint":
		stop.Reason = "exception" // Only a function that throws gets one.
	case strings.HasSuffix(event.Reason, "breakpoint"):
		stop.Reason = "breakpoint"
	case event.Reason == "step" || event.Reason == "goto":
		stop.Reason = "step"
	case event.Reason == "pause" || event.Reason == "entry":
		stop.Reason = "pause"
	default:
		stop.Reason = "exception"
		stop.Message = strings.Trim(event.Description+": "+event.Text, ": ")
	}
	return stop
}

// SetBreakpoints implements lang.Debugger.
func (d *Debugger) SetBreakpoints(ctx context.Context, path string, breakpoints []lang.Breakpoint) error {
	wanted := []protocol.SourceBreakpoint{}
	for _, b := range breakpoints {
		wanted = append(wanted, protocol.SourceBreakpoint{Line: b.Line, Condition: b.Condition})
	}
	var body protocol.SetBreakpointsResponseBody
	// The library's own arguments leave an empty list out.
	err := d.Call(
		ctx,
		"setBreakpoints",
		map[string]any{"source": protocol.Source{Name: filepath.Base(path), Path: path}, "breakpoints": wanted},
		&body,
	)
	if refusal, refused := errors.AsType[dap.Refusal](err); refused {
		body.Breakpoints = slices.Repeat([]protocol.Breakpoint{{Message: string(refusal)}}, len(wanted))
		err = nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.bound[path] = body.Breakpoints
	return err
}

// Bindings implements lang.Debugger.
func (d *Debugger) Bindings(path string) []lang.Binding {
	d.mu.Lock()
	defer d.mu.Unlock()
	var bindings []lang.Binding
	for _, b := range d.bound[path] {
		if later, revised := d.revised[b.Id]; revised && b.Id != 0 {
			b = later
		}
		bindings = append(bindings, lang.Binding{Verified: b.Verified, Line: b.Line, Message: b.Message})
	}
	return bindings
}

// Begin implements lang.Debugger.
func (d *Debugger) Begin(ctx context.Context) error {
	if err := d.Call(ctx, "configurationDone", struct{}{}, nil); err != nil {
		return err
	}
	return d.started()
}

// Stops implements lang.Debugger.
func (d *Debugger) Stops() <-chan lang.Stop { return d.stops }

// Threads implements lang.Debugger.
func (d *Debugger) Threads(ctx context.Context) ([]lang.Thread, error) {
	var body struct{ Threads []lang.Thread }
	err := d.Call(ctx, "threads", struct{}{}, &body)
	return body.Threads, Explain(err)
}

// Frames implements lang.Debugger.
func (d *Debugger) Frames(ctx context.Context, thread int) ([]lang.Frame, error) {
	var body protocol.StackTraceResponseBody
	err := d.Call(ctx, "stackTrace", protocol.StackTraceArguments{ThreadId: thread, Levels: lang.MaxFrames}, &body)
	var frames []lang.Frame
	for _, given := range body.StackFrames {
		frame := lang.Frame{Function: given.Name, Line: given.Line, Handle: given.Id}
		if given.Source != nil {
			frame.Path = cmp.Or(given.Source.Path, given.Source.Name)
		}
		frames = append(frames, frame)
	}
	return frames, Explain(err)
}

var commands = map[lang.Step]string{
	lang.StepOver:   "next",
	lang.StepInto:   "stepIn",
	lang.StepReturn: "stepOut",
	lang.Resume:     "continue",
}

// Step implements lang.Debugger.
func (d *Debugger) Step(ctx context.Context, thread int, step lang.Step) error {
	err := d.Call(ctx, commands[step], map[string]int{"threadId": thread}, nil)
	if errors.Is(err, dap.ErrClosed) {
		return nil // It ran to its end before it could answer.
	}
	return Explain(err)
}

// Explain converts a failed request's error to a fault.
func Explain(err error) error {
	if refusal, refused := errors.AsType[dap.Refusal](err); refused {
		return fault.New(fault.InvalidArgument, "%s", refusal).
			WithHint("Call get_debug_state to list the threads, frames and variables.")
	}
	if errors.Is(err, dap.ErrClosed) {
		return fault.New(fault.Conflict, "the debuggee has exited").WithHint("Call get_test_results for the outcome.")
	}
	return err
}
